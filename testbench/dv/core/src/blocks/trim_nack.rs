//! Trim-NACK: from a stub to its NACK, and from that to one retransmission.

use std::collections::HashMap;

use mrc_protocol::packet::{Body, Request};
use mrc_protocol::{Plane, Time, trim_nack};
use mrc_wire::{Bth, Entropy, NackReason, Opcode, Psn, Qpn, Tseth};

use super::findings::Level::{Must, Should};
use super::{Block, Due, Remarks, Role};
use crate::fields::Fields;
use crate::{Error, Record};

pub(crate) enum Grounds {
    Nack {
        last_hop: bool,
    },
    /// `entropy` is the one that was reflected. A NACK that is doubled or concerns an earlier try
    /// is stale: a design may act on it, and need not (NACK-8).
    Resend {
        psn: Psn,
        entropy: u32,
        is_stale: bool,
    },
}

/// A packet's latest transmission.
#[derive(PartialEq, Eq)]
struct Try {
    entropy: u32,
    rtx: bool,
    is_nacked: bool,
}

pub(crate) struct TrimNack {
    unacknowledged: HashMap<Psn, Try>,
}

impl Block for TrimNack {
    const INPUTS: &[&str] = &["stub", "transmitted", "nacked", "acknowledged"];
    const OUTPUTS: &[(&str, &str)] = &[("nack", "TRIM-5"), ("resend", "TRIM-7")];
    type Grounds = Grounds;

    fn new(_: &mut Fields<'_>, _: Role) -> Result<Self, Error> {
        let unacknowledged = HashMap::new();
        Ok(Self { unacknowledged })
    }

    fn take(&mut self, input: &Record) -> Result<Vec<Due<Grounds>>, Error> {
        let read_try = |fields: &mut Fields<'_>| {
            let attempt = Try {
                entropy: fields.need("entropy")?,
                rtx: fields.or("rtx", false)?,
                is_nacked: false,
            };
            Ok((fields.need::<Psn>("psn")?, attempt))
        };
        match input.kind() {
            "stub" => return Ok(vec![input.read(answer)?]),
            "nacked" => {
                let (psn, named) = input.read(read_try)?;
                return Ok(vec![self.resend(psn, &named)]);
            }
            "transmitted" => self.unacknowledged.extend([input.read(read_try)?]),
            _ => {
                _ = self
                    .unacknowledged
                    .remove(&input.read(|it| it.need("psn"))?)
            }
        }
        Ok(Vec::new())
    }

    fn is_answer(output: &Record, due: &Due<Grounds>) -> Result<bool, Error> {
        Ok(match due.grounds {
            Grounds::Nack { .. } => true,
            Grounds::Resend { psn, .. } => output.number("psn")? == psn.get().into(),
        })
    }

    /// A packet that is known to have arrived need not be resent (NACK-6).
    fn is_optional(&self, due: &Due<Grounds>) -> bool {
        matches!(due.grounds, Grounds::Resend { psn, is_stale, .. }
            if is_stale || !self.unacknowledged.contains_key(&psn))
    }

    fn judge(&mut self, output: &Record, due: &Due<Grounds>) -> Result<Remarks, Error> {
        let mut remarks = Remarks::default();
        output.read(|fields| {
            fields.need::<Psn>("psn")?;
            let numbers: &[_] = match due.grounds {
                Grounds::Nack { last_hop } => {
                    let seen = NackReason(fields.need("reason")?);
                    let may_be_last = last_hop && seen == NackReason::TRIMMED_LASTHOP;
                    if seen != NackReason::TRIMMED && !may_be_last {
                        remarks.add(Must, "TRIM-5", format!("expected TRIMMED; saw {seen}"));
                    }
                    &[
                        ("psn", Must, "NACK-3"),
                        ("entropy", Must, "NACK-3"),
                        ("rtx", Must, "NACK-3"),
                        ("timestamp", Must, "NACK-3"),
                        ("udp_length", Must, "NACK-4"),
                    ]
                }
                Grounds::Resend { entropy, .. } => {
                    if fields.get("entropy")? == Some(entropy) {
                        remarks.add(Should, "NACK-7", "it takes the same entropy again".into());
                    }
                    &[("rtx", Must, "REQ-14"), ("avoid", Should, "NACK-7")]
                }
            };
            (numbers.iter()).try_for_each(|&it| remarks.compare(fields, &due.predicted, it))
        })?;
        Ok(remarks)
    }
}

impl TrimNack {
    fn resend(&mut self, psn: Psn, named: &Try) -> Due<Grounds> {
        let latest = (self.unacknowledged.get_mut(&psn)).filter(|latest| *latest == named);
        let grounds = Grounds::Resend {
            psn,
            entropy: named.entropy,
            is_stale: latest.map(|latest| latest.is_nacked = true).is_none(),
        };
        let predicted = Record::new("resend")
            .with("psn", psn.get())
            .with("rtx", true)
            .with("avoid", named.entropy);
        Due { predicted, grounds }
    }
}

fn answer(stub: &mut Fields<'_>) -> Result<Due<Grounds>, Error> {
    let last_hop = stub.or("last_hop", false)?;
    let mut bth = Bth::new(Opcode::WRITE_ONLY, Qpn::default(), stub.need("psn")?);
    let request = Request {
        bth: *bth.set_rtx(stub.or("rtx", false)?),
        body: Body::Trimmed { last_hop },
        udp_length: stub.need("udp_length")?,
        entropy: Entropy::new(stub.need("entropy")?),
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
    let grounds = Grounds::Nack { last_hop };
    Ok(Due { predicted, grounds })
}
