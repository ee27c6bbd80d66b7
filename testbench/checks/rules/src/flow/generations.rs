//! The connections that one QP has had, and which of them each frame belongs to.
//!
//! A frame that does not fit its connection is either a fault or the start of the next one. It
//! waits, with the frames behind it, until those show which.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::time::Duration;

use super::restart::{Fit, PSN_JUMP};
use super::seq::MAX_WINDOW;
use super::{FORMER_KEPT, Flow, progress_psn};
use crate::frame_stats::SkipReason;
use crate::packet::{CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};
use crate::{QpSettings, Rule, single_frame};

/// How many later frames of its QP decide a frame that does not fit.
const LOOKAHEAD: usize = 64;
/// The new packets that show that a connection continues: more than could straggle in after the
/// start of the next.
const MIN_CONTINUING_PACKETS: usize = 8;

#[derive(Clone)]
pub(crate) struct Generations {
    pub current: Flow,
    /// Earlier connections with other PSNs, newest first. They judge their own late frames.
    former: Vec<Flow>,
    /// A frame that does not fit, and those that came after it.
    held: VecDeque<Packet>,
    pub restarts: u64,
}

impl Generations {
    pub fn new(settings: QpSettings) -> Self {
        Self {
            current: Flow::new(settings),
            former: Vec::new(),
            held: VecDeque::new(),
            restarts: 0,
        }
    }

    pub fn see(&mut self, scoreboard: &mut Scoreboard, packet: &Packet) {
        if self.held.is_empty() && !self.is_in_doubt(packet) {
            return self.deliver(scoreboard, packet);
        }
        self.held.push_back(*packet);
        if self.held.len() > LOOKAHEAD {
            self.decide_oldest(scoreboard);
        }
    }

    /// The state with every held frame judged, as at the end of the trace.
    pub fn decided(&self, scoreboard: &mut Scoreboard) -> Cow<'_, Self> {
        let mut decided = Cow::Borrowed(self);
        while decided.is_undecided() {
            decided.to_mut().decide_oldest(scoreboard);
        }
        decided
    }

    pub fn is_undecided(&self) -> bool {
        !self.held.is_empty()
    }

    /// When the current connection's latest frame was seen.
    pub fn latest(&self) -> Duration {
        self.current.latest
    }

    pub fn psns_kept(&self) -> usize {
        self.flows().map(|flow| flow.history.len()).sum()
    }

    /// Keeps at most `share` PSNs of the current connection, and as many of the others together.
    pub fn forget(&mut self, share: usize) {
        self.current.forget(share);
        for flow in &mut self.former {
            flow.forget(share / FORMER_KEPT);
        }
    }

    fn flows(&self) -> impl Iterator<Item = &Flow> {
        std::iter::once(&self.current).chain(&self.former)
    }

    /// The connection whose window could hold the packet's PSN. The current one is 0.
    fn owner(&self, packet: &Packet) -> Option<(usize, &Flow)> {
        match self.current.distance(packet) {
            Some(distance) if distance > PSN_JUMP && packet.has_psn() => (self.flows().enumerate())
                .filter_map(|(age, flow)| Some((flow.distance(packet)?, age, flow)))
                .filter(|&(distance, ..)| distance <= MAX_WINDOW)
                .min_by_key(|&(distance, ..)| distance)
                .map(|(_, age, flow)| (age, flow)),
            _ => Some((0, &self.current)),
        }
    }

    fn flow_mut(&mut self, age: usize) -> &mut Flow {
        match age {
            0 => &mut self.current,
            _ => &mut self.former[age - 1],
        }
    }

    fn is_in_doubt(&self, packet: &Packet) -> bool {
        if self.current.start.is_some() {
            return false;
        }
        packet.is_plain_roce()
            || match self.owner(packet) {
                Some((_, flow)) => flow.may_have_restarted(packet),
                None => packet.headers.bth.opcode.is_write(),
            }
    }

    fn deliver(&mut self, scoreboard: &mut Scoreboard, packet: &Packet) {
        scoreboard.origin = packet.origin;
        if packet.is_plain_roce() {
            single_frame::check(scoreboard, packet);
        }
        let age = self.owner(packet).map_or(0, |(age, _)| age);
        let outcome = self.flow_mut(age).see(scoreboard, packet);
        scoreboard.frame_stats.count(packet, outcome);
    }

    fn decide_oldest(&mut self, scoreboard: &mut Scoreboard) {
        let Some(packet) = self.held.pop_front() else {
            return;
        };
        scoreboard.origin = packet.origin;
        match self.owner(&packet) {
            _ if packet.is_plain_roce() => self.decide_plain_roce(scoreboard, &packet),
            Some((age, flow)) if flow.has_restarted(&packet, &self.held) => {
                self.restart(scoreboard, &packet, Some(age))
            }
            Some((age, flow)) if flow.is_stray_jump(&packet, &self.held) => {
                self.flow_mut(age).check_window_only(scoreboard, &packet);
                scoreboard
                    .frame_stats
                    .count(&packet, Err(SkipReason::Stray));
            }
            Some(_) => self.deliver(scoreboard, &packet),
            None => self.decide_far(scoreboard, &packet),
        }
        while let Some(&next) = self.held.front()
            && !self.is_in_doubt(&next)
        {
            self.held.pop_front();
            self.deliver(scoreboard, &next);
        }
        if self.held.is_empty() {
            self.held.shrink_to_fit();
        }
    }

    /// Decides a frame of plain RoCE. An RC opcode is a fault of the MRC connection only while that
    /// has the QP number.
    fn decide_plain_roce(&mut self, scoreboard: &mut Scoreboard, packet: &Packet) {
        let flow = &self.current;
        // Only the next new packet can continue the connection; a later one may be of another.
        let mut fits = self.held.iter().map(|later| flow.fit(later));
        let goes_on = fits.find(|&fit| fit != Fit::Neutral) == Some(Fit::Continues);
        match goes_on || flow.is_next_in_line(packet) {
            true => self.deliver(scoreboard, packet),
            false => scoreboard
                .frame_stats
                .count(packet, Err(SkipReason::PlainRoce)),
        }
    }

    /// Decides a write whose PSN is beyond the window of every connection.
    fn decide_far(&mut self, scoreboard: &mut Scoreboard, packet: &Packet) {
        let bth = packet.headers.bth;
        let confirms = |later: &Packet| {
            i64::from(progress_psn(later).offset_from(bth.psn)).abs() <= PSN_JUMP
                && later.has_psn()
                && later.headers.bth != bth
                && !later.is_plain_roce()
        };
        let confirmed = self.held.iter().rposition(confirms);
        let after = self.held.iter().skip(confirmed.map_or(0, |at| at + 1));
        let new_packets = after.filter(|later| self.current.fit(later) == Fit::Continues);
        let goes_on = new_packets.count() >= MIN_CONTINUING_PACKETS;
        if confirmed.is_some() && !goes_on {
            return self.restart(scoreboard, packet, None);
        }
        // Away from its sender, it may have overtaken the connection before its own.
        if goes_on && packet.place == CapturePoint::Sender {
            require!(scoreboard, Rule::Req5.if_complete() => false;
                "PSN {} is beyond any window of a connection that goes on after it", bth.psn);
        }
        scoreboard.frame_stats.count(packet, Err(SkipReason::Stray));
    }

    /// Begins a connection with `packet`. It takes over the PSNs of the one that it `replaces`.
    fn restart(&mut self, scoreboard: &mut Scoreboard, packet: &Packet, replaces: Option<usize>) {
        self.current.finish(scoreboard, packet.time);
        let mut ended = std::mem::replace(&mut self.current, Flow::new(scoreboard.profile.qp));
        // A probe has no PSN by which to tell its connection.
        ended.probes.lose_track();
        self.current.probes.lose_track();
        self.former.insert(0, ended);
        if let Some(age) = replaces {
            self.former.remove(age);
        }
        self.former.truncate(FORMER_KEPT);
        self.restarts += 1;
        self.deliver(scoreboard, packet);
    }
}
