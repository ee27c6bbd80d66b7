//! What a run knows of the design, and what passes between the two.

use std::collections::VecDeque;
use std::time::Duration;

use mrc_host::Memory;
use mrc_model::ports::Work;
use mrc_profile::Profile;
use mrc_verbs::QpEvent;

use super::memory::DesignMemory;
use super::paths::Paths;
use crate::plan::foreign::ForeignPlan;
use crate::plan::placement::Side;

/// What the design's bench does next. QPs count from 0, in the order of their set-up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Posts work to a QP, and then calls [`posted`](super::ForeignRun::posted).
    Post(usize, mrc_verbs::Work),
    /// Delivers a frame on a plane.
    Inject(u8, Vec<u8>),
    /// Reads so many bytes at an address, for [`read`](super::ForeignRun::read).
    Read(u64, usize),
    /// Brings a plane's link up, or with `false` takes it down.
    Link(u8, bool),
    /// Lets time pass until then, or until the design does something.
    Wait(Duration),
}

/// What the design did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observed {
    /// It sent a frame on a plane.
    Frame(u8, Vec<u8>),
    /// It completed work on a QP.
    Completion(usize, mrc_verbs::Completion),
    /// A QP went to ERROR.
    Event(usize, QpEvent),
    /// It wrote so many bytes at an address.
    Write(u64, u32),
}

pub(super) struct Design {
    /// The design's index among the hosts.
    pub index: usize,
    pub profile: Profile,
    pub qps: Vec<DesignQpState>,
    pub memory: DesignMemory,
    pub paths: Paths,
    pub response_cycles: u64,
    /// The cycle in which a frame last entered or left.
    pub last_frame: u64,
    /// Work that the design has yet to take: its QP, as planned, and as the design gets it.
    pub posts: VecDeque<(usize, Work, Work)>,
    /// Frames and changes of link, each with the cycle in which it reached the design's port.
    pub arrivals: VecDeque<(u64, Step)>,
    pub waiting_bytes: usize,
    pub ports_up: u32,
    /// The regions that have been checked since the work ended.
    pub regions_checked: usize,
    pub counts: Counts,
}

pub(super) struct DesignQpState {
    pub side: Side,
    /// The number that the design chose.
    pub qpn: u32,
    /// The writes that have not completed, oldest first.
    pub sends: VecDeque<Work>,
    pub receives_completed: u64,
}

#[derive(Default)]
pub(super) struct Counts {
    pub sent: u64,
    pub injected: u64,
    pub bad_fcs: u64,
    pub overflow: u64,
    pub longest_wait_ns: u64,
}

impl Design {
    pub fn new(foreign: &ForeignPlan, profile: &Profile, noise: &Memory) -> Self {
        let (plan, response_time) = (&foreign.plan, profile.vector_response_time());
        let qp = |&side| DesignQpState {
            side,
            qpn: 0,
            sends: VecDeque::new(),
            receives_completed: 0,
        };
        let slots = &plan.placement.hosts[foreign.design].slots[..foreign.qps];
        Self {
            index: foreign.design,
            profile: profile.clone(),
            qps: slots.iter().map(qp).collect(),
            memory: DesignMemory::new(foreign.region_bytes, noise),
            paths: Paths::default(),
            response_cycles: plan
                .cycles(mrc_text::Duration::from_ns(response_time.as_nanos() as u64)),
            last_frame: 0,
            posts: VecDeque::new(),
            arrivals: VecDeque::new(),
            waiting_bytes: 0,
            ports_up: (1 << plan.addresses.planes()) - 1,
            regions_checked: 0,
            counts: Counts::default(),
        }
    }

    pub fn named_counts(&self) -> [(&'static str, u64); 5] {
        let counts = &self.counts;
        [
            ("sent", counts.sent),
            ("injected", counts.injected),
            ("bad_fcs", counts.bad_fcs),
            ("overflow", counts.overflow),
            ("longest_wait_ns", counts.longest_wait_ns),
        ]
    }
}
