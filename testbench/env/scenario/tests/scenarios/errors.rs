//! A scenario that expects errors still refuses the wrong ones.

use mrc_bench::{Failure, Preset};
use mrc_model::ports::Completion;
use mrc_registers::{CompletionStatus, EventKind, WorkOpcode};

use crate::faults::is_caught_in;
use crate::{on_model, parse};

const BAD_KEY: &str = "watchdog = '60us'
    network.base_rtt = '1us'
    flow = [{ size = 512, count = 4, write_imm = '100%', fault = 'bad-rkey', fault_at = 1 }]";

#[track_caller]
fn wrong_status_is_caught(from: CompletionStatus, to: CompletionStatus, expected: &str) {
    is_caught_in(BAD_KEY, expected, move |_, outputs| {
        let is_meant = |it: &&mut Completion| it.status == from as u8 && !is_receive(it);
        outputs
            .completion
            .iter_mut()
            .filter(is_meant)
            .for_each(|it| it.status = to as u8);
    });
}

fn is_receive(completion: &Completion) -> bool {
    completion.opcode == WorkOpcode::Receive as u8
}

#[test]
fn a_status_in_the_wrong_place() {
    use CompletionStatus::{RemAccessErr, RemOpErr, RetryExcErr, Success, WrFlushErr};

    wrong_status_is_caught(RemAccessErr, Success, "should have failed");
    wrong_status_is_caught(RemAccessErr, RemOpErr, "has no cause");
    wrong_status_is_caught(RemAccessErr, RetryExcErr, "has no cause");
    wrong_status_is_caught(Success, RemAccessErr, "has no cause");
    wrong_status_is_caught(WrFlushErr, RemAccessErr, "has no cause");
    wrong_status_is_caught(WrFlushErr, Success, "succeeds after one that failed");
}

#[test]
fn a_flush_that_never_comes() {
    for (of_a_receive, expected) in [(true, "is not flushed"), (false, "watchdog")] {
        is_caught_in(BAD_KEY, expected, move |_, outputs| {
            let flush = CompletionStatus::WrFlushErr as u8;
            outputs
                .completion
                .take_if(|it| it.status == flush && is_receive(it) == of_a_receive);
        });
    }
}

#[test]
fn an_event_of_the_wrong_kind() {
    is_caught_in(BAD_KEY, "reported QP_REQ_ERR", |_, outputs| {
        outputs
            .event
            .iter_mut()
            .for_each(|it| it.kind = EventKind::QpReqErr as u8);
    });
}

#[test]
fn an_old_frame_that_is_placed_after_a_reset() {
    let body = "flow = [{ size = 256, depth = 1, count = 4 }]
        action = [{ at = '7us', do = 'reset' }]";
    // The first message lands just before the reset, and the third is sent to its address.
    let mut addresses = Vec::new();
    is_caught_in(body, "a stray write", move |_, outputs| {
        if let Some(request) = &mut outputs.write_request {
            addresses.push(request.address);
            addresses.dedup();
            if addresses.len() == 3 {
                request.address = addresses[0];
            }
        }
    });
}

#[test]
fn a_span_counts_only_its_own_time() {
    let body = "flow = [{ size = 1, count = 1 }, { size = 1, count = 2, at = '20us' }]
        during = [{ at = '20us', until = '40us', expect.host.messages = [2, 3] }]";
    let run = parse(body, Preset::FPGA100)
        .unwrap()
        .run(&on_model(1))
        .unwrap();
    let Some(Failure::Check { message, .. }) = run.failure else {
        panic!("the run should fail");
    };
    assert_eq!(
        message,
        "from 20us to 40us, host.messages is 2; expected == 3"
    );
}

#[test]
fn bad_actions_and_faults_are_refused() {
    let bodies = [
        "flow = [{}]\naction = [{ at = '1us' }]",
        "flow = [{}]\naction = [{ do = 'rest' }]",
        "flow = [{}]\naction = [{ do = 'reset', nic = 0 }]",
        "flow = [{}]\naction = [{ do = 'error', flow = 1 }]",
        "flow = [{ qp.evs = 8 }]\naction = [{ do.deny_evs = [8] }]",
        "flow = [{}]\naction = [{ do.deny_ports = [4] }]",
        "flow = [{}]\naction = [{ do.window = 128 }]",
        "flow = [{}]\naction = [{ do.penalty = 128 }]",
        "flow = [{ fault = 'too-long' }]\naction = [{ do.busy = 'no' }]",
        "flow = [{}]\nduring = [{ until = '1us', expect.nic.spray_data = 0 }]",
        "flow = [{}]\nduring = [{ until = '1us', expect.host.mesages = 0 }]",
        "flow = [{ fault = 'retries' }]",
        "flow = [{ fault = 'no-receive', write_imm = '1%' }]",
        "flow = [{ fault = 'bad-rkey', fault_at = 2, count = 2 }]",
        "flow = [{ qp.profile = 'automatic' }]",
    ];
    let errors = bodies.map(|body| parse(body, Preset::FPGA100).expect_err(body).to_string());
    insta::assert_snapshot!(errors.join("\n\n"));
}
