//! An AXI4-Lite master that carries out accesses in order.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::{OKAY, RegisterAddress, RegisterRead, RegisterResponse, RegisterWrite};
use mrc_model::{Inputs, Outputs};
use mrc_registers::{Code, CommandStatus, Operation, map};

use crate::channel::{Sink, Source};
use crate::log::{self, register_name};
use crate::protection::Protection;
use crate::{Error, Stall};

/// The cycles that the NIC may take over one access, which is far more than it needs.
const TIMEOUT_CYCLES: u64 = 1_000_000;
/// The same before any traffic, when no frame or completion can hold a command up.
const IDLE_TIMEOUT_CYCLES: u64 = 20_000;

#[derive(Clone, Copy)]
pub(crate) enum Access {
    Write {
        address: u16,
        data: u32,
    },
    Read {
        address: u16,
    },
    /// A read that must give `data`.
    Verify {
        address: u16,
        data: u32,
    },
    /// A write whose response is ignored.
    Poke {
        address: u16,
        data: u32,
        strobes: u8,
    },
    /// A read whose response is ignored.
    Peek {
        address: u16,
    },
    /// Reads why this command was refused.
    ReadRefusalStatus {
        command: u32,
    },
}

impl Access {
    /// Whether `next` may be issued before this is answered. Reads and writes take different
    /// channels, and nothing should follow a command that may yet be refused.
    fn overlaps(self, next: Self) -> bool {
        match (self, next) {
            (Self::Write { address, .. }, Self::Write { .. }) => address != map::COMMAND.at,
            (Self::Read { .. }, Self::Read { .. }) => true,
            (Self::Verify { .. }, Self::Verify { .. }) => true,
            (Self::Poke { .. }, Self::Poke { .. } | Self::Peek { .. }) => true,
            (Self::Peek { .. }, Self::Poke { .. } | Self::Peek { .. }) => true,
            _ => false,
        }
    }
}

pub(crate) struct Bus {
    aw: Source<RegisterAddress>,
    w: Source<RegisterWrite>,
    b: Sink<RegisterResponse>,
    ar: Source<RegisterAddress>,
    r: Sink<RegisterRead>,
    pub waiting: VecDeque<Access>,
    issued: VecDeque<Access>,
    /// The words read, oldest first.
    pub words: Vec<u32>,
    unanswered_for: u64,
    /// The NIC has been given a frame, a work request or a probe to send.
    pub has_had_traffic: bool,
    pub protection: Protection,
    /// How many `QP_RTS` commands have been issued.
    pub qps_started: u64,
    /// The size of the NIC's region table.
    regions: usize,
}

impl Bus {
    pub fn new(stall: Stall, regions: usize, seeds: &mut Rng) -> Self {
        Self {
            aw: Source::new(stall, seeds),
            w: Source::new(stall, seeds),
            b: Sink::new("b", stall, seeds),
            ar: Source::new(stall, seeds),
            r: Sink::new("r", stall, seeds),
            waiting: VecDeque::new(),
            issued: VecDeque::new(),
            words: Vec::new(),
            unanswered_for: 0,
            has_had_traffic: false,
            protection: Protection::default(),
            qps_started: 0,
            regions,
        }
    }

    pub fn stalls(&self) -> u64 {
        let sources = self.aw.stalls() + self.w.stalls() + self.ar.stalls();
        sources + self.b.stalls() + self.r.stalls()
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.issued.is_empty()
    }

    pub fn skip(&mut self, cycles: Range<u64>) {
        self.b.skip(cycles.clone());
        self.r.skip(cycles);
    }

    /// Drives one cycle. Nearly every cycle has no access, and only the readies to draw.
    /// `awaits_memory` says whether the NIC is waiting for host memory, as a command may.
    #[inline(always)]
    pub fn step(
        &mut self,
        cycle: u64,
        awaits_memory: impl FnOnce() -> bool,
        outputs: &Outputs,
        inputs: &mut Inputs,
    ) -> Result<(), Error> {
        let is_offering = inputs.aw.is_some() || inputs.w.is_some() || inputs.ar.is_some();
        if !self.is_idle() || is_offering || outputs.b.is_some() || outputs.r.is_some() {
            return self.step_busy(cycle, awaits_memory(), outputs, inputs);
        }
        self.b.take(cycle, &None, &mut inputs.b_ready)?;
        self.r.take(cycle, &None, &mut inputs.r_ready)?;
        Ok(())
    }

    fn step_busy(
        &mut self,
        cycle: u64,
        awaits_memory: bool,
        outputs: &Outputs,
        inputs: &mut Inputs,
    ) -> Result<(), Error> {
        self.issue();
        let stalls = self.stalls();
        inputs.aw = self.aw.offer(cycle, outputs.aw_ready);
        inputs.w = self.w.offer(cycle, outputs.w_ready);
        inputs.ar = self.ar.offer(cycle, outputs.ar_ready);
        let b = self.b.take(cycle, &outputs.b, &mut inputs.b_ready)?;
        let r = self.r.take(cycle, &outputs.r, &mut inputs.r_ready)?;

        // The host's own stalls are no fault of the NIC's.
        let is_stalled = self.stalls() != stalls || awaits_memory;
        self.unanswered_for += u64::from(!self.issued.is_empty() && !is_stalled);
        let timeout = match self.has_had_traffic {
            true => TIMEOUT_CYCLES,
            false => IDLE_TIMEOUT_CYCLES,
        };
        if self.unanswered_for > timeout {
            let fault = format!("an access had no answer in {timeout} cycles");
            return Err(Error::port("registers", fault));
        }
        b.map_or(Ok(()), |b| self.on_write_response(b))?;
        r.map_or(Ok(()), |r| self.on_read_response(r))
    }

    fn issue(&mut self) {
        let Some(&next) = self.waiting.front() else {
            return;
        };
        if self.issued.back().is_some_and(|last| !last.overlaps(next)) {
            return;
        }
        self.waiting.pop_front();
        self.issued.push_back(next);
        match next {
            Access::Write { address, data } => self.issue_write(address, data, 0xf),
            Access::Poke {
                address,
                data,
                strobes,
            } => self.issue_write(address, data, strobes),
            Access::Read { address }
            | Access::Verify { address, .. }
            | Access::Peek { address } => {
                self.ar.queue.push_back(RegisterAddress { address });
            }
            Access::ReadRefusalStatus { .. } => self.ar.queue.push_back(RegisterAddress {
                address: map::COMMAND_STATUS.at,
            }),
        }
    }

    fn issue_write(&mut self, address: u16, data: u32, strobes: u8) {
        log::register_write(address, data);
        let commands = |operation| address == map::COMMAND.at && data as u8 == operation as u8;
        self.qps_started += u64::from(commands(Operation::QpRts));
        self.has_had_traffic |= commands(Operation::EvProbe);
        self.aw.queue.push_back(RegisterAddress { address });
        self.w.queue.push_back(RegisterWrite { data, strobes });
        self.protection.write_issued(address, data, strobes);
    }

    /// Removes the oldest write, or the oldest read.
    fn remove_answered(&mut self, is_write: bool) -> Option<Access> {
        self.unanswered_for = 0;
        let writes = |access: &Access| matches!(access, Access::Write { .. } | Access::Poke { .. });
        let index = self.issued.iter().position(|it| writes(it) == is_write)?;
        self.issued.remove(index)
    }

    fn on_write_response(&mut self, b: &RegisterResponse) -> Result<(), Error> {
        self.protection.write_answered(b.response == OKAY);
        let (address, data) = match self.remove_answered(true) {
            Some(Access::Write { address, data }) => (address, data),
            Some(_) => return Ok(()),
            None => return Err(Error::port("b", "a response to no write")),
        };
        if b.response == OKAY {
            Ok(())
        } else if address == map::COMMAND.at {
            self.waiting
                .push_front(Access::ReadRefusalStatus { command: data });
            Ok(())
        } else {
            let register = register_name(address);
            Err(Error::Refused(format!("{data:#x} for {register}")))
        }
    }

    fn on_read_response(&mut self, r: &RegisterRead) -> Result<(), Error> {
        match self.remove_answered(false) {
            Some(Access::Peek { .. }) => Ok(()),
            Some(Access::Read { .. }) if r.response == OKAY => {
                self.words.push(r.data);
                Ok(())
            }
            Some(Access::Verify { data, .. }) if r.response == OKAY && r.data == data => Ok(()),
            Some(Access::Verify { address, data }) if r.response == OKAY => {
                let fault = format!(
                    "{} reads {:#x}, not {data:#x}",
                    register_name(address),
                    r.data
                );
                Err(Error::port("r", fault))
            }
            Some(Access::Read { address } | Access::Verify { address, .. }) => Err(Error::Refused(
                format!("a read of {}", register_name(address)),
            )),
            Some(Access::ReadRefusalStatus { command }) => {
                let operation = Operation::from_code(command as u8).map_or("a command", Code::name);
                let status = CommandStatus::from_code(r.data as u8).map_or("?", Code::name);
                let index = command >> 16;
                let collides = r.data == CommandStatus::KeyCollision as u32;
                let cause = self
                    .protection
                    .explain_collision(self.regions)
                    .filter(|_| collides);
                let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
                Err(Error::Refused(format!(
                    "{operation} {index}: {status}{cause}"
                )))
            }
            _ => Err(Error::port("r", "a response to no read")),
        }
    }
}
