//! A frame in one line, for listings and failure reports.

use std::fmt;

use crate::{Erth, Frame, PathMark, Seth, Transport};

/// For example `WRITE_ONLY qp=7 psn=41 msn=3 len=256 ackreq`.
impl fmt::Display for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bth = &self.headers.bth;
        write!(f, "{} qp={} ", bth.opcode, bth.dqp)?;
        match self.headers.transport {
            Transport::Write(write) => write!(f, "psn={} msn={}", bth.psn, write.meth.msn)?,
            Transport::Ack(aeth) => {
                write!(
                    f,
                    "psn={} msn={} syndrome={}",
                    bth.psn,
                    aeth.msn(),
                    aeth.syndrome()
                )?;
            }
            Transport::Sack(seth, _) => sack(f, &seth)?,
            Transport::Nack(neth) => {
                write!(f, "psn={} reason={}", neth.nack_psn, neth.nack_reason)?
            }
            Transport::Probe(peth) => write!(f, "id={}", peth.probe_id)?,
            Transport::EndpointRequest(erth) => endpoint(f, bth.psn.get(), erth.op())?,
            Transport::EndpointResponse(eeth) => endpoint(f, bth.psn.get(), eeth.op())?,
            Transport::Cut { .. } | Transport::Unknown => write!(f, "psn={}", bth.psn)?,
        }
        if let Some(payload) = self.payload().filter(|_| bth.opcode.is_write()) {
            write!(f, " len={}", payload.len())?;
        }
        let flags = [(bth.ackreq(), " ackreq"), (bth.rtx(), " rtx")];
        flags
            .iter()
            .filter(|(set, _)| *set)
            .try_for_each(|(_, word)| f.write_str(word))
    }
}

fn sack(f: &mut fmt::Formatter<'_>, seth: &Seth) -> fmt::Result {
    write!(f, "cack={}", seth.cack_psn)?;
    if let Some(psn) = seth.ack_psn() {
        write!(f, " ack={psn}")?;
    }
    if let Some(id) = seth.probe_id() {
        write!(f, " probe={id}")?;
    }
    f.write_str(match seth.m() {
        PathMark::None => "",
        PathMark::SkipOnce => " skip-once",
        PathMark::AlwaysSkip => " always-skip",
        PathMark::Reserved => " reserved-mark",
    })
}

fn endpoint(f: &mut fmt::Formatter<'_>, psn: u32, op: u8) -> fmt::Result {
    write!(f, "id={} ", psn & 0xFFFF)?;
    match op {
        Erth::PORT_STATUS => f.write_str("port-status"),
        Erth::EV_PROBE => f.write_str("ev-probe"),
        other => write!(f, "op={other}"),
    }
}
