// Shows on the state trace ports what a step of the sprayer writes back. Nothing in the NIC reads
// them. All its inputs belong to the step's commit phase.
module mrc_spray_tracer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_state_trace_pkg::*;
  import mrc_sprayer_pkg::*;
(
    input logic       clk_i,
    input logic       rst_ni,
    input logic       commit_i,
    input logic [4:0] source_i,  // One bit for each source, in the order of the round robin.
    input ticks_t     now_i,     // The time when the step began.
    input slot_t      qp_i,

    input spray_context_t context_i,         // The context as the step found it.
    input logic           written_i,         // The step writes the context.
    input spray_context_t written_context_i,

    input logic    write_health_i,  // The step writes the health of `ev_i`.
    input ev_t     ev_i,
    input plane_t  plane_i,
    input health_t health_i,        // This and the next two are what the step writes.
    input rows_t   visited_i,
    input row_t    reverse_i,

    input plane_health_t plane_health_i,  // What the step writes for the EV's plane.

    output sprayer_state_trace_t sprayer_state_trace_o,
    output ev_state_trace_t      ev_state_trace_o
);

  logic [2:0] step;
  logic is_for_qp, unused_settings;
  spray_context_t left;  // The context as the step leaves it.
  sprayer_state_trace_t sprayer_state_d;
  ev_state_trace_t ev_state_d;

  assign step = {source_i[4], source_i[3] || source_i[2], source_i[3] || source_i[1]};
  // A command or an endpoint step that writes no context may have read one that is no QP's.
  assign is_for_qp = written_i || !(source_i[0] || source_i[4]);
  assign left = written_i ? written_context_i : context_i;
  assign unused_settings = ^{
    left.generation, left.profile, left.mode, left.min_active, left.probe_period, left.ev_events,
    left.active_rows, left.reverse_probe_period
  };

  always_comb begin
    sprayer_state_d = '0;
    if (commit_i) begin
      sprayer_state_d.step = step;
      sprayer_state_d.now = now_i;
      if (is_for_qp) begin
        sprayer_state_d.qp = qp_i;
        sprayer_state_d.state = left.state;
        sprayer_state_d.random = left.state == QpStateRts ? left.random : '0;
        sprayer_state_d.planes_visited = left.planes_visited;
        sprayer_state_d.waiting_for_path = left.waiting_for_path;
        sprayer_state_d.bad_count = left.bad_count;
        sprayer_state_d.probe_due = left.probe_due;
        sprayer_state_d.serial = left.serial;
        sprayer_state_d.peer_down = left.peer_down;
        sprayer_state_d.peer_down_until = left.peer_down != '0 ? left.peer_down_until : '0;
        sprayer_state_d.used = left.planes_written;
        sprayer_state_d.suspect = left.plane_sets.suspect;
        sprayer_state_d.quarantined = left.plane_sets.quarantined;
        sprayer_state_d.awaited = left.plane_sets.awaited;
        sprayer_state_d.reverse_planes = left.has_reverse;
        sprayer_state_d.reverse_probe_pending = left.reverse_probe_pending;
        sprayer_state_d.replied = left.replied;
        sprayer_state_d.reverse_probe_due = left.reverse_probe_due;
        sprayer_state_d.reverse_probe_plane = left.reverse_probe_plane;
      end
    end
  end

  always_comb begin
    ev_state_d = '0;
    if (write_health_i) begin
      ev_state_d.step = step;
      ev_state_d.qp = qp_i;
      ev_state_d.ev = ev_i;
      ev_state_d.bad = health_i.bad;
      ev_state_d.score = health_i.score;
      ev_state_d.credit = health_i.credit;
      ev_state_d.skip = health_i.skip;
      ev_state_d.strikes = health_i.strikes;
      ev_state_d.loss_score = plane_health_i.loss_score;
      ev_state_d.quarantines = plane_health_i.quarantines;
      ev_state_d.countdown = plane_health_i.countdown;
      ev_state_d.rows_visited = visited_i;
      ev_state_d.reverse = written_context_i.has_reverse[plane_i] ? reverse_i : '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (commit_i) sprayer_state_trace_o <= sprayer_state_d;
    sprayer_state_trace_o.valid <= rst_ni && commit_i;
    if (write_health_i) ev_state_trace_o <= ev_state_d;
    ev_state_trace_o.valid <= rst_ni && write_health_i;
  end

endmodule
