// Counts one QP's active EVs, a plane in each of the path scorer's steps.
//
// A profile's denials are shared by many QPs, so no QP can keep a running count of the EVs that
// are neither denied nor bad. The step after the last plane reads the sum, and ends the count.
module mrc_active_ev_count
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8  // Ports.
) (
    input logic clk_i,
    input logic rst_ni,

    input logic  sample_i,  // The row phase of a score's step.
    input rows_t usable_i,  // The rows of `plane_o` that are allowed and not bad.
    input logic  commit_i,  // The commit phase of that step.
    input logic  start_i,   // In the commit phase.

    output logic      busy_o,      // Counting, or in the step that reads the sum.
    output logic      counting_o,
    output plane_t    plane_o,     // The plane to count in this step.
    output ev_count_t count_o
);

  rows_t usable_q;
  logic busy_d, counting_d;
  plane_t plane_d;
  ev_count_t count_d;

  always_comb begin
    {busy_d, counting_d, plane_d, count_d} = {busy_o, counting_o, plane_o, count_o};
    if (commit_i) begin
      busy_d = start_i || counting_o;
      counting_d = start_i || counting_o && plane_o != plane_t'(Planes - 1);
      plane_d = counting_o ? plane_o + 1'b1 : '0;
      count_d = counting_o ? count_o + ev_count_t'($countones(usable_q)) : '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) {busy_o, counting_o} <= '0;
    else {busy_o, counting_o} <= {busy_d, counting_d};
  end

  always_ff @(posedge clk_i) begin
    if (sample_i) usable_q <= usable_i;
    plane_o <= plane_d;
    count_o <= count_d;
  end

endmodule
