// Turns feedback into the health of an EV and its plane (EV-11, EV-13, EV-16), notes the EVs that
// are known to work (EV-20), and tells the host of those that go bad and come back (EV-22).
//
// It takes a score as its step begins, and decides in the step's last cycle. A loss near the floor
// (QP_MIN_ACTIVE) may be held for further steps, while the QP's active EVs are counted.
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

    input  logic   score_valid_i,
    output logic   score_ready_o,
    input  score_t score_i,

    output logic  eligible_o,
    output slot_t qp_o,
    input  logic  begin_i,
    output ev_t   ev_o,        // From the next cycle.

    input  phase_t                phase_i,
    input  rows_t                 usable_i,        // From the row phase: allowed, and not bad.
    input  planes_t               reachable_i,     // Likewise: used, up, and up at the peer.
    input  ticks_t                now_i,           // The time when the step began.
    input  spray_context_t        context_i,
    input  ev_count_t             ev_count_i,
    input  ev_count_t             denied_count_i,
    input  logic                  denied_i,
    input  logic           [15:0] udp_port_i,
    input  health_t               health_i,
    input  plane_health_t         plane_health_i,
    output logic                  write_o,
    output spray_context_t        context_o,
    output health_t               health_o,
    output plane_health_t         plane_health_o,
    output logic                  prove_o,
    output logic                  raise_o,
    output event_t                event_o,

    output path_scorer_trace_t path_scorer_trace_o
);

  localparam logic [5:0] MaxScore = 6'd48;
  localparam logic [5:0] StrikesPerLoss = 6'd20;
  localparam logic [5:0] MaxStrikes = 6'd63;

  // ---- The current score ----

  score_t score_q;
  logic count_busy, counting, needs_count;
  plane_t counted_plane;
  ev_count_t active_ev_count;

  assign eligible_o = score_valid_i || count_busy;
  assign score_ready_o = begin_i && !count_busy;
  assign qp_o = count_busy ? score_q.qp : score_i.qp;
  assign ev_o = counting ? ev_t'(counted_plane) : score_q.ev;

  always_ff @(posedge clk_i) if (score_ready_o) score_q <= score_i;

  mrc_active_ev_count #(.Planes(Planes)) u_active_ev_count (
      .clk_i, .rst_ni, .phase_i, .start_i(needs_count), .usable_i,
      .busy_o(count_busy), .counting_o(counting), .plane_o(counted_plane), .count_o(active_ev_count)
  );

  // ---- Its plane ----

  plane_t plane;
  plane_sets_t plane_sets;
  logic is_loss, plane_empty_q, plane_lossy, quarantines, releases;

  assign plane   = plane_of(score_q.ev, Planes);
  assign is_loss = score_q.kind == ScoreLost;

  always_ff @(posedge clk_i) if (phase_i.row) plane_empty_q <= usable_i == '0;

  mrc_plane_judge u_plane_judge (
      .clk_i, .compare_i(phase_i.row), .plane_i(plane), .reachable_i, .sets_i(context_i.plane_sets),
      .loss_i(is_loss), .answer_i(score_q.kind == ScoreProbeReply), .health_i(plane_health_i),
      .sets_o(plane_sets), .health_o(plane_health_o),
      .lossy_o(plane_lossy), .quarantine_o(quarantines), .release_o(releases)
  );

  // ---- The decision ----

  logic is_relevant, surely_above_floor, maybe_above_floor, above_floor, answers_probe, applies;
  logic demotes, was_probing;
  logic [10:0] floor_and_bad;
  logic [5:0] raised;
  score_action_e action;

  assign is_relevant = context_i.state == QpStateRts &&
      context_i.generation == score_q.generation && context_i.mode != SprayModeBlind &&
      ev_count_t'(score_q.ev) < ev_count_i && !denied_i;

  // An EV may be both bad and denied, or be either and no longer exist, so the counts give only a
  // lower bound.
  assign floor_and_bad = 11'(context_i.min_active) + 11'(context_i.bad_count);
  assign surely_above_floor = 11'(ev_count_i) > floor_and_bad + 11'(denied_count_i);
  assign maybe_above_floor = ev_count_i > context_i.min_active;
  assign above_floor =
      count_busy ? 11'(active_ev_count) > 11'(context_i.min_active) : surely_above_floor;
  assign needs_count = !count_busy && is_relevant && is_loss && !health_i.bad &&
      maybe_above_floor && !surely_above_floor;

  assign answers_probe = score_q.m <= 2'd1 && reflects_port(score_q.entropy, udp_port_i);
  // One dead path loses all that is in flight on it, which says nothing of a plane that has others.
  assign applies =
      score_q.kind == ScoreProbeReply ? answers_probe : !health_i.bad || is_loss && plane_empty_q;
  assign demotes = above_floor && !health_i.bad;
  assign was_probing = context_i.bad_count != '0 || context_i.plane_sets.quarantined != '0;
  assign prove_o = score_q.kind inside {ScoreClean, ScoreProbeReply} && !health_i.bad;
  assign write_o = phase_i.commit && is_relevant && applies && !needs_count && !counting;
  assign raised = health_i.score + (score_q.kind == ScoreTrimmed ? 6'd2 : 6'd1);

  always_comb begin
    context_o = context_i;
    context_o.plane_sets = plane_sets;
    health_o = health_i;
    case (score_q.kind)
      ScoreClean: begin
        action = ScoreActionClean;
        if (health_i.score != '0) health_o.score = health_i.score - 1'b1;
        context_o.reverse_probe_due = now_i + ticks_t'(context_i.reverse_probe_period);
      end
      ScoreMarked, ScoreTrimmed: begin
        action = score_q.kind == ScoreTrimmed ? ScoreActionTrimmed : ScoreActionMarked;
        if (context_i.mode == SprayModeScore) begin
          health_o.score = raised > MaxScore ? MaxScore : raised;
        end
        if (health_o.skip == '0) health_o.skip = 2'd1;
        if (health_o.skip < health_o.score[5:4]) health_o.skip = health_o.score[5:4];
      end
      ScoreLost: begin
        action = health_i.bad ? ScoreActionBlamed : ScoreActionSpared;
        if (demotes) begin
          action = ScoreActionDemoted;
          health_o.bad = 1'b1;
          context_o.bad_count = context_i.bad_count + 1'b1;
          if (!plane_lossy) begin
            health_o.strikes = health_i.strikes > MaxStrikes - StrikesPerLoss ?
                MaxStrikes : health_i.strikes + StrikesPerLoss;
          end
        end
        if ((demotes || quarantines) && !was_probing) begin
          context_o.probe_due = now_i + ticks_t'(context_i.probe_period);
        end
      end
      default: begin
        action = health_i.bad ? ScoreActionRestored : ScoreActionScouted;
        context_o.peer_down[plane] = 1'b0;
        // The plane's bad EVs have had no probes of their own meanwhile.
        if (releases) context_o.probe_due = now_i;
        if (health_i.bad) begin
          health_o = '{skip: score_q.m, strikes: health_i.strikes, default: '0};
          context_o.bad_count = context_i.bad_count - 1'b1;
        end
      end
    endcase
    if (prove_o) begin
      context_o.has_reverse[plane] = 1'b1;
      context_o.reverse_probe_pending[plane] = 1'b0;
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
