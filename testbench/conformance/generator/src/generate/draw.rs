//! Seeded new vectors. Their expectations are worked out here from the specification.

use fastrand::Rng;

use super::traffic::{Traffic, pick};
use super::{Axes, FAULTS, Generated, given_or, requester, responder};
use crate::document::Document;

const PSNS: u32 = 1 << 24;

/// Draws vector number `index` of `seed`. It does not depend on how many others are drawn.
pub fn draw(seed: u64, index: u32, axes: &Axes) -> Generated {
    let rng = &mut Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(index));
    let faults = given_or(&axes.faults, &FAULTS.map(|it| it.1));
    // Roles and faults take turns, so that a short run has them all.
    let is_responder = index.is_multiple_of(2);
    let fault = faults[(index / 2) as usize % faults.len()];
    let envelope = pick(rng, &axes.envelopes()).name();
    let pmtu = pick(rng, &axes.pmtus());
    let traffic = Traffic::draw(rng, pmtu.into(), fault);
    let count = traffic.packets.len() as u32;
    let edges = [
        0,
        PSNS / 2 - rng.u32(1..count),
        PSNS - rng.u32(1..count),
        rng.u32(..PSNS),
    ];
    let psn = pick(rng, &given_or(&axes.psns, &edges));

    let role = if is_responder {
        "responder"
    } else {
        "requester"
    };
    let summary = format!("{count} packets over {envelope} at PMTU {pmtu}; fault: {fault}.");
    let mut document = Document::default();
    (document.header.set("format", 1).set_text("name", ""))
        .set_text("summary", summary)
        .set_text("role", role)
        .set("psn_origin", format!("0x{psn:06X}"))
        .set_text("qp.envelope", envelope)
        .set_text("qp.pmtu", format!("{pmtu}B"));
    match is_responder {
        true => responder::write(&mut document, &traffic, rng),
        false => requester::write(&mut document, &traffic, rng),
    }
    Generated::new(format!("drawn/{seed}-{index:05}-{role}-{fault}"), document)
}
