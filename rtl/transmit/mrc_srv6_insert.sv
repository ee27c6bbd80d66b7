// Puts Ethernet before a frame's inner headers and, for SRv6, an outer IPv6 header and an SRH
// between the two (SR-1). The uSID container is the QP's template with the EV's bits (SR-6, SR-7).
//
// One frame a cycle; latency 2 cycles; the output holds until the next frame.
module mrc_srv6_insert
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_transmit_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic           valid_i,
    input  slot_t          qp_i,                // For the trace.
    input  envelope_e      envelope_i,
    input  logic [ 47:0]   source_mac_i,
    input  logic [ 31:0]   peer_mac_i,          // Without the 2-byte prefix.
    input  logic [127:0]   usid_template_i,     // The QP's bits of the uSID container.
    input  logic [127:0]   usid_i,              // The EV's bits of the uSID container.
    input  logic [127:0]   segment_template_i,  // The QP's bits of the SRH's segment.
    input  logic [127:0]   segment_i,           // The EV's bits of the SRH's segment.
    input  inner_headers_t inner_i,             // 1 cycle after the other inputs.
    output head_t          head_o,              // All the headers, first byte at the bottom.

    output srv6_insert_trace_t srv6_insert_trace_o
);

  localparam logic [15:0] EthertypeIpv4 = 16'h0800;
  localparam logic [15:0] EthertypeIpv6 = 16'h86DD;
  localparam logic [7:0] NextIpv6 = 8'd41;
  localparam logic [7:0] NextRouting = 8'd43;
  localparam logic [7:0] RoutingTypeSrh = 8'd4;
  localparam dwords_t MaxDwords = EthernetDwords + Ipv6Dwords + SrhDwords + MaxInnerDwords;

  typedef struct packed {
    logic [31:0]  class_and_label;
    logic [15:0]  payload_length;
    logic [7:0]   next_header;
    logic [7:0]   hop_limit;
    logic [127:0] source;
    logic [127:0] destination;
  } ipv6_t;

  // ---- The path ----

  logic valid_q, traced_q, traced_d;
  slot_t qp_q;
  envelope_e envelope_q;
  logic [31:0] peer_mac_q;
  logic [47:0] source_mac_q;
  logic [127:0] destination, destination_q, segment, segment_q;

  assign traced_d = valid_i && !(envelope_i inside {EnvelopeIpv4, EnvelopeIpv6});
  assign destination = usid_template_i | usid_i;
  assign srv6_insert_trace_o = {traced_q, qp_q, destination_q, segment_q};

  always_comb begin
    case (envelope_i)
      EnvelopeSrv6Srh: segment = segment_template_i | segment_i;
      EnvelopeSrv6SrhCopy: segment = destination;
      default: segment = '0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) traced_q <= 1'b0;
    else traced_q <= traced_d;
  end

  always_ff @(posedge clk_i) begin
    valid_q <= valid_i;
    if (valid_i) begin
      qp_q <= qp_i;
      envelope_q <= envelope_i;
      peer_mac_q <= peer_mac_i;
      source_mac_q <= source_mac_i;
      destination_q <= destination;
      segment_q <= segment;
    end
  end

  // ---- The headers ----

  typedef logic [32*MaxDwords-1:0] headers_t;

  function automatic ipv6_t outer_header(ipv6_t inner, logic with_srh, logic [127:0] address);
    ipv6_t header = inner;
    header.payload_length += with_srh ? 16'(4 * Ipv6Dwords + 4 * SrhDwords) : 16'(4 * Ipv6Dwords);
    header.next_header = with_srh ? NextRouting : NextIpv6;
    header.destination = address;
    return header;
  endfunction

  // Moves the first byte from the top to the bottom.
  function automatic headers_t in_lane_order(headers_t wire_order);
    headers_t lanes;
    for (int dword = 0; dword < MaxDwords; dword++) begin
      lanes[32*dword+:32] = swap_bytes(wire_order[$bits(headers_t)-1-32*dword-:32]);
    end
    return lanes;
  endfunction

  logic [7:0] segments_left;
  logic [32*EthernetDwords-1:0] ethernet;
  logic [32*SrhDwords-1:0] srh;
  ipv6_t outer;
  headers_t headers, head_q, head_d;

  assign ethernet = {
    peer_mac_q, source_mac_q, envelope_q == EnvelopeIpv4 ? EthertypeIpv4 : EthertypeIpv6
  };

  // RFC 8754, with one segment. Its length counts 8 bytes at a time, after the first 8.
  assign segments_left = envelope_q == EnvelopeSrv6Srh ? 8'd1 : 8'd0;
  assign srh = {NextIpv6, 8'd2, RoutingTypeSrh, segments_left, 32'd0, segment_q};

  always_comb begin
    outer   = '0;
    headers = '0;
    head_d  = head_q;
    if (valid_q) begin
      outer = outer_header(
          inner_i[$bits(inner_i)-1-:$bits(ipv6_t)], has_srh(envelope_q), destination_q
      );
      if (has_srh(envelope_q)) headers = {ethernet, outer, srh, inner_i};
      else if (envelope_q == EnvelopeSrv6) headers = {ethernet, outer, inner_i, 192'd0};
      else headers = {ethernet, inner_i, 512'd0};
      head_d = in_lane_order(headers);
    end
  end

  always_ff @(posedge clk_i) head_q <= head_d;

  assign head_o = head_t'(head_q);

endmodule
