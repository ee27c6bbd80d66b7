// Stores each QP's peer, and says whether a frame came from it (MRC 6.3.1, RSP-2).
//
// One lookup a cycle; `match_o` follows it by 4 cycles. A lookup sees the commands of earlier
// cycles.
module mrc_rx_peers
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_rx_pkg::peer_match_t;
#(
    parameter int Qps = 64  // QP slots.
) (
    input logic clk_i,

    input logic      command_taken_i,  // The responder takes `command_i`.
    input command_t  command_i,
    input operands_t operands_i,
    input logic      entropy_swap_i,   // The NIC's default.

    input  logic                   lookup_i,
    input  logic [$clog2(Qps)-1:0] slot_i,
    input  logic                   is_ipv4_i,
    input  logic [          127:0] source_i,   // IPv4 in the low 32 bits, with 0 above.
    output peer_match_t            match_o
);

  typedef struct packed {
    logic is_ipv4;
    logic [127:0] ip;
  } address_t;

  typedef struct packed {
    logic connected;
    logic entropy_swap;
    generation_t generation;
    address_t address;
  } peer_t;

  peer_t commanded, stored;
  address_t source_q;
  peer_match_t [2:0] matches_q;
  logic looked_up_q, unused_operands, unused_command;

  always_comb begin
    commanded.connected = command_i.operation == OperationQpRtr;
    commanded.entropy_swap = swaps_entropy(operands_i.qp_entropy_order, entropy_swap_i);
    commanded.generation = command_i.generation;
    commanded.address.is_ipv4 = operands_i.qp_envelope == EnvelopeIpv4;
    commanded.address.ip = operands_i.qp_peer_ip;
    if (commanded.address.is_ipv4) commanded.address.ip[127:32] = '0;
  end

  assign unused_operands = ^operands_i;  // Most are for other blocks.
  assign unused_command = ^{command_i.is_new, command_i.index >> $clog2(Qps)};

  mrc_table #(.Width($bits(peer_t)), .Depth(Qps)) u_peers (
      .clk_i,
      .write_i(command_taken_i && command_i.operation inside {OperationQpReset, OperationQpRtr}),
      .write_address_i(command_i.index[$clog2(Qps)-1:0]),
      .write_data_i(commanded),
      .read_i(lookup_i),
      .read_address_i(slot_i),
      .read_data_o(stored)
  );

  always_ff @(posedge clk_i) begin
    looked_up_q <= lookup_i;
    if (lookup_i) source_q <= '{is_ipv4: is_ipv4_i, ip: source_i};
    if (looked_up_q) begin
      matches_q[0] <= '{
          connected: stored.connected,
          is_source: stored.address == source_q,
          entropy_swap: stored.entropy_swap,
          generation: stored.generation
      };
    end
    matches_q[2:1] <= matches_q[1:0];
  end

  assign match_o = matches_q[2];

endmodule
