// Checks that an output channel keeps its valid and its payload until it is taken.
module mrc_hold_checks #(
    parameter int Width = 1  // Bits in the payload.
) (
    input logic             clk_i,
    input logic             rst_ni,
    input logic             valid_i,
    input logic             ready_i,
    input logic [Width-1:0] data_i
);

  logic stalled_q, stalled_d;
  logic [Width-1:0] data_q;

  assign stalled_d = valid_i && !ready_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) stalled_q <= 1'b0;
    else stalled_q <= stalled_d;
  end

  always_ff @(posedge clk_i) if (stalled_d) data_q <= data_i;

  // Immediate, so that a wide payload is compared only in a stall.
  always_ff @(posedge clk_i) begin
    if (rst_ni && stalled_q) begin
      ValidHolds : assert (valid_i)
      else $error("valid fell before the entry was taken");
      PayloadHolds : assert (data_i == data_q)
      else $error("the payload changed before it was taken");
    end
  end

endmodule
