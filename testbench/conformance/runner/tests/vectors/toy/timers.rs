//! How the toy finds that a packet is lost: by its timeout, or by how many have overtaken it.

use std::time::Duration;

use super::{Choice, Flaw, Toy};

impl Toy {
    pub fn timeout(&self) -> Duration {
        Duration::from_nanos(1024 << self.qp().timeout)
            * (1 + u32::from(self.has(Flaw::TimesOutLate)))
            / (1 + 3 * u32::from(self.has(Flaw::TimesOutEarly)))
    }

    /// The wait for a reply to a packet that has timed out so many times.
    fn backed_off(&self, timeouts: u8) -> Duration {
        let sooner = u8::from(self.chooses(Choice::BacksOffSooner));
        let doublings = (timeouts + sooner).saturating_sub(self.qp().linear_retries);
        match self.chooses(Choice::NeverBacksOff) {
            true => self.timeout(),
            false => self.timeout() * (1 << doublings.min(self.qp().exponential_retries)),
        }
    }

    pub fn run_timers(&mut self) {
        let outstanding = self.tx.oldest()..self.tx.sent;
        let awaits_reply = |toy: &Self, number: usize| {
            let packet = toy.tx.packets[number];
            !packet.is_delivered || packet.is_last && number < toy.tx.covered
        };
        let oldest = outstanding.clone().find(|&it| awaits_reply(self, it));
        // The toy decides a latency ahead of what it shows.
        let shown_at = self.now + self.latency;
        let mut delivered_later = 0;
        for number in outstanding.rev() {
            let packet = self.tx.packets[number];
            let started = match self.chooses(Choice::HasOneTimer) {
                true => (oldest == Some(number)).then(|| packet.sent_at.max(self.tx.progress_at)),
                false => Some(packet.sent_at),
            };
            let is_overdue = awaits_reply(self, number)
                && started.is_some_and(|it| shown_at >= it + self.backed_off(packet.timeouts));
            let is_overtaken = !packet.is_delivered
                && delivered_later >= 16
                && packet.retries == 0
                && shown_at >= packet.sent_at + self.qp().fast_loss_age
                && !self.has(Flaw::LacksFastLoss);
            if (is_overdue || is_overtaken) && !packet.is_queued && !self.has_failed {
                if !packet.is_delivered {
                    self.mark_bad(packet.ev);
                }
                self.tx.packets[number].timeouts += 1;
                self.retry(number);
            }
            delivered_later += usize::from(packet.is_delivered);
        }
        self.start_batch();
        self.transmit();
        self.probe_bad_evs();
    }
}
