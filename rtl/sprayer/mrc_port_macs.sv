// Holds each plane's own Ethernet address and that of its next hop (MRC 11.5).
//
// An address of 0, as after reset, stands for its default. The outputs are combinational, and
// follow a write by 1 cycle.
module mrc_port_macs #(
    parameter int Planes = 8  // Ports.
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                      write_i,
    input logic [$clog2(Planes)-1:0] write_plane_i,
    input logic [              47:0] source_i,
    input logic [              47:0] next_hop_i,

    input  logic [$clog2(Planes)-1:0] plane_i,
    input  logic [              47:0] default_source_i,
    input  logic [              47:0] default_next_hop_i,
    output logic [              47:0] source_o,
    output logic [              47:0] next_hop_o
);

  logic [Planes-1:0][47:0] sources_q, next_hops_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      sources_q   <= '0;
      next_hops_q <= '0;
    end else if (write_i) begin
      sources_q[write_plane_i]   <= source_i;
      next_hops_q[write_plane_i] <= next_hop_i;
    end
  end

  assign source_o   = sources_q[plane_i] != '0 ? sources_q[plane_i] : default_source_i;
  assign next_hop_o = next_hops_q[plane_i] != '0 ? next_hops_q[plane_i] : default_next_hop_i;

endmodule
