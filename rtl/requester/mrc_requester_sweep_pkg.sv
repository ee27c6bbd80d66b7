// The step that visits each QP in turn: it starts a walk once its deadline has passed, and runs the
// QP's timer while an ACK is owed (RTO-8) or its work has no path (EV-17).
package mrc_requester_sweep_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t sweep_effect(ticks_t now, qp_t qp, subject_t subject,
                                           psn_t head_last_psn, timer_t timer);
    effect_t effect = no_effect(qp, subject);
    logic ack_owed, timer_runs;
    logic unused_fields = ^timer;

    ack_owed = qp.head != qp.unsent && psn_after(head_last_psn, qp.acked) &&
        !psn_after(head_last_psn, qp.cack);
    timer_runs = ack_owed || qp.waiting_for_path && qp.head != qp.tail;

    effect.subject.psn = head_last_psn;
    if (qp.phase == PhaseRts) begin
      if (qp.armed && time_after(now, qp.deadline) && !qp.listed.walk) begin
        effect.qp.armed = 1'b0;
        effect.qp.walk_psn = qp.cack + 1'b1;
        effect.qp.walk_end = qp.next;
        effect.list_walk = 1'b1;
      end

      effect.qp.awaiting_ack = timer_runs;
      if (!timer_runs) begin
        effect.qp.ack_retries = '0;
      end else if (!qp.awaiting_ack) begin
        effect.qp.ack_since = now;
      end else if (time_after(now, timer.expiry)) begin
        if (timer.spent) begin
          effect.failure = CompletionStatusRetryExcErr;
          effect.trace   = traced(RequesterActionGaveUp);
        end else begin
          effect.qp.ack_retries = one_more(qp.ack_retries);
          effect.qp.ack_since = now;
          if (ack_owed) effect.qp.nudge = 1'b1;
        end
      end
    end
    return effect;
  endfunction

endpackage
