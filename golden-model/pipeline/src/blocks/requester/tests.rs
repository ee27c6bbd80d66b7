use mrc_protocol::Ev;
use mrc_protocol::path_scorer::Score;

use super::*;
use crate::messages::{Feedback, QpId};

/// Who gets the last place in scores, four times over, if a step of `between` always comes first.
fn takers_of_the_last_place(between: Source) -> Vec<Source> {
    let config = Config::FPGA100;
    let (mut requester, mut queues) = (Requester::new(&config), Queues::new(&config));
    let ack = Feedback::Ack(Default::default(), Default::default());
    queues.feedback.push(0, (QpId::default(), ack));
    requester.lists[List::LossScan as usize].push(0, 0);
    while queues.scores.has_free(1, STEP + 1) {
        queues.scores.push(0, (QpId::default(), Score::Lost(Ev(0))));
    }
    let step = |cycle| {
        requester
            .arbiter
            .grant_among(Set::from(SOURCES.map(|it| it == between)));
        requester.arbitrate(cycle, &queues).unwrap().0
    };
    (1..=4).map(step).collect()
}

#[test]
fn feedback_and_the_loss_scan_take_turns_wherever_the_round_robin_points() {
    let turns = [Source::List(List::LossScan), Source::Feedback].repeat(2);
    for between in SOURCES {
        assert_eq!(
            takers_of_the_last_place(between),
            turns,
            "after {between:?}"
        );
    }
}
