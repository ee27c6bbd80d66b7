//! Block `path_scorer`: the sprayer's steps that apply a score, and the events that tell software
//! of it.

use mrc_protocol::path_scorer::Score;
use mrc_protocol::profile::Profile;
use mrc_protocol::{Ev, Plane, Set};
use mrc_registers::{EventKind, QpState, ScoreAction};

use super::Shared;
use super::sprayer::state::{Qp, step_end_cycle};
use crate::messages::QpId;
use crate::ports::{Event, PathScorerTrace};
use crate::queues::Queues;

/// The sender of EV and endpoint events. They never hold up the sprayer: with no room they are
/// dropped, and the next says so (EV-22).
#[derive(Clone, Debug, Default)]
pub struct EvEvents {
    lost: bool,
}

impl EvEvents {
    pub fn push(&mut self, event: Event, shared: &Shared, queues: &mut Queues) {
        let has_room = queues.ev_events.has_room(shared.clock.cycle);
        if has_room {
            queues.ev_events.push(
                step_end_cycle(shared),
                Event {
                    lost: self.lost,
                    ..event
                },
            );
        }
        self.lost = !has_room;
    }
}

/// A count of a QP's active EVs, a plane in each step. A loss waits for it, as no EV may be assumed
/// bad below the QP's minimum (EV-16).
#[derive(Clone, Copy, Debug)]
pub(super) struct ActiveEvCount {
    pub id: QpId,
    lost: Ev,
    planes_counted: u8,
    in_use: u32,
}

impl ActiveEvCount {
    /// Counts the next plane, or after the last settles the loss. Returns what is still to do.
    pub fn step(
        mut self,
        qps: &mut [Qp],
        up: Set,
        profiles: &[Profile],
        events: &mut EvEvents,
        shared: &Shared,
        queues: &mut Queues,
    ) -> Option<Self> {
        let qp = &mut qps[usize::from(self.id.slot)];
        let profile = qp.profile(profiles);
        if usize::from(self.planes_counted) < shared.config.planes {
            self.in_use += qp.scorer.in_use(profile, Plane(self.planes_counted));
            self.planes_counted += 1;
            return Some(self);
        }
        if qp.id == self.id && qp.state == QpState::Rts {
            let action =
                (qp.scorer).handle_loss(self.lost, self.in_use, up, profile, shared.clock.now)?;
            report(action, qp, self.lost, profile, events, shared, queues);
        }
        None
    }
}

/// Applies `score` to its EV. Returns a count to run first, if the QP may be at its minimum of
/// active EVs.
pub(super) fn score(
    qp: &mut Qp,
    score: Score,
    up: Set,
    profiles: &[Profile],
    events: &mut EvEvents,
    shared: &Shared,
    queues: &mut Queues,
) -> Option<ActiveEvCount> {
    if qp.state != QpState::Rts {
        return None;
    }
    let (profile, ev) = (qp.profile(profiles), score.ev());
    let now = shared.clock.now;
    let action = match score {
        Score::Lost(lost) => {
            // An EV may be both bad and denied, or be either and no longer exist.
            let max = profile.ev_count();
            let fewest = max.saturating_sub(qp.scorer.bad_count() + profile.denied_count());
            let floor = qp.spraying.scoring.min_active.into();
            if qp.scorer.can_go_bad(lost, profile) && (fewest..max).contains(&floor) {
                return Some(ActiveEvCount {
                    id: qp.id,
                    lost,
                    planes_counted: 0,
                    in_use: 0,
                });
            }
            qp.scorer.handle_loss(lost, fewest, up, profile, now)?
        }
        _ => qp.scorer.handle(score, profile, now)?,
    };
    report(action, qp, ev, profile, events, shared, queues);
    None
}

fn report(
    action: ScoreAction,
    qp: &Qp,
    ev: Ev,
    profile: &Profile,
    events: &mut EvEvents,
    shared: &Shared,
    queues: &mut Queues,
) {
    queues.trace.at(step_end_cycle(shared)).path_scorer = Some(PathScorerTrace {
        action: action as u8,
        qp: qp.id.slot,
        ev: ev.0,
        score: qp.scorer.score(ev),
        state: qp.scorer.state(profile, ev) as u8,
    });
    let kind = match action {
        ScoreAction::Demoted => EventKind::EvBad,
        ScoreAction::Restored => EventKind::EvGood,
        _ => return,
    };
    if qp.spraying.ev_events {
        let qpn = shared.qpn(qp.id.slot).get();
        events.push(
            Event {
                kind: kind as u8,
                qpn,
                ev: ev.0,
                ..Event::default()
            },
            shared,
            queues,
        );
    }
}
