// Probes the EVs that are assumed bad (EV-11) and the planes that are quarantined or that the peer
// reports down (EP-6), so that they can come back. Sends reverse-path probes, which find EVs for
// the replies of a QP that only receives (EV-20).
//
// It polls one QP on each tick. If that QP's probes are due it makes a round of its planes, one
// step for each bad EV and one for each plane. A reverse-path probe takes one step.
//
// Each poll also tells the requester if the QP has lost its last port, or has a path again (EV-17).
// A step can read one plane's EVs, so each lap of the QPs watches another plane.
module mrc_prober
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,
    parameter int Evs = 256
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        tick_i,
    input logic [12:0] qp_limit_i,
    input logic        peer_status_expires_i,

    // Before a step.
    input  planes_t up_i,
    input  planes_t open_i,
    input  logic    frame_room_i,
    input  logic    outcome_room_i,
    output logic    eligible_o,
    output slot_t   qp_o,
    output plane_t  plane_o,
    input  logic    begin_i,
    input  phase_t  phase_i,

    // The row phase.
    input  rows_t        allowed_i,
    input  rows_t        bad_i,
    input  logic  [31:0] draw_i,     // The next shared random value.
    output row_t         row_o,

    // The commit phase.
    input  ticks_t         now_i,            // The time when the step began.
    input  spray_context_t context_i,
    input  logic     [1:0] strike_level_i,   // The top bits of the chosen EV's `strikes`.
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           no_path_o,
    output logic           path_found_o,
    output logic           probe_o,
    output logic           reverse_probe_o   // A reverse-path probe, which has used `draw_i`.
);

  typedef enum logic [1:0] {
    Polling,
    InRound,
    ReverseProbing
  } job_e;

  job_e job_q;
  logic woken_q, plane_up_q, any_plane_up_q, outcome_room_q, last_slot_q, found_q;
  plane_t probed_plane_q, watched_plane_q;
  logic active, round_due, reverse_probe_due, polled, checks_path, last_plane, unused_phase;
  logic [$bits(row_t):0] next_row_q;
  logic verifies_peer, forgets_peer_down, needs_probes, plane_shut, held_down, reached_ev;
  row_t row_q, row_key;
  rows_t targets;

  assign unused_phase = phase_i.plane;
  assign plane_shut =
      context_i.peer_down[probed_plane_q] || context_i.plane_sets.quarantined[probed_plane_q];
  assign plane_o = job_q == Polling ? watched_plane_q : probed_plane_q;
  assign eligible_o = job_q == Polling ? woken_q :
      frame_room_i && (open_i[probed_plane_q] || !up_i[probed_plane_q]);

  always_comb begin
    if (job_q != InRound) begin
      targets = allowed_i & ~bad_i;
      row_key = row_key_of(draw_i, Evs / Planes);
    end else if (plane_shut) begin
      // One probe stands for the plane. Its row changes from round to round, as a path may be dead.
      targets = next_row_q == '0 ? allowed_i : '0;
      row_key = row_t'(context_i.serial & 8'(Evs / Planes - 1));
    end else begin
      targets = allowed_i & bad_i & '1 << next_row_q;
      row_key = '0;
    end
    row_o = '0;
    if (phase_i.row) row_o = choose(targets, row_key);
  end

  always_ff @(posedge clk_i) begin
    if (begin_i) begin
      plane_up_q <= up_i[plane_o];
      any_plane_up_q <= up_i != '0;
      outcome_room_q <= outcome_room_i;
      last_slot_q <= 13'(qp_o) + 1'b1 >= qp_limit_i;
    end
    if (phase_i.row) begin
      found_q <= plane_up_q && targets != '0;
      row_q   <= row_o;
    end
  end

  assign active = context_i.state == QpStateRts;
  assign verifies_peer = active && context_i.mode != SprayModeBlind;
  assign forgets_peer_down =
      (peer_status_expires_i || !verifies_peer) && time_after(now_i, context_i.peer_down_until);
  assign needs_probes = context_i.bad_count != '0 || context_i.plane_sets.quarantined != '0 ||
      (verifies_peer && context_i.peer_down != '0 && !forgets_peer_down);
  assign round_due = active && needs_probes && time_after(now_i, context_i.probe_due);
  assign reverse_probe_due = active && context_i.reverse_probe_period != '0 && context_i.replied &&
      time_after(now_i, context_i.reverse_probe_due);
  assign last_plane = plane_o == plane_t'(Planes - 1);
  assign polled = phase_i.commit && job_q == Polling;
  assign reached_ev = phase_i.commit && job_q != Polling && active && found_q;
  // An EV that has relapsed is probed in one round of 16, and then of 64.
  assign held_down = job_q == InRound && !plane_shut && !context_i.waiting_for_path &&
      (strike_level_i == 2'd2 && context_i.serial[3:0] != '0 ||
       strike_level_i == 2'd3 && context_i.serial[5:0] != '0);
  assign probe_o = reached_ev && !held_down;
  assign reverse_probe_o = reached_ev && job_q == ReverseProbing;
  assign checks_path = polled && active && outcome_room_q;
  assign no_path_o = checks_path && !context_i.waiting_for_path && !any_plane_up_q;
  assign path_found_o = checks_path && context_i.waiting_for_path && found_q;
  assign write_context_o = polled || reverse_probe_o;

  always_comb begin
    context_o = context_i;
    if (polled) begin
      if (no_path_o || path_found_o) context_o.waiting_for_path = no_path_o;
      if (forgets_peer_down) context_o.peer_down = '0;
      if (round_due) begin
        context_o.serial = context_i.serial + 1'b1;
        context_o.plane_sets.awaited = context_i.plane_sets.quarantined;
        context_o.probe_due = now_i + ticks_t'(context_i.probe_period);
      end else if (reverse_probe_due) begin
        context_o.reverse_probe_plane =
            (context_i.reverse_probe_plane + 1'b1) & plane_t'(Planes - 1);
        context_o.replied = 1'b0;
        context_o.reverse_probe_due = now_i + ticks_t'(context_i.reverse_probe_period);
      end
    end else begin
      // The plane's last reverse-path probe went unanswered.
      if (context_i.reverse_probe_pending[plane_o]) context_o.has_reverse[plane_o] = 1'b0;
      context_o.reverse_probe_pending[plane_o] = 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) woken_q <= 1'b0;
    else if (tick_i && qp_limit_i != '0) woken_q <= 1'b1;
    else if (begin_i && job_q == Polling) woken_q <= 1'b0;

    if (!rst_ni) begin
      job_q <= Polling;
      qp_o <= '0;
      probed_plane_q <= '0;
      watched_plane_q <= '0;
      next_row_q <= '0;
    end else if (polled && round_due) begin
      job_q <= InRound;
    end else if (polled && reverse_probe_due) begin
      job_q <= ReverseProbing;
      probed_plane_q <= context_i.reverse_probe_plane;
    end else if (reached_ev && job_q == InRound) begin
      next_row_q <= {1'b0, row_q} + 1'b1;
    end else if (phase_i.commit) begin
      next_row_q <= '0;
      if (job_q == InRound && active && !last_plane) begin
        probed_plane_q <= probed_plane_q + 1'b1;
      end else begin
        job_q <= Polling;
        probed_plane_q <= '0;
        qp_o <= last_slot_q ? '0 : qp_o + 1'b1;
        if (last_slot_q) watched_plane_q <= (watched_plane_q + 1'b1) & plane_t'(Planes - 1);
      end
    end
  end

endmodule
