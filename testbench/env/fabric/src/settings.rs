//! The settings of one link at one time: its defaults, changed by the active rules.

use mrc_text::{Bytes, Duration, Probability, Rate};

use crate::topology::Cable;
use crate::{AddressPlan, LinkId, LinkRule};

/// About the product of a default plane's rate and round trip.
const TRUNK_QUEUE: Bytes = Bytes::from_kib(100);
/// Deep, because frames that skew has bunched together meet here without any congestion.
const LAST_HOP_QUEUE: Bytes = Bytes::from_kib(1024);
const CONTROL_QUEUE: Bytes = Bytes::from_kib(256);

/// A link's settings in force. Each field means the same as in [`LinkRule`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LinkSettings {
    pub rate: Rate,
    pub delay: Duration,
    pub jitter: Duration,
    pub queue: Bytes,
    pub control_queue: Bytes,
    pub ecn: bool,
    ecn_min: Option<Bytes>,
    ecn_max: Option<Bytes>,
    pub trimming: bool,
    pub failed: bool,
    pub data_loss: Probability,
    pub feedback_loss: Probability,
    pub trim: Probability,
    pub duplicate: Probability,
    pub corrupt: Probability,
    pub corrupt_silently: Probability,
}

impl LinkSettings {
    /// A link's default settings; `None` if frames cross it in no time.
    pub fn without_rules(link: LinkId, plan: &AddressPlan) -> Option<Self> {
        let (default, wiring) = (plan.network.default_cable(), &plan.wiring);
        let (Cable { rate, delay }, queue) = match link.is_last_hop() {
            true => {
                let delay = wiring.edge_delay(default);
                (Cable { delay, ..default }, LAST_HOP_QUEUE)
            }
            false => (wiring.trunk(link.from, link.to, default)?, TRUNK_QUEUE),
        };
        Some(Self {
            rate,
            delay,
            queue,
            control_queue: CONTROL_QUEUE,
            ecn: !link.is_last_hop(),
            trimming: true,
            ..Self::default()
        })
    }

    /// The waiting bytes at which marking starts, and at which it becomes certain.
    pub fn ecn_ramp(&self) -> (Bytes, Bytes) {
        let fifth = self.queue.0 / 5;
        let min = self.ecn_min.unwrap_or(Bytes(fifth));
        (min, self.ecn_max.unwrap_or(Bytes(4 * fifth)))
    }

    pub fn apply(&mut self, rule: &LinkRule) {
        *self = Self {
            rate: rule.rate.unwrap_or(self.rate),
            delay: rule.delay.unwrap_or(self.delay),
            jitter: rule.jitter.unwrap_or(self.jitter),
            queue: rule.queue.unwrap_or(self.queue),
            control_queue: rule.control_queue.unwrap_or(self.control_queue),
            ecn: rule.ecn.unwrap_or(self.ecn),
            ecn_min: rule.ecn_min.or(self.ecn_min),
            ecn_max: rule.ecn_max.or(self.ecn_max),
            trimming: rule.trimming.unwrap_or(self.trimming),
            failed: rule.failed.unwrap_or(self.failed),
            data_loss: rule.data_loss.or(rule.loss).unwrap_or(self.data_loss),
            feedback_loss: (rule.feedback_loss.or(rule.loss)).unwrap_or(self.feedback_loss),
            trim: rule.trim.unwrap_or(self.trim),
            duplicate: rule.duplicate.unwrap_or(self.duplicate),
            corrupt: rule.corrupt.unwrap_or(self.corrupt),
            corrupt_silently: rule.corrupt_silently.unwrap_or(self.corrupt_silently),
        };
    }
}
