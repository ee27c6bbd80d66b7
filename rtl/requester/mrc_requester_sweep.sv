// The step that visits each QP in turn: it unparks it, starts a walk once its deadline has passed,
// and runs the timer for a lost ACK (RTO-8). Combinational.
module mrc_requester_sweep
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  ticks_t   now_i,
    input  qp_t      qp_i,
    input  subject_t subject_i,
    input  psn_t     head_last_psn_i,
    input  timer_t   timer_i,
    output effect_t  effect_o
);

  logic ack_owed, unused_fields;

  assign ack_owed = qp_i.head != qp_i.unsent && psn_after(head_last_psn_i, qp_i.acked) &&
      !psn_after(head_last_psn_i, qp_i.cack);

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    effect_o.subject.psn = head_last_psn_i;
    if (qp_i.phase == PhaseRts) begin
      effect_o.qp.parked = 1'b0;

      if (qp_i.armed && time_after(now_i, qp_i.deadline) && !qp_i.listed.walk) begin
        effect_o.qp.armed = 1'b0;
        effect_o.qp.walk_psn = qp_i.cack + 1'b1;
        effect_o.qp.walk_end = qp_i.next;
        effect_o.list_walk = 1'b1;
      end

      effect_o.qp.awaiting_ack = ack_owed;
      if (!qp_i.awaiting_ack) begin
        effect_o.qp.ack_since = now_i;
      end else if (ack_owed && time_after(now_i, timer_i.expiry)) begin
        if (timer_i.spent) begin
          effect_o.failure = CompletionStatusRetryExcErr;
          effect_o.trace   = traced(RequesterActionGaveUp);
        end else begin
          effect_o.qp.ack_retries = one_more(qp_i.ack_retries);
          effect_o.qp.ack_since = now_i;
          effect_o.qp.nudge = 1'b1;
        end
      end
    end
  end

  assign unused_fields = ^timer_i;

endmodule
