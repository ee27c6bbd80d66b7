// Tracks which planes are up, and which of those are *open*: have room in their MAC (MRC 9.3.2).
//
// A plane that software has denied counts as down. Both outputs follow their inputs by 1 cycle.
module mrc_planes
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic    [       7:0] credits_i,     // Frames that a MAC can hold.
    input  logic    [Planes-1:0] port_up_i,
    input  logic    [Planes-1:0] tx_credit_i,
    input  logic                 deny_i,
    input  planes_t              denied_i,
    input  logic                 sent_i,
    input  plane_t               sent_plane_i,
    output planes_t              up_o,
    output planes_t              open_o
);

  logic [Planes-1:0] has_room;
  logic [Planes-1:0][7:0] held_q;

  for (genvar plane = 0; plane < Planes; plane++) begin : gen_plane
    assign has_room[plane] = held_q[plane] < credits_i;
  end

  always_ff @(posedge clk_i) begin
    if (sent_i || tx_credit_i != '0) begin
      for (int plane = 0; plane < Planes; plane++) begin
        automatic logic filled = sent_i && sent_plane_i == plane_t'(plane);
        automatic logic drained = tx_credit_i[plane] && held_q[plane] != '0;

        if (filled != drained) held_q[plane] <= held_q[plane] + (filled ? 8'd1 : -8'd1);
      end
    end
    if (!rst_ni) held_q <= '0;
  end

  planes_t denied_q, denied_d;

  assign denied_d = deny_i ? denied_i : denied_q;

  always_ff @(posedge clk_i) begin
    denied_q <= rst_ni ? denied_d : '0;
    up_o <= rst_ni ? planes_t'(port_up_i) & ~denied_d : '0;
  end

  assign open_o = up_o & planes_t'(has_room);

endmodule
