//! What happens at set times: actions, the spans of `[[during]]`, teardowns, and the controller.

use mrc_model::Engine;
use mrc_text::Duration;

use super::Bench;
use crate::Scenario;
use crate::controller::Controller;
use crate::counters::{ControllerCounts, Counters};
use crate::scenario::actions::{Action, Deed, During, register};

/// How long the applications take to tell each other of a failure. A NAK comes sooner.
const TELLING_ROUND_TRIPS: u64 = 4;

enum Moment<'a> {
    Act(Action),
    /// With the span's index.
    Begin(usize),
    End(usize, &'a During),
}

pub(super) struct Timeline<'a> {
    /// With the cycle of each, latest first.
    moments: Vec<(u64, Moment<'a>)>,
    /// It goes on for as long as the run does, and never prolongs it.
    controller: Option<Controller>,
    /// The counters as each span began.
    baselines: Vec<Counters>,
    telling_cycles: u64,
    /// Whether some connection may be in transit.
    is_restless: bool,
    /// A sentence for each limit of a span that did not hold.
    pub unmet: Vec<String>,
}

impl<'a> Timeline<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let (file, mut moments) = (&scenario.file, Vec::new());
        let mut add = |at, moment| moments.push((scenario.cycles(at), moment));
        let undoings = file.action.iter().filter_map(Action::undoing);
        for action in undoings.chain(file.action.iter().cloned()) {
            add(action.at, Moment::Act(action));
        }
        for (index, span) in file.during.iter().enumerate() {
            add(span.at, Moment::Begin(index));
            add(span.until, Moment::End(index, span));
        }
        moments.sort_by_key(|&(cycle, _)| cycle);
        moments.reverse();
        let slowest = Duration(scenario.round_trip().ps() + 2 * file.network.skew.ps());
        Self {
            moments,
            controller: Controller::new(scenario),
            baselines: vec![Counters::default(); file.during.len()],
            telling_cycles: TELLING_ROUND_TRIPS * scenario.cycles(slowest),
            is_restless: false,
            unmet: Vec::new(),
        }
    }

    /// The next cycle, from `now` on, in which it may have something to do.
    pub fn next_moment(&self, now: u64) -> u64 {
        if self.is_restless {
            return now;
        }
        let listed = self.moments.last().map_or(u64::MAX, |&(at, _)| at);
        (self.controller.as_ref()).map_or(listed, |it| listed.min(it.next_moment()))
    }

    pub fn controller_counts(&self) -> ControllerCounts {
        (self.controller.as_ref()).map_or_else(Default::default, |it| it.counts)
    }

    pub fn is_over(&self) -> bool {
        self.moments.is_empty() && !self.is_restless
    }
}

impl<E: Engine> Bench<'_, E> {
    /// Does all that is due in this cycle.
    pub(super) fn follow_timeline(&mut self) {
        let (now, time) = (self.now, self.time());
        while let Some((_, moment)) = self.timeline.moments.pop_if(|(at, _)| *at == now) {
            match moment {
                Moment::Act(action) => self.act(&action),
                Moment::Begin(index) => self.timeline.baselines[index] = self.counters(),
                Moment::End(index, During { at, until, expect }) => {
                    let risen = self.counters().since(&self.timeline.baselines[index]);
                    let unmet = expect.unmet_counts(&risen, &[]).into_iter();
                    let dated = unmet.map(|limit| format!("from {at} to {until}, {limit}"));
                    self.timeline.unmet.extend(dated);
                }
            }
        }
        if let Some(controller) = &mut self.timeline.controller
            && controller.next_moment() == now
        {
            self.fabric.advance(time);
            controller.act(now, &self.fabric, &mut self.hosts);
        }
        if self.timeline.is_restless {
            (0..self.connections.len()).for_each(|index| self.advance_connection(index));
            self.timeline.is_restless = self.connections.iter().any(|it| it.is_in_transit());
        }
    }

    /// A sentence for each limit of a `[[during]]` table that did not hold.
    pub fn unmet_in_spans(&self) -> &[String] {
        &self.timeline.unmet
    }

    /// A QP has reported a failure.
    pub(super) fn break_down(&mut self, connection: usize) {
        self.connections[connection].break_down(self.now + self.timeline.telling_cycles);
        self.timeline.is_restless = true;
    }

    fn act(&mut self, action: &Action) {
        let address = |name| register(name).map_or(0, |register| register.at);
        for seat in self.roster.seats_for(action.nic) {
            let host = &mut self.hosts[seat];
            match &action.deed {
                Deed::DenyPorts(planes) => {
                    host.deny_ports(planes.iter().fold(0, |mask, plane| mask | (1 << plane)));
                }
                Deed::Write(words) => {
                    (words.iter()).for_each(|(name, &word)| host.poke(address(name), word, 0xf));
                }
                Deed::Read(names) => names.iter().for_each(|name| host.peek(address(name))),
                _ => {}
            }
        }
        let told_at = self.now + self.timeline.telling_cycles;
        for connection in &mut self.connections {
            connection.act(action, told_at, &mut self.hosts, &mut self.scoreboard);
        }
        self.timeline.is_restless = true;
    }

    fn advance_connection(&mut self, index: usize) {
        let connection = &mut self.connections[index];
        let Some(order) = connection.advance(self.now, &mut self.hosts, &mut self.scoreboard)
        else {
            return;
        };
        for sender in self.senders_of(index) {
            if let Some(post) = self.senders[sender].obey(order) {
                self.submit(post);
            }
        }
        self.resume(index);
    }
}
