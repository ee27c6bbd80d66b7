//! One vector at each point of the axes along which its expectations stay true.

use mrc_vectors::{Envelope, Vector};
use serde::Serialize;

use super::{Axes, Fault, Generated, PMTUS, given_or};
use crate::document::{Document, Table};

/// The first PSN, and those just before the sign bit and the wrap.
const PSNS: [u32; 3] = [0, 0x7F_FFFF, 0xFF_FFFF];

/// The result of sweeping one vector.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    /// A vector for each point.
    pub vectors: Vec<Generated>,
    /// The axes along which the sweep was narrower than was asked.
    pub narrowed: Vec<NarrowedAxis>,
}

/// An axis with values that a vector cannot take.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NarrowedAxis {
    /// The vector's name.
    pub name: String,
    /// The axis: `envelope`, `pmtu`, `psn` or `fault`.
    pub axis: &'static str,
    /// Why the vector cannot take those values.
    pub reason: String,
}

/// Rewrites `vector` for each combination of the values that it can take.
pub fn sweep(vector: &Vector, axes: &Axes) -> Sweep {
    let document = Document::of(vector);
    let mut narrowing = Narrowing {
        name: vector.name(),
        narrowed: Vec::new(),
    };
    let faults = given_or(&axes.faults, &[Fault::None, Fault::Corrupt]);
    let envelopes = narrowing.of("envelope", axes.envelopes(), |it| {
        envelope_conflict(&document, it)
    });
    let pmtus = narrowing.of("pmtu", axes.pmtus(), |_| pmtu_conflict(&document));
    let psns = narrowing.of("psn", given_or(&axes.psns, &PSNS), |_| {
        sets(&document, "psn_origin")
    });
    let faults = narrowing.of("fault", faults, |it| fault_conflict(&document, it));

    let mut points = vec![(vector.name().to_owned(), document)];
    points = cross(points, &envelopes, |document, envelope| {
        let name = envelope.name();
        document.header.set_text("qp.envelope", name);
        name.to_owned()
    });
    points = cross(points, &pmtus, |document, pmtu| {
        document.header.set_text("qp.pmtu", format!("{pmtu}B"));
        format!("pmtu-{pmtu}")
    });
    points = cross(points, &psns, |document, psn| {
        document.header.set("psn_origin", format!("0x{psn:06X}"));
        format!("psn-{psn:06x}")
    });
    points = cross(points, &faults, |document, fault| {
        if fault == Fault::Corrupt {
            add_corrupt_copies(document);
        }
        format!("fault-{fault}")
    });
    let generated = |(name, document)| Generated::new(name, document);
    Sweep {
        vectors: points.into_iter().map(generated).collect(),
        narrowed: narrowing.narrowed,
    }
}

struct Narrowing<'a> {
    name: &'a str,
    narrowed: Vec<NarrowedAxis>,
}

impl Narrowing<'_> {
    /// The values for which `conflict` gives no reason. The first reason is recorded.
    fn of<T: Copy>(
        &mut self,
        axis: &'static str,
        mut values: Vec<T>,
        conflict: impl Fn(T) -> Option<String>,
    ) -> Vec<T> {
        let reason = values.iter().find_map(|&value| conflict(value));
        let name = self.name.to_owned();
        (self.narrowed).extend(reason.map(|reason| NarrowedAxis { name, axis, reason }));
        values.retain(|&value| conflict(value).is_none());
        values
    }
}

type Point = (String, Document);

/// Each point at each value. With no value, the points stay as they are.
fn cross<T: Copy>(
    points: Vec<Point>,
    values: &[T],
    apply: impl Fn(&mut Document, T) -> String,
) -> Vec<Point> {
    if values.is_empty() {
        return points;
    }
    let at = |(name, document): &Point, value| {
        let mut document = document.clone();
        let suffix = apply(&mut document, value);
        (format!("{name}.{suffix}"), document)
    };
    let pairs = (points.iter()).flat_map(|point| values.iter().map(move |&it| (point, it)));
    pairs.map(|(point, value)| at(point, value)).collect()
}

fn sets(document: &Document, key: &str) -> Option<String> {
    document.header.get(key).map(|_| format!("it sets `{key}`"))
}

/// Names the first key of these steps that has one of `words` in itself or in its value.
fn mentions<'a>(steps: impl IntoIterator<Item = &'a Table>, words: &[&str]) -> Option<String> {
    let mut texts = steps.into_iter().flat_map(Table::entries);
    texts.find_map(|(key, value)| {
        let value = value.to_ascii_lowercase();
        let is_used = |word: &&&str| key.contains(**word) || value.contains(**word);
        (words.iter().find(is_used)).map(|_| format!("it uses `{key}`"))
    })
}

fn envelope_conflict(document: &Document, envelope: Envelope) -> Option<String> {
    // Under SRv6 it is the outer header that switches mark and that sets the frame's length.
    let unsupported: &[&str] = match envelope {
        Envelope::Ipv6 => &[],
        Envelope::Ipv4 => &["ipv6.", "flow_label"],
        _ => &[
            "ipv6.dscp",
            "ipv6.ecn",
            "ipv6.hop_limit",
            "ipv6.payload_len",
        ],
    };
    // Half of an entropy is the flow label, which IPv4 lacks.
    let sets_entropy = |step: &Table| envelope == Envelope::Ipv4 && step.get("entropy").is_some();
    let entropy = document.steps.iter().any(sets_entropy);
    let specific = ["envelope", "eth.type", "ipv4.", "outer.", "srh."];
    sets(document, "qp.envelope")
        .or_else(|| entropy.then(|| "it uses `entropy`".into()))
        .or_else(|| mentions(&document.steps, &specific))
        .or_else(|| mentions(&document.steps, unsupported))
}

/// A larger PMTU changes no packet of a vector whose messages all fit in the least.
fn pmtu_conflict(document: &Document) -> Option<String> {
    let steps = || document.steps.iter();
    let messages = steps().filter(|step| step.get("post").is_some());
    let mut lengths = (messages.chain(&document.peer_writes)).filter_map(|it| it.get("length"));
    let too_long = lengths.find(|list| !list.split([',', '[', ']']).all(fits_one_packet));
    let injected = steps().filter(|step| step.says("inject", "write"));
    sets(document, "qp.pmtu")
        .or_else(|| too_long.map(|length| format!("a length of {length} may be several packets")))
        .or_else(|| mentions(injected, &["payload.", "bth.opcode", "reth.dmalen"]))
}

/// Whether a number, a size or the top of a range is at most the least PMTU.
fn fits_one_packet(length: &str) -> bool {
    let top = length.rsplit("..").next().unwrap_or(length);
    let digits = top.trim_matches([' ', '"']).trim_end_matches(['B', 'b']);
    digits.is_empty() || digits.parse().is_ok_and(|bytes: u16| bytes <= PMTUS[0])
}

fn fault_conflict(document: &Document, fault: Fault) -> Option<String> {
    let is_timed =
        |step: &&Table| (step.entries()).any(|(key, _)| key == "from" || key.ends_with(".time"));
    match fault {
        Fault::None => None,
        Fault::Corrupt if !document.steps.iter().any(can_be_corrupted) => {
            Some("it injects no whole write to corrupt".into())
        }
        Fault::Corrupt => (document.steps.iter().find(is_timed))
            .map(|_| "more frames would move the times that it checks".into()),
        _ => Some(format!(
            "{fault} would change what it must expect; draw vectors for that"
        )),
    }
}

/// A trimmed packet is exempt from the iCRC (TRIM-3).
fn can_be_corrupted(step: &Table) -> bool {
    step.says("inject", "write") && mentions([step], &["icrc", "dscp", "trim_to"]).is_none()
}

/// Sends each write first with a bad iCRC, which a device drops without a trace (RSP-2).
fn add_corrupt_copies(document: &mut Document) {
    let with_copy = |step: Table| {
        let copy = can_be_corrupted(&step).then(|| {
            let mut copy = step.clone();
            copy.remove("as").remove("gap").set("icrc_ok", false);
            copy
        });
        copy.into_iter().chain([step])
    };
    document.steps = document.steps.drain(..).flat_map(with_copy).collect();
}
