// Tracks which planes are up, and which of those are *open*: have room in their MAC (MRC 9.3.2).
//
// A plane that software has denied counts as down. Both outputs follow their inputs by 1 cycle.
module mrc_planes
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8  // Ports.
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic    [       7:0] credits_i,     // Frames that a MAC can hold.
    input  logic    [Planes-1:0] port_up_i,
    input  logic    [Planes-1:0] tx_credit_i,   // The plane's MAC has drained a frame.
    input  logic                 deny_i,        // `denied_i` become the denied planes.
    input  planes_t              denied_i,
    input  logic                 sent_i,        // A frame is pushed for `sent_plane_i`.
    input  plane_t               sent_plane_i,
    output planes_t              up_o,
    output planes_t              open_o
);

  logic [Planes-1:0] has_room;
  logic [Planes-1:0][7:0] held_d, held_q;
  planes_t denied_d, denied_q, up_d;

  for (genvar plane = 0; plane < Planes; plane++) begin : gen_plane
    assign has_room[plane] = held_q[plane] < credits_i;
  end

  // `sent_i` comes late, so it only selects among sums that are ready.
  always_comb begin
    held_d = held_q;
    for (int plane = 0; plane < Planes; plane++) begin
      automatic logic filled = sent_i && sent_plane_i == plane_t'(plane);
      automatic logic drained = tx_credit_i[plane] && held_q[plane] != '0;

      if (filled != drained) held_d[plane] = drained ? held_q[plane] - 1'b1 : held_q[plane] + 1'b1;
    end
  end

  assign denied_d = deny_i ? denied_i : denied_q;
  assign up_d = planes_t'(port_up_i) & ~denied_d;
  assign open_o = up_o & planes_t'(has_room);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      held_q <= '0;
      denied_q <= '0;
      up_o <= '0;
    end else begin
      held_q <= held_d;
      denied_q <= denied_d;
      up_o <= up_d;
    end
  end

endmodule
