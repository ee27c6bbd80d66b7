//! The state trace ports that watch what passes between blocks: each queue's new head, each pop,
//! the commands and the time.

mod control;
mod receive;
mod send;

use crate::blocks::Shared;
use crate::parts::{Cycle, Queue};
use crate::ports::Bundle;
use crate::ports::state_trace::*;
use crate::queues::{Queues, Recipient};

/// Between two cycles: leaves in `ports` what the next one shows, and looks at how that begins.
#[inline(never)]
pub(super) fn drive(shared: &Shared, queues: &mut Queues, ports: &mut StateTrace) {
    let Some(mut tracer) = queues.state_trace.take() else {
        return;
    };
    let next = shared.clock.cycle;
    show_pops(next - 1, queues, tracer.at(next - 1));
    tracer.drive(next - 1, ports);
    show_heads(shared, queues, tracer.at(next));
    queues.state_trace = Some(tracer);
}

fn show_pops(cycle: Cycle, queues: &Queues, ports: &mut StateTrace) {
    fn show<B: Bundle + Default + PartialEq>(ports: &mut StateTrace, port: StatePort<B>, pops: B) {
        if pops != B::default() {
            ports.show(port, pops);
        }
    }
    let took = |recipient| queues.command.is_taken_in(cycle, recipient);
    let control = ControlPops {
        post_popped: queues.posts.is_popped_in(cycle),
        receive_post_popped: queues.receive_posts.is_popped_in(cycle),
        requester_report_popped: queues.reports.requester.is_popped_in(cycle),
        responder_report_popped: queues.reports.responder.is_popped_in(cycle),
        retirer_report_popped: queues.reports.retirer.is_popped_in(cycle),
        requester_result_popped: queues.requester_results.is_popped_in(cycle),
        responder_result_popped: queues.responder_results.is_popped_in(cycle),
        requester_completion_popped: queues.requester_completions.is_popped_in(cycle),
        retirer_completion_popped: queues.retirer_completions.is_popped_in(cycle),
        qp_event_popped: queues.qp_events.is_popped_in(cycle),
        ev_event_popped: queues.ev_events.is_popped_in(cycle),
        congestion_took_command: took(Recipient::Congestion),
        sprayer_took_command: took(Recipient::Sprayer),
        responder_took_command: took(Recipient::Responder),
        requester_took_command: took(Recipient::Requester),
    };
    let receive = ReceivePops {
        feedback_popped: queues.feedback.is_popped_in(cycle),
        request_popped: queues.requests.is_popped_in(cycle),
        endpoint_popped: queues.endpoint.is_popped_in(cycle),
        reply_popped: queues.replies.is_popped_in(cycle),
        placement_popped: queues.placements.is_popped_in(cycle),
        pending_popped: queues.pending.is_popped_in(cycle),
        ack_popped: queues.acks.is_popped_in(cycle),
    };
    let send = SendPops {
        fetch_popped: queues.fetches.is_popped_in(cycle),
        staged_popped: queues.staged.is_popped_in(cycle),
        arrival_popped: queues.arrivals.is_popped_in(cycle),
        frame_popped: queues.frames.is_popped_in(cycle),
        outcome_popped: queues.outcomes.is_popped_in(cycle),
        score_popped: queues.scores.is_popped_in(cycle),
        sample_popped: queues.samples.is_popped_in(cycle),
        window_popped: queues.windows.is_popped_in(cycle),
    };
    show(ports, CONTROL_POPS, control);
    show(ports, RECEIVE_POPS, receive);
    show(ports, SEND_POPS, send);
}

fn show_heads(shared: &Shared, queues: &Queues, ports: &mut StateTrace) {
    let (cycle, base) = (shared.clock.cycle, shared.settings.qpn_base);
    if shared.clock.has_just_ticked() {
        let (now, qp_limit) = (shared.clock.now.0, shared.qp_limit);
        ports.show(TICK, TickTrace { now, qp_limit });
    }
    if let Some(command) = control::new_command(&queues.command, shared) {
        ports.show(COMMAND, command);
    }
    let frame = queues.frames.new_head(cycle);
    if let Some(control) = frame.and_then(send::control_frame) {
        ports.show(CONTROL_FRAME, control);
    }

    let mut heads = Heads { cycle, ports };
    heads.show(POST_QUEUE, &queues.posts, control::post);
    heads.show(
        RECEIVE_POST_QUEUE,
        &queues.receive_posts,
        control::receive_post,
    );
    heads.show(
        REQUESTER_REPORT_QUEUE,
        &queues.reports.requester,
        control::report,
    );
    heads.show(
        RESPONDER_REPORT_QUEUE,
        &queues.reports.responder,
        control::report,
    );
    heads.show(
        RETIRER_REPORT_QUEUE,
        &queues.reports.retirer,
        control::report,
    );
    heads.show(REQUESTER_RESULT_QUEUE, &queues.requester_results, |it| {
        control::result(it, base)
    });
    heads.show(RESPONDER_RESULT_QUEUE, &queues.responder_results, |it| {
        control::result(it, base)
    });
    heads.show(
        REQUESTER_COMPLETION_QUEUE,
        &queues.requester_completions,
        |it| control::completion(it, base),
    );
    heads.show(
        RETIRER_COMPLETION_QUEUE,
        &queues.retirer_completions,
        |it| control::completion(it, base),
    );
    heads.show(QP_EVENT_QUEUE, &queues.qp_events, |it| {
        control::event(it, base)
    });
    heads.show(EV_EVENT_QUEUE, &queues.ev_events, |it| {
        control::event(it, base)
    });
    heads.show(FEEDBACK_QUEUE, &queues.feedback, receive::feedback);
    heads.show(REQUEST_QUEUE, &queues.requests, receive::request);
    heads.show(ENDPOINT_QUEUE, &queues.endpoint, receive::endpoint);
    heads.show(REPLY_QUEUE, &queues.replies, receive::reply);
    heads.show(PLACEMENT_QUEUE, &queues.placements, receive::placement);
    heads.show(PENDING_QUEUE, &queues.pending, receive::pending);
    heads.show(ACK_QUEUE, &queues.acks, receive::reply);
    heads.show(FETCH_QUEUE, &queues.fetches, send::fetch);
    heads.show(STAGED_QUEUE, &queues.staged, send::staged);
    heads.show(ARRIVAL_QUEUE, &queues.arrivals, send::arrival);
    heads.show(FRAME_QUEUE, &queues.frames, send::frame);
    heads.show(OUTCOME_QUEUE, &queues.outcomes, send::outcome);
    heads.show(SCORE_QUEUE, &queues.scores, send::score);
    heads.show(SAMPLE_QUEUE, &queues.samples, send::sample);
    heads.show(WINDOW_QUEUE, &queues.windows, send::window);
}

/// Shows the entries that reach the heads of queues in one cycle.
struct Heads<'a> {
    cycle: Cycle,
    ports: &'a mut StateTrace,
}

impl Heads<'_> {
    #[inline]
    fn show<T, B: Bundle>(
        &mut self,
        port: StatePort<B>,
        queue: &Queue<T>,
        entry: impl Fn(&T) -> B,
    ) {
        if let Some(head) = queue.new_head(self.cycle) {
            self.ports.show(port, entry(head));
        }
    }
}
