// Requester stage 5: applies the actions that steps share (issue, queue, advance, arm and fail) to
// the QP, and then lists it for whatever it has to do next. Combinational.
module mrc_requester_commit
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024  // The widest PSN window.
) (
    input  logic         valid_i,        // A step is in stage 5.
    input  step_e        kind_i,
    input  ticks_t       now_i,
    input  step_result_t step_result_i,
    input  pages_t       pages_i,        // The QP's pages after the step.
    output qp_t          qp_o,           // The QP after the step.
    output lists_t       list_o          // The lists that the QP joins.
);

  lists_t still_listed, wanted;
  psn_t psn;
  logic advances, fails, unused_fields;

  assign psn = step_result_i.packet.psn;
  assign advances =
      step_result_i.advance && psn_after(step_result_i.advance_to, step_result_i.qp.cack);
  assign fails = step_result_i.failure != CompletionStatusSuccess;
  assign still_listed = step_result_i.qp.listed & ~lists_t'{
          send: kind_i == StepSend,
          retire: kind_i == StepRetire,
          loss_scan: kind_i == StepLossScan
      };

  always_comb begin
    qp_o = step_result_i.qp;
    qp_o.pages = pages_i;

    if (step_result_i.issue) begin
      qp_o.next_psn = qp_o.next_psn + 1'b1;
      if (qp_o.recorded != packets_t'(Window)) qp_o.recorded = qp_o.recorded + 1'b1;
    end
    if (step_result_i.moves_head) qp_o.head = qp_o.head + 1'b1;
    if (step_result_i.moves_unsent) qp_o.unsent = qp_o.unsent + 1'b1;
    if (step_result_i.begins_wimm) qp_o.wimm_inflight = step_result_i.qp.wimm_inflight + 1'b1;
    if (step_result_i.ends_wimm) qp_o.wimm_inflight = step_result_i.qp.wimm_inflight - 1'b1;
    if (step_result_i.starts_qp_timer) begin
      // The packet whose ACK is owed left a round trip ago at least.
      qp_o.qp_timer_start = step_result_i.counts_qp_retry || qp_o.waiting_for_path ? now_i :
          now_i - ticks_t'(qp_o.rack.min_rtt);
    end
    if (step_result_i.counts_qp_retry) qp_o.qp_retries = saturating_inc(qp_o.qp_retries);
    if (step_result_i.clears_qp_retries) qp_o.qp_retries = '0;

    if (step_result_i.issue || step_result_i.dequeue) begin
      qp_o.inflight = step_result_i.qp.inflight + 32'(step_result_i.packet.record.size);
    end

    if (step_result_i.enqueue) begin
      qp_o.inflight = step_result_i.qp.inflight - 32'(step_result_i.packet.record.size);
      if (!qp_o.resending || psn_after(qp_o.resend_from, psn)) qp_o.resend_from = psn;
      if (!qp_o.resending || psn_after(psn, qp_o.resend_to)) qp_o.resend_to = psn;
      qp_o.resending = 1'b1;
    end

    if (advances) begin
      qp_o.cack = step_result_i.advance_to;
      qp_o.timed_out = 1'b0;
      // The peer is alive, so the wait for its ACK must not inherit the back-off for a path.
      if (qp_o.waiting_for_path) qp_o.qp_retries = '0;
      qp_o.max_sacked_psn = psn_max(qp_o.max_sacked_psn, step_result_i.advance_to);
    end

    if (step_result_i.arm || advances) begin
      qp_o.deadline =
          qp_o.armed ? earlier_of(qp_o.deadline, step_result_i.arm_at) : step_result_i.arm_at;
      qp_o.armed = 1'b1;
    end

    if (fails) begin
      qp_o.phase = PhaseError;
      qp_o.error_status = step_result_i.failure;
    end

    wanted.send = qp_o.phase == PhaseRts && !qp_o.waiting_for_path && !step_result_i.blocked &&
        (qp_o.ack_retry || qp_o.resending || qp_o.unsent != qp_o.tail);
    wanted.retire = step_result_i.list_retire || fails;
    wanted.loss_scan = step_result_i.list_loss_scan;
    qp_o.listed = still_listed | wanted;
  end

  assign list_o = valid_i ? wanted & ~still_listed : '0;
  assign unused_fields = ^{
    step_result_i.store_record, step_result_i.opens_page, step_result_i.opens_group,
    step_result_i.report_mpr_zero, step_result_i.fetch, step_result_i.score,
    step_result_i.score_kind, step_result_i.sample, step_result_i.sample_kind,
    step_result_i.push_result, step_result_i.post_status, step_result_i.completion,
    step_result_i.completion_status, step_result_i.trace, step_result_i.nack_trace
  };

endmodule
