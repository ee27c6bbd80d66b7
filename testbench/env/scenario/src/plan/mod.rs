//! Step 2: addresses, QPs and EV profiles, as a pure function of the file and the configuration.
//!
//! `build` makes a [`Plan`], and `check` refuses a file that could not run as it is written.

mod assign;
pub(crate) mod bounds;
mod build;
mod check;
mod congestion;
mod faults;
pub(crate) mod foreign;
mod keys;
mod pattern;
mod permutation;
pub(crate) mod placement;
mod profiles;
pub(crate) mod qpns;
pub(crate) mod regions;
pub(crate) mod ring;
pub(crate) mod settings;
mod timeout;

use std::sync::Arc;

use mrc_fabric::{AddressPlan, LinkRule, Network};
use mrc_model::Config;
use mrc_text::{Duration, Rate};

use crate::file::controller::ControllerTable;
use crate::file::flow::Flow;
use crate::file::root::ScenarioFile;
use crate::preset::Preset;
use placement::Placement;
use regions::qps_per_region;
use ring::Ring;

/// Goodput is measured over at least this many cycles, after this many round trips.
const MIN_MEASURED_CYCLES: u64 = 100_000;
const WARM_UP_ROUND_TRIPS: u64 = 3;

const WATCHDOG_RETRIES: u64 = 12;
const MIN_WATCHDOG: Duration = Duration::from_us(1000);

/// A write's headers, a full write and a SACK, over SRv6.
const WRITE_HEADER_BYTES: usize = 138;
const FULL_FRAME_BYTES: usize = WRITE_HEADER_BYTES + 4096;
const SACK_FRAME_BYTES: usize = 154;

/// All that follows from a scenario file in one configuration. No seed has a part in it.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub preset: Preset,
    /// The file's keys, with the preset's defaults filled in and each ring turned into messages.
    pub file: ScenarioFile,
    pub addresses: AddressPlan,
    pub placement: Arc<Placement>,
    /// For each flow, its schedule if it is a ring all-reduce.
    pub rings: Vec<Option<Ring>>,
    /// The most that the flows and the hosts add to the wait for a reply.
    delay_under_load: Duration,
    wait_in_macs: Duration,
    /// The cycles, summed over the NICs, after which a run with work left is given up.
    pub cycle_limit: u64,
    /// The settings of every NIC, as far as the file has no key for them.
    pub nic_defaults: mrc_host::Settings,
}

impl Plan {
    /// The NICs that run, in order: both of a pair, and otherwise those that have work.
    pub fn nics(&self) -> impl ExactSizeIterator<Item = usize> {
        self.placement.hosts.iter().map(|host| host.nic)
    }

    /// Whether a NIC runs on the chosen engine, and has its frames kept for a capture.
    pub fn is_in_lockstep(&self, nic: usize) -> bool {
        match &self.file.lockstep.0[..] {
            [] => self.file.network.is_pair() || self.nics().next() == Some(nic),
            ranges => ranges.iter().any(|range| range.contains(nic)),
        }
    }

    /// The `[controller]` table, unless it is absent or turned off.
    pub fn controller(&self) -> Option<ControllerTable> {
        (self.file.controller).filter(|table| table.every != Duration(0))
    }

    pub fn flow_name(&self, index: usize) -> String {
        self.file.flow[index]
            .name
            .clone()
            .unwrap_or_else(|| index.to_string())
    }

    pub fn flow_named(&self, name: &str) -> Option<&Flow> {
        let mut indices = 0..self.file.flow.len();
        let index = indices.find(|&index| self.flow_name(index).eq_ignore_ascii_case(name))?;
        Some(&self.file.flow[index])
    }

    pub fn config(&self) -> Config {
        self.preset.config()
    }

    /// The fewest cycles that last this long.
    pub fn cycles(&self, time: Duration) -> u64 {
        time.ps().div_ceil(self.config().cycle_ps.into())
    }

    /// The rate of all of a NIC's ports together.
    pub fn line_rate(&self) -> Rate {
        Rate(self.file.network.rate.0 * self.file.network.planes as u64)
    }

    /// The unloaded round trip of a full write and its SACK.
    pub fn round_trip(&self) -> Duration {
        self.addresses
            .round_trip(FULL_FRAME_BYTES, SACK_FRAME_BYTES)
    }

    /// The unloaded round trip of a write of `payload` bytes, on the shortest path between two
    /// NICs.
    pub fn round_trip_between(&self, from: usize, to: usize, payload: usize) -> Duration {
        (self.addresses.route(from, to, 1))
            .round_trip(WRITE_HEADER_BYTES + payload, SACK_FRAME_BYTES)
    }

    /// The bytes that fill one round trip at line rate.
    fn bandwidth_delay_bytes(&self) -> u64 {
        (self.line_rate().gbps() * self.round_trip().ps() as f64 / 8e3) as u64
    }

    /// The cycles over which goodput is measured, counted from the start of work. They follow the
    /// start of the last stream. `None` if there is no stream.
    pub fn measured_cycles(&self) -> Option<std::ops::Range<u64>> {
        let streams = self.file.flow.iter().filter(|flow| flow.is_stream());
        let last_start = self.cycles(streams.map(|flow| flow.at).max()?);
        let min_warm_up = WARM_UP_ROUND_TRIPS * self.cycles(self.round_trip());
        let start = last_start + self.cycles(self.file.warm_up).max(min_warm_up);
        Some(start..start + self.cycles(self.file.measure).max(MIN_MEASURED_CYCLES))
    }

    /// The watchdog's timeout. By default it outlasts several retries, however slow network or
    /// timers are.
    pub fn watchdog(&self) -> Duration {
        (self.file.watchdog).unwrap_or_else(|| self.several_retries().max(MIN_WATCHDOG))
    }

    fn several_retries(&self) -> Duration {
        let timeouts = (self.file.flow.iter()).map(|flow| self.timeout_length(&flow.qp));
        let timeout = timeouts.max().unwrap_or_default();
        let retry = timeout.max(self.round_trip()).max(self.file.network.skew);
        Duration(WATCHDOG_RETRIES * retry.ps())
    }

    /// The slots that the flows take on each NIC of a pair, from 0.
    pub fn flow_qps(&self) -> usize {
        self.placement.hosts[0].slots.len()
    }

    /// The EV profiles that the flows take on each NIC of a pair.
    pub fn flow_profiles(&self) -> usize {
        self.placement.hosts[0].profiles.len()
    }

    /// The region indices that the flows take from the bottom of the table.
    pub fn flow_regions(&self) -> usize {
        1 + self.flow_qps().div_ceil(qps_per_region(&self.config()))
    }

    /// The messages that each of a flow's `qps` QPs keeps posted.
    pub fn depth(&self, flow: &Flow, qps: usize) -> usize {
        flow.depth.unwrap_or_else(|| {
            let mean = flow.mean_message();
            let enough = (2 * self.bandwidth_delay_bytes()).div_ceil(mean * qps as u64) as usize;
            (enough.saturating_add(flow.signal_every)).min(self.config().sends)
        })
    }

    /// The most EVs that a profile can have on the network's planes.
    pub fn max_evs(&self) -> usize {
        self.config().evs / self.config().planes * self.file.network.planes
    }
}

/// The link rules whose failures `path_left` and `path_back` measure.
pub(crate) fn timed_failures(network: &Network) -> impl Iterator<Item = &LinkRule> {
    network
        .path
        .iter()
        .chain(&network.switch)
        .filter(|rule| is_timed(rule))
}

/// Whether a rule fails its links once. A link that flaps has no one time of failure.
pub(crate) fn is_timed(rule: &LinkRule) -> bool {
    rule.failed == Some(true) && rule.every.is_none()
}
