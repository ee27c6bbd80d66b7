//! The sprayer's step for a score, and the events that tell software of it.

use mrc_protocol::path_scorer::Score;
use mrc_protocol::profile::Profile;
use mrc_registers::{EventKind, QpState, ScoreAction};

use super::Shared;
use super::sprayer::{Qp, last_cycle};
use crate::ports::{Event, PathScorerTrace};
use crate::queues::Queues;

/// Events never hold up the sprayer: with no room they are dropped, and the next says so (EV-22).
#[derive(Clone, Debug, Default)]
pub struct EvEvents {
    lost: bool,
}

impl EvEvents {
    pub fn push(&mut self, event: Event, shared: &Shared, queues: &mut Queues) {
        let has_room = queues.ev_events.has_room(shared.clock.cycle);
        if has_room {
            queues.ev_events.push(
                last_cycle(shared),
                Event {
                    lost: self.lost,
                    ..event
                },
            );
        }
        self.lost = !has_room;
    }
}

pub(super) fn score(
    qp: &mut Qp,
    score: Score,
    profiles: &[Profile],
    events: &mut EvEvents,
    shared: &Shared,
    queues: &mut Queues,
) {
    if qp.state != QpState::Rts {
        return;
    }
    let (profile, format, ev) = (qp.profile(profiles), qp.entropy_format(shared), score.ev());
    let Some(action) = qp.scorer.handle(score, profile, format, shared.clock.now) else {
        return;
    };
    queues.trace.at(last_cycle(shared)).path_scorer = Some(PathScorerTrace {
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
