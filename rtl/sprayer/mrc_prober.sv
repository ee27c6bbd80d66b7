// Probes the EVs that are taken for bad (EV-11) and the planes that the peer calls down (EP-6), so
// that they can come back. Scouts for reverse paths on behalf of a QP that only receives (EV-20).
//
// It looks at one QP on each tick. If that QP's probes are due it makes a round of its planes, one
// step for each probe and one for each plane. A scout takes one step.
//
// Each look also tells the requester if the QP has lost its last port, or has a path again (EV-17).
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
    input  rows_t       allowed_i,
    input  rows_t       bad_i,
    input  logic [31:0] draw_i,     // The next value of the replies' generator.
    output row_t        row_o,

    // The commit phase.
    input  ticks_t         now_i,            // As the step began.
    input  spray_context_t context_i,
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           no_path_o,
    output logic           path_found_o,
    output logic           probe_o,
    output logic           scout_o           // The probe is a scout, and has used the draw.
);

  typedef enum logic [1:0] {
    Looking,
    InRound,
    Scouting
  } job_e;

  job_e job_q;
  logic woken_q, plane_up_q, any_plane_up_q, outcome_room_q, last_slot_q, found_q;
  plane_t probed_plane_q, watched_plane_q;
  logic active, round_due, scout_due, looked, watched, last_plane, unused_phase;
  logic [$bits(row_t):0] next_row_q;
  logic verifies, forgets_peer_down, has_doubts;
  row_t row_q, row_key;
  rows_t targets;

  assign unused_phase = phase_i.plane;
  assign plane_o = job_q == Looking ? watched_plane_q : probed_plane_q;
  assign eligible_o = job_q == Looking ? woken_q :
      frame_room_i && (open_i[probed_plane_q] || !up_i[probed_plane_q]);

  always_comb begin
    if (job_q != InRound) begin
      targets = allowed_i & ~bad_i;
      row_key = row_key_of(draw_i, Evs / Planes);
    end else if (context_i.peer_down[probed_plane_q]) begin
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
  assign verifies = active && context_i.mode != SprayModeBlind;
  assign forgets_peer_down =
      (peer_status_expires_i || !verifies) && time_after(now_i, context_i.peer_down_until);
  assign has_doubts =
      context_i.bad_count != '0 || (verifies && context_i.peer_down != '0 && !forgets_peer_down);
  assign round_due = active && has_doubts && time_after(now_i, context_i.probe_due);
  assign scout_due = active && context_i.scout_period != '0 && context_i.replied &&
      time_after(now_i, context_i.scout_due);
  assign last_plane = plane_o == plane_t'(Planes - 1);
  assign looked = phase_i.commit && job_q == Looking;
  assign probe_o = phase_i.commit && job_q != Looking && active && found_q;
  assign scout_o = probe_o && job_q == Scouting;
  assign watched = looked && active && outcome_room_q;
  assign no_path_o = watched && !context_i.waiting_for_path && !any_plane_up_q;
  assign path_found_o = watched && context_i.waiting_for_path && found_q;
  assign write_context_o = looked || scout_o;

  always_comb begin
    context_o = context_i;
    if (looked) begin
      if (no_path_o || path_found_o) context_o.waiting_for_path = no_path_o;
      if (forgets_peer_down) context_o.peer_down = '0;
      if (round_due) begin
        context_o.serial = context_i.serial + 1'b1;
        context_o.probe_due = now_i + ticks_t'(context_i.probe_period);
      end else if (scout_due) begin
        context_o.scout_plane = (context_i.scout_plane + 1'b1) & plane_t'(Planes - 1);
        context_o.replied = 1'b0;
        context_o.scout_due = now_i + ticks_t'(context_i.scout_period);
      end
    end else begin
      // The plane's last scout went unanswered.
      if (context_i.scouting[plane_o]) context_o.has_reverse[plane_o] = 1'b0;
      context_o.scouting[plane_o] = 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) woken_q <= 1'b0;
    else if (tick_i && qp_limit_i != '0) woken_q <= 1'b1;
    else if (begin_i && job_q == Looking) woken_q <= 1'b0;

    if (!rst_ni) begin
      job_q <= Looking;
      qp_o <= '0;
      probed_plane_q <= '0;
      watched_plane_q <= '0;
      next_row_q <= '0;
    end else if (looked && round_due) begin
      job_q <= InRound;
    end else if (looked && scout_due) begin
      job_q <= Scouting;
      probed_plane_q <= context_i.scout_plane;
    end else if (probe_o && job_q == InRound) begin
      next_row_q <= {1'b0, row_q} + 1'b1;
    end else if (phase_i.commit) begin
      next_row_q <= '0;
      if (job_q == InRound && active && !last_plane) begin
        probed_plane_q <= probed_plane_q + 1'b1;
      end else begin
        job_q <= Looking;
        probed_plane_q <= '0;
        qp_o <= last_slot_q ? '0 : qp_o + 1'b1;
        if (last_slot_q) watched_plane_q <= (watched_plane_q + 1'b1) & plane_t'(Planes - 1);
      end
    end
  end

endmodule
