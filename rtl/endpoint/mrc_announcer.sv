// Decides when peers are to be told which planes are up: on a change, and then once a period for as
// long as any is down.
//
// It decides in tick cycles; its outputs follow by 1 cycle.
module mrc_announcer
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8  // Ports.
) (
    input  logic           clk_i,
    input  logic           rst_ni,
    input  logic    [27:0] period_i,    // In ticks; 0 for no announcements.
    input  ticks_t         now_i,
    input  logic           tick_i,
    input  planes_t        up_i,
    input  logic           taken_i,     // An announcement starts.
    output logic           wanted_o,    // An announcement waits to start.
    output planes_t        announced_o  // The planes that it reports as up.
);

  localparam planes_t AllPlanes = planes_t'({Planes{1'b1}});

  ticks_t due_d, due_q;  // Looked at only once a plane has been announced as down.
  logic want, wanted_d;
  planes_t announced_d;

  assign want = tick_i && period_i != '0 &&
      (up_i != announced_o || (up_i != AllPlanes && time_after(now_i, due_q)));
  assign wanted_d = want || wanted_o && !taken_i;
  assign announced_d = want ? up_i : announced_o;
  assign due_d = want ? now_i + ticks_t'(period_i) : due_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) {wanted_o, announced_o} <= {1'b0, AllPlanes};
    else {wanted_o, announced_o} <= {wanted_d, announced_d};
  end

  always_ff @(posedge clk_i) due_q <= due_d;

endmodule
