// Queues the events that the sprayer's steps raise. No step waits for the host: an event that finds
// no room is dropped, and the next one says so (EV-22).
//
// Room is sampled as the step begins.
module mrc_spray_events
  import mrc_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic   begin_i,  // A step may begin in this cycle.
    input logic   raise_i,  // Push `event_i`, or drop it.
    input event_t event_i,

    output logic   event_valid_o,
    input  logic   event_ready_i,
    output event_t event_o
);

  localparam int EventsDepth = 16;

  logic [$clog2(EventsDepth+1)-1:0] events_free;
  logic room_q, lost_d, lost_q;
  event_t queued_event;

  always_comb begin
    queued_event = event_i;
    queued_event.lost = lost_q;
  end

  assign lost_d = raise_i ? !room_q : lost_q;

  always_ff @(posedge clk_i) if (begin_i) room_q <= events_free != '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) lost_q <= 1'b0;
    else lost_q <= lost_d;
  end

  mrc_queue #(.Width($bits(event_t)), .Depth(EventsDepth)) u_events (
      .clk_i,
      .rst_ni,
      .push_i (raise_i && room_q),
      .data_i (queued_event),
      .free_o (events_free),
      .valid_o(event_valid_o),
      .ready_i(event_ready_i),
      .data_o (event_o)
  );

endmodule
