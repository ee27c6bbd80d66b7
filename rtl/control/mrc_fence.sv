// Says when the host has answered every access to one memory port that was checked before a fence.
//
// The host answers in order, so it is enough to count. Accesses checked after the fence do not
// delay it. `drained_o` is low for at least `Latency` cycles after the fence.
module mrc_fence #(
    parameter int Latency  = 2,   // Cycles from an access's check to its grant; at least 2.
    parameter int Accesses = 128  // The most that can be granted and not answered.
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic granted_i,   // An access has passed its region's check.
    input  logic answered_i,  // The host has finished an access.
    input  logic fence_i,     // Begins a wait for all accesses checked so far.
    output logic drained_o    // No access from before the last fence is left.
);

  typedef logic [$clog2(Accesses+1)-1:0] count_t;

  count_t outstanding_q, outstanding_d, awaited_q, awaited_d;
  logic [Latency:1] fence_q;  // Bit n is the fence of n cycles ago.

  always_comb begin
    outstanding_d = outstanding_q + count_t'(granted_i) - count_t'(answered_i);
    if (fence_q[Latency]) awaited_d = outstanding_d;
    else awaited_d = awaited_q - count_t'(answered_i && awaited_q != '0);
  end

  assign drained_o = fence_q == '0 && awaited_q == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      outstanding_q <= '0;
      awaited_q <= '0;
      fence_q <= '0;
    end else begin
      outstanding_q <= outstanding_d;
      awaited_q <= awaited_d;
      fence_q <= {fence_q[Latency-1:1], fence_i};
    end
  end

endmodule
