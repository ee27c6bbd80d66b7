//! The `[[flow]]` table: who writes what to whom, and what is made to go wrong.

use mrc_text::{Bytes, Duration, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

use super::qp::QpTable;
use super::values::{NicRange, OneOrMany, QpCount, Scalar, SizeRange};

/// Writes on QPs of their own. With neither `count` nor `until` it is a stream, which is measured.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Flow {
    /// The flow's name in `[expect.flow]` and the results. Its index if absent.
    pub name: Option<String>,
    /// Who writes to whom.
    pub pattern: Pattern,
    /// The NICs that send: a number, a range such as "0..7", or a list of those. NIC 0 if absent.
    pub from: OneOrMany<NicRange>,
    /// The NICs that receive. In a network of two, the other if absent.
    pub to: OneOrMany<NicRange>,
    /// The NICs of a permutation, an all-to-all or a ring, in ring order. All if absent.
    pub nics: OneOrMany<NicRange>,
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
    /// The other NIC sends too, on the same QPs.
    pub both_ways: bool,
    /// How many QPs join each two NICs; "all" takes those that earlier flows have left.
    pub qps: Scalar<QpCount>,
    /// A message's size, or a range such as "1..9KiB" to draw from, or a list to take in turn.
    /// In a ring all-reduce, the buffer that each QP reduces.
    pub size: OneOrMany<SizeRange>,
    /// Source and destination addresses are random multiples of this, up to 4KiB.
    pub align: Bytes,
    /// The share of messages that are WriteIMMs.
    pub write_imm: Probability,
    /// Messages for each QP, in each direction. In a ring, all-reduces, and 1 if absent.
    pub count: Option<u64>,
    /// When posting starts.
    pub at: Duration,
    /// When posting stops.
    pub until: Option<Duration>,
    /// Messages that each QP keeps posted. Enough for two round trips at line rate if absent.
    pub depth: Option<usize>,
    /// Only one message in this many asks for a completion.
    pub signal_every: usize,
    /// How each QP is made to fail.
    pub fault: Option<FlowFault>,
    /// Which message has the `fault`, counted from 0.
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
            from: OneOrMany::default(),
            to: OneOrMany::default(),
            nics: OneOrMany::default(),
            rails: None,
            local: None,
            shuffle: None,
            slices: None,
            shares: Vec::new(),

            both_ways: false,
            qps: Scalar(QpCount::Exactly(1)),
            size: OneOrMany(vec![SizeRange::exactly(32 << 10)]),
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

    /// Whether both ends of each connection send.
    pub fn is_two_way(&self) -> bool {
        self.both_ways || self.pattern == Pattern::AllToAll
    }

    /// The mean size of a message, and at least 1.
    pub fn mean_message(&self) -> u64 {
        let sizes = &self.size.0;
        let ends: u64 = sizes.iter().map(|s| u64::from(s.min + s.max)).sum();
        (ends / (2 * sizes.len() as u64)).max(1)
    }

    pub fn longest_message(&self) -> u64 {
        let longest = self.size.0.iter().map(|size| size.max).max();
        longest.unwrap_or(0).into()
    }
}

/// Who writes to whom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Pattern {
    /// Each of `from` writes to the NIC at the same place in `to`.
    #[default]
    Pairs,
    /// Each of `from` writes to the one NIC `to`.
    Incast,
    /// Each of `nics` writes to one other, and is written to by one.
    Permutation,
    /// Each of `nics` writes to every other.
    AllToAll,
    /// `nics` form a ring, and each passes on a slice once it has received the one before.
    RingAllReduce,
}

/// What is wrong with one message of each QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FlowFault {
    /// The peer has no such key.
    BadRkey,
    /// The message's last byte lies past the peer's region.
    RemoteBounds,
    /// The peer's region allows no remote write.
    ReadOnly,
    /// The peer's region is in another protection domain than the peer's QP.
    ForeignRkey,
    /// The message is a WriteIMM, and the peer has posted no receive.
    NoReceive,
    /// The message is a WriteIMM, and the peer can stash no immediate.
    TooManyImmediates,
    /// The peer's memory fails to store the message's last byte.
    WriteError,
    /// The sender has no such key.
    BadLkey,
    /// The message's last byte lies past the sender's region.
    LocalBounds,
    /// The sender's region is in another protection domain than its QP.
    ForeignLkey,
    /// The message is a byte longer than 1GiB.
    TooLong,
    /// The message is a WriteIMM on a QP that allows none.
    ImmediatesOff,
    /// The sender's memory fails to read the message's last byte.
    ReadError,
    /// No message is wrong, but the QP may use up its retries at any time.
    Retries,
}
