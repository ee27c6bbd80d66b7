// The step that looks at the timers of one undelivered packet. It either takes the packet for lost
// or arms the QP's deadline for the next time that could happen.
package mrc_requester_walk_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t walk_effect(ticks_t now, qp_t qp, setup_t setup, subject_t subject,
                                          timer_t timer);
    effect_t effect = no_effect(qp, subject);
    psn_t lead;
    ticks_t look_again_at;
    logic expired, watched, aged, overtaken;
    logic unused_fields = ^setup;

    expired = time_after(now, timer.expiry);
    watched = setup.fast_loss_age != '0 && !subject.record.resent && !subject.marked;
    aged = watched && time_after(now, timer.aged_at);
    lead = qp.highest - subject.psn;
    overtaken = $signed(lead) >= $signed(psn_t'(setup.fast_loss_gap));
    look_again_at = now + ticks_t'(setup.fast_loss_age[23:2]);

    if (qp.phase == PhaseRts) begin
      effect.qp.walk_psn = subject.psn + 1'b1;
      effect.list_walk = psn_after(qp.walk_end, subject.psn + 1'b1);
      effect.score_kind = ScoreLost;
      effect.sample_kind = SampleLoss;
      if (!subject.found || subject.record.staged) begin
        // A staged packet's timer starts with its outcome.
      end else if (expired && timer.spent) begin
        effect.failure = CompletionStatusRetryExcErr;
        effect.list_walk = 1'b0;
        effect.trace = traced(RequesterActionGaveUp);
      end else if (expired) begin
        effect.store_record = 1'b1;
        effect.subject.record.retries = one_more(subject.record.retries);
        effect.subject.record.timeouts = one_more(subject.record.timeouts);
        effect.enqueue = 1'b1;
        effect.score = 1'b1;
        effect.sample = 1'b1;
        effect.trace = traced(RequesterActionTimeout);
      end else if (aged && overtaken) begin
        effect.enqueue = 1'b1;
        effect.score = 1'b1;
        effect.sample = 1'b1;
        effect.trace = traced(RequesterActionFastLoss);
      end else begin
        effect.arm = 1'b1;
        if (aged) effect.arm_at = sooner(timer.expiry, look_again_at);
        else if (watched) effect.arm_at = sooner(timer.expiry, timer.aged_at);
        else effect.arm_at = timer.expiry;
      end
    end
    return effect;
  endfunction

endpackage
