// The requester's timer scan, which visits each QP in turn. It starts a loss scan once the QP's
// deadline has passed, and runs the QP's timer while an ACK is owed (RTO-8) or its work has no path
// (EV-17).
package mrc_requester_timer_scan_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic step_result_t timer_scan_step(ticks_t now, qp_t qp, packet_state_t packet,
                                                   psn_t head_last_psn, timer_t timer);
    step_result_t result = no_change(qp, packet);
    logic ack_owed, timer_runs;
    logic unused_fields = ^{timer.expiry, timer.fast_loss_at, timer.aged};

    ack_owed = qp.head != qp.unsent && psn_after(head_last_psn, qp.acked_psn) &&
        !psn_after(head_last_psn, qp.cack);
    timer_runs = ack_owed || qp.waiting_for_path && qp.head != qp.tail;

    result.packet.psn = head_last_psn;
    if (qp.phase == PhaseRts) begin
      if (qp.armed && time_after(now, qp.deadline) && !qp.listed.loss_scan) begin
        result.qp.armed = 1'b0;
        result.qp.loss_scan_psn = qp.cack + 1'b1;
        result.qp.loss_scan_end = qp.next_psn;
        result.list_loss_scan = 1'b1;
      end

      result.qp.qp_timer_running = timer_runs;
      if (!timer_runs) begin
        result.clears_qp_retries = 1'b1;
      end else if (!qp.qp_timer_running) begin
        result.starts_qp_timer = 1'b1;
      end else if (timer.expired) begin
        if (timer.retries_exhausted) begin
          result.failure = CompletionStatusRetryExcErr;
          result.trace   = traced(RequesterActionGaveUp);
        end else begin
          result.counts_qp_retry = 1'b1;
          result.starts_qp_timer = 1'b1;
          if (ack_owed) result.qp.ack_retry = 1'b1;
        end
      end
    end
    return result;
  endfunction

endpackage
