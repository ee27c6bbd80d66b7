//! A cycle's pins as a list of named ports. Only a failure pays for this form.

use std::fmt;
use std::net::Ipv6Addr;

use mrc_model::Outputs;
use mrc_model::ports::state_trace::{Blame, PORTS, StateEvent};
use mrc_model::ports::{Beat, Bundle, Signal, StateTrace, Trace};
use mrc_wire::Opcode;

/// Fields whose names end in one of these read best in hex.
const HEX_FIELDS: [&str; 17] = [
    "address",
    "bitmap",
    "data",
    "entropy",
    "immediate",
    "keep",
    "key",
    "mac",
    "mask",
    "peer_down",
    "pending",
    "planes",
    "random",
    "syndrome",
    "visited",
    "code",
    "flow_label",
];

/// One port in one cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Port {
    pub name: &'static str,
    /// `None` for a level such as a ready, whose one field has no name.
    pub valid: Option<bool>,
    /// The port's fields, which are all 0 while its valid is low.
    pub fields: Vec<Field>,
    /// The lanes of a stream, and which of them are kept.
    pub beat: Option<Beat>,
}

/// One field of a port, with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub signal: Signal,
    pub value: u128,
}

/// A port that the NIC drives, and the block that drives it.
pub(crate) type Driven = (&'static str, Port);

/// Every output, with the most upstream first: a fault there may explain those after it.
pub(crate) fn outputs(outputs: &Outputs, beat_bytes: usize) -> Vec<Driven> {
    // Naming every field makes a new port a compile error here.
    let Outputs {
        tx,
        work_ready,
        result,
        completion,
        event,
        read_request,
        write_request,
        write_data,
        aw_ready,
        w_ready,
        b,
        ar_ready,
        r,
        trace,
        ref state,
    } = *outputs;
    let plane = Field::new("plane", 3, tx.map_or(0, |tx| tx.plane));
    let [judging @ .., sprayer, srv6_insert] = traces(&trace);
    let entering = [
        ("registers", level("aw_ready", 1, aw_ready)),
        ("registers", level("w_ready", 1, w_ready)),
        ("registers", level("ar_ready", 1, ar_ready)),
        ("registers", channel("b", b)),
        ("registers", channel("r", r)),
        ("host_port", level("work_ready", 1, work_ready)),
    ];
    let leaving = [
        ("payload_fetch", channel("read_request", read_request)),
        srv6_insert,
        (
            "framer",
            stream("tx", tx.map(|tx| tx.beat), beat_bytes, &[plane]),
        ),
        ("placer", channel("write_request", write_request)),
        ("placer", stream("write_data", write_data, beat_bytes, &[])),
        ("host_port", channel("result", result)),
        ("host_port", channel("completion", completion)),
        ("host_port", channel("event", event)),
    ];
    let ports = entering.into_iter().chain(judging).chain([sprayer]);
    ports.chain(states(state)).chain(leaving).collect()
}

/// The state trace ports. Each flag of a port of pops is a level of its own, such as
/// `fetch_popped`, since each has its own block.
fn states(state: &StateTrace) -> Vec<Driven> {
    let mut ports = Vec::new();
    for (index, info) in PORTS.iter().enumerate() {
        let event = state.events().find(|event| event.index == index);
        let port = state_port(index, event);
        match info.blame {
            Blame::Block(block) => ports.push((block, port)),
            Blame::ByField(blocks) => {
                let pop = |flag: Field| level(flag.signal.name, 1, flag.value);
                ports.extend(blocks.iter().copied().zip(port.fields.into_iter().map(pop)));
            }
        }
    }
    ports
}

/// The state trace port at `index`, which shows `event`.
pub(crate) fn state_port(index: usize, event: Option<StateEvent<'_>>) -> Port {
    let mut values = event.iter().flat_map(StateEvent::values);
    let field = |&signal| Field {
        signal,
        value: values.next().unwrap_or(0),
    };
    Port {
        name: PORTS[index].name,
        valid: Some(event.is_some()),
        fields: PORTS[index].signals.iter().map(field).collect(),
        beat: None,
    }
}

/// The trace ports, with the most upstream first.
pub(crate) fn traces(trace: &Trace) -> [Driven; 11] {
    let Trace {
        rx_parser,
        responder,
        reorder_buffer,
        stub,
        nack,
        requester,
        congestion,
        endpoint,
        path_scorer,
        sprayer,
        srv6_insert,
    } = *trace;
    [
        ("rx_parser", channel("rx_parser", rx_parser)),
        ("responder", channel("responder", responder)),
        ("trim_nack", channel("stub", stub)),
        ("reorder_buffer", channel("reorder_buffer", reorder_buffer)),
        ("trim_nack", channel("nack", nack)),
        ("requester", channel("requester", requester)),
        ("congestion", channel("congestion", congestion)),
        ("endpoint", channel("endpoint", endpoint)),
        ("path_scorer", channel("path_scorer", path_scorer)),
        ("sprayer", channel("sprayer", sprayer)),
        ("srv6_insert", channel("srv6_insert", srv6_insert)),
    ]
}

fn level(name: &'static str, bits: u32, value: impl Into<u128>) -> Port {
    Port {
        name,
        valid: None,
        fields: vec![Field::new("", bits, value)],
        beat: None,
    }
}

pub(crate) fn channel<B: Bundle + Default>(name: &'static str, payload: Option<B>) -> Port {
    let valid = Some(payload.is_some());
    let payload = payload.unwrap_or_default();
    let fields = B::SIGNALS.iter().zip(payload.values());
    Port {
        name,
        valid,
        fields: (fields.map(|(&signal, value)| Field { signal, value })).collect(),
        beat: None,
    }
}

fn stream(name: &'static str, beat: Option<Beat>, beat_bytes: usize, sideband: &[Field]) -> Port {
    let valid = Some(beat.is_some());
    let beat = beat.unwrap_or(Beat::new(&[], false));
    let framing = [
        Field::new("last", 1, beat.last),
        Field::new("keep", beat_bytes as u32, beat.keep),
    ];
    Port {
        name,
        valid,
        fields: [sideband, &framing].concat(),
        beat: Some(beat),
    }
}

impl Port {
    /// The field with this name, if the port has one and is valid.
    pub fn field(&self, name: &str) -> Option<Field> {
        let found = self.fields.iter().find(|field| field.signal.name == name);
        found.copied().filter(|_| self.valid == Some(true))
    }

    /// The full name of one of the port's signals, such as `sprayer.ev`.
    pub fn path(&self, field: &str) -> String {
        match field {
            "" => self.name.to_owned(),
            _ => format!("{}.{field}", self.name),
        }
    }
}

/// The port's fields in a line, without its name or the bytes of a stream.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.valid == Some(false) {
            return f.write_str("nothing");
        }
        let words = self.fields.iter().map(|field| match field.signal.name {
            "" => field.to_string(),
            "keep" => format!("bytes={}", field.value.count_ones()),
            name => format!("{name}={field}"),
        });
        f.write_str(&words.collect::<Vec<_>>().join(" "))
    }
}

impl Field {
    fn new(name: &'static str, bits: u32, value: impl Into<u128>) -> Self {
        Self {
            signal: Signal {
                name,
                bits,
                codes: &[],
            },
            value: value.into(),
        }
    }
}

/// The field's value, as an engineer would write it.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Signal { name, codes, .. }, value) = (self.signal, self.value);
        match (
            codes.iter().find(|(code, _)| u128::from(*code) == value),
            name,
        ) {
            (Some((_, code)), _) => f.write_str(code),
            (None, "source" | "destination" | "outer_destination" | "segment") => {
                Ipv6Addr::from_bits(value).fmt(f)
            }
            (None, "opcode") if codes.is_empty() => Opcode(value as u8).fmt(f),
            (None, "inflight") => (value as i32).fmt(f),
            _ if HEX_FIELDS.iter().any(|hex| name.ends_with(hex)) => write!(f, "{value:#x}"),
            _ => value.fmt(f),
        }
    }
}
