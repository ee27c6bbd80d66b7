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
    input  logic [47:0]    source_mac_i,
    input  slot_t          qp_i,
    input  route_t         route_i,
    input  path_t          path_i,
    input  inner_headers_t inner_i,  // 1 cycle after the other inputs.
    output head_t          head_o,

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

  logic valid_q, traced_q, unused_fields;
  slot_t qp_q;
  envelope_e envelope_q;
  logic [31:0] peer_mac_q;  // Without the 2-byte prefix.
  logic [47:0] source_mac_q;
  logic [127:0] destination_q, segment_q;

  assign unused_fields = ^{route_i, path_i};
  assign srv6_insert_trace_o = {traced_q, qp_q, destination_q, segment_q};

  always_ff @(posedge clk_i) begin
    valid_q  <= valid_i;
    traced_q <= rst_ni && valid_i && !(route_i.envelope inside {EnvelopeIpv4, EnvelopeIpv6});
    if (valid_i) begin
      qp_q <= qp_i;
      envelope_q <= route_i.envelope;
      peer_mac_q <= route_i.peer_mac[31:0];
      source_mac_q <= source_mac_i;
      destination_q <= route_i.usid_template | path_i.usid;
      case (route_i.envelope)
        EnvelopeSrv6Srh: segment_q <= route_i.segment_template | path_i.segment;
        EnvelopeSrv6SrhCopy: segment_q <= route_i.usid_template | path_i.usid;
        default: segment_q <= '0;
      endcase
    end
  end

  // ---- The headers ----

  function automatic logic [32*EthernetDwords-1:0] ethernet();
    return {peer_mac_q, source_mac_q, envelope_q == EnvelopeIpv4 ? EthertypeIpv4 : EthertypeIpv6};
  endfunction

  function automatic ipv6_t outer();
    ipv6_t header = inner_i[$bits(inner_i)-1-:$bits(ipv6_t)];
    header.payload_length += has_srh(envelope_q) ?
        16'(4 * Ipv6Dwords + 4 * SrhDwords) : 16'(4 * Ipv6Dwords);
    header.next_header = has_srh(envelope_q) ? NextRouting : NextIpv6;
    header.destination = destination_q;
    return header;
  endfunction

  // RFC 8754, with one segment. Its length counts 8 bytes at a time, after the first 8.
  function automatic logic [32*SrhDwords-1:0] srh();
    logic [7:0] segments_left = envelope_q == EnvelopeSrv6Srh ? 8'd1 : 8'd0;
    return {NextIpv6, 8'd2, RoutingTypeSrh, segments_left, 32'd0, segment_q};
  endfunction

  logic [32*MaxDwords-1:0] head_q;

  always_ff @(posedge clk_i) begin
    if (valid_q) begin : encapsulate
      logic [32*MaxDwords-1:0] headers;
      if (has_srh(envelope_q)) headers = {ethernet(), outer(), srh(), inner_i};
      else if (envelope_q == EnvelopeSrv6) headers = {ethernet(), outer(), inner_i, 192'd0};
      else headers = {ethernet(), inner_i, 512'd0};
      for (int dword = 0; dword < MaxDwords; dword++) begin
        head_q[32*dword+:32] <= swap_bytes(headers[$bits(headers)-1-32*dword-:32]);
      end
    end
  end

  assign head_o = head_t'(head_q);

endmodule
