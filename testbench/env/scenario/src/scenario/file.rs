//! The keys of a scenario file. Their comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use mrc_fabric::Network;
use mrc_text::{Bytes, Duration, Format, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::{Action, During};
use super::controller::ControllerTable;
use super::expect::Expect;
use super::faults::FlowFault;
use super::hostile::HostileTable;
use super::nics::NicRange;
use super::pattern::Pattern;
use super::ring::Ring;
use super::words::{QpCount, SizeRange, Word, Words};

/// A scenario for `mrc cosim`: some NICs, the network between them, their work, and what must hold.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "mrc scenario")]
pub(crate) struct File {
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
    pub lockstep: Words<NicRange>,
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
    pub variant: BTreeMap<String, File>,
    /// Changes for one `--config`, by its name. Tables merge; lists and values replace.
    pub config: BTreeMap<String, File>,
}

/// The hosts' memory and back-pressure.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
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
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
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
    /// The longest such stall.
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
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NicTable {
    /// Frames that the NIC may have in each MAC: 1 to 255.
    pub plane_credits: u8,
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
    /// Every bit of each setting and operand is tested, and then the limits of each command.
    pub test_registers: bool,
    /// Cycles in a tick of the NIC's timers, 1 to 4095. Those in 128ns if absent, as flows need.
    pub cycles_per_tick: Option<u16>,
}

impl Default for NicTable {
    fn default() -> Self {
        Self {
            plane_credits: 4,
            nack_beyond_window: false,
            port_status_period: Duration(0),
            ports_from_zero: false,
            endpoint_service_time: false,
            entropy_swap: false,
            test_registers: false,
            cycles_per_tick: None,
        }
    }
}

/// Settings for both ends of a connection.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct QpTable {
    /// The headers before the BTH.
    pub envelope: Envelope,
    /// The payload of a full packet: 256, 512, 1024, 2048 or 4096 bytes.
    pub pmtu: Bytes,
    /// Data packets carry a timestamp.
    pub timestamps: bool,
    /// Replies report the responder's service time.
    pub service_time: bool,
    /// Data may be trimmed, and a trimmed packet draws a NACK.
    pub trim_nack: bool,
    /// The PSN window in packets, a multiple of 128. The NIC's widest if absent.
    pub window: Option<usize>,
    /// SACKs advertise the window.
    pub dynamic_mpr: bool,
    /// NSCC moves the window. On if absent, unless the round trip is too long for it.
    pub nscc: Option<bool>,
    /// The unloaded round trip that the window and NSCC's operands are derived from. That of the
    /// network's longest path if absent, leaving out link rules.
    pub base_rtt: Option<Duration>,
    /// NSCC may shrink the window at once to what got through.
    pub quick_adapt: bool,
    /// The congestion window, or under NSCC its first and greatest value. One and a half round
    /// trips at line rate if absent.
    pub cwnd: Option<Bytes>,
    /// WriteIMMs that may be in flight. As many as the NIC can stash if absent.
    pub max_wimm: Option<usize>,
    /// A SACK follows once more than this has arrived.
    pub sack_threshold: Bytes,
    /// The first PSN, in both directions. Random if absent.
    pub first_psn: Option<u32>,
    /// The first MSN.
    pub first_msn: u16,
    /// The first RQMSN.
    pub first_rqmsn: u16,
    /// A NIC's QPs with the same number share a protection domain. Those with none share one only
    /// if they have the same peer NIC.
    pub domain: Option<u16>,
    /// The ACK timeout is 1.024us times 2 to this power: 0 to 24.
    pub timeout: u8,
    /// Retries at that timeout: 0 to 7.
    pub linear_retries: u8,
    /// Further retries, each waiting twice as long; 25 means for ever.
    pub exponential_retries: u8,
    /// The age at which an overtaken packet is taken for lost; 0 turns that off.
    pub fast_loss_age: Duration,
    /// The PSNs by which it must be overtaken.
    pub fast_loss_gap: u16,
    /// EVs, spread evenly over planes and paths. One for each path if absent, as far as they fit.
    pub evs: Option<usize>,
    /// How feedback steers the EVs.
    pub spray: Spray,
    /// No EV is taken for bad if that leaves fewer than this in use.
    pub min_active: u16,
    /// The time between probes of a bad EV.
    pub probe_period: Duration,
    /// Who picks the values of the EVs.
    pub profile: Profile,
    /// EVs in use in each plane, the rest being spares. All if absent.
    pub active_rows: Option<u8>,
    /// The time between probes for reverse paths while only receiving; 0 sends none.
    pub scout_period: Duration,
    /// The window that the receiver really has. `window` if absent.
    pub receive_window: Option<usize>,
    /// The receiver raises a penalty as its RX buffer fills.
    pub auto_penalty: bool,
    /// The sender gets its congestion window back when a penalty ends.
    pub restore_cwnd: bool,
}

impl Default for QpTable {
    fn default() -> Self {
        Self {
            envelope: Envelope::Srv6,
            pmtu: Bytes(4096),
            timestamps: true,
            service_time: false,
            trim_nack: true,
            window: None,
            dynamic_mpr: false,
            nscc: None,
            base_rtt: None,
            quick_adapt: true,
            cwnd: None,
            max_wimm: None,
            sack_threshold: Bytes::from_kib(16),
            first_psn: None,
            first_msn: 1,
            first_rqmsn: 0,
            domain: None,
            timeout: 6,
            linear_retries: 7,
            exponential_retries: 25,
            fast_loss_age: Duration::from_us(26),
            fast_loss_gap: 16,
            evs: None,
            spray: Spray::Score,
            min_active: 16,
            probe_period: Duration::from_ns(65_536),
            profile: Profile::Explicit,
            active_rows: None,
            scout_period: Duration(0),
            receive_window: None,
            auto_penalty: false,
            restore_cwnd: false,
        }
    }
}

impl QpTable {
    /// Whether its retries can run out.
    pub fn gives_up(&self) -> bool {
        self.exponential_retries < 25
    }
}

/// Who picks the values of a profile's EVs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Profile {
    /// The driver lists them.
    Explicit,
    /// The NIC generates them from the driver's fields.
    Generated,
    /// The NIC picks them alone.
    Automatic,
}

/// The headers before the BTH.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Envelope {
    /// IPv4 and UDP.
    Ipv4,
    /// IPv6 and UDP.
    Ipv6,
    /// An outer IPv6 header first.
    Srv6,
    /// Also an SRH that extends the path.
    Srv6Srh,
    /// Also an SRH that keeps a copy of the path.
    Srv6SrhCopy,
}

impl Envelope {
    /// Whether it has no SRv6 header, so that the switches choose its path.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Ipv4 | Self::Ipv6)
    }
}

/// How feedback steers the EVs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Spray {
    /// An EV sits out in proportion to its score.
    Score,
    /// A mark or trim costs one turn.
    SkipOnce,
    /// Feedback is ignored.
    Blind,
}

/// Writes on QPs of their own. With neither `count` nor `until` it is a stream, which is measured.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Flow {
    /// What `[expect.flow]` and the results call it. Its index if absent.
    pub name: Option<String>,
    /// Who writes to whom.
    pub pattern: Pattern,
    /// The NICs that send: a number, a range such as "0..7", or a list of those. NIC 0 if absent.
    pub from: Words<NicRange>,
    /// The NICs that receive. In a network of two, the other if absent.
    pub to: Words<NicRange>,
    /// The NICs of a permutation, an all-to-all or a ring, in ring order. All if absent.
    pub nics: Words<NicRange>,
    /// Splits `nics` by their numbers modulo this. Each such rail has the pattern to itself.
    pub rails: Option<usize>,
    /// In a permutation, the share of each leaf's NICs that write to one on the same leaf. As
    /// chance has it if absent.
    pub local: Option<Probability>,
    /// Decides a permutation, whatever the run's seed. 1 if absent.
    pub shuffle: Option<u64>,
    /// The pieces in which a ring passes on each step's share of the buffer. 1 if absent.
    pub slices: Option<u64>,
    /// The results give the time by which each such share of its transfers had finished.
    pub shares: Vec<Probability>,
    /// Set once a ring's `size` and `count` have become those of its messages.
    #[serde(skip)]
    pub ring: Option<Ring>,
    /// The other NIC sends too, on the same QPs.
    pub both_ways: bool,
    /// How many QPs join each two NICs; "all" takes those that earlier flows have left.
    pub qps: Word<QpCount>,
    /// A message's size, or a range such as "1..9KiB" to draw from, or a list to take in turn.
    /// In a ring all-reduce, the buffer that each QP reduces.
    pub size: Words<SizeRange>,
    /// Source and destination addresses are random multiples of this, up to 4KiB.
    pub align: Bytes,
    /// The share of messages that are WriteIMMs.
    pub write_imm: Probability,
    /// Messages for each QP, in each direction. In a ring, all-reduces, and 1 if absent.
    pub count: Option<u64>,
    /// When posting starts.
    pub at: Duration,
    /// When it stops.
    pub until: Option<Duration>,
    /// Messages that each QP keeps posted. Enough for two round trips at line rate if absent.
    pub depth: Option<usize>,
    /// Only one message in this many asks for a completion.
    pub signal_every: usize,
    /// How each QP is made to fail.
    pub fault: Option<FlowFault>,
    /// Which message has that fault, counted from 0.
    pub fault_at: u64,
    /// A QP that has failed is reset and connected again, and its work goes on.
    pub reconnect: bool,
    /// Settings of these QPs.
    pub qp: QpTable,
}

impl Default for Flow {
    fn default() -> Self {
        Self {
            name: None,
            pattern: Pattern::Pairs,
            from: Words::default(),
            to: Words::default(),
            nics: Words::default(),
            rails: None,
            local: None,
            shuffle: None,
            slices: None,
            shares: Vec::new(),
            ring: None,
            both_ways: false,
            qps: Word(QpCount::Exactly(1)),
            size: Words(vec![SizeRange::exactly(32 << 10)]),
            align: Bytes(64),
            write_imm: Probability::NEVER,
            count: None,
            at: Duration(0),
            until: None,
            depth: None,
            signal_every: 1,
            fault: None,
            fault_at: 0,
            reconnect: false,
            qp: QpTable::default(),
        }
    }
}

impl Flow {
    pub fn is_stream(&self) -> bool {
        self.count.is_none() && self.until.is_none()
    }

    pub fn longest_message(&self) -> u64 {
        let longest = self.size.0.iter().map(|size| size.most).max();
        longest.unwrap_or(0).into()
    }
}
