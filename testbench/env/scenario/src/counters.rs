//! Everything that a run counts, under the names that `[expect]` and the JSON use.

use std::collections::BTreeMap;

use foldhash::HashSet;
use mrc_registers::{Code, CompletionStatus, EventKind};
use serde::Serialize;

/// How many NICs have counters of their own (`nic0.*`, `nic1.*`), besides the `nic.*` sums.
pub(crate) const NICS_WITH_OWN_COUNTERS: usize = 2;
/// The most switches that the uSIDs of an address and an SRH can name.
const MAX_SWITCHES: usize = 11;

/// The counters of frames that a NIC dropped for want of room, each with words for where.
pub(crate) const NIC_DROPS: [(&str, &str); 2] = [
    ("nic.rx_overflow", "at a full receive queue"),
    ("nic.request_no_buffer", "at a full RX buffer"),
];

/// What the hosts saw, summed over all.
#[derive(Clone, Debug, Default)]
pub(crate) struct HostCounts {
    pub messages: u64,
    pub bytes: u64,
    pub immediates: u64,
    /// Failed sends by the name of their status, and events by that of their kind.
    pub by_code: BTreeMap<&'static str, u64>,
    pub flushed_receives: u64,
    pub resets: u64,
    pub stalls: u64,
}

/// The path by which a write reached a NIC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WritePath {
    /// The sender and the receiver.
    pub ends: [u32; 2],
    pub plane: u8,
    pub path: u32,
    pub entropy: u32,
}

/// What was seen in the writes and SACKs that reached one NIC whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct WireCounts {
    pub ipv4: u64,
    pub ipv6: u64,
    pub srv6: u64,
    pub srv6_srh: u64,
    pub psn_wraps: u64,
    /// The writes that crossed 1 switch, 2 switches, and so on.
    pub by_switches: [u64; MAX_SWITCHES],
    /// The distinct paths of writes. One set serves two counters, as a look-up costs a cache miss.
    pub write_paths: HashSet<WritePath>,
    pub penalties: u64,
    pub peak_sack_timestamp: u64,
}

/// What the hostile peers and their drivers did.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HostileCounts {
    pub frames: u64,
    pub commands: u64,
    pub posts: u64,
    pub writes: u64,
}

/// What the central controller did.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ControllerCounts {
    pub readings: u64,
    pub denied: u64,
    pub allowed: u64,
}

/// Counts by name, such as `nic.requester_resend` or `network.trimmed`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counters(BTreeMap<String, u64>);

impl Counters {
    /// The count of that name.
    pub fn get(&self, name: &str) -> Option<u64> {
        self.0.get(name).copied()
    }

    /// Every count, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, count)| (name.as_str(), *count))
    }

    /// Every counter that a whole run has, at 0.
    pub(crate) fn blank() -> Self {
        let mut all = Self::default();
        let registers: Vec<_> = mrc_host::counter_registers().map(|r| (r.name, 0)).collect();
        (0..NICS_WITH_OWN_COUNTERS).for_each(|nic| all.add_registers(nic, &registers));
        all.add_environment(&Default::default(), &Default::default(), &[]);
        all.add_hostile(HostileCounts::default());
        all.add_controller(ControllerCounts::default());
        all.add_waste(0, 0);
        all
    }

    /// How far each count has risen above that of `earlier`.
    pub(crate) fn since(mut self, earlier: &Self) -> Self {
        for (name, count) in &mut self.0 {
            *count -= earlier.get(name).unwrap_or(0);
        }
        self
    }

    pub(crate) fn add_registers(&mut self, nic: usize, registers: &[(&str, u32)]) {
        let own = (nic < NICS_WITH_OWN_COUNTERS).then(|| format!("nic{nic}"));
        for group in own.as_deref().into_iter().chain(["nic"]) {
            self.add(group, registers.iter().map(|&(name, n)| (name, n.into())));
        }
    }

    pub(crate) fn add_environment(
        &mut self,
        network: &mrc_fabric::Counters,
        host: &HostCounts,
        wire: &[&WireCounts],
    ) {
        self.add("network", network.named());
        let is_failure = |&&(code, _): &&(u8, &str)| code != CompletionStatus::Success as u8;
        let codes = CompletionStatus::NAMES
            .iter()
            .filter(is_failure)
            .chain(EventKind::NAMES);
        let count = |name| host.by_code.get(name).copied().unwrap_or(0);
        self.add("host", codes.map(|&(_, name)| (name, count(name))));
        let host = [
            ("messages", host.messages),
            ("bytes", host.bytes),
            ("immediates", host.immediates),
            ("flushed_receives", host.flushed_receives),
            ("resets", host.resets),
            ("stalls", host.stalls),
        ];
        self.add("host", host);
        self.add_wire(wire);
    }

    fn add_wire(&mut self, nics: &[&WireCounts]) {
        let sum = |count: &dyn Fn(&WireCounts) -> u64| nics.iter().map(|it| count(it)).sum::<u64>();
        // A path names the NIC at which it ends, so no two NICs have one in common.
        let paths = |nic: &WireCounts| {
            let paths = nic
                .write_paths
                .iter()
                .map(|it| (it.ends, it.plane, it.path));
            HashSet::<_>::from_iter(paths).len() as u64
        };
        let entropies = |nic: &WireCounts| {
            let entropies = nic.write_paths.iter().map(|it| (it.ends, it.entropy));
            HashSet::<_>::from_iter(entropies).len() as u64
        };
        for switches in 1..=MAX_SWITCHES {
            let count = sum(&|it| it.by_switches[switches - 1]);
            self.add("wire", [(format!("switches_{switches}").as_str(), count)]);
        }
        let peak_timestamp = nics.iter().map(|it| it.peak_sack_timestamp).max();
        let wire = [
            ("ipv4", sum(&|it| it.ipv4)),
            ("ipv6", sum(&|it| it.ipv6)),
            ("srv6", sum(&|it| it.srv6)),
            ("srv6_srh", sum(&|it| it.srv6_srh)),
            ("psn_wraps", sum(&|it| it.psn_wraps)),
            ("paths", sum(&paths)),
            ("entropies", sum(&entropies)),
            ("penalties", sum(&|it| it.penalties)),
            ("peak_sack_timestamp", peak_timestamp.unwrap_or(0)),
        ];
        self.add("wire", wire);
    }

    pub(crate) fn add_hostile(&mut self, counts: HostileCounts) {
        let named = [
            ("frames", counts.frames),
            ("commands", counts.commands),
            ("posts", counts.posts),
            ("writes", counts.writes),
        ];
        self.add("hostile", named);
    }

    pub(crate) fn add_controller(&mut self, counts: ControllerCounts) {
        let named = [
            ("readings", counts.readings),
            ("denied", counts.denied),
            ("allowed", counts.allowed),
        ];
        self.add("controller", named);
    }

    /// Adds what was counted at the ports of a design.
    pub(crate) fn add_design(&mut self, named: [(&str, u64); 5]) {
        self.add("design", named);
    }

    /// Adds the `waste` counters. The NICs' registers must have been added.
    pub(crate) fn add_waste(&mut self, needless_resends: u64, healthy_evs_demoted: u64) {
        let dropped = NIC_DROPS.iter().filter_map(|(name, _)| self.get(name));
        let named = [
            ("needless_resends", needless_resends),
            ("healthy_evs_demoted", healthy_evs_demoted),
            ("dropped_in_nic", dropped.sum()),
        ];
        self.add("waste", named);
    }

    fn add<'a>(&mut self, group: &str, counts: impl IntoIterator<Item = (&'a str, u64)>) {
        for (name, count) in counts {
            let name = format!("{group}.{}", name.to_ascii_lowercase());
            *self.0.entry(name).or_default() += count;
        }
    }
}
