// Stage 5: applies the verbs that steps share (queue, advance, arm and fail) to the QP, and then
// lists it for whatever it has to do next. Combinational.
module mrc_requester_commit
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  logic    valid_i,
    input  step_e   kind_i,
    input  effect_t effect_i,
    output qp_t     qp_o,
    output lists_t  list_o     // The lists that the QP joins.
);

  lists_t still_listed, wanted;
  psn_t psn;
  logic advances, fails, unused_fields;

  assign psn = effect_i.subject.psn;
  assign advances = effect_i.advance && psn_after(effect_i.advance_to, effect_i.qp.cack);
  assign fails = effect_i.failure != CompletionStatusSuccess;
  assign still_listed = effect_i.qp.listed & ~lists_t'{
          send: kind_i == StepSend,
          retire: kind_i == StepRetire,
          walk: kind_i == StepWalk
      };

  always_comb begin
    qp_o = effect_i.qp;

    if (effect_i.enqueue) begin
      qp_o.inflight = qp_o.inflight - 32'(effect_i.subject.record.size);
      if (!qp_o.resending || psn_after(qp_o.resend_from, psn)) qp_o.resend_from = psn;
      if (!qp_o.resending || psn_after(psn, qp_o.resend_to)) qp_o.resend_to = psn;
      qp_o.resending = 1'b1;
    end

    if (advances) begin
      qp_o.cack = effect_i.advance_to;
      qp_o.highest = psn_max(qp_o.highest, effect_i.advance_to);
    end

    if (effect_i.arm || advances) begin
      qp_o.deadline = qp_o.armed ? sooner(qp_o.deadline, effect_i.arm_at) : effect_i.arm_at;
      qp_o.armed = 1'b1;
    end

    if (fails) begin
      qp_o.phase = PhaseError;
      qp_o.kept_status = effect_i.failure;
    end

    wanted.send = qp_o.phase == PhaseRts && !qp_o.waiting_for_path && !effect_i.blocked &&
        (qp_o.nudge || qp_o.resending || qp_o.unsent != qp_o.tail);
    wanted.retire = effect_i.list_retire || fails;
    wanted.walk = effect_i.list_walk;
    qp_o.listed = still_listed | wanted;
  end

  assign list_o = valid_i ? wanted & ~still_listed : '0;
  assign unused_fields = ^effect_i;

endmodule
