// Checks that an output channel keeps its valid and its payload until it is taken.
module mrc_hold_checks #(
    parameter int Width = 1
) (
    input logic             clk_i,
    input logic             rst_ni,
    input logic             valid_i,
    input logic             ready_i,
    input logic [Width-1:0] data_i
);

  logic stalled_q;
  logic [Width-1:0] data_q;

  always_ff @(posedge clk_i) begin
    stalled_q <= rst_ni && valid_i && !ready_i;
    if (valid_i && !ready_i) data_q <= data_i;
  end

  // Immediate, so that a wide payload is compared only in a stall.
  always_ff @(posedge clk_i) begin
    if (rst_ni && stalled_q) begin
      ValidHolds : assert (valid_i);
      PayloadHolds : assert (data_i == data_q);
    end
  end

endmodule
