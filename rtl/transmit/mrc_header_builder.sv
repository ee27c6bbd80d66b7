// Lays out a frame's headers, from the inner IP header to the payload (MRC 6.2.2, 7.5.5, 7.5.6).
//
// One frame a cycle; latency 1 cycle; the output holds until the next frame.
module mrc_header_builder
  import mrc_codes_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_transmit_pkg::*;
(
    input  logic                  clk_i,
    input  settings_t             settings_i,    // Constant while the NIC is enabled.
    input  logic                  valid_i,
    input  frame_t                frame_i,
    input  logic           [15:0] timestamp_i,   // For the TSETH or a reply's timestamp field.
    input  logic           [15:0] udp_length_i,  // In bytes, from the UDP header to the iCRC's end.
    output inner_headers_t        headers_o      // First byte at the top.
);

  localparam logic [7:0] ProtocolUdp = 8'd17;
  localparam logic [15:0] DontFragment = 16'h4000;
  localparam logic [1:0] EcnCapable = 2'd2;
  localparam logic [3:0] FtypeTimestamp = 4'd1;
  localparam logic [3:0] CcTypeSack = 4'd0;
  localparam logic [3:0] CcTypeNack = 4'd2;
  localparam qpn_t EndpointQpn = 24'd2;
  localparam logic [1:0] EndpointOpEvProbe = 2'd1;

  route_t route;
  write_t write;
  control_t control;
  logic is_data;
  logic [15:0] own_pdcid, peer_pdcid;

  assign route = frame_i.route;
  assign write = frame_i.write;
  assign control = frame_i.control;
  assign is_data = frame_i.kind == FrameData;
  assign own_pdcid = settings_i.qpn_base[15:0] + 16'(frame_i.qp);
  assign peer_pdcid = route.peer_qpn[15:0];

  logic unused_settings, unused_frame;

  assign unused_settings = ^{
    settings_i.enable, settings_i.cycles_per_tick, settings_i.plane_credits,
    settings_i.packet_interval, settings_i.qpn_base[23:16], settings_i.mac, settings_i.udp_port,
    settings_i.control_pkey, settings_i.entropy_swap, settings_i.nack_beyond_window,
    settings_i.dscp_trimmed, settings_i.dscp_trimmed_lasthop, settings_i.port_status_period,
    settings_i.ports_from_zero, settings_i.endpoint_service_time
  };
  assign unused_frame = ^{
    frame_i.plane, frame_i.source_mac, frame_i.path.usid, frame_i.path.segment, frame_i.stamped,
    route.peer_mac, route.usid_template, route.segment_template, route.entropy_swap,
    route.ports_from_zero, write.length[12:2], control.timestamp
  };

  // ---- The kind of control frame ----

  logic is_ack, is_sack, is_nack, is_trim_nack, is_probe, is_endpoint, is_ev_probe;

  assign is_ack = !is_data && control.opcode == OpAck;
  assign is_sack = !is_data && control.opcode == OpSack;
  assign is_nack = !is_data && control.opcode == OpNack;
  assign is_trim_nack = is_nack && control.code inside {NackTrimmed, NackTrimmedLasthop};
  assign is_probe = !is_data && control.opcode == OpProbe;
  assign is_endpoint = !is_data && control.opcode inside {OpEndpointRequest, OpEndpointResponse};
  assign is_ev_probe =
      !is_data && control.opcode == OpEndpointRequest && control.code[1:0] == EndpointOpEvProbe;

  // ---- IP and UDP ----

  // The ones' complement of the ones' complement sum of eight 16-bit words (RFC 1071).
  function automatic logic [15:0] checksum(logic [7:0][15:0] words);
    logic [18:0] sum;
    logic [16:0] folded;
    sum = 19'(words[7]) + 19'(words[6]) + 19'(words[5]) + 19'(words[4]) + 19'(words[3]) +
        19'(words[2]) + 19'(words[1]) + 19'(words[0]);
    folded = 17'(sum[15:0]) + 17'(sum[18:16]);
    // A second carry leaves at most 6 below it, so it cannot ripple far.
    folded[2:0] += 3'(folded[16]);
    return ~folded[15:0];
  endfunction

  logic [5:0] dscp;
  logic [1:0] ecn;
  logic [31:0] ipv4_start;  // From the version to the total length.
  logic [31:0] ipv4_middle;  // From the flags to the protocol.
  logic [63:0] ipv4_addresses;
  logic [32*UdpDwords-1:0] udp;

  always_comb begin
    if (!is_data && !is_probe && !is_ev_probe) dscp = settings_i.dscp_control;
    else if (!route.peer_trim_nack) dscp = settings_i.dscp_no_trim;
    else if (is_data && write.rtx) dscp = settings_i.dscp_retx;
    else dscp = settings_i.dscp_trimmable;
  end

  assign ecn = is_data || is_probe ? EcnCapable : 2'd0;
  assign ipv4_start = {4'd4, 4'(Ipv4Dwords), dscp, ecn, udp_length_i + 16'(4 * Ipv4Dwords)};
  assign ipv4_middle = {DontFragment, settings_i.hop_limit, ProtocolUdp};
  assign ipv4_addresses = {settings_i.ipv4, route.peer_ip[31:0]};

  // A trim NACK gives the length of the packet that was trimmed (NACK-4).
  assign udp = {
    {frame_i.path.udp_port, route.destination_port},
    {is_trim_nack ? frame_i.trimmed_udp_length : udp_length_i, 16'd0}
  };

  // ---- Transport ----

  logic [1:0] pad;
  logic control_rtx, control_has_psn;
  logic [32*BthDwords-1:0] bth;
  logic [31:0] meth, tseth, immdt;
  logic [127:0] reth;

  assign pad = -write.length[1:0];
  assign control_rtx = control.rtx && (is_sack || is_nack);
  assign control_has_psn = !is_probe && !(is_sack && control.pr);

  always_comb begin
    if (is_data) begin
      bth = {
        {write.opcode, write.solicited, 1'b0, pad, 4'd0, route.pkey},
        {8'd0, route.peer_qpn},
        {write.ack_request, 1'b0, write.rtx, route.timestamps, 4'd0, write.psn}
      };
    end else begin
      bth = {
        {control.opcode, 8'd0, is_ack ? route.pkey : route.control_pkey},
        {8'd0, is_endpoint ? EndpointQpn : route.peer_qpn},
        {2'd0, control_rtx, 5'd0, control_has_psn ? control.psn : 24'd0}
      };
    end
  end

  assign meth = {write.rqmsn, write.msn};
  assign tseth = {timestamp_i, 12'd0, FtypeTimestamp};
  assign reth = {write.va, write.rkey, write.dmalen};
  assign immdt = has_immediate(write.opcode) ? write.immediate : '0;

  // ---- The headers, in order ----

  logic [32*MaxExtensionDwords-1:0] extensions;  // What follows the BTH, and then zeros.
  inner_headers_t headers_d;

  always_comb begin
    extensions = '0;
    headers_d  = headers_o;
    if (valid_i) begin
      if (is_data) begin
        extensions =
            route.timestamps ? {meth, tseth, reth, immdt, 64'd0} : {meth, reth, immdt, 96'd0};
      end else begin
        case (control.opcode)
          OpSack:
          extensions = {
            {9'd0, control.m, 3'd0, control.pr, 1'b0, control.ack_psn_offset},
            control.entropy,
            {peer_pdcid, own_pdcid},
            {8'd0, control.psn},
            {CcTypeSack, 4'd0, control.code, control.sack_offset},
            control.bitmap,
            {timestamp_i, 1'b0, control.ooo_count},
            {control.restore, control.penalty, control.count}
          };
          OpNack:
          extensions = {
            {16'd0, control.code, 8'd0},
            control.entropy,
            {peer_pdcid, own_pdcid},
            {8'd0, control.psn},
            {CcTypeNack, 12'd0, timestamp_i},
            128'd0
          };
          OpProbe:
          extensions = {
            32'd0, {control.ack_psn_offset, 16'd0}, {own_pdcid, peer_pdcid}, tseth, 160'd0
          };
          OpEndpointRequest:
          extensions = {{14'd0, control.code[1:0], 16'd0}, control.entropy, 32'd0, tseth, 160'd0};
          OpEndpointResponse:
          extensions = {{12'd0, control.code[1:0], 18'd0}, 192'd0, {timestamp_i, 16'd0}, 32'd0};
          default: extensions = {{control.code, control.count}, 256'd0};
        endcase
      end

      if (route.envelope == EnvelopeIpv4) begin
        headers_d = {
          {ipv4_start, 16'd0, ipv4_middle},
          checksum({ipv4_start, ipv4_middle, ipv4_addresses}),
          ipv4_addresses,
          {udp, bth, extensions, 160'd0}
        };
      end else begin
        headers_d = {
          {4'd6, dscp, ecn, 4'd0, frame_i.path.flow_label},
          {udp_length_i, ProtocolUdp, settings_i.hop_limit},
          {settings_i.ipv6, route.peer_ip},
          {udp, bth, extensions}
        };
      end
    end
  end

  always_ff @(posedge clk_i) headers_o <= headers_d;

endmodule
