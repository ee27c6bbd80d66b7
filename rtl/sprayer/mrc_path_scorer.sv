// Turns feedback into the health of an EV (EV-11, EV-13, EV-16), notes the EVs that are known to
// work (EV-20), and tells the host of those that go bad and come back (EV-22).
//
// It takes a score as its step begins, and decides in the step's last cycle.
module mrc_path_scorer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic   begin_i,
    input  score_t score_i,
    output ev_t    ev_o,     // From the next cycle.

    input  logic           commit_i,
    input  ticks_t         now_i,           // As the step began.
    input  spray_context_t context_i,
    input  ev_count_t      ev_count_i,
    input  ev_count_t      denied_count_i,
    input  logic           denied_i,
    input  entropy_t       entropy_i,
    input  health_t        health_i,
    output logic           write_o,
    output spray_context_t context_o,
    output health_t        health_o,
    output logic           prove_o,
    output logic           raise_o,
    output event_t         event_o,

    output path_scorer_trace_t path_scorer_trace_o
);

  localparam logic [5:0] HighestScore = 6'd48;

  score_t score_q;

  always_ff @(posedge clk_i) if (begin_i) score_q <= score_i;

  assign ev_o = score_q.ev;

  // ---- The decision ----

  logic heeded, above_floor, answers_probe, applies;
  logic [7:0] rounds_ago;
  logic [5:0] raised;
  score_action_e action;

  assign heeded = context_i.state == QpStateRts && context_i.generation == score_q.generation &&
      context_i.mode != SprayModeBlind && ev_count_t'(score_q.ev) < ev_count_i && !denied_i;
  assign above_floor = 11'(ev_count_i) >
      11'(denied_count_i) + 11'(context_i.bad_count) + 11'(context_i.min_active);
  assign rounds_ago = context_i.serial - score_q.serial;
  assign answers_probe = score_q.m <= 2'd1 && score_q.entropy == entropy_i &&
      (!health_i.bad || rounds_ago <= 8'd1);
  assign applies = score_q.kind == ScoreProbeReply ? answers_probe : !health_i.bad;
  assign prove_o = score_q.kind inside {ScoreClean, ScoreProbeReply} && !health_i.bad;
  assign write_o = commit_i && heeded && applies;
  assign raised = health_i.score + (score_q.kind == ScoreTrimmed ? 6'd2 : 6'd1);

  always_comb begin
    context_o = context_i;
    health_o  = health_i;
    case (score_q.kind)
      ScoreClean: begin
        action = ScoreActionClean;
        if (health_i.score != '0) health_o.score = health_i.score - 1'b1;
        context_o.scout_due = now_i + ticks_t'(context_i.scout_period);
      end
      ScoreMarked, ScoreTrimmed: begin
        action = score_q.kind == ScoreTrimmed ? ScoreActionTrimmed : ScoreActionMarked;
        if (context_i.mode == SprayModeScore) begin
          health_o.score = raised > HighestScore ? HighestScore : raised;
        end
        if (health_o.skip == '0) health_o.skip = 2'd1;
        if (health_o.skip < health_o.score[5:4]) health_o.skip = health_o.score[5:4];
      end
      ScoreLost: begin
        action = above_floor ? ScoreActionDemoted : ScoreActionSpared;
        if (above_floor) begin
          health_o.bad = 1'b1;
          context_o.bad_count = context_i.bad_count + 1'b1;
          if (context_i.bad_count == '0) begin
            context_o.probe_due = now_i + ticks_t'(context_i.probe_period);
          end
        end
      end
      default: begin
        action = health_i.bad ? ScoreActionRestored : ScoreActionScouted;
        if (health_i.bad) begin
          health_o = '{skip: score_q.m, default: '0};
          context_o.bad_count = context_i.bad_count - 1'b1;
        end
      end
    endcase
    if (prove_o) begin
      context_o.has_reverse[plane_of(score_q.ev, Planes)] = 1'b1;
      context_o.scouting[plane_of(score_q.ev, Planes)] = 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (write_o) begin
      path_scorer_trace_o.action <= action;
      path_scorer_trace_o.qp <= score_q.qp;
      path_scorer_trace_o.ev <= score_q.ev;
      path_scorer_trace_o.score <= health_o.score;
      path_scorer_trace_o.state <= ev_state_of(1'b0, health_o.bad, health_o.skip);
    end
    path_scorer_trace_o.valid <= rst_ni && write_o;
  end

  assign raise_o = write_o && context_i.ev_events && health_o.bad != health_i.bad;
  assign event_o = '{
          kind: health_i.bad ? EventKindEvGood : EventKindEvBad,
          qp: score_q.qp,
          ev: score_q.ev,
          lost: 1'b0,
          data: '0
      };

endmodule
