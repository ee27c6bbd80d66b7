//! Everything that a run counts, under the names that `[expect]` and the JSON use.

use std::collections::BTreeMap;

use serde::Serialize;

/// What the hosts saw, summed over both.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HostCounts {
    pub messages: u64,
    pub bytes: u64,
    pub immediates: u64,
    pub ev_bad: u64,
    pub ev_good: u64,
    pub stalls: u64,
}

/// Writes that reached a NIC whole, by envelope, and those among them with the highest PSN.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WireCounts {
    pub ipv4: u64,
    pub ipv6: u64,
    pub srv6: u64,
    pub srv6_srh: u64,
    pub psn_wraps: u64,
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
        (0..mrc_fabric::NICS).for_each(|nic| all.add_registers(nic, &registers));
        all.add_surroundings(&Default::default(), Default::default(), Default::default());
        all
    }

    pub(crate) fn add_registers(&mut self, nic: usize, registers: &[(&str, u32)]) {
        for group in ["nic", &format!("nic{nic}")] {
            self.add(group, registers.iter().map(|&(name, n)| (name, n.into())));
        }
    }

    pub(crate) fn add_surroundings(
        &mut self,
        network: &mrc_fabric::Counters,
        host: HostCounts,
        wire: WireCounts,
    ) {
        self.add("network", network.named());
        let host = [
            ("messages", host.messages),
            ("bytes", host.bytes),
            ("immediates", host.immediates),
            ("ev_bad", host.ev_bad),
            ("ev_good", host.ev_good),
            ("stalls", host.stalls),
        ];
        self.add("host", host);
        let wire = [
            ("ipv4", wire.ipv4),
            ("ipv6", wire.ipv6),
            ("srv6", wire.srv6),
            ("srv6_srh", wire.srv6_srh),
            ("psn_wraps", wire.psn_wraps),
        ];
        self.add("wire", wire);
    }

    fn add<'a>(&mut self, group: &str, counts: impl IntoIterator<Item = (&'a str, u64)>) {
        for (name, count) in counts {
            let name = format!("{group}.{}", name.to_ascii_lowercase());
            *self.0.entry(name).or_default() += count;
        }
    }
}
