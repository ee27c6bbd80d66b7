// The step that visits each QP in turn: it unparks it, starts a walk once its deadline has passed,
// and runs the timer for a lost ACK (RTO-8).
package mrc_requester_sweep_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t sweep_effect(ticks_t now, qp_t qp, subject_t subject,
                                           psn_t head_last_psn, timer_t timer);
    effect_t effect = no_effect(qp, subject);
    logic ack_owed;
    logic unused_fields = ^timer;

    ack_owed = qp.head != qp.unsent && psn_after(head_last_psn, qp.acked) &&
        !psn_after(head_last_psn, qp.cack);

    effect.subject.psn = head_last_psn;
    if (qp.phase == PhaseRts) begin
      effect.qp.parked = 1'b0;

      if (qp.armed && time_after(now, qp.deadline) && !qp.listed.walk) begin
        effect.qp.armed = 1'b0;
        effect.qp.walk_psn = qp.cack + 1'b1;
        effect.qp.walk_end = qp.next;
        effect.list_walk = 1'b1;
      end

      effect.qp.awaiting_ack = ack_owed;
      if (!qp.awaiting_ack) begin
        effect.qp.ack_since = now;
      end else if (ack_owed && time_after(now, timer.expiry)) begin
        if (timer.spent) begin
          effect.failure = CompletionStatusRetryExcErr;
          effect.trace   = traced(RequesterActionGaveUp);
        end else begin
          effect.qp.ack_retries = one_more(qp.ack_retries);
          effect.qp.ack_since = now;
          effect.qp.nudge = 1'b1;
        end
      end
    end
    return effect;
  endfunction

endpackage
