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
    parameter int Planes = 8,  // Ports.
    parameter int Evs = 256  // EVs in a profile.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        tick_i,
    input logic [12:0] qp_limit_i,            // The slots in use.
    input logic        peer_status_expires_i, // PORT_STATUS_PERIOD is not 0.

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

    // From the plane phase.
    input ticks_t                now_i,      // The time when the step began.
    input spray_context_t        context_i,
    input logic           [31:0] draw_i,     // The next shared random value.

    // The row phase.
    input  rows_t allowed_i,
    input  rows_t bad_i,
    output row_t  row_o,

    // The commit phase.
    input  ticks_t               next_probe_due_i,          // `now_i` plus the QP's period.
    input  ticks_t               next_reverse_probe_due_i,  // Likewise.
    input  logic           [1:0] strike_level_i,            // The top bits of the EV's `strikes`.
    output logic                 write_context_o,
    output spray_context_t       context_o,
    output logic                 no_path_o,                 // This and the next are outcomes.
    output logic                 path_found_o,
    output logic                 reached_ev_o,              // Probe the EV, unless it is held down.
    output logic                 held_down_o,
    output logic                 reverse_probe_o            // A reverse-path probe; uses `draw_i`.
);

  typedef enum logic [1:0] {
    Polling,
    InRound,
    ReverseProbing
  } job_e;

  // ---- Beginning a step ----

  job_e job_d, job_q;
  plane_t probed_plane_d, probed_plane_q, watched_plane_d, watched_plane_q;
  logic [$bits(row_t):0] next_row_d, next_row_q;  // The lowest row that the round has yet to probe.
  slot_t qp_d;
  logic woken_d, woken_q, plane_up_q, any_plane_up_q, outcome_room_q, last_slot_q;

  assign plane_o = job_q == Polling ? watched_plane_q : probed_plane_q;
  assign eligible_o = job_q == Polling ? woken_q :
      frame_room_i && (open_i[probed_plane_q] || !up_i[probed_plane_q]);
  assign woken_d = tick_i && qp_limit_i != '0 || woken_q && !(begin_i && job_q == Polling);

  always_ff @(posedge clk_i) begin
    if (begin_i) begin
      plane_up_q <= up_i[plane_o];
      any_plane_up_q <= up_i != '0;
      outcome_room_q <= outcome_room_i;
      last_slot_q <= 13'(qp_o) + 1'b1 >= qp_limit_i;
    end
  end

  // ---- The plane phase ----

  logic plane_shut, plane_shut_q, active_q, peer_down_expired_q, probe_late_q, reverse_probe_late_q;
  row_t row_key, row_key_q;

  assign plane_shut =
      context_i.peer_down[probed_plane_q] || context_i.plane_sets.quarantined[probed_plane_q];
  // The row that stands for a shut plane changes from round to round, as a path may be dead.
  assign row_key = job_q != InRound ? row_key_of(draw_i, Evs / Planes) :
      plane_shut ? row_t'(context_i.serial & 8'(Evs / Planes - 1)) : '0;

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) begin
      plane_shut_q <= plane_shut;
      row_key_q <= row_key;
      active_q <= context_i.state == QpStateRts;
      peer_down_expired_q <= time_after(now_i, context_i.peer_down_until);
      probe_late_q <= time_after(now_i, context_i.probe_due);
      reverse_probe_late_q <= time_after(now_i, context_i.reverse_probe_due);
    end
  end

  // ---- The row phase ----

  logic verifies_peer, forgets_peer_down, needs_probes, round_due, reverse_probe_due, may_hold_down;
  logic found_q, forgets_peer_down_q, round_due_q, reverse_probe_due_q;
  logic [1:0] holds_down, holds_down_q;  // At strike levels 3 and 2.
  rows_t targets;
  row_t row_q;

  always_comb begin
    if (job_q != InRound) targets = allowed_i & ~bad_i;
    else if (plane_shut_q) targets = next_row_q == '0 ? allowed_i : '0;  // One probe for the plane.
    else targets = allowed_i & bad_i & '1 << next_row_q;
    row_o = '0;
    if (phase_i.row) row_o = choose(targets, row_key_q);
  end

  assign verifies_peer = active_q && context_i.mode != SprayModeBlind;
  assign forgets_peer_down = (peer_status_expires_i || !verifies_peer) && peer_down_expired_q;
  assign needs_probes = context_i.bad_count != '0 || context_i.plane_sets.quarantined != '0 ||
      (verifies_peer && context_i.peer_down != '0 && !forgets_peer_down);
  assign round_due = active_q && needs_probes && probe_late_q;
  assign reverse_probe_due =
      active_q && context_i.reverse_probe_period != '0 && context_i.replied && reverse_probe_late_q;
  // An EV that has relapsed is probed in one round of 16, and then of 64.
  assign may_hold_down = job_q == InRound && !plane_shut_q && !context_i.waiting_for_path;
  assign holds_down =
      may_hold_down ? {context_i.serial[5:0] != '0, context_i.serial[3:0] != '0} : '0;

  always_ff @(posedge clk_i) begin
    if (phase_i.row) begin
      found_q <= plane_up_q && targets != '0;
      row_q <= row_o;
      forgets_peer_down_q <= forgets_peer_down;
      round_due_q <= round_due;
      reverse_probe_due_q <= reverse_probe_due;
      holds_down_q <= holds_down;
    end
  end

  // ---- The commit phase ----

  logic polled, checks_path, last_plane;

  assign last_plane = plane_o == plane_t'(Planes - 1);
  assign polled = phase_i.commit && job_q == Polling;
  assign reached_ev_o = phase_i.commit && job_q != Polling && active_q && found_q;
  assign held_down_o = reached_ev_o && strike_level_i[1] && holds_down_q[strike_level_i[0]];
  assign reverse_probe_o = reached_ev_o && job_q == ReverseProbing;
  assign checks_path = polled && active_q && outcome_room_q;
  assign no_path_o = checks_path && !context_i.waiting_for_path && !any_plane_up_q;
  assign path_found_o = checks_path && context_i.waiting_for_path && found_q;
  assign write_context_o = polled || reverse_probe_o;

  always_comb begin
    context_o = context_i;
    if (polled) begin
      if (no_path_o || path_found_o) context_o.waiting_for_path = no_path_o;
      if (forgets_peer_down_q) context_o.peer_down = '0;
      if (round_due_q) begin
        context_o.serial = context_i.serial + 1'b1;
        context_o.plane_sets.awaited = context_i.plane_sets.quarantined;
        context_o.probe_due = next_probe_due_i;
      end else if (reverse_probe_due_q) begin
        context_o.reverse_probe_plane =
            (context_i.reverse_probe_plane + 1'b1) & plane_t'(Planes - 1);
        context_o.replied = 1'b0;
        context_o.reverse_probe_due = next_reverse_probe_due_i;
      end
    end else begin
      // The plane's last reverse-path probe went unanswered.
      if (context_i.reverse_probe_pending[plane_o]) context_o.has_reverse[plane_o] = 1'b0;
      context_o.reverse_probe_pending[plane_o] = 1'b1;
    end
  end

  always_comb begin
    job_d = job_q;
    qp_d = qp_o;
    probed_plane_d = probed_plane_q;
    watched_plane_d = watched_plane_q;
    next_row_d = next_row_q;
    if (polled && round_due_q) begin
      job_d = InRound;
    end else if (polled && reverse_probe_due_q) begin
      job_d = ReverseProbing;
      probed_plane_d = context_i.reverse_probe_plane;
    end else if (reached_ev_o && job_q == InRound) begin
      next_row_d = {1'b0, row_q} + 1'b1;
    end else if (phase_i.commit) begin
      next_row_d = '0;
      if (job_q == InRound && active_q && !last_plane) begin
        probed_plane_d = probed_plane_q + 1'b1;
      end else begin
        job_d = Polling;
        probed_plane_d = '0;
        qp_d = last_slot_q ? '0 : qp_o + 1'b1;
        if (last_slot_q) watched_plane_d = (watched_plane_q + 1'b1) & plane_t'(Planes - 1);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      woken_q <= 1'b0;
      job_q <= Polling;
      qp_o <= '0;
      probed_plane_q <= '0;
      watched_plane_q <= '0;
      next_row_q <= '0;
    end else begin
      woken_q <= woken_d;
      job_q <= job_d;
      qp_o <= qp_d;
      probed_plane_q <= probed_plane_d;
      watched_plane_q <= watched_plane_d;
      next_row_q <= next_row_d;
    end
  end

endmodule
