//! The file that describes a design to the vectors. Comments become the JSON Schema's descriptions.

use std::path::Path;
use std::time::Duration;

use mrc_checker::{Dscps, EntropyHalves};
use mrc_text::{Format, Node};
use mrc_vectors::{Capability, Envelope, Profile, Requirement};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;

use crate::Error;

const SECOND_PS: u64 = 1_000_000_000_000;

/// What a design can do, and its choices where the specification leaves one.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "mrc device profile")]
struct File {
    /// The version of this format.
    #[serde(rename = "format")]
    _format: Format,
    /// The longest that it takes to react to one frame or work request, memory included: 1ns to 1s.
    response_time: Option<mrc_text::Duration>,
    /// The envelopes that it can send and receive.
    envelopes: Option<Vec<Envelope>>,
    /// Its ports, one for each plane.
    planes: Option<u8>,
    /// The most EVs that a QP can have.
    max_evs: Option<u16>,
    /// Its widest PSN window, in units of 128 packets.
    max_mpr: Option<u8>,
    /// The most WriteIMMs that a QP can have in flight, in either direction.
    max_wimm: Option<u16>,
    /// The most writes that can be posted to a QP at once.
    send_queue: Option<u32>,
    /// It answers trimmed packets with NACKs.
    trim_nack: Option<bool>,
    /// It can report its service time.
    service_time: Option<bool>,
    /// It supports Dynamic MPR.
    dynamic_mpr: Option<bool>,
    /// What else it can do, or be made to do.
    capabilities: Vec<Capability>,
    /// The bench reports its writes to memory.
    memory_writes_visible: Option<bool>,
    /// The UDP destination port that it sends to and listens on.
    udp_port: Option<u16>,
    /// The P_Key of its SACKs, NACKs and probes.
    control_pkey: Option<u16>,
    /// Which half of an entropy word holds the UDP source port.
    entropy: Option<EntropyHalves>,
    /// Its code points.
    dscp: Dscps,
    /// Rules that it is known to break.
    waiver: Vec<Waiver>,
}

/// A rule whose breach leaves a vector inconclusive, and not failed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Waiver {
    /// Its id, such as `SACK-11`.
    pub rule: String,
    /// Why that is accepted.
    pub reason: String,
}

/// The JSON Schema of a device profile, for editors.
pub fn profile_schema() -> String {
    let schema = (SchemaSettings::draft07().into_generator()).into_root_schema_for::<File>();
    format!("{:#}\n", schema.as_value())
}

pub(crate) fn load(path: &str) -> Result<(Profile, Vec<Waiver>), Error> {
    let root = mrc_text::parse(path, &mrc_text::read_file(Path::new(path))?)?;
    let file: File = root.read()?;
    file.check(&root)?;
    Ok((file.profile(), file.waiver))
}

impl File {
    fn check(&self, root: &Node) -> Result<(), mrc_text::Error> {
        let counts = [
            ("planes", self.planes.map(u32::from)),
            ("max_evs", self.max_evs.map(u32::from)),
            ("max_mpr", self.max_mpr.map(u32::from)),
            ("send_queue", self.send_queue),
        ];
        if let Some((key, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return Err(root
                .locate(key)
                .error(format!("`{key}` must be at least 1")));
        }
        if (self.response_time).is_some_and(|time| !(1000..=SECOND_PS).contains(&time.ps())) {
            let cause = "`response_time` must be from 1ns to 1s";
            return Err(root.locate("response_time").error(cause));
        }
        let ids = || Requirement::all().iter().map(|it| it.id.as_str());
        for (index, Waiver { rule, .. }) in self.waiver.iter().enumerate() {
            if !ids().any(|id| id.eq_ignore_ascii_case(rule)) {
                let place = root.locate(&format!("waiver.{index}.rule"));
                let error = place.error(format!("`{}` is not a rule", rule.escape_debug()));
                return Err(error.with_fix(Requirement::suggest(rule)));
            }
        }
        Ok(())
    }

    fn profile(&self) -> Profile {
        let usual = Profile::default();
        let nanoseconds = |time: mrc_text::Duration| Duration::from_nanos(time.ps().div_ceil(1000));
        Profile {
            ours: false,
            response_time: self.response_time.map_or(usual.response_time, nanoseconds),
            envelopes: self.envelopes.clone().unwrap_or(usual.envelopes),
            planes: self.planes.unwrap_or(usual.planes),
            max_evs: self.max_evs.unwrap_or(usual.max_evs),
            max_mpr: self.max_mpr.unwrap_or(usual.max_mpr),
            max_wimm: self.max_wimm.unwrap_or(usual.max_wimm),
            send_queue: self.send_queue.unwrap_or(usual.send_queue),
            trim_nack: self.trim_nack.unwrap_or(usual.trim_nack),
            service_time: self.service_time.unwrap_or(usual.service_time),
            dynamic_mpr: self.dynamic_mpr.unwrap_or(usual.dynamic_mpr),
            capabilities: self.capabilities.clone(),
            memory_writes_visible: (self.memory_writes_visible)
                .unwrap_or(usual.memory_writes_visible),
            dscp: self.dscp.unwrap_or(usual.dscp),
            udp_port: self.udp_port.unwrap_or(usual.udp_port),
            control_pkey: self.control_pkey.unwrap_or(usual.control_pkey),
            port_in_upper_half: self.entropy != Some(EntropyHalves::PortLow),
        }
    }
}
