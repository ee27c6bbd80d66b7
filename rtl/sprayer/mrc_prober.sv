// Probes the EVs that are taken for bad, so that they can come back (EV-11).
//
// It looks at one QP on each tick. If that QP's probes are due it makes a round of its planes, one
// step for each probe and one for each plane.
module mrc_prober
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        tick_i,
    input logic [12:0] qp_limit_i,

    // Before a step.
    input  planes_t up_i,
    input  planes_t open_i,
    input  logic    frame_room_i,
    output logic    eligible_o,
    output slot_t   qp_o,
    output plane_t  plane_o,
    input  logic    begin_i,
    input  phase_t  phase_i,

    // The row phase.
    input  rows_t suspects_i,  // Allowed and bad.
    output row_t  row_o,

    // The commit phase.
    input  ticks_t         now_i,            // As the step began.
    input  spray_context_t context_i,
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           probe_o
);

  logic woken_q, in_round_q, plane_up_q, last_slot_q, found_q;
  logic active, due, last_plane, unused_phase;
  logic [$bits(row_t):0] next_row_q;
  row_t row_q;
  rows_t remaining;

  assign unused_phase = phase_i.plane;
  assign eligible_o = in_round_q ? frame_room_i && (open_i[plane_o] || !up_i[plane_o]) : woken_q;

  always_comb begin
    remaining = suspects_i & '1 << next_row_q;
    row_o = '0;
    if (phase_i.row) row_o = choose(remaining, '0);
  end

  always_ff @(posedge clk_i) begin
    if (begin_i) begin
      plane_up_q  <= up_i[plane_o];
      last_slot_q <= 13'(qp_o) + 1'b1 >= qp_limit_i;
    end
    if (phase_i.row) begin
      found_q <= plane_up_q && remaining != '0;
      row_q   <= row_o;
    end
  end

  assign active = context_i.state == QpStateRts;
  assign due = active && context_i.bad_count != '0 && time_after(now_i, context_i.probe_due);
  assign last_plane = plane_o == plane_t'(Planes - 1);
  assign write_context_o = phase_i.commit && !in_round_q && due;
  assign probe_o = phase_i.commit && in_round_q && active && found_q;

  always_comb begin
    context_o = context_i;
    context_o.serial = context_i.serial + 1'b1;
    context_o.probe_due = now_i + ticks_t'(context_i.probe_period);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) woken_q <= 1'b0;
    else if (tick_i && qp_limit_i != '0) woken_q <= 1'b1;
    else if (begin_i && !in_round_q) woken_q <= 1'b0;

    if (!rst_ni) begin
      in_round_q <= 1'b0;
      qp_o <= '0;
      plane_o <= '0;
      next_row_q <= '0;
    end else if (write_context_o) begin
      in_round_q <= 1'b1;
    end else if (probe_o) begin
      next_row_q <= {1'b0, row_q} + 1'b1;
    end else if (phase_i.commit) begin
      next_row_q <= '0;
      if (in_round_q && active && !last_plane) begin
        plane_o <= plane_o + 1'b1;
      end else begin
        in_round_q <= 1'b0;
        plane_o <= '0;
        qp_o <= last_slot_q ? '0 : qp_o + 1'b1;
      end
    end
  end

endmodule
