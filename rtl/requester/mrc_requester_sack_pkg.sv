// The step for a SACK, whose bitmap mrc_requester_marks has already merged.
package mrc_requester_sack_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t sack_effect(
      control_t sack,
      psn_t sacked,       // The highest PSN that it shows delivered.
      qp_t qp,
      setup_t setup,
      subject_t subject,  // Its trigger.
      timer_t timer,
      packets_t window
  );
    effect_t effect = no_effect(qp, subject);
    logic [14:0] offered_window;
    logic [23:0] newly_received;  // In units of 256 bytes.
    logic reflects_last_try;
    logic unused_fields = ^{sack, setup, timer};

    offered_window = {sack.code, 7'd0};
    newly_received = sack.count - qp.rcvd;
    reflects_last_try = subject.recorded && answers(subject.record, sack.rtx, sack.entropy);

    effect.subject.psn = sack.psn;
    effect.trace = traced(RequesterActionIgnored);
    if (qp.phase == PhaseRts && sack_is_plausible(sack.psn, qp.next, psn_t'(window))) begin
      effect.trace = traced(RequesterActionSack);
      effect.advance = 1'b1;
      effect.advance_to = sack.psn;
      effect.arm_at = timer.expiry;
      effect.qp.highest = psn_max(qp.highest, sacked);

      if (psn_after(sack.psn, qp.cack) && setup.dynamic_mpr && offered_window != '0) begin
        effect.qp.window = offered_window > 15'(window) ? window : packets_t'(offered_window);
      end

      if (setup.dynamic_mpr && offered_window == '0) begin
        effect.report_mpr_zero = !qp.mpr_zero_reported;  // SACK-22.
        effect.qp.mpr_zero_reported = 1'b1;
      end

      // A count that has gone backwards is from an older SACK.
      if (!newly_received[23]) begin
        effect.qp.inflight = qp.inflight - {newly_received, 8'd0};
        effect.qp.rcvd = sack.count;
      end

      effect.sample = 1'b1;
      effect.sample_kind = SampleSack;
      effect.score = sack.pr || reflects_last_try && sack.m != 2'd3;
      if (sack.pr) effect.score_kind = ScoreProbeReply;
      else if (sack.m == 2'd0) effect.score_kind = ScoreClean;
      else if (sack.m == 2'd1) effect.score_kind = ScoreMarked;
      else effect.score_kind = ScoreLost;
    end
    return effect;
  endfunction

endpackage
