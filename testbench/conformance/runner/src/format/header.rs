//! The part of a vector that comes before its script.
//!
//! The defaults are part of the format: changing one changes what stored vectors mean.

use std::fmt;

use mrc_text::{Bytes, Duration, Error, Format, Node};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, IgnoredAny, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::limit::{self, Limit};
use super::step_schema;
use crate::Envelope;

/// The size of the source and target regions that any bench can register.
pub(crate) const DEFAULT_REGION_SIZE: Bytes = Bytes(256 << 10);
const MAX_REGION_SIZE: Bytes = Bytes(64 << 20);
const MAX_QPS: u8 = 16;

/// A conformance vector for an MRC 1.0 NIC.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "MRC conformance vector")]
pub(crate) struct Header {
    #[serde(rename = "format")]
    _format: Format,
    /// An area and a name, such as "trim/stub-draws-a-nack".
    pub name: String,
    /// What the vector shows, in a sentence.
    #[serde(default)]
    pub summary: String,
    pub role: Role,
    /// Fixes the PSN that "+0" stands for. Without it, the seed decides.
    pub psn_origin: Option<u32>,
    /// The number of QPs, each with the settings of `qp` and a peer of its own; 1 by default.
    #[serde(default = "one_qp")]
    pub qps: u8,
    /// The size of the source and target regions, from "256KiB", the default, to "64MiB".
    pub region_size: Option<Bytes>,
    #[serde(default)]
    pub needs: Needs,
    /// NACKs that a device may send at any time, and that make the run inconclusive; all three by
    /// default.
    #[serde(default = "all_shortages")]
    pub inconclusive_on: Vec<Shortage>,
    #[serde(default)]
    pub qp: Qp,
    #[serde(default)]
    pub peer: Peer,
    /// The script.
    #[serde(rename = "step")]
    #[schemars(schema_with = "step_schema::steps")]
    _steps: IgnoredAny,
}

/// The part that the device plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The device sends writes.
    Requester,
    /// The device receives writes.
    Responder,
    /// The device sends and receives writes.
    Both,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Requester => "requester",
            Self::Responder => "responder",
            Self::Both => "both",
        })
    }
}

/// A NACK reason that reports a lack of resources, which is legal at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub(crate) enum Shortage {
    #[serde(rename = "NO_BITMAP")]
    Bitmap = 0x06,
    #[serde(rename = "NO_PKT_BUFFER")]
    Buffer = 0x07,
    #[serde(rename = "NO_RESOURCE")]
    Resource = 0x0A,
}

fn one_qp() -> u8 {
    1
}

fn all_shortages() -> Vec<Shortage> {
    vec![Shortage::Bitmap, Shortage::Buffer, Shortage::Resource]
}

/// What the device must have, beyond what `qp` and the steps imply. A device that lacks any of it
/// skips the vector.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Needs {
    /// The fewest EVs that a QP must be able to have.
    pub min_evs: u16,
    /// The narrowest PSN window that will do, in units of 128 packets.
    pub min_mpr: u8,
    /// The fewest ports that will do.
    pub min_planes: u8,
    /// The number of writes that the send queue must hold.
    pub min_send_queue: u32,
    /// The PSNs by which the device must let a packet be overtaken without taking it for lost.
    pub min_reorder_tolerance: u16,
    /// The most reordering that the device may tolerate, for a vector in which it must find a loss.
    pub max_reorder_tolerance: Option<u16>,
    /// The most immediates that the device may be able to stash, for a vector that overflows them.
    pub max_wimm: Option<u16>,
    /// The device must answer trimmed packets with NACKs.
    pub trim_nack: bool,
}

/// The device's QP.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Qp {
    /// The envelope of both ends; "ipv6" by default.
    pub envelope: Envelope,
    /// Payload bytes in a full packet.
    pub pmtu: Bytes,
    /// The first PSN that the device sends; "+0" by default.
    pub sq_psn: RelativePsn,
    /// The first PSN that the peer sends; "+0" by default.
    pub rq_psn: RelativePsn,
    /// The first MSN, in both directions; by default the device's fixed one, or else 1.
    pub first_msn: Option<u16>,
    /// The first RQMSN, in both directions; by default the device's fixed one, or else 0.
    pub first_rqmsn: Option<u16>,
    /// The ACK timeout's exponent, 14 by default; "short" is the least that gives four response times.
    #[schemars(schema_with = "timeout_schema")]
    pub timeout: Timeout,
    /// The number of retries that each wait one ACK timeout.
    pub linear_retries: u8,
    /// Retries after the linear ones, each waiting twice as long; 25 means for ever.
    pub exponential_retries: u8,
    /// The PSN window in both directions, in units of 128 packets; "max" is the device's widest.
    #[schemars(schema_with = "limit::schema")]
    pub mpr: Limit<u8>,
    /// Dynamic MPR is on.
    pub dynamic_mpr: bool,
    /// The device reports its service time.
    pub service_time: bool,
    /// The device's writes carry a TSETH; by default, that is its own choice.
    pub timestamps: bool,
    /// Holds the congestion window at this size; by default, it holds nothing back.
    pub cwnd: Option<Bytes>,
    /// NSCC is on, and `cwnd` is only the window at the start.
    pub nscc: bool,
    /// WriteIMMs that the device may have in flight; by default 8, or as many as it can.
    pub max_wimm: Option<u16>,
    /// Immediates that the device can stash; by default 8, or as many as it can.
    pub max_wimm_dest: Option<u16>,
    /// The number of EVs; "max" is the device's most. By default 16, or as many as it has.
    #[schemars(schema_with = "limit::schema")]
    pub evs: Option<Limit<u16>>,
    /// The fewest EVs that bad paths may leave in use.
    pub min_active_evs: u16,
    /// The EVs that the controller denies, counted from 0.
    pub denied_evs: Vec<u16>,
    pub prefer: Prefer,
}

impl Default for Qp {
    fn default() -> Self {
        Self {
            envelope: Envelope::Ipv6,
            pmtu: Bytes(256),
            sq_psn: RelativePsn(0),
            rq_psn: RelativePsn(0),
            first_msn: None,
            first_rqmsn: None,
            timeout: Timeout::Exponent(14),
            linear_retries: 7,
            exponential_retries: 7,
            mpr: Limit::Exactly(1),
            dynamic_mpr: false,
            service_time: false,
            timestamps: false,
            cwnd: None,
            nscc: false,
            max_wimm: None,
            max_wimm_dest: None,
            evs: None,
            min_active_evs: 1,
            denied_evs: Vec::new(),
            prefer: Prefer::default(),
        }
    }
}

/// Settings that a device need not have. No `must` may depend on them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Prefer {
    /// The bytes received that trigger a SACK.
    pub sack_gen_threshold: Bytes,
    /// The age at which an overtaken packet is taken for lost.
    pub fast_loss_age: Duration,
}

impl Default for Prefer {
    fn default() -> Self {
        Self {
            sack_gen_threshold: Bytes::from_kib(16),
            fast_loss_age: Duration::from_us(100),
        }
    }
}

/// The other end, which the runner plays.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Peer {
    /// The device is told that the peer answers trimmed packets with NACKs.
    pub trim_nack: bool,
    /// The peer answers each probe by itself, repeating what the script last acknowledged.
    pub answer_probes: bool,
    /// The messages whose packets the script can inject.
    #[serde(rename = "write")]
    #[schemars(schema_with = "step_schema::peer_writes")]
    _writes: IgnoredAny,
}

impl Default for Peer {
    fn default() -> Self {
        Self {
            trim_nack: true,
            answer_probes: true,
            _writes: IgnoredAny,
        }
    }
}

/// A PSN counted from the origin, such as "+405".
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct RelativePsn(pub i32);

impl TryFrom<String> for RelativePsn {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let offset = text.parse::<i32>().ok();
        let offset = offset.filter(|n| text.starts_with(['+', '-']) && n.unsigned_abs() < 1 << 24);
        let wanted = || format!("expected a relative PSN such as \"+0\", found {text:?}");
        offset.map(Self).ok_or_else(wanted)
    }
}

/// The ACK timeout (RTO-2).
#[derive(Clone, Copy, Debug)]
pub(crate) enum Timeout {
    Exponent(u8),
    Short,
}

impl Timeout {
    pub const MAX_EXPONENT: u8 = 24;
}

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TimeoutVisitor)
    }
}

fn timeout_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [
        { "type": "integer", "minimum": 0, "maximum": Timeout::MAX_EXPONENT },
        { "const": "short" },
    ] })
}

struct TimeoutVisitor;

impl Visitor<'_> for TimeoutVisitor {
    type Value = Timeout;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an exponent from 0 to 24, or \"short\"")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Timeout, E> {
        match u8::try_from(number) {
            Ok(exponent @ ..=Timeout::MAX_EXPONENT) => Ok(Timeout::Exponent(exponent)),
            _ => Err(E::invalid_value(Unexpected::Signed(number), &self)),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Timeout, E> {
        let short = text.eq_ignore_ascii_case("short").then_some(Timeout::Short);
        short.ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

impl Header {
    pub fn read(root: &Node) -> Result<Self, Error> {
        let header: Self = root.read()?;
        let require = |holds: bool, key: &str, wanted: &str| match holds {
            true => Ok(()),
            false => Err(root.locate(key).error(format!("`{key}` must be {wanted}"))),
        };
        let (name, qp) = (&header.name, &header.qp);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
        let starts_well = |part: &str| part.starts_with(|c: char| c.is_ascii_alphanumeric());
        // Names end up in file names and replay commands.
        require(
            name.chars().all(is_plain) && name.split('/').all(starts_well),
            "name",
            "letters, digits, `-`, `_` and `.`, in parts that `/` divides",
        )?;
        let origin = header.psn_origin.unwrap_or(0);
        require(origin < 1 << 24, "psn_origin", "below 2^24")?;
        require(
            [256, 512, 1024, 2048, 4096].contains(&qp.pmtu.0),
            "qp.pmtu",
            "256, 512, 1024, 2048 or 4096 bytes",
        )?;
        require(qp.linear_retries <= 7, "qp.linear_retries", "at most 7")?;
        let retries = qp.exponential_retries;
        require(retries <= 25, "qp.exponential_retries", "at most 25")?;
        require(qp.mpr != Limit::Exactly(0), "qp.mpr", "at least 1")?;
        require((1..=MAX_QPS).contains(&header.qps), "qps", "from 1 to 16")?;
        let sizes = DEFAULT_REGION_SIZE.0..=MAX_REGION_SIZE.0;
        require(
            sizes.contains(&header.region_size().0),
            "region_size",
            "from 256KiB to 64MiB",
        )?;
        require(
            !qp.nscc || qp.cwnd.is_some(),
            "qp.nscc",
            "given with `qp.cwnd`, the window at the start",
        )?;
        let is_window = |cwnd: Bytes| (1..=1 << 20).contains(&cwnd.0);
        require(qp.cwnd.is_none_or(is_window), "qp.cwnd", "from 1B to 1MiB")?;
        let evs = header.min_evs();
        require(
            evs >= header.needs.min_evs.max(1),
            "qp.evs",
            "at least 1, and at least `needs.min_evs`",
        )?;
        require(
            (qp.denied_evs.iter()).all(|&ev| qp.evs.is_some() && ev < evs),
            "qp.denied_evs",
            "below `qp.evs`, which must then be given",
        )?;
        require(
            qp.min_active_evs <= evs,
            "qp.min_active_evs",
            "at most `qp.evs`",
        )?;
        require(
            qp.prefer.sack_gen_threshold.0 < 1 << 24,
            "qp.prefer.sack_gen_threshold",
            "below 16MiB",
        )?;
        Ok(header)
    }

    /// The fewest EVs that the vector can run with.
    pub fn min_evs(&self) -> u16 {
        let least = self.needs.min_evs.max(self.qp.min_active_evs).max(1);
        self.qp.evs.and_then(Limit::exact).unwrap_or(least)
    }

    pub fn region_size(&self) -> Bytes {
        self.region_size.unwrap_or(DEFAULT_REGION_SIZE)
    }
}
