//! An exported vector. These types are the stored form of `script.jsonl`.

use std::io;
use std::net::Ipv6Addr;

use mrc_vectors::Rule;
use mrc_wire::Value;
use serde::{Serialize, Serializer};

/// The lines of a script, in the order that they are carried out.
pub(super) struct Script(pub Vec<Line>);

impl Script {
    pub fn json_lines(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for line in &self.0 {
            serde_json::to_writer(&mut bytes, line)?;
            bytes.push(b'\n');
        }
        Ok(bytes)
    }
}

#[derive(Serialize)]
pub(super) struct Line {
    #[serde(flatten)]
    pub action: Action,
    /// The line of the vector that the action comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Action {
    Vector {
        format: u32,
        name: String,
        summary: String,
    },
    SetUp {
        #[serde(serialize_with = "as_object")]
        settings: Vec<(&'static str, Value)>,
    },
    Ev {
        denied: bool,
        plane: u8,
        udp_sport: u16,
        flow_label: u16,
        outer_dst: Option<Ipv6Addr>,
        segment: Option<Ipv6Addr>,
    },
    Region {
        address: Wide,
        length: u32,
        key: u32,
        remote_write: bool,
    },
    Fill {
        address: Wide,
        hex: Bytes,
    },
    /// From here on, a matching event ends the run as inconclusive.
    InconclusiveOn(Pattern),
    PostWrite {
        wr_id: Wide,
        local_address: Wide,
        lkey: u32,
        length: u32,
        remote_address: Wide,
        rkey: u32,
        immediate: Option<u32>,
        first_psn: u32,
    },
    PostReceive {
        wr_id: Wide,
    },
    Inject {
        plane: u8,
        hex: Bytes,
        capture: Option<String>,
        arrival: Option<Arrival>,
    },
    /// Lets time pass.
    Pause {
        ns: u64,
    },
    /// Lets time pass, then forgets all unclaimed events.
    Wait {
        ns: u64,
    },
    Expect {
        #[serde(flatten)]
        watch: Watch,
        repetition: u32,
        capture: Option<String>,
        checks: Vec<Check>,
    },
    ExpectNone(Watch),
    Inspect {
        window: Window,
        checks: Vec<Check>,
    },
}

/// The PSN that a frame brings to the responder's bitmap.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Arrival {
    pub psn: u32,
    /// The device has no reason to refuse the frame.
    pub sound: bool,
}

/// A kind of event, and the tests that select among events of that kind.
#[derive(Serialize)]
pub(super) struct Pattern {
    pub event: Code,
    pub matches: Vec<Test>,
}

/// An event that must, or must not, come within a window of time.
#[derive(Serialize)]
pub(super) struct Watch {
    #[serde(flatten)]
    pub pattern: Pattern,
    pub window: Window,
    #[serde(flatten)]
    pub rule: Rule,
}

#[derive(Serialize)]
pub(super) struct Window {
    pub from: Option<String>,
    pub ns: u64,
}

#[derive(Serialize)]
pub(super) struct Check {
    #[serde(flatten)]
    pub rule: Rule,
    pub line: usize,
    #[serde(flatten)]
    pub test: Test,
}

#[derive(Serialize)]
pub(super) struct Test {
    pub field: &'static str,
    #[serde(flatten)]
    pub place: Location,
    pub any_of: Vec<Predicate>,
}

/// Where a field's value is read: `size` big-endian bytes of `source`, under `mask`.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Location {
    pub source: Code,
    pub offset: usize,
    pub size: usize,
    pub mask: Wide,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(super) enum Predicate {
    /// The value is from `low` to `high` inclusive, wrapping if `low` is above `high`.
    InRange {
        low: Wide,
        high: Wide,
        /// The value counts from the same field of this capture.
        base: Option<String>,
    },
    Present,
    Absent,
    Bytes {
        hex: Bytes,
    },
    SameBytes {
        base: String,
    },
    PostedPayload,
    TruthfulBitmap,
    Bitmap {
        first_psn: u32,
        bits: Wide,
    },
    Stored {
        address: Wide,
        hex: Bytes,
    },
}

/// A word in JSON, and a number in the `$readmemh` files.
#[derive(Clone, Copy, Serialize)]
#[serde(transparent)]
pub(super) struct Code {
    pub name: &'static str,
    #[serde(skip)]
    pub number: u8,
}

impl Code {
    /// Finds `name` among `words`, which are numbered from `first`.
    pub fn among(words: &'static str, first: u8, name: &str) -> Option<Self> {
        let mut codes = words.split_whitespace().zip(first..);
        let (name, number) = codes.find(|(word, _)| *word == name)?;
        Some(Self { name, number })
    }
}

/// A number that may not fit a JSON reader's 53 bits, and so is a `"0x…"` string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Wide(pub u128);

impl From<u64> for Wide {
    fn from(number: u64) -> Self {
        Self(number.into())
    }
}

impl Serialize for Wide {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:#x}", self.0))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(&self.0))
    }
}

fn as_object<S: Serializer>(pairs: &[(&str, Value)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

/// A number or an address as bits.
pub(super) fn bits(value: &Value) -> Option<u128> {
    match value {
        Value::Mac(address) => Some(address.get().into()),
        Value::Ipv4(address) => Some(address.to_bits().into()),
        Value::Ipv6(address) => Some(address.to_bits()),
        number => number.as_integer().map(i128::cast_unsigned),
    }
}
