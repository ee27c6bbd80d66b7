//! The connections that one QP has had, and which of them each frame belongs to.
//!
//! A frame that does not fit its connection is either a fault or the start of the next one. It
//! waits, with the frames behind it, until those show which.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::time::Duration;

use super::restart::{Fit, LEAP};
use super::{FORMER_KEPT, Flow, WIDEST_WINDOW, telling_psn};
use crate::judge::{Judge, require};
use crate::packet::{Packet, Place};
use crate::tally::Reason;
use crate::{QpSettings, Rule, form};

/// How many later frames of its QP decide a frame that does not fit.
const LOOKAHEAD: usize = 64;
/// This many new packets of a connection are more than trail behind the start of the next.
const GOES_ON: usize = 8;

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

    pub fn see(&mut self, judge: &mut Judge, packet: &Packet) {
        if self.held.is_empty() && !self.is_in_doubt(packet) {
            return self.deliver(judge, packet);
        }
        self.held.push_back(*packet);
        if self.held.len() > LOOKAHEAD {
            self.decide_oldest(judge);
        }
    }

    /// The state with every held frame judged, as at the end of the trace.
    pub fn decided(&self, judge: &mut Judge) -> Cow<'_, Self> {
        let mut decided = Cow::Borrowed(self);
        while decided.is_undecided() {
            decided.to_mut().decide_oldest(judge);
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
        self.flows().map(|flow| flow.ledger.len()).sum()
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
            Some(distance) if distance > LEAP && packet.has_psn() => (self.flows().enumerate())
                .filter_map(|(age, flow)| Some((flow.distance(packet)?, age, flow)))
                .filter(|&(distance, ..)| distance <= WIDEST_WINDOW)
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

    fn deliver(&mut self, judge: &mut Judge, packet: &Packet) {
        judge.subject = packet.subject;
        if packet.is_plain_roce() {
            form::check(judge, packet);
        }
        let age = self.owner(packet).map_or(0, |(age, _)| age);
        let outcome = self.flow_mut(age).see(judge, packet);
        judge.tally.count(packet, outcome);
    }

    fn decide_oldest(&mut self, judge: &mut Judge) {
        let Some(packet) = self.held.pop_front() else {
            return;
        };
        judge.subject = packet.subject;
        match self.owner(&packet) {
            _ if packet.is_plain_roce() => self.decide_service(judge, &packet),
            Some((age, flow)) if flow.has_restarted(&packet, &self.held) => {
                self.restart(judge, &packet, Some(age))
            }
            Some((age, flow)) if flow.is_wild_leap(&packet, &self.held) => {
                self.flow_mut(age).judge_limits(judge, &packet);
                judge.tally.count(&packet, Err(Reason::Stray));
            }
            Some(_) => self.deliver(judge, &packet),
            None => self.decide_far(judge, &packet),
        }
        while let Some(&next) = self.held.front()
            && !self.is_in_doubt(&next)
        {
            self.held.pop_front();
            self.deliver(judge, &next);
        }
        if self.held.is_empty() {
            self.held.shrink_to_fit();
        }
    }

    /// An RC opcode is a fault of the MRC connection only while that has the QP number.
    fn decide_service(&mut self, judge: &mut Judge, packet: &Packet) {
        let flow = &self.current;
        // Only the next new packet can continue the connection; a later one may be of another.
        let mut fits = self.held.iter().map(|later| flow.fit(later));
        let goes_on = fits.find(|&fit| fit != Fit::Silent) == Some(Fit::Follows);
        match goes_on || flow.is_next_in_line(packet) {
            true => self.deliver(judge, packet),
            false => judge.tally.count(packet, Err(Reason::PlainRoce)),
        }
    }

    /// Decides a write whose PSN is beyond the window of every connection.
    fn decide_far(&mut self, judge: &mut Judge, packet: &Packet) {
        let bth = packet.headers.bth;
        let confirms = |later: &Packet| {
            i64::from(telling_psn(later).offset_from(bth.psn)).abs() <= LEAP
                && later.has_psn()
                && later.headers.bth != bth
                && !later.is_plain_roce()
        };
        let confirmed = self.held.iter().rposition(confirms);
        let after = self.held.iter().skip(confirmed.map_or(0, |at| at + 1));
        let new_packets = after.filter(|later| self.current.fit(later) == Fit::Follows);
        let goes_on = new_packets.count() >= GOES_ON;
        if confirmed.is_some() && !goes_on {
            return self.restart(judge, packet, None);
        }
        // Away from its sender, it may have overtaken the connection before its own.
        if goes_on && packet.place == Place::Sender {
            require!(judge, Rule::Req5.if_complete() => false;
                "PSN {} is beyond any window of a connection that goes on after it", bth.psn);
        }
        judge.tally.count(packet, Err(Reason::Stray));
    }

    /// Begins a connection with `packet`. It takes over the PSNs of the one that it `replaces`.
    fn restart(&mut self, judge: &mut Judge, packet: &Packet, replaces: Option<usize>) {
        self.current.finish(judge, packet.time);
        let mut ended = std::mem::replace(&mut self.current, Flow::new(judge.profile.qp));
        // A probe has no PSN by which to tell its connection.
        ended.probes.lose_track();
        self.current.probes.lose_track();
        self.former.insert(0, ended);
        if let Some(age) = replaces {
            self.former.remove(age);
        }
        self.former.truncate(FORMER_KEPT);
        self.restarts += 1;
        self.deliver(judge, packet);
    }
}
