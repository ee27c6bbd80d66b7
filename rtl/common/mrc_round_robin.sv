// Grants the first eligible source at or after a pointer, then points to the source after it.
//
// The grant is combinational, and every grant is taken: hold `eligible_i` low to wait.
module mrc_round_robin #(
    parameter int Sources = 2  // How many compete for the grant.
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic [Sources-1:0] eligible_i,  // The sources that ask for the grant.
    output logic [Sources-1:0] grant_o      // One-hot, or 0.
);

  // The pointer, as a mask of the sources at or after it.
  logic [Sources-1:0] pointer_mask_q, candidates, outranked;

  assign candidates =
      (eligible_i & pointer_mask_q) != '0 ? eligible_i & pointer_mask_q : eligible_i;
  assign grant_o = candidates & ~outranked;

  // Plain ORs: a subtraction would put a carry chain in every engine's first cycle.
  for (genvar source = 0; source < Sources; source++) begin : gen_outranked
    assign outranked[source] = (candidates & Sources'((1 << source) - 1)) != '0;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) pointer_mask_q <= '1;
    else if (eligible_i != '0) pointer_mask_q <= outranked;
  end

endmodule
