// Counts ticks of 128 ns while the NIC is enabled.
//
// `tick_o` is high in the last cycle of a tick, and `now_o` is one more in the cycle after.
module mrc_timebase
  import mrc_pkg::*;
(
    input  logic          clk_i,
    input  logic          rst_ni,
    input  logic          enable_i,
    input  logic   [11:0] cycles_per_tick_i,  // 0 means 4096.
    output logic          tick_o,
    output ticks_t        now_o
);

  logic [11:0] divider_q, divider_d;

  assign divider_d = divider_q + 1'b1;
  assign tick_o = enable_i && divider_d == cycles_per_tick_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      divider_q <= '0;
      now_o <= '0;
    end else if (tick_o) begin
      divider_q <= '0;
      now_o <= now_o + 1'b1;
    end else if (enable_i) begin
      divider_q <= divider_d;
    end
  end

endmodule
