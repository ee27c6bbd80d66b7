//! A work request's result follows from its QP's state, and an event has no stray field.

use std::collections::VecDeque;

use mrc_model::ports::{Event, PostResult, Work};
use mrc_registers::{Code, EventKind, PostStatus, QpState, WorkOpcode};

use crate::commands::Commands;
use crate::violation::{Checked, require};

/// The work requests that await a result, each with the edition of the commands when it was posted.
#[derive(Default)]
pub(crate) struct Posts(VecDeque<(Work, Option<u64>)>);

impl Posts {
    pub fn posted(&mut self, work: Work, commands: &Commands) {
        self.0.push_back((work, commands.edition()));
    }

    /// Takes the result of a work request for `slot`.
    pub fn answered(&mut self, result: PostResult, slot: usize, commands: &Commands) -> Checked {
        let is_named = |it: &(Work, _)| (it.0.qpn, it.0.wr_id) == (result.qpn, result.wr_id);
        let post = self.0.iter().position(is_named);
        let Some((work, edition)) = post.and_then(|index| self.0.remove(index)) else {
            return Ok(());
        };
        // Two queues can answer in either order, so a repeated `wr_id` may be that of either post.
        let mut is_sure = edition.is_some() && edition == commands.edition();
        for (_, edition) in self.0.iter_mut().filter(|it| is_named(it)) {
            (*edition, is_sure) = (None, false);
        }
        let statuses = match (commands.states(slot), WorkOpcode::from_code(work.opcode)) {
            (None, _) => [PostStatus::BadQp; 2],
            (_, None) => [PostStatus::BadOpcode; 2],
            (Some(states), Some(opcode)) => states.map(|state| match (opcode, state) {
                (_, QpState::Rts | QpState::Error) => PostStatus::Accepted,
                (WorkOpcode::Receive, QpState::Init | QpState::Rtr) => PostStatus::Accepted,
                _ => PostStatus::BadState,
            }),
        };
        let status = PostStatus::from_code(result.status);
        let is_full = status == Some(PostStatus::Full);
        let allows = |&it| Some(it) == status || (is_full && it == PostStatus::Accepted);
        require!(
            Work,
            !is_sure || statuses.iter().any(allows),
            "answers work for QP {} with {}, not {}",
            result.qpn,
            status.map_or("no status", Code::name),
            statuses[0].name()
        );
        Ok(())
    }
}

pub(crate) fn check_event(event: &Event) -> Checked {
    use EventKind::*;
    let kind = EventKind::from_code(event.kind);
    let has_ev = matches!(kind, Some(EvBad | EvGood | EndpointResponse));
    let has_data = matches!(kind, Some(PeerPorts | EndpointResponse));
    require!(
        Work,
        kind.is_some() && (has_ev || event.ev == 0) && (has_data || event.data == 0),
        "raises {event:?}, which has a field that its kind lacks"
    );
    Ok(())
}
