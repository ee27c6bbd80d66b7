//! Reads a profile's file, and gives its schema.

use mrc_text::{Error, Node, Value};
use schemars::generate::SchemaSettings;

use crate::profile::Profile;

impl Profile {
    /// Reads the bytes of a profile. `name` is what errors call it. It does not know which rules
    /// there are to waive: `mrc_vectors::load_profile` checks that too.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        Self::read(&mrc_text::parse(name, bytes)?)
    }

    /// Reads a profile from a parsed file.
    pub fn read(root: &Node) -> Result<Self, Error> {
        let profile: Self = with_port_list(root.clone())?.read()?;
        let counts = [
            ("planes", profile.planes.into()),
            ("max_qps", profile.max_qps.into()),
            ("max_evs", profile.max_evs.into()),
            ("max_mpr", profile.max_mpr.into()),
            ("send_queue", profile.send_queue),
        ];
        match counts.iter().find(|(_, count)| *count == 0) {
            Some((key, _)) => Err((root.locate(key)).error(format!("`{key}` must be at least 1"))),
            None => Ok(profile),
        }
    }

    /// The JSON Schema of a profile.
    pub fn schema() -> String {
        let schema = (SchemaSettings::draft07().into_generator()).into_root_schema_for::<Self>();
        format!("{:#}\n", schema.as_value())
    }
}

/// Rewrites `udp_port = N`, which stored profiles have, as `udp_ports = [N]`.
fn with_port_list(mut root: Node) -> Result<Node, Error> {
    let has_list = root.table()?.get("udp_ports").is_some();
    if let Value::Table(table) = &mut root.value
        && let Some(entry) = table.entries.iter_mut().find(|entry| entry.is("udp_port"))
    {
        if has_list {
            let error = entry.place.error("`udp_port` repeats `udp_ports`");
            return Err(error.with_fix("keep `udp_ports`, with the port for vectors first"));
        }
        entry.key = "udp_ports".into();
        entry.node.value = Value::Array(vec![entry.node.clone()]);
    }
    Ok(root)
}
