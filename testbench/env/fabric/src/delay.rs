//! The most that queues and link rules can add to a round trip, for a driver that sets a timeout.

use mrc_text::{Bytes, Duration};

use crate::settings::LinkSettings;
use crate::{AddressPlan, LinkId, LinkRule, Node};

/// What a workload can put into a plane's queues.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// The most bytes that all senders together have in flight on one plane.
    pub in_flight: Bytes,
    /// Several NICs send, so they may meet between switches.
    pub shares_trunks: bool,
    /// Several NICs send to one.
    pub shares_last_hop: bool,
}

impl AddressPlan {
    /// The most by which a round trip under `load` exceeds the [unloaded one](Self::round_trip).
    /// Replies have priority, so only the request waits in queues.
    pub fn added_delay(&self, load: Load) -> Duration {
        let network = &self.network;
        let (from, to) = (Node::Leaf(0), Node::Nic(0));
        let last_hop = LinkId { plane: 0, from, to };
        let first_trunk = self.links(0).next().filter(|link| !link.is_last_hop());
        let added = |link: Option<LinkId>, rules: &[LinkRule], is_shared: bool| {
            let link = link.and_then(|link| LinkSettings::without_rules(link, self));
            link.map_or(0, |link| {
                let worst = rules.iter().chain(&network.switch).fold(link, worse);
                let can_fill = is_shared || worst.rate < network.rate;
                let waiting = u64::from(can_fill) * worst.queue.min(load.in_flight).0;
                let flight = worst.delay.ps() - link.delay.ps() + worst.jitter.ps();
                worst.rate.time_for(waiting).ps() + 2 * flight
            })
        };
        let trunks = match network.is_pair() {
            true => 1,
            false => self.wiring.longest_path() as u64 - 1,
        };
        let trunk = added(first_trunk, &network.path, load.shares_trunks);
        Duration(trunks * trunk + added(Some(last_hop), &network.last_hop, load.shares_last_hop))
    }
}

/// A link that takes from `rule` each setting that makes it slower.
fn worse(mut link: LinkSettings, rule: &LinkRule) -> LinkSettings {
    // A few slow links are a fault, which a QP should leave and not wait for.
    let is_partial = rule.planes.is_some() || rule.paths.is_some();
    if !is_partial && rule.between.is_none() && rule.name.is_none() {
        link.rate = link.rate.min(rule.rate.unwrap_or(link.rate));
    }
    link.delay = link.delay.max(rule.delay.unwrap_or_default());
    link.jitter = link.jitter.max(rule.jitter.unwrap_or_default());
    link.queue = link.queue.max(rule.queue.unwrap_or_default());
    link
}
