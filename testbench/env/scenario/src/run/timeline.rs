//! What happens at set times: actions, the spans of `[[during]]`, teardowns, and the controller.

use mrc_text::Duration;

use super::controller::Controller;
use crate::counters::{ControllerCounts, Counters};
use crate::file::action::{Action, During};
use crate::plan::Plan;

/// How long the applications take to tell each other of a failure. A NAK comes sooner.
const NOTIFY_ROUND_TRIPS: u64 = 4;

pub(super) enum TimedEvent<'a> {
    Act(Action),
    /// The start of the `[[during]]` span with this index.
    Begin(usize),
    End(usize, &'a During),
}

pub(super) struct Timeline<'a> {
    /// The events still to come, each with its cycle, latest first.
    pub events: Vec<(u64, TimedEvent<'a>)>,
    /// The central controller, which works for as long as the run does and never prolongs it.
    pub controller: Option<Controller>,
    /// The counters as each span began.
    pub baselines: Vec<Counters>,
    /// The cycles that one application takes to tell the other of a failure.
    pub notify_cycles: u64,
    /// Whether some connection may be part of the way through a teardown or a reset.
    pub has_transitions: bool,
    /// Each span that has ended, with how far the counters rose in it.
    pub span_counts: Vec<(&'a During, Counters)>,
}

impl<'a> Timeline<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let (file, mut events) = (&plan.file, Vec::new());
        let mut add = |at, event| events.push((plan.cycles(at), event));
        let inverses = file.action.iter().filter_map(Action::inverse);
        for action in inverses.chain(file.action.iter().cloned()) {
            add(action.at, TimedEvent::Act(action));
        }
        for (index, span) in file.during.iter().enumerate() {
            add(span.at, TimedEvent::Begin(index));
            add(span.until, TimedEvent::End(index, span));
        }
        events.sort_by_key(|&(cycle, _)| cycle);
        events.reverse();
        let slowest = Duration(plan.round_trip().ps() + 2 * file.network.skew.ps());
        Self {
            events,
            controller: Controller::new(plan),
            baselines: vec![Counters::default(); file.during.len()],
            notify_cycles: NOTIFY_ROUND_TRIPS * plan.cycles(slowest),
            has_transitions: false,
            span_counts: Vec::new(),
        }
    }

    /// The next cycle, from `now` on, in which the timeline may have something to do.
    pub fn next_event_cycle(&self, now: u64) -> u64 {
        if self.has_transitions {
            return now;
        }
        let listed = self.events.last().map_or(u64::MAX, |&(at, _)| at);
        (self.controller.as_ref()).map_or(listed, |it| listed.min(it.next_event_cycle()))
    }

    pub fn controller_counts(&self) -> ControllerCounts {
        (self.controller.as_ref()).map_or_else(Default::default, |it| it.counts)
    }

    pub fn is_over(&self) -> bool {
        self.events.is_empty() && !self.has_transitions
    }
}
