// The step that looks at the timers of one undelivered packet. It either takes the packet for lost
// or arms the QP's deadline for the next time that could happen. Combinational.
module mrc_requester_walk
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  ticks_t   now_i,
    input  qp_t      qp_i,
    input  setup_t   setup_i,
    input  subject_t subject_i,
    input  timer_t   timer_i,
    output effect_t  effect_o
);

  psn_t lead;
  ticks_t look_again_at;
  logic expired, watched, aged, overtaken, unused_fields;

  assign expired = time_after(now_i, timer_i.expiry);
  assign watched = setup_i.fast_loss_age != '0 && !subject_i.record.resent && !subject_i.marked;
  assign aged = watched && time_after(now_i, timer_i.aged_at);
  assign lead = qp_i.highest - subject_i.psn;
  assign overtaken = $signed(lead) >= $signed(psn_t'(setup_i.fast_loss_gap));
  assign look_again_at = now_i + ticks_t'(setup_i.fast_loss_age[23:2]);

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    if (qp_i.phase == PhaseRts) begin
      effect_o.qp.walk_psn = subject_i.psn + 1'b1;
      effect_o.list_walk = psn_after(qp_i.walk_end, subject_i.psn + 1'b1);
      effect_o.score_kind = ScoreLost;
      effect_o.sample_kind = SampleLoss;
      if (!subject_i.found || subject_i.record.staged) begin
        // A staged packet's timer starts with its outcome.
      end else if (expired && timer_i.spent) begin
        effect_o.failure = CompletionStatusRetryExcErr;
        effect_o.list_walk = 1'b0;
        effect_o.trace = traced(RequesterActionGaveUp);
      end else if (expired) begin
        effect_o.store_record = 1'b1;
        effect_o.subject.record.retries = one_more(subject_i.record.retries);
        effect_o.subject.record.timeouts = one_more(subject_i.record.timeouts);
        effect_o.enqueue = 1'b1;
        effect_o.score = 1'b1;
        effect_o.sample = 1'b1;
        effect_o.trace = traced(RequesterActionTimeout);
      end else if (aged && overtaken) begin
        effect_o.enqueue = 1'b1;
        effect_o.score = 1'b1;
        effect_o.sample = 1'b1;
        effect_o.trace = traced(RequesterActionFastLoss);
      end else begin
        effect_o.arm = 1'b1;
        if (aged) effect_o.arm_at = sooner(timer_i.expiry, look_again_at);
        else if (watched) effect_o.arm_at = sooner(timer_i.expiry, timer_i.aged_at);
        else effect_o.arm_at = timer_i.expiry;
      end
    end
  end

  assign unused_fields = ^setup_i;

endmodule
