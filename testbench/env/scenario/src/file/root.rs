//! The top-level keys of a scenario file, with its `[host]` and `[nic]` tables.

use std::collections::BTreeMap;

use mrc_fabric::Network;
use mrc_text::{Duration, Format, Probability};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;

use super::action::{Action, During};
use super::controller::ControllerTable;
use super::expect::Expect;
use super::flow::Flow;
use super::hostile::HostileTable;
use super::qp::QpTable;
use super::values::{NicRange, OneOrMany};

/// A scenario for `mrc cosim`: some NICs, the network between them, their work, and what must hold.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "mrc scenario")]
pub(crate) struct ScenarioFile {
    pub format: Format,
    /// One line, for `mrc cosim --list`.
    pub description: String,
    /// Added to `--seed`, so that a file can pin the run that it was made from.
    pub seed: u64,
    /// How long streams run before they are measured. Never less than three round trips.
    pub warm_up: Duration,
    /// How long streams run after their warm-up. Never less than 100,000 cycles.
    pub measure: Duration,
    /// The run fails if work is outstanding and nothing is placed or completed for this long.
    pub watchdog: Option<Duration>,
    /// The NICs that `--engine` and `--capture` are for; the rest run on the model. Both of a pair
    /// if absent, and otherwise the first NIC that has work.
    pub lockstep: OneOrMany<NicRange>,
    /// The network. `planes` and `rate` default to the NIC's.
    pub network: Network,
    /// Every host.
    pub host: HostTable,
    /// Settings of every NIC.
    pub nic: NicTable,
    /// Settings of every QP. A flow's own `qp` table overrides them key by key.
    pub qp: QpTable,
    /// The work.
    pub flow: Vec<Flow>,
    /// What the drivers do while the work runs.
    pub action: Vec<Action>,
    /// A central controller of the EVs. None if absent.
    pub controller: Option<ControllerTable>,
    /// Peers and drivers that misbehave, on QPs of their own.
    pub hostile: Vec<HostileTable>,
    /// What must hold over spans of time.
    pub during: Vec<During>,
    /// What must hold at the end.
    pub expect: Expect,
    /// Changes for further runs, by name. They inherit all but `expect`, whose limits may refer to
    /// them.
    pub variant: BTreeMap<String, ScenarioFile>,
    /// Changes for one `--config`, by its name. Tables merge; lists and values replace.
    pub config: BTreeMap<String, ScenarioFile>,
}

/// The hosts' memory and back-pressure.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HostTable {
    /// From a read request to its data.
    pub read_latency: Duration,
    /// From a write's last beat to its landing and its response.
    pub write_latency: Duration,
    /// Stalls. Where two name the same channel, the later one replaces the earlier.
    pub stall: Vec<StallRule>,
}

impl Default for HostTable {
    fn default() -> Self {
        Self {
            read_latency: Duration::from_ns(500),
            write_latency: Duration::from_ns(200),
            stall: Vec::new(),
        }
    }
}

/// Makes some of a host's channels hold back at random.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StallRule {
    /// Only this NIC's host. All if absent.
    pub nic: Option<usize>,
    /// Only these channels. All if absent.
    pub channels: Option<Vec<Channel>>,
    /// The chance of stalling in any one cycle.
    pub chance: Probability,
    /// The chance that a long stall begins in any one cycle.
    pub pause_chance: Probability,
    /// The longest that a long stall lasts.
    pub longest_pause: Duration,
    /// A sink raises ready only after it has seen valid.
    pub after_valid: bool,
}

/// A channel between a NIC and its host or MACs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Channel {
    Tx,
    Rx,
    Work,
    Result,
    Completion,
    Event,
    ReadRequest,
    ReadData,
    WriteRequest,
    WriteData,
    WriteResponse,
    Registers,
}

/// Settings for a whole NIC.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NicTable {
    /// Frames that the NIC may have in each MAC: 1 to 255.
    pub plane_credits: u8,
    /// The least cycles between data packets: 0 to 63.
    pub packet_interval: u8,
    /// A PSN beyond the window draws a NACK, not silence.
    pub nack_beyond_window: bool,
    /// The time between port status updates while a port is down; 0 sends none.
    pub port_status_period: Duration,
    /// Plane 0 is bit 0 of a port mask, not bit 1.
    pub ports_from_zero: bool,
    /// Endpoint responses report service time.
    pub endpoint_service_time: bool,
    /// The UDP port is the lower half of an entropy word.
    pub entropy_swap: bool,
    /// Each port has its own MAC address and sends to its leaf's. Otherwise a NIC has one address,
    /// and sends to its peer's.
    pub port_macs: bool,
    /// Every bit of each setting and operand is tested, and then the limits of each command.
    pub test_registers: bool,
    /// Cycles in a tick of the NIC's timers, 1 to 4095. Flows need the default, which makes a tick
    /// 128ns.
    pub cycles_per_tick: Option<u16>,
}

impl Default for NicTable {
    fn default() -> Self {
        Self {
            plane_credits: 4,
            packet_interval: 9,
            nack_beyond_window: false,
            port_status_period: Duration(0),
            ports_from_zero: false,
            endpoint_service_time: false,
            entropy_swap: false,
            port_macs: true,
            test_registers: false,
            cycles_per_tick: None,
        }
    }
}

/// The JSON Schema of a scenario file.
pub fn schema() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    format!(
        "{:#}\n",
        generator.into_root_schema_for::<ScenarioFile>().as_value()
    )
}
