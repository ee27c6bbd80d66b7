//! The peer's own replies to a stream of writes, for an `expect` step with `acknowledge`.

use mrc_wire::{Opcode, Psn};

use super::record::TimedEvent;
use super::session::Session;
use super::stop::Stop;
use crate::format::expr::Expr;
use crate::format::field::{Field, Subject};
use crate::format::step::{Acknowledge, Inject};

impl Session<'_> {
    /// Answers a write with a SACK, and with an ACK if one is due (RSP-17, RSP-18).
    pub(super) async fn acknowledge(
        &mut self,
        how: &Acknowledge,
        record: &TimedEvent,
    ) -> Result<(), Stop> {
        let Some(write) = record.packet() else {
            return Ok(());
        };
        let due = record.at.saturating_add(self.state.duration(&how.delay)?);
        self.run_until(due.max(self.now())).await?;

        let outbound = &mut self.state.outbound;
        outbound.mark_sacked(write.psn());
        let (before, cack) = (outbound.cack, outbound.contiguous());
        let mut covered = (1..=cack.since(before)).filter_map(|it| outbound.latest(before + it));
        let is_ack_due = covered.any(|it| {
            let opcode = Opcode(it.word("bth.opcode") as u8);
            it.word("bth.ackreq") == 1
                || ![Opcode::WRITE_FIRST, Opcode::WRITE_MIDDLE].contains(&opcode)
        });

        let mut sack = naming(Subject::Sack, "seth.cack_psn", cack);
        sack.fields.extend(how.fields.iter().cloned());
        self.deliver_reply(&sack, Some(record)).await?;
        if is_ack_due {
            let ack = naming(Subject::Ack, "bth.psn", cack);
            self.deliver_reply(&ack, Some(record)).await?;
        }
        self.last_stimulus = self.now();
        Ok(())
    }
}

/// A frame with `psn` in the field called `name`.
fn naming(subject: Subject, name: &str, psn: Psn) -> Inject {
    let field = mrc_wire::Field::named(name).map(Field::Wire);
    Inject {
        fields: Vec::from_iter(field.map(|it| (it, Expr::Number(psn.get().into())))),
        ..Inject::plain(subject)
    }
}
