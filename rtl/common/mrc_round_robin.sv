// Grants the first eligible source at or after a pointer, then points to the source after it.
//
// The grant is combinational, and every grant is taken: hold `eligible_i` low to wait.
module mrc_round_robin #(
    parameter int Sources = 2
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic [Sources-1:0] eligible_i,
    output logic [Sources-1:0] grant_o      // One-hot, or 0.
);

  // The pointer, as a mask of the sources at or after it.
  logic [Sources-1:0] ahead_q, candidates, beaten;

  assign candidates = (eligible_i & ahead_q) != '0 ? eligible_i & ahead_q : eligible_i;
  assign grant_o = candidates & ~beaten;

  // Plain ORs: a subtraction would put a carry chain in every engine's first cycle.
  for (genvar source = 0; source < Sources; source++) begin : gen_beaten
    assign beaten[source] = (candidates & Sources'((1 << source) - 1)) != '0;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) ahead_q <= '1;
    else if (eligible_i != '0) ahead_q <= beaten;
  end

endmodule
