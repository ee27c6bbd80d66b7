//! What the defaults and the rules make of one link at one time.

use mrc_text::{Bytes, Duration, Probability, Rate};

use crate::config::within;
use crate::{LinkRule, Network};

/// About the product of a default plane's rate and round trip.
const PATH_QUEUE: Bytes = Bytes::from_kib(100);
/// Deep, because frames that skew has bunched together meet here without any congestion.
const LAST_HOP_QUEUE: Bytes = Bytes::from_kib(1024);
const CONTROL_QUEUE: Bytes = Bytes::from_kib(256);

/// Which link: it carries frames from NIC `from` on `plane`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinkId {
    pub from: usize,
    pub plane: usize,
    /// `None` for the last hop.
    pub path: Option<usize>,
}

impl LinkId {
    /// Every link: for each NIC and plane, the paths and then the last hop.
    pub fn all(network: &Network) -> impl Iterator<Item = Self> + use<> {
        let Network { planes, paths, .. } = *network;
        (0..crate::NICS * planes).flat_map(move |port| {
            let (from, plane) = (port / planes, port % planes);
            let hops = (0..paths).map(Some).chain([None]);
            hops.map(move |path| Self { from, plane, path })
        })
    }

    /// Its place in [`LinkId::all`].
    pub fn index(self, network: &Network) -> usize {
        let port = self.from * network.planes + self.plane;
        port * (network.paths + 1) + self.path.unwrap_or(network.paths)
    }

    /// The rules that hold for this link at `now`, each with its place in its list.
    pub fn rules(
        self,
        network: &Network,
        now: Duration,
    ) -> impl Iterator<Item = (usize, &LinkRule)> {
        let rules = match self.path {
            Some(_) => &network.path,
            None => &network.last_hop,
        };
        let holds = move |rule: &LinkRule| within(rule.at, rule.until, now) && self.obeys(rule);
        (rules.iter().enumerate()).filter(move |(_, rule)| holds(rule))
    }

    fn obeys(self, rule: &LinkRule) -> bool {
        let among =
            |list: &Option<Vec<usize>>, item| list.as_ref().is_none_or(|list| list.contains(&item));
        rule.from.is_none_or(|from| from == self.from)
            && among(&rule.planes, self.plane)
            && self.path.is_none_or(|path| among(&rule.paths, path))
    }
}

/// The times at which some link's settings may change, in order, starting with 0.
pub(crate) fn change_times(network: &Network) -> Vec<Duration> {
    let rules = network.path.iter().chain(&network.last_hop);
    let spans = (rules.map(|rule| (rule.at, rule.until)))
        .chain(network.port_down.iter().map(|down| (down.at, down.until)));
    let edges = spans.flat_map(|(at, until)| [Some(at), until]).flatten();
    let mut times: Vec<_> = edges.chain([Duration(0)]).collect();
    times.sort_unstable();
    times.dedup();
    times
}

/// Each member means what that of [`LinkRule`] does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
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

impl Settings {
    pub fn of(link: LinkId, network: &Network, now: Duration) -> Self {
        let mut settings = Self::without_rules(link, network);
        for (_, rule) in link.rules(network, now) {
            settings.apply(rule);
        }
        settings
    }

    /// The waiting bytes at which marking starts, and at which it becomes certain.
    pub fn ecn_ramp(&self) -> (Bytes, Bytes) {
        let fifth = self.queue.0 / 5;
        let min = self.ecn_min.unwrap_or(Bytes(fifth));
        (min, self.ecn_max.unwrap_or(Bytes(4 * fifth)))
    }

    fn without_rules(link: LinkId, network: &Network) -> Self {
        let last_hop = Self {
            rate: network.rate,
            queue: LAST_HOP_QUEUE,
            control_queue: CONTROL_QUEUE,
            trimming: true,
            ..Self::default()
        };
        let Some(path) = link.path else {
            return last_hop;
        };
        let skew = network.skew.ps() * path as u64 / (network.paths as u64 - 1).max(1);
        Self {
            delay: Duration(network.base_rtt.ps() / 2 + skew),
            queue: PATH_QUEUE,
            ecn: true,
            ..last_hop
        }
    }

    fn apply(&mut self, rule: &LinkRule) {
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
