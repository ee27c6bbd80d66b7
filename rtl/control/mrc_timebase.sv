// Counts ticks of 128 ns while the NIC is enabled.
//
// `tick_o` is high in the last cycle of a tick, and `now_o` is one more in the cycle after.
module mrc_timebase
  import mrc_pkg::*;
(
    input  logic          clk_i,
    input  logic          rst_ni,
    input  logic          enable_i,           // While low, time stands still.
    input  logic   [11:0] cycles_per_tick_i,  // 0 means 4096.
    output logic          tick_o,
    output ticks_t        now_o
);

  logic [11:0] divider_q, divider_d, cycles;
  ticks_t now_d;

  assign cycles = divider_q + 1'b1;  // Of this tick, the present cycle included.
  assign tick_o = enable_i && cycles == cycles_per_tick_i;

  always_comb begin
    divider_d = divider_q;
    now_d = now_o;
    if (tick_o) begin
      divider_d = '0;
      now_d = now_o + 1'b1;
    end else if (enable_i) begin
      divider_d = cycles;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      divider_q <= '0;
      now_o <= '0;
    end else begin
      divider_q <= divider_d;
      now_o <= now_d;
    end
  end

endmodule
