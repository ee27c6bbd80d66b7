//! One JSON object for each frame. docs/reference/captures.md lists the keys.

use mrc_capture::{Direction, Record};
use mrc_wire::Icrc;
use serde::{Serialize, Serializer};

use super::dissect::{Packet, Skip};

#[derive(Serialize)]
pub struct Line<'a> {
    frame: u64,
    /// A string, because nanoseconds since 1970 do not fit in a double.
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interface: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<&'static str>,
    #[serde(skip_serializing_if = "<[u16]>::is_empty")]
    vlans: &'a [u16],
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Decoded {
        opcode: String,
        #[serde(serialize_with = "field_map")]
        fields: &'a Packet<'a>,
        icrc_ok: Option<bool>,
        icrc: &'static str,
        trimmed: bool,
        malformed: bool,
    },
    Skipped {
        skipped: String,
    },
}

impl<'a> Line<'a> {
    pub fn new(record: &'a Record, packet: &'a Result<Packet<'a>, Skip>) -> Self {
        Self {
            frame: record.number,
            time: record.time.map(super::text::seconds),
            interface: record.interface.as_deref(),
            direction: record.direction.map(Direction::name),
            vlans: &record.vlans,
            content: match packet {
                Ok(packet) => decoded(packet),
                Err(skip) => Content::Skipped {
                    skipped: skip.to_string(),
                },
            },
        }
    }
}

fn decoded<'a>(packet: &'a Packet<'a>) -> Content<'a> {
    Content::Decoded {
        opcode: packet.frame.headers.bth.opcode.to_string(),
        fields: packet,
        icrc_ok: packet.icrc.map(|icrc| icrc == Icrc::Good),
        icrc: match packet.icrc {
            Some(Icrc::Good) => "good",
            Some(Icrc::Bad { .. }) => "bad",
            Some(Icrc::Absent) => "absent",
            None => "not_captured",
        },
        trimmed: packet.trimmed,
        malformed: packet.is_malformed(),
    }
}

fn field_map<S: Serializer>(packet: &Packet<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(packet.fields().map(|(field, value)| (field.name(), value)))
}
