//! Reads the settings of a `network`.

use std::path::{Path, PathBuf};

use mrc_bench::internal::ForeignOptions;
use mrc_text::{Duration, Setting};
use mrc_vectors::Profile;

use crate::error::refuse;
use crate::{Error, Record};

/// A scenario's times go up to a second.
const MAX_DURATION_NS: u64 = 1_000_000_000;
/// A request names its QP in a byte.
const MAX_QPS: u16 = 256;

pub(super) struct Settings {
    pub profile: Profile,
    pub options: ForeignOptions,
    pub out: Option<PathBuf>,
}

impl Settings {
    pub fn read(record: &Record) -> Result<Self, Error> {
        record.read(|fields| {
            let load = |file: &str| mrc_vectors::load_profile_for_vectors(Path::new(file));
            let mut profile = fields
                .get("profile")?
                .map(load)
                .transpose()?
                .unwrap_or_default();
            profile.max_qps = profile.max_qps.min(MAX_QPS);
            // A bench may pass on a plusarg that was not given.
            let mut text =
                |name| Ok::<_, Error>(fields.get::<&str>(name)?.filter(|it| !it.is_empty()));
            let (scenario, set, config, out) = (
                text("scenario")?,
                text("set")?,
                text("config")?,
                text("out")?,
            );
            let parse = |name: &str| {
                (name.parse())
                    .map_err(|cause| Error::Usage(format!("`config` of `network`: {cause}")))
            };
            let options = ForeignOptions {
                scenario: scenario.map(str::to_owned),
                settings: read_changes(set.unwrap_or_default())?,
                preset: config.map(parse).transpose()?,
                nic: fields.get::<u32>("nic")?.map(|nic| nic as usize),
                seed: fields.or("seed", 1)?,
                duration: (fields.within("duration_ns", 1..=MAX_DURATION_NS)?)
                    .map(Duration::from_ns),
            };
            Ok(Self {
                profile,
                options,
                out: out.map(PathBuf::from),
            })
        })
    }
}

/// Reads `KEY=VALUE; KEY=VALUE`.
fn read_changes(text: &str) -> Result<Vec<Setting>, Error> {
    let mut changes = Vec::new();
    for word in text.split(';').filter(|it| !it.trim().is_empty()) {
        let values = Setting::parse_each("set", word)?;
        if values.len() > 1 {
            refuse!(
                "`set` gives `{}` several values; put `;` between keys",
                values[0].key
            );
        }
        changes.extend(values);
    }
    Ok(changes)
}
