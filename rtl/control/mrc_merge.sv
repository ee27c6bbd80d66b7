// Merges several queues into one of depth 2: an entry a cycle while that has room, round robin.
module mrc_merge #(
    parameter int Width   = 8,  // Bits in an entry.
    parameter int Sources = 2   // Queues that are merged.
) (
    input  logic                          clk_i,
    input  logic                          rst_ni,
    input  logic [Sources-1:0]            valid_i,
    output logic [Sources-1:0]            ready_o,  // One-hot, or 0.
    input  logic [Sources-1:0][Width-1:0] data_i,
    output logic                          valid_o,
    input  logic                          ready_i,
    output logic [  Width-1:0]            data_o
);

  logic [1:0] free;
  logic [Width-1:0] granted;

  mrc_round_robin #(.Sources(Sources)) u_arbiter (
      .clk_i,
      .rst_ni,
      .eligible_i(free != '0 ? valid_i : '0),
      .grant_o(ready_o)
  );

  always_comb begin
    granted = data_i[0];
    for (int source = 1; source < Sources; source++) if (ready_o[source]) granted = data_i[source];
  end

  mrc_queue #(.Width(Width), .Depth(2)) u_queue (
      .clk_i,
      .rst_ni,
      .push_i(ready_o != '0),
      .data_i(granted),
      .free_o(free),
      .valid_o,
      .ready_i,
      .data_o
  );

endmodule
