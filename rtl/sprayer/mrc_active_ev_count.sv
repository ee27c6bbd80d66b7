// Counts one QP's active EVs, a plane in each of the path scorer's steps.
//
// A profile's denials are shared by many QPs, so no QP can keep a running count of the EVs that
// are neither denied nor bad. The step after the last plane reads the sum, and ends the count.
module mrc_active_ev_count
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8
) (
    input logic   clk_i,
    input logic   rst_ni,
    input phase_t phase_i,
    input logic   start_i,  // In the commit phase.
    input rows_t  usable_i, // In the row phase.

    output logic      busy_o,
    output logic      counting_o,
    output plane_t    plane_o,
    output ev_count_t count_o
);

  rows_t usable_q;

  always_ff @(posedge clk_i) begin
    if (phase_i.row) usable_q <= usable_i;

    if (!rst_ni) begin
      busy_o <= 1'b0;
      counting_o <= 1'b0;
    end else if (phase_i.commit) begin
      busy_o <= start_i || counting_o;
      counting_o <= start_i || counting_o && plane_o != plane_t'(Planes - 1);
    end

    if (phase_i.commit) begin
      plane_o <= counting_o ? plane_o + 1'b1 : '0;
      count_o <= counting_o ? count_o + ev_count_t'($countones(usable_q)) : '0;
    end
  end

  logic unused_phase;

  assign unused_phase = phase_i.plane;

endmodule
