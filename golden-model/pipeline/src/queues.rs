//! The queues between blocks, as `docs/design/microarchitecture.md` lists them. A block keeps its
//! inner queues itself.

use mrc_protocol::Bytes;
use mrc_protocol::nscc::Sample;
use mrc_protocol::packet::{Data, Request};
use mrc_protocol::path_scorer::Score;
use mrc_protocol::regions::Domain;
use mrc_protocol::requester::WorkRequest;
use mrc_registers::EvState;

use crate::Config;
use crate::event_queue::EventQueue;
use crate::messages::*;
use crate::parts::{Buffer, Cycle, Queue, Tracer};
use crate::ports::{Completion, Event, PostResult, StateTrace};

/// The reports of each block that can fail a QP.
#[derive(Clone, Debug)]
pub struct Reports {
    pub requester: Queue<Report>,
    pub responder: Queue<Report>,
    pub retirer: Queue<Report>,
}

/// Counts of reads and writes of host memory since reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accesses {
    pub reads: u64,
    pub writes: u64,
}

/// The engines that take commands.
#[derive(Clone, Copy, Debug)]
pub enum Recipient {
    Requester,
    Responder,
    Sprayer,
    Congestion,
}

const NOT_ON_OFFER: [Cycle; 4] = [Cycle::MAX; 4];

/// The pending command from `qp_control` to the engines.
#[derive(Clone, Debug)]
pub struct CommandOffer {
    /// For each engine that has yet to take the command, the first cycle in which it can.
    from: [Cycle; 4],
    /// For each engine, the cycle in which it last took a command.
    taken: [Option<Cycle>; 4],
    /// The slot or profile that the command is for.
    index: u16,
    command: Command,
}

impl CommandOffer {
    pub fn make(&mut self, from: Cycle, index: u16, command: Command, recipients: &[Recipient]) {
        (self.index, self.command) = (index, command);
        for &recipient in recipients {
            self.from[recipient as usize] = from;
        }
    }

    /// The slot or profile, if a command waits for `recipient`.
    #[inline]
    pub fn waiting(&self, cycle: Cycle, recipient: Recipient) -> Option<u16> {
        (self.from[recipient as usize] <= cycle).then_some(self.index)
    }

    /// The command last offered.
    pub fn peek(&self) -> (u16, &Command) {
        (self.index, &self.command)
    }

    pub fn take(&mut self, cycle: Cycle, recipient: Recipient) -> (u16, Command) {
        self.from[recipient as usize] = Cycle::MAX;
        self.taken[recipient as usize] = Some(cycle);
        (self.index, self.command)
    }

    /// The cycle in which the last engine took the command, once all have.
    pub fn taken_in(&self) -> Option<Cycle> {
        let latest = self.taken.into_iter().flatten().max();
        latest.filter(|_| self.from == NOT_ON_OFFER)
    }

    /// Whether `cycle` is the first in which `recipient` can take the command.
    pub fn is_new_in(&self, cycle: Cycle, recipient: Recipient) -> bool {
        self.from[recipient as usize] == cycle
    }

    pub fn is_taken_in(&self, cycle: Cycle, recipient: Recipient) -> bool {
        self.taken[recipient as usize] == Some(cycle)
    }
}

/// The queues, buffers and wake-ups that lie between the blocks.
#[derive(Clone, Debug)]
pub struct Queues {
    pub posts: Queue<(Slot, WorkRequest)>,
    pub receive_posts: Queue<(Slot, u64)>,
    pub fetches: Queue<(QpId, Domain, Data)>,
    pub staged: Queue<Staged>,
    /// Whether each read failed.
    pub arrivals: Queue<bool>,
    pub outcomes: Queue<(QpId, SprayOutcome)>,
    pub scores: Queue<(QpId, Score)>,
    pub samples: Queue<(QpId, Sample)>,
    pub windows: Queue<(QpId, Bytes)>,
    pub endpoint: Queue<RxEndpointFrame>,
    pub endpoint_frames: Queue<TxEndpointFrame>,
    pub frames: Queue<Departure>,
    pub feedback: Queue<(QpId, Feedback)>,
    /// What `QP_RESET` and `QP_RTR` tell the parser.
    pub peers: Queue<(Slot, Option<Peer>)>,
    pub requests: Queue<(QpId, Request, Option<Buffered>)>,
    /// Writes that were trimmed, or whose payload the NIC had no room for.
    pub stubs: Queue<(QpId, Request)>,
    pub replies: Queue<OutgoingReply>,
    pub placements: Queue<Placement>,
    pub pending: Queue<Pending>,
    pub acks: Queue<OutgoingReply>,
    pub reports: Reports,
    pub requester_results: Queue<PostResult>,
    pub responder_results: Queue<PostResult>,
    pub requester_completions: Queue<Completion>,
    pub retirer_completions: Queue<Completion>,
    pub qp_events: Queue<Event>,
    pub ev_events: Queue<Event>,
    /// The answer to `EV_QUERY`: a state and a score.
    pub ev_status: Queue<(EvState, u8)>,
    pub command: CommandOffer,
    /// The memory accesses that have passed their region's check.
    pub granted: Accesses,
    /// The memory accesses that the host has finished. The host keeps their order on each port.
    pub answered: Accesses,
    pub staging: Buffer,
    pub rx_buffer: Buffer,
    pub trace: Tracer,
    /// `None` while the state trace ports are off.
    pub state_trace: Option<Box<Tracer<StateTrace>>>,
    pub wakeups: EventQueue,
}

impl Queues {
    pub fn new(config: &Config) -> Self {
        let reports = || Queue::new(2 * config.qps + 8);
        Self {
            posts: Queue::new(4),
            receive_posts: Queue::new(4),
            fetches: Queue::new(8),
            staged: Queue::new(config.reads),
            arrivals: Queue::new(config.reads),
            outcomes: Queue::new(16),
            scores: Queue::new(16),
            samples: Queue::new(16),
            windows: Queue::new(4),
            endpoint: Queue::new(16),
            endpoint_frames: Queue::new(2),
            frames: Queue::new(2),
            feedback: Queue::new(4 * config.reads),
            peers: Queue::new(1),
            requests: Queue::new(4 * config.reads),
            stubs: Queue::new(config.stubs()),
            replies: Queue::new(32),
            placements: Queue::new(4),
            pending: Queue::new(4 * config.reads),
            acks: Queue::new(16),
            reports: Reports {
                requester: reports(),
                responder: reports(),
                retirer: reports(),
            },
            requester_results: Queue::new(16),
            responder_results: Queue::new(16),
            requester_completions: Queue::new(16),
            retirer_completions: Queue::new(16),
            qp_events: Queue::new(16),
            ev_events: Queue::new(16),
            ev_status: Queue::new(1),
            command: CommandOffer {
                from: NOT_ON_OFFER,
                taken: [None; 4],
                index: 0,
                command: Command::Error,
            },
            granted: Accesses::default(),
            answered: Accesses::default(),
            staging: Buffer::new(config.staging_bytes, config.beat_bytes),
            rx_buffer: Buffer::new(config.rx_bytes, config.beat_bytes),
            trace: Tracer::default(),
            state_trace: None,
            wakeups: EventQueue::new(),
        }
    }
}
