// The step for a SACK, whose bitmap mrc_requester_marks has already merged. Combinational.
module mrc_requester_sack
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024
) (
    input  control_t sack_i,
    input  psn_t     sacked_i,   // The highest PSN that it shows delivered.
    input  qp_t      qp_i,
    input  setup_t   setup_i,
    input  subject_t subject_i,  // Its trigger.
    input  timer_t   timer_i,
    output effect_t  effect_o
);

  logic [14:0] offered_window;
  logic [23:0] newly_received;  // In units of 256 bytes.
  logic reflects_last_try, unused_fields;

  assign offered_window = {sack_i.code, 7'd0};
  assign newly_received = sack_i.count - qp_i.rcvd;
  assign reflects_last_try = subject_i.recorded && subject_i.record.sent &&
      subject_i.record.entropy == sack_i.entropy;

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    effect_o.subject.psn = sack_i.psn;
    effect_o.trace = traced(RequesterActionIgnored);
    if (qp_i.phase == PhaseRts && sack_is_plausible(sack_i.psn, qp_i.next, psn_t'(Window))) begin
      effect_o.trace = traced(RequesterActionSack);
      effect_o.advance = 1'b1;
      effect_o.advance_to = sack_i.psn;
      effect_o.arm_at = timer_i.expiry;
      effect_o.qp.highest = psn_max(qp_i.highest, sacked_i);

      if (psn_after(sack_i.psn, qp_i.cack) && setup_i.dynamic_mpr && offered_window != '0) begin
        effect_o.qp.window =
            offered_window > 15'(Window) ? packets_t'(Window) : packets_t'(offered_window);
      end

      // A count that has gone backwards is from an older SACK.
      if (!newly_received[23]) begin
        effect_o.qp.inflight = qp_i.inflight - {newly_received, 8'd0};
        effect_o.qp.rcvd = sack_i.count;
      end

      effect_o.sample = 1'b1;
      effect_o.sample_kind = SampleSack;
      effect_o.score = sack_i.pr || reflects_last_try && sack_i.m != 2'd3;
      if (sack_i.pr) effect_o.score_kind = ScoreProbeReply;
      else if (sack_i.m == 2'd0) effect_o.score_kind = ScoreClean;
      else if (sack_i.m == 2'd1) effect_o.score_kind = ScoreMarked;
      else effect_o.score_kind = ScoreLost;
    end
  end

  assign unused_fields = ^{sack_i, setup_i, timer_i};

endmodule
