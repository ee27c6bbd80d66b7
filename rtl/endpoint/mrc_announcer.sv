// Decides when peers are to be told which planes are up: on a change, and then once a period for as
// long as any is down.
//
// It decides in tick cycles; its outputs follow by 1 cycle.
module mrc_announcer
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8
) (
    input  logic           clk_i,
    input  logic           rst_ni,
    input  logic    [27:0] period_i,
    input  ticks_t         now_i,
    input  logic           tick_i,
    input  planes_t        up_i,
    input  logic           taken_i,     // An announcement starts.
    output logic           wanted_o,
    output planes_t        announced_o
);

  localparam planes_t AllPlanes = planes_t'({Planes{1'b1}});

  ticks_t due_q;  // Looked at only once a plane has been announced as down.
  logic want;

  assign want = tick_i && period_i != '0 &&
      (up_i != announced_o || (up_i != AllPlanes && time_after(now_i, due_q)));

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      wanted_o <= 1'b0;
      announced_o <= AllPlanes;
    end else if (want) begin
      wanted_o <= 1'b1;
      announced_o <= up_i;
    end else if (taken_i) begin
      wanted_o <= 1'b0;
    end

    if (want) due_q <= now_i + ticks_t'(period_i);
  end

endmodule
