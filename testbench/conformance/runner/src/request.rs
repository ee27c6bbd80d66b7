//! The calls of [`Device`] as values, for a run that [pauses](crate::Vector::start) at each.

use std::time::Duration;

use crate::{Connection, Device, Fault, HostAction, Observation, QpSetup, Region, Work};

/// One call of [`Device`]. Its reply is [`Reply::Done`], unless another is named.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// [`Device::set_up`]; the reply is [`Reply::Connected`].
    SetUp(QpSetup),
    /// [`Device::register`]; the reply is [`Reply::Registered`].
    Register(Region),
    /// [`Device::fill_memory`].
    FillMemory {
        /// The address of the first byte to store.
        address: u64,
        /// The bytes to store.
        bytes: Vec<u8>,
    },
    /// [`Device::read_memory`]; the reply is [`Reply::Memory`].
    ReadMemory {
        /// The address of the first byte to read.
        address: u64,
        /// The number of bytes to read.
        length: usize,
    },
    /// [`Device::post`].
    Post(Work),
    /// [`Device::post_to`].
    PostTo(u8, Work),
    /// [`Device::act`].
    Act(HostAction),
    /// [`Device::inject`].
    Inject {
        /// The port that the frame arrives on.
        plane: u8,
        /// The Ethernet frame, without FCS.
        frame: Vec<u8>,
    },
    /// [`Device::advance`]; the reply is [`Reply::Observed`].
    Advance {
        /// When to give up, on the clock of [`Device::now`].
        deadline: Duration,
    },
}

/// What a call of [`Device`] returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The request was carried out.
    Done,
    /// The QP is in RTS.
    Connected(Connection),
    /// The region, as granted.
    Registered(Region),
    /// The bytes that were read.
    Memory(Vec<u8>),
    /// The oldest observation not yet returned; `None` if there was none by the deadline.
    Observed(Option<Observation>),
}

impl Request {
    /// Calls the method of `device` that this request stands for.
    pub fn ask(&self, device: &mut dyn Device) -> Result<Reply, Fault> {
        let done = |()| Reply::Done;
        match self {
            Self::SetUp(qp) => device.set_up(qp).map(Reply::Connected),
            Self::Register(region) => device.register(region).map(Reply::Registered),
            Self::FillMemory { address, bytes } => device.fill_memory(*address, bytes).map(done),
            Self::ReadMemory { address, length } => {
                device.read_memory(*address, *length).map(Reply::Memory)
            }
            Self::Post(work) => device.post(work).map(done),
            Self::PostTo(qp, work) => device.post_to(*qp, work).map(done),
            Self::Act(action) => device.act(*action).map(done),
            Self::Inject { plane, frame } => device.inject(*plane, frame).map(done),
            Self::Advance { deadline } => device.advance(*deadline).map(Reply::Observed),
        }
    }
}
