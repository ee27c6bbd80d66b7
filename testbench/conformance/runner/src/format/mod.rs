//! The vector format: from a file to a checked script.

pub(crate) mod condition;
pub(crate) mod expr;
pub(crate) mod field;
pub(crate) mod header;
pub(crate) mod host;
pub(crate) mod limit;
pub(crate) mod message;
pub(crate) mod names;
mod row;
pub(crate) mod step;
mod step_schema;

use mrc_text::{Error, Place};
use schemars::generate::SchemaSettings;

use expr::Scope;
use header::Header;
pub use header::Role;
use message::PeerWrite;
use step::Step;

/// All that a vector's file says, checked and ready to play.
pub(crate) struct ParsedVector {
    pub header: Header,
    pub name_place: Place,
    pub peer_writes: Vec<PeerWrite>,
    /// The script, with `each` and `repeat` spelled out.
    pub steps: Vec<Step>,
}

impl ParsedVector {
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let root = mrc_text::parse(file, bytes)?;
        let header = Header::read(&root)?;
        let mut scope = Scope::new(header.psn_origin.is_some(), header.qps);
        let peer = root.table()?.get("peer");
        let writes = peer.and_then(|peer| peer.table().ok()?.get("write"));
        let peer_writes = (writes.map_or(Ok(Vec::new()), row::expand)?.into_iter())
            .map(|row| PeerWrite::read(row, &scope))
            .collect::<Result<_, _>>()?;
        let script = root.require("step")?;
        let steps = (row::expand(script)?.into_iter())
            .map(|row| Step::read(row, &mut scope))
            .collect::<Result<_, _>>()?;
        let vector = Self {
            header,
            name_place: root.locate("name").clone(),
            peer_writes,
            steps,
        };
        if vector.steps.iter().flat_map(Step::rules).next().is_none() {
            let error = script.error("the vector checks nothing");
            return Err(error.with_fix("add an `expect` or `expect_none` step"));
        }
        Ok(vector)
    }

    /// The file's name, as a message shows it.
    pub fn file(&self) -> String {
        mrc_text::one_line(self.name_place.file())
    }

    pub fn name(&self) -> &str {
        &self.header.name
    }
}

/// The JSON Schema of a vector file, as text.
pub fn schema() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    format!(
        "{:#}\n",
        generator.into_root_schema_for::<Header>().as_value()
    )
}
