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
    /// The design's longest reaction to one frame or work request, memory included: 1ns to 1s.
    response_time: Option<mrc_text::Duration>,
    /// The envelopes that the design can send and receive.
    envelopes: Option<Vec<Envelope>>,
    /// The number of ports, one for each plane.
    planes: Option<u8>,
    /// The most EVs that a QP can have.
    max_evs: Option<u16>,
    /// The widest PSN window, in units of 128 packets.
    max_mpr: Option<u8>,
    /// The most WriteIMMs that a QP can have in flight, in either direction.
    max_wimm: Option<u16>,
    /// The most writes that can be posted to a QP at once.
    send_queue: Option<u32>,
    /// The design answers trimmed packets with NACKs.
    trim_nack: Option<bool>,
    /// The design can report its service time.
    service_time: Option<bool>,
    /// The design supports Dynamic MPR.
    dynamic_mpr: Option<bool>,
    /// What else the design can do, or be made to do.
    capabilities: Vec<Capability>,
    /// The bench reports the design's writes to memory.
    memory_writes_visible: Option<bool>,
    /// The UDP destination port that the design sends to and listens on.
    udp_port: Option<u16>,
    /// The P_Key of the design's SACKs, NACKs and probes.
    control_pkey: Option<u16>,
    /// Which half of an entropy word holds the UDP source port.
    entropy: Option<EntropyHalves>,
    /// The design's code points.
    dscp: Dscps,
    /// Rules that the design is known to break.
    waiver: Vec<Waiver>,
}

/// A rule whose breach leaves a vector inconclusive, and not failed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Waiver {
    /// The rule's id, such as `SACK-11`.
    pub rule: String,
    /// Why the breach is accepted.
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
        let defaults = Profile::default();
        let nanoseconds = |time: mrc_text::Duration| Duration::from_nanos(time.ps().div_ceil(1000));
        Profile {
            ours: false,
            response_time: self
                .response_time
                .map_or(defaults.response_time, nanoseconds),
            envelopes: self.envelopes.clone().unwrap_or(defaults.envelopes.clone()),
            planes: self.planes.unwrap_or(defaults.planes),
            max_evs: self.max_evs.unwrap_or(defaults.max_evs),
            max_mpr: self.max_mpr.unwrap_or(defaults.max_mpr),
            max_wimm: self.max_wimm.unwrap_or(defaults.max_wimm),
            send_queue: self.send_queue.unwrap_or(defaults.send_queue),
            trim_nack: self.trim_nack.unwrap_or(defaults.trim_nack),
            service_time: self.service_time.unwrap_or(defaults.service_time),
            dynamic_mpr: self.dynamic_mpr.unwrap_or(defaults.dynamic_mpr),
            capabilities: self.capabilities.clone(),
            memory_writes_visible: (self.memory_writes_visible)
                .unwrap_or(defaults.memory_writes_visible),
            dscp: self.dscp.unwrap_or(defaults.dscp),
            udp_port: self.udp_port.unwrap_or(defaults.udp_port),
            control_pkey: self.control_pkey.unwrap_or(defaults.control_pkey),
            port_in_upper_half: self.entropy != Some(EntropyHalves::PortLow),
            ..defaults
        }
    }
}
