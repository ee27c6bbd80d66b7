//! One NIC's turn: it takes frames from its ports, steps, and logs what it does.

use mrc_capture::Direction;
use mrc_host::{Activity, Frame, Host, Observation};
use mrc_model::Engine;
use mrc_model::ports::Trace;
use mrc_text::Duration;

use super::site::{Logged, Monitored, Site, SiteEvent};
use crate::plan::Plan;
use crate::run::abort::{Abort, Check};
use crate::run::application::issue;
use crate::run::connection::Connection;
use crate::run::recorder::FrameRecorder;
use crate::run::resends::PacketEvent;
use crate::run::scoreboard::Scoreboard;
use crate::run::wire_counts::count_arrival;

/// What every NIC may read during a turn. It stands as it did at the turn's start.
pub(super) struct TurnContext<'t> {
    pub plan: &'t Plan,
    pub cycle_ps: u64,
    pub scoreboard: &'t Scoreboard,
    pub connections: &'t [Connection],
    pub is_monitored: bool,
}

pub(super) struct NicTurn<'t, E> {
    pub context: &'t TurnContext<'t>,
    pub host: &'t mut Host<E>,
    pub site: &'t mut Site,
    pub recorder: &'t mut FrameRecorder,
    /// The cycle since the start of work.
    pub now: u64,
}

impl<E: Engine> NicTurn<'_, E> {
    /// Runs up to cycle `end`, or to a failure. With no cycle to run, it only logs what is new.
    pub fn run(&mut self, end: u64) {
        self.site.stepped_cycles = 0;
        let outcome = match self.now < end {
            true => self.run_cycles(end),
            false => self.observe().map(drop),
        };
        if let Err(abort) = outcome {
            self.log(abort.cycle, SiteEvent::Aborted(Box::new(abort)));
        }
    }

    fn run_cycles(&mut self, end: u64) -> Result<(), Abort> {
        // Most cycles bring nothing from the network, and need not ask it.
        let mut next_input = self.now;
        while self.now < end {
            if self.now >= next_input {
                self.feed();
                let news = self.site.ports.next_news(self.time());
                next_input = news.map_or(end, |time| time.ps().div_ceil(self.context.cycle_ps));
            }
            if self.step_hostile_peer()? {
                next_input = self.now;
            }
            let quiet = match next_input.min(end).saturating_sub(self.now) {
                0 => 0,
                most => self.host.quiet_cycles().min(most),
            };
            if quiet > 0 {
                self.host.skip(quiet);
            } else if let Err(error) = self.host.step() {
                return Err(self.abort(Check::of(&error), self.host.cycle(), error.to_string()));
            }
            self.site.stepped_cycles += u64::from(quiet == 0);
            // A frame that it has sent earns a credit.
            if self.observe()? {
                next_input = self.now;
            }
            self.now += quiet.max(1);
        }
        Ok(())
    }

    /// Gives the NIC what the network has for it.
    fn feed(&mut self) {
        let (time, ports) = (self.time(), &mut self.site.ports);
        self.host.set_ports_up(ports.up(time) as u8);
        self.host.return_credits(ports.take_credits(time) as u8);
        if self.host.frames_waiting() == 0
            && let Some((bytes, arrival)) = ports.receive(time)
        {
            let (plane, bad) = (arrival.plane as u8, arrival.bad_fcs);
            let frame = Frame { plane, bad, bytes };
            if let Ok(parsed) = &mrc_wire::Frame::parse(&frame.bytes) {
                count_arrival(self.site.nic, &arrival, parsed, &mut self.site.wire);
                let event = PacketEvent::arrived(self.context.plan, &arrival, &parsed.headers);
                self.log_packet(event);
            }
            if let Some(hostile) = &mut self.site.hostile {
                hostile.forger.snoop(&frame);
            }
            self.deliver(frame);
        }
    }

    #[inline(never)]
    fn deliver(&mut self, frame: Frame) {
        let cycle = self.host.cycle();
        self.recorder.record(cycle, Direction::In, &frame);
        self.log_for_monitor(cycle, || Monitored::Arrival(frame.clone()));
        self.host.deliver(frame);
    }

    /// Lets a hostile peer act, once the network has had the first use of the RX port. Returns
    /// whether there is one that must act in the next cycle too.
    fn step_hostile_peer(&mut self) -> Result<bool, Abort> {
        let Some(hostile) = &mut self.site.hostile else {
            return Ok(false);
        };
        let (cycle, frame) = (self.host.cycle(), hostile.step(self.now, self.host));
        let trace = self.host.engine().outputs().trace.rx_parser.as_ref();
        let judged = trace.map_or(Ok(()), |trace| hostile.forger.judge(trace));
        let (ports_up, is_over) = (hostile.ports_up, hostile.is_over());
        judged.map_err(|cause| self.abort(Check::Scoreboard, cycle, cause))?;
        if let Some(frame) = frame.map_err(|cause| self.abort(Check::Watchdog, cycle, cause))? {
            self.deliver(frame);
        }
        let wired = self.site.ports.up(self.time()) as u8;
        self.host.set_ports_up(wired & ports_up);
        Ok(!is_over)
    }

    /// Logs all that the NIC has done, and returns whether there was anything.
    #[inline]
    fn observe(&mut self) -> Result<bool, Abort> {
        if self.context.is_monitored {
            self.log_trace();
        }
        let mut has_acted = false;
        while let Some(Observation { cycle, activity }) = self.host.poll() {
            has_acted = true;
            self.take(cycle, activity)?;
        }
        Ok(has_acted)
    }

    #[inline(never)]
    fn take(&mut self, cycle: u64, activity: Activity) -> Result<(), Abort> {
        let (context, host_index) = (self.context, self.site.host_index);
        if let Activity::Sent(frame) = &activity {
            self.recorder.record(cycle, Direction::Out, frame);
        }
        let hostile = self.site.hostile.as_mut();
        let claim = hostile.map_or(Ok(false), |it| it.claim(self.now, &activity));
        if claim != Ok(false) {
            self.log_for_monitor(cycle, || Monitored::Activity(activity));
            return (claim.map(drop)).map_err(|cause| self.abort(Check::Scoreboard, cycle, cause));
        }
        let slots = self.site.application.hear(&activity);
        let event = match activity {
            Activity::Sent(frame) => {
                if let Ok(parsed) = &mrc_wire::Frame::parse(&frame.bytes) {
                    self.log_packet(PacketEvent::sent(
                        context.plan,
                        self.site.nic,
                        &parsed.headers,
                    ));
                }
                let (plane, time) = (frame.plane.into(), self.time());
                let reservation = self.site.ports.reserve(plane, &frame.bytes, time);
                SiteEvent::Sent(frame, reservation)
            }
            Activity::Written { address, bytes }
                if !context.is_monitored
                    && context.scoreboard.expects(host_index, address, &bytes) =>
            {
                let length = bytes.len() as u64;
                SiteEvent::Placed { address, length }
            }
            activity => SiteEvent::Activity(activity),
        };
        self.log(cycle, event);
        for slot in slots.into_iter().flatten() {
            let application = &mut self.site.application;
            for post in application.due(slot..slot + 1, self.now, context.connections) {
                let work = issue(&post, &context.plan.placement, self.host);
                self.log(self.host.cycle(), SiteEvent::Posted(Box::new((post, work))));
            }
        }
        Ok(())
    }

    fn log_trace(&mut self) {
        let (trace, findings) = (self.host.engine().outputs().trace, self.host.findings());
        let has_found = std::mem::replace(&mut self.site.findings, findings) != findings;
        if has_found || trace != Trace::default() {
            self.log_for_monitor(self.host.cycle(), || Monitored::Cycle { trace, findings });
        }
    }

    fn log_for_monitor(&mut self, cycle: u64, event: impl FnOnce() -> Monitored) {
        if self.context.is_monitored {
            self.log(cycle, SiteEvent::Monitored(Box::new(event())));
        }
    }

    fn log_packet(&mut self, event: Option<PacketEvent>) {
        if let Some(event) = event {
            self.log(self.host.cycle(), SiteEvent::Packet(event));
        }
    }

    fn log(&mut self, cycle: u64, event: SiteEvent) {
        let now = self.now;
        self.site.log.push(Logged { now, cycle, event });
    }

    fn abort(&self, check: Check, cycle: u64, cause: String) -> Abort {
        Abort {
            check,
            nic: Some(self.site.nic),
            cycle,
            cause,
        }
    }

    fn time(&self) -> Duration {
        Duration(self.now * self.context.cycle_ps)
    }
}
