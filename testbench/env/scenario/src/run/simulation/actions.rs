//! Carries out what the timeline has for each cycle, and moves connections through their teardowns.

use mrc_model::Engine;

use super::Simulation;
use crate::counters::Counters;
use crate::file::action::{Action, ActionKind, During, register};
use crate::run::timeline::TimedEvent;

impl<E: Engine> Simulation<'_, E> {
    /// Does all that is due in this cycle.
    pub(super) fn follow_timeline(&mut self) {
        let (now, time) = (self.now, self.time());
        while let Some((_, event)) = self.timeline.events.pop_if(|(at, _)| *at == now) {
            match event {
                TimedEvent::Act(action) => self.act(&action),
                TimedEvent::Begin(index) => self.timeline.baselines[index] = self.counters(),
                TimedEvent::End(index, span) => {
                    let risen = self.counters().since(&self.timeline.baselines[index]);
                    self.timeline.span_counts.push((span, risen));
                }
            }
        }
        if let Some(controller) = &mut self.timeline.controller
            && controller.next_event_cycle() == now
        {
            self.fabric.advance(time);
            controller.act(now, &self.fabric, &mut self.hosts);
        }
        if self.timeline.has_transitions {
            (0..self.connections.len()).for_each(|index| self.advance_connection(index));
            self.timeline.has_transitions = self.connections.iter().any(|it| it.is_in_transit());
        }
    }

    /// Each `[[during]]` span that has ended, with how far the counters rose in it.
    pub fn span_counts(&self) -> &[(&During, Counters)] {
        &self.timeline.span_counts
    }

    /// Starts the teardown of a connection, one of whose QPs has reported a failure.
    pub(super) fn note_failure(&mut self, connection: usize) {
        self.connections[connection].note_failure(self.now + self.timeline.notify_cycles);
        self.timeline.has_transitions = true;
    }

    fn act(&mut self, action: &Action) {
        let address = |name| register(name).map_or(0, |register| register.at);
        for host_index in self.placement.host_indices(action.nic) {
            let host = &mut self.hosts[host_index];
            match &action.kind {
                ActionKind::DenyPorts(planes) => {
                    host.deny_ports(planes.iter().fold(0, |mask, plane| mask | (1 << plane)));
                }
                ActionKind::Write(words) => {
                    (words.iter()).for_each(|(name, &word)| host.poke(address(name), word, 0xf));
                }
                ActionKind::Read(names) => names.iter().for_each(|name| host.peek(address(name))),
                _ => {}
            }
        }
        let notify_at = self.now + self.timeline.notify_cycles;
        for connection in &mut self.connections {
            connection.act(action, notify_at, &mut self.hosts, &mut self.scoreboard);
        }
        self.timeline.has_transitions = true;
    }

    fn advance_connection(&mut self, index: usize) {
        let connection = &mut self.connections[index];
        let Some(order) = connection.advance(self.now, &mut self.hosts, &mut self.scoreboard)
        else {
            return;
        };
        for end in self.placement.connections[index].ends {
            let application = &mut self.sites[end.host_index].application;
            if let Some(post) = application.apply(end.slot, order) {
                self.submit(end.host_index, post);
            }
        }
        self.resume(index);
        self.post(Some(index));
    }
}
