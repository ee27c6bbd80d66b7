//! Trim-NACK: from a trimmed packet to its NACK, and from the NACK to one retransmission.

use std::collections::HashMap;

use mrc_protocol::packet::{Body, Request};
use mrc_protocol::{Plane, Time, trim_nack};
use mrc_wire::{Bth, Entropy, NackReason, Opcode, Psn, Qpn, Tseth};

use super::block::{Block, Expected, Role};
use super::findings::Level::{Must, Should};
use super::findings::Mismatches;
use crate::fields::Fields;
use crate::{Error, Record};

pub(crate) enum Context {
    Nack {
        last_hop: bool,
    },
    /// `entropy` is the value that the NACK reflected. A duplicate NACK, or one for an earlier
    /// transmission, is stale: a design may act on it, and need not (NACK-8).
    Resend {
        psn: Psn,
        entropy: u32,
        is_stale: bool,
    },
}

/// A packet's latest transmission.
#[derive(PartialEq, Eq)]
struct Transmission {
    entropy: u32,
    rtx: bool,
    is_nacked: bool,
}

pub(crate) struct TrimNack {
    unacknowledged: HashMap<Psn, Transmission>,
}

impl Block for TrimNack {
    const INPUTS: &[&str] = &["stub", "transmitted", "nacked", "acknowledged"];
    const OUTPUTS: &[(&str, &str)] = &[("nack", "TRIM-5"), ("resend", "TRIM-7")];
    type Context = Context;

    fn new(_: &mut Fields<'_>, _: Role) -> Result<Self, Error> {
        let unacknowledged = HashMap::new();
        Ok(Self { unacknowledged })
    }

    fn handle_input(&mut self, input: &Record) -> Result<Vec<Expected<Context>>, Error> {
        let read_transmission = |fields: &mut Fields<'_>| {
            let attempt = Transmission {
                entropy: fields.require("entropy")?,
                rtx: fields.or("rtx", false)?,
                is_nacked: false,
            };
            Ok((fields.require::<Psn>("psn")?, attempt))
        };
        match input.kind() {
            "stub" => return Ok(vec![input.read(nack_for)?]),
            "nacked" => {
                let (psn, named) = input.read(read_transmission)?;
                return Ok(vec![self.resend(psn, &named)]);
            }
            "transmitted" => self.unacknowledged.extend([input.read(read_transmission)?]),
            _ => {
                _ = self
                    .unacknowledged
                    .remove(&input.read(|it| it.require("psn"))?)
            }
        }
        Ok(Vec::new())
    }

    fn matches(output: &Record, expected: &Expected<Context>) -> Result<bool, Error> {
        Ok(match expected.context {
            Context::Nack { .. } => true,
            Context::Resend { psn, .. } => output.number("psn")? == psn.get().into(),
        })
    }

    /// A packet that is known to have arrived need not be resent (NACK-6).
    fn is_optional(&self, expected: &Expected<Context>) -> bool {
        matches!(expected.context, Context::Resend { psn, is_stale, .. }
            if is_stale || !self.unacknowledged.contains_key(&psn))
    }

    fn judge(
        &mut self,
        output: &Record,
        expected: &Expected<Context>,
    ) -> Result<Mismatches, Error> {
        let mut mismatches = Mismatches::default();
        output.read(|fields| {
            fields.require::<Psn>("psn")?;
            let numbers: &[_] = match expected.context {
                Context::Nack { last_hop } => {
                    let seen = NackReason(fields.require("reason")?);
                    let may_be_last = last_hop && seen == NackReason::TRIMMED_LASTHOP;
                    if seen != NackReason::TRIMMED && !may_be_last {
                        mismatches.add(Must, "TRIM-5", format!("expected TRIMMED; saw {seen}"));
                    }
                    &[
                        ("psn", Must, "NACK-3"),
                        ("entropy", Must, "NACK-3"),
                        ("rtx", Must, "NACK-3"),
                        ("timestamp", Must, "NACK-3"),
                        ("udp_length", Must, "NACK-4"),
                    ]
                }
                Context::Resend { entropy, .. } => {
                    if fields.get("entropy")? == Some(entropy) {
                        mismatches.add(Should, "NACK-7", "it takes the same entropy again".into());
                    }
                    &[("rtx", Must, "REQ-14"), ("avoid", Should, "NACK-7")]
                }
            };
            (numbers.iter()).try_for_each(|&it| mismatches.compare(fields, &expected.predicted, it))
        })?;
        Ok(mismatches)
    }
}

impl TrimNack {
    fn resend(&mut self, psn: Psn, named: &Transmission) -> Expected<Context> {
        let latest = (self.unacknowledged.get_mut(&psn)).filter(|latest| *latest == named);
        let context = Context::Resend {
            psn,
            entropy: named.entropy,
            is_stale: latest.map(|latest| latest.is_nacked = true).is_none(),
        };
        let predicted = Record::new("resend")
            .with("psn", psn.get())
            .with("rtx", true)
            .with("avoid", named.entropy);
        Expected { predicted, context }
    }
}

fn nack_for(stub: &mut Fields<'_>) -> Result<Expected<Context>, Error> {
    let last_hop = stub.or("last_hop", false)?;
    let mut bth = Bth::new(Opcode::WRITE_ONLY, Qpn::default(), stub.require("psn")?);
    let request = Request {
        bth: *bth.set_rtx(stub.or("rtx", false)?),
        body: Body::Trimmed { last_hop },
        udp_length: stub.require("udp_length")?,
        entropy: Entropy::new(stub.require("entropy")?),
        marked: false,
        timestamp: stub.get("timestamp")?.map(|it| Tseth::new(it, false)),
        arrival: Time(0),
        plane: Plane(0),
        no_buffer: false,
    };
    let nack = trim_nack::answer(&request, last_hop, false);
    let predicted = Record::new("nack")
        .with("psn", nack.psn.get())
        .with("reason", nack.reason.0)
        .with("entropy", nack.echo.entropy.get())
        .with("rtx", nack.echo.rtx)
        .with("timestamp", nack.echo.timestamp.value)
        .with_some("udp_length", nack.udp_length);
    let context = Context::Nack { last_hop };
    Ok(Expected { predicted, context })
}
