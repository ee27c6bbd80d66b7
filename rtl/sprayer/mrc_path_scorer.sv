// Turns feedback into the health of an EV and its plane (EV-11, EV-13, EV-16), notes the EVs that
// are known to work (EV-20), and tells the host of those that go bad and come back (EV-22).
//
// It takes a score as its step begins, judges in the row phase whether that applies, and acts in
// the commit phase. A loss near the floor (QP_MIN_ACTIVE) may be held for further steps, while the
// QP's active EVs are counted.
module mrc_path_scorer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8  // Ports.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic   score_valid_i,
    output logic   score_ready_o,
    input  score_t score_i,

    // Before a step.
    output logic   eligible_o,
    output slot_t  qp_o,
    input  logic   begin_i,
    input  phase_t phase_i,
    output ev_t    ev_o,        // From the plane phase.

    // From the row phase.
    input ticks_t                now_i,                     // The time when the step began.
    input spray_context_t        context_i,
    input ticks_t                next_probe_due_i,          // `now_i` plus the QP's period.
    input ticks_t                next_reverse_probe_due_i,  // Likewise.
    input planes_t               reachable_i,               // Used, up, and up at the peer.
    input ev_count_t             ev_count_i,                // The profile's size.
    input ev_count_t             denied_count_i,            // The EVs that the profile denies.
    input rows_t                 usable_i,                  // The plane's: allowed, and not bad.
    input plane_health_t         plane_health_i,
    input logic                  denied_i,                  // This and the next two are the EV's.
    input logic           [15:0] udp_port_i,
    input health_t               health_i,

    // The commit phase.
    output logic           write_o,         // Write the next three back.
    output spray_context_t context_o,
    output health_t        health_o,
    output plane_health_t  plane_health_o,
    output logic           prove_o,         // With a write, the EV becomes its plane's reverse row.
    output logic           raise_o,         // Push `event_o`.
    output event_t         event_o,

    output path_scorer_trace_t path_scorer_trace_o
);

  localparam logic [5:0] MaxScore = 6'd48;
  localparam logic [5:0] StrikesPerLoss = 6'd20;
  localparam logic [5:0] MaxStrikes = 6'd63;

  // ---- The current score ----

  score_t score_q;
  logic count_busy, counting, needs_count_q, unused_phase;
  plane_t counted_plane;
  ev_count_t active_ev_count;

  assign unused_phase = phase_i.plane;
  assign eligible_o = score_valid_i || count_busy;
  assign score_ready_o = begin_i && !count_busy;
  assign qp_o = count_busy ? score_q.qp : score_i.qp;
  assign ev_o = counting ? ev_t'(counted_plane) : score_q.ev;

  always_ff @(posedge clk_i) if (score_ready_o) score_q <= score_i;

  mrc_active_ev_count #(.Planes(Planes)) u_active_ev_count (
      .clk_i, .rst_ni,
      .sample_i(phase_i.row), .usable_i, .commit_i(phase_i.commit), .start_i(needs_count_q),
      .busy_o(count_busy), .counting_o(counting), .plane_o(counted_plane), .count_o(active_ev_count)
  );

  // ---- Its plane ----

  plane_t plane;
  plane_sets_t plane_sets;
  logic is_loss, plane_lossy, quarantines, releases;

  assign plane   = plane_of(score_q.ev, Planes);
  assign is_loss = score_q.kind == ScoreLost;

  mrc_plane_judge u_plane_judge (
      .clk_i, .compare_i(phase_i.row), .plane_i(plane), .reachable_i, .sets_i(context_i.plane_sets),
      .loss_i(is_loss), .answer_i(score_q.kind == ScoreProbeReply), .health_i(plane_health_i),
      .sets_o(plane_sets), .health_o(plane_health_o),
      .lossy_o(plane_lossy), .quarantine_o(quarantines), .release_o(releases)
  );

  // ---- The row phase ----

  logic is_relevant, surely_above_floor, maybe_above_floor, above_floor, needs_count, answers_probe;
  logic applies, writes, writes_q, demotes_q;
  logic [10:0] floor_and_bad;
  health_t health_q;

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
  assign applies = score_q.kind == ScoreProbeReply ? answers_probe :
      !health_i.bad || is_loss && usable_i == '0;
  assign writes = is_relevant && applies && !needs_count && !counting;

  always_ff @(posedge clk_i) begin
    if (phase_i.row) begin
      writes_q <= writes;
      needs_count_q <= needs_count;
      demotes_q <= above_floor && !health_i.bad;
      health_q <= health_i;
    end
  end

  // ---- The commit phase ----

  logic was_probing;
  logic [5:0] raised;
  score_action_e action;
  path_scorer_trace_t trace_d;

  assign was_probing = context_i.bad_count != '0 || context_i.plane_sets.quarantined != '0;
  assign prove_o = score_q.kind inside {ScoreClean, ScoreProbeReply} && !health_q.bad;
  assign write_o = phase_i.commit && writes_q;
  assign raised = health_q.score + (score_q.kind == ScoreTrimmed ? 6'd2 : 6'd1);

  always_comb begin
    context_o = context_i;
    context_o.plane_sets = plane_sets;
    health_o = health_q;
    case (score_q.kind)
      ScoreClean: begin
        action = ScoreActionClean;
        if (health_q.score != '0) health_o.score = health_q.score - 1'b1;
        context_o.reverse_probe_due = next_reverse_probe_due_i;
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
        action = health_q.bad ? ScoreActionBlamed : ScoreActionSpared;
        if (demotes_q) begin
          action = ScoreActionDemoted;
          health_o.bad = 1'b1;
          context_o.bad_count = context_i.bad_count + 1'b1;
          if (!plane_lossy) begin
            health_o.strikes = health_q.strikes > MaxStrikes - StrikesPerLoss ?
                MaxStrikes : health_q.strikes + StrikesPerLoss;
          end
        end
        if ((demotes_q || quarantines) && !was_probing) context_o.probe_due = next_probe_due_i;
      end
      default: begin
        action = health_q.bad ? ScoreActionRestored : ScoreActionScouted;
        context_o.peer_down[plane] = 1'b0;
        // The plane's bad EVs have had no probes of their own meanwhile.
        if (releases) context_o.probe_due = now_i;
        if (health_q.bad) begin
          health_o = '{skip: score_q.m, strikes: health_q.strikes, default: '0};
          context_o.bad_count = context_i.bad_count - 1'b1;
        end
      end
    endcase
    if (prove_o) begin
      context_o.has_reverse[plane] = 1'b1;
      context_o.reverse_probe_pending[plane] = 1'b0;
    end
  end

  assign trace_d = '{
          valid: write_o,
          action: action,
          qp: score_q.qp,
          ev: score_q.ev,
          score: health_o.score,
          state: ev_state_of(1'b0, health_o.bad, health_o.skip)
      };

  always_ff @(posedge clk_i) begin
    if (write_o) path_scorer_trace_o <= trace_d;
    path_scorer_trace_o.valid <= rst_ni && trace_d.valid;
  end

  assign raise_o = write_o && context_i.ev_events && health_o.bad != health_q.bad;
  assign event_o = '{
          kind: health_q.bad ? EventKindEvGood : EventKindEvBad,
          qp: score_q.qp,
          ev: score_q.ev,
          lost: 1'b0,
          data: '0
      };

endmodule
