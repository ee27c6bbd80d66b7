// Judges a plane by the losses on its EVs (EV-8). One that keeps losing packets, while most others
// lose none, is quarantined until it has answered probes in several rounds.
//
// It compares the planes in a step's row phase, so that the commit phase only selects.
module mrc_plane_judge
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
(
    input logic    clk_i,
    input logic    compare_i,    // The row phase.
    input plane_t  plane_i,      // This and the next two hold from then on.
    input planes_t reachable_i,  // The planes that are used, up, and not reported down by the peer.
    input plane_sets_t sets_i,

    // The commit phase.
    input  logic          loss_i,
    input  logic          answer_i,      // A probe on the plane was answered.
    input  plane_health_t health_i,
    output plane_sets_t   sets_o,
    output plane_health_t health_o,
    output logic          lossy_o,       // The plane, not the EV, is the likelier cause of a loss.
    output logic          quarantine_o,  // A quarantine begins.
    output logic          release_o      // A quarantine has had its last answer.
);

  // Each packet sent takes 1 off a loss score, so it climbs only above about 3% of loss.
  localparam logic [7:0] LossWeight = 8'd32;
  localparam logic [7:0] LossyScore = 8'd64;
  localparam logic [7:0] QuarantineScore = 8'd192;
  localparam logic [7:0] MaxLossScore = 8'd255;
  localparam logic [9:0] ProbationPackets = 10'd1023;

  planes_t others, clean;
  logic stands_out, stands_out_q, none_clean_q, judged, counts_answer;
  logic [9:0] answers_needed;

  assign others = reachable_i & ~(planes_t'(1) << plane_i);
  assign clean = others & ~sets_i.suspect & ~sets_i.quarantined;
  assign stands_out = $countones(clean) > $countones(others & ~clean);

  always_ff @(posedge clk_i) begin
    if (compare_i) begin
      stands_out_q <= stands_out;
      none_clean_q <= clean == '0;
    end
  end

  assign lossy_o = health_i.loss_score >= LossyScore;
  assign judged = loss_i && health_i.loss_score >= QuarantineScore - LossWeight &&
      !sets_i.quarantined[plane_i];
  assign quarantine_o = judged && stands_out_q;
  assign counts_answer = answer_i && sets_i.awaited[plane_i];
  assign release_o = counts_answer && health_i.countdown == 10'd1;
  assign answers_needed =
      health_i.quarantines == 2'd0 ? 10'd2 : health_i.quarantines == 2'd1 ? 10'd32 : 10'd64;

  always_comb begin
    sets_o   = sets_i;
    health_o = health_i;
    if (loss_i) begin
      sets_o.suspect[plane_i] = 1'b1;
      health_o.loss_score = health_i.loss_score > MaxLossScore - LossWeight ?
          MaxLossScore : health_i.loss_score + LossWeight;
    end
    if (quarantine_o) begin
      sets_o.quarantined[plane_i] = 1'b1;
      health_o.countdown = answers_needed;
      health_o.quarantines = health_i.quarantines == 2'd0 ? 2'd1 : 2'd2;
    end
    // The planes in use have become no better than those that were left for them.
    if (judged && none_clean_q) begin
      sets_o.quarantined = '0;
      sets_o.awaited = '0;
    end
    if (counts_answer) begin
      sets_o.awaited[plane_i] = 1'b0;
      health_o.countdown = health_i.countdown - 1'b1;
    end
    if (release_o) begin
      sets_o.suspect[plane_i] = 1'b0;
      sets_o.quarantined[plane_i] = 1'b0;
      health_o.loss_score = '0;
      health_o.countdown = ProbationPackets;
    end
  end

endmodule
