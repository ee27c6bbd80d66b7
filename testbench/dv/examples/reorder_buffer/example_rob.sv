// The design under test of rob_tb: a reorder buffer that is nothing like mrc_reorder_buffer. Its
// shift register of 128 PSNs moves by one a cycle, and a SACK starts just above the cumulative PSN.
//
// With +bug=release, it releases each immediate on arrival, without waiting for earlier packets.
module example_rob #(
    parameter logic [23:0] FIRST_PSN = 0
) (
    input logic clk_i,
    input logic rst_ni,

    // One packet at a time: the next may follow `done_o`.
    input logic        valid_i,
    input logic [23:0] psn_i,
    input logic        has_immediate_i,
    input logic [31:0] immediate_i,

    output logic        release_o,
    output logic [31:0] immediate_o,

    output logic        done_o,
    output logic        duplicate_o,
    output logic        beyond_o,
    output logic [23:0] cack_o,
    output logic [63:0] bitmap_o      // Bit 0 is cack_o + 1.
);

  bit releases_early;
  initial releases_early = $test$plusargs("bug=release") != 0;

  logic busy_q;
  logic [127:0] received_q, stashed_q;
  logic [31:0] stash[128];
  logic [23:0] psn_offset;
  logic is_beyond, is_duplicate;

  assign psn_offset = psn_i - cack_o - 1'b1;
  assign is_beyond = psn_offset >= 128 && psn_offset <= 24'h80_0000;
  assign is_duplicate = !is_beyond && (psn_offset[23] || received_q[psn_offset[6:0]]);
  assign bitmap_o = received_q[63:0];

  always_ff @(posedge clk_i) begin
    {release_o, done_o} <= '0;
    if (!rst_ni) begin
      {busy_q, received_q, stashed_q} <= '0;
      cack_o <= FIRST_PSN - 1'b1;
    end else if (valid_i) begin
      {busy_q, duplicate_o, beyond_o} <= {1'b1, is_duplicate, is_beyond};
      if (!is_duplicate && !is_beyond) begin
        received_q[psn_offset[6:0]] <= 1'b1;
        stashed_q[psn_offset[6:0]] <= has_immediate_i && !releases_early;
        stash[psn_i[6:0]] <= immediate_i;
        {release_o, immediate_o} <= {has_immediate_i && releases_early, immediate_i};
      end
    end else if (received_q[0]) begin
      {release_o, immediate_o} <= {stashed_q[0], stash[cack_o[6:0]+7'd1]};
      received_q <= received_q >> 1;
      stashed_q <= stashed_q >> 1;
      cack_o <= cack_o + 1'b1;
    end else begin
      {busy_q, done_o} <= {1'b0, busy_q};
    end
  end

endmodule
