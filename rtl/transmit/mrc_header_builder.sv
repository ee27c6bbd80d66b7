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
    input  settings_t             settings_i,
    input  logic                  valid_i,
    input  frame_t                frame_i,
    input  logic           [15:0] timestamp_i,
    input  logic           [15:0] udp_length_i,
    output inner_headers_t        headers_o
);

  localparam logic [7:0] ProtocolUdp = 8'd17;
  localparam logic [15:0] DontFragment = 16'h4000;
  localparam logic [1:0] EcnCapable = 2'd2;
  localparam logic [3:0] FtypeTimestamp = 4'd1;
  localparam logic [3:0] CcTypeSack = 4'd0;
  localparam logic [3:0] CcTypeNack = 4'd2;
  localparam qpn_t EndpointQpn = 24'd2;
  localparam logic [1:0] EndpointOpEvProbe = 2'd1;

  typedef logic [32*MaxExtensionDwords-1:0] extensions_t;

  route_t route;
  write_t write;
  control_t control;
  logic is_data, unused_fields;
  logic [15:0] own_pdcid, peer_pdcid;

  assign route = frame_i.route;
  assign write = frame_i.write;
  assign control = frame_i.control;
  assign is_data = frame_i.kind == FrameData;
  assign own_pdcid = settings_i.qpn_base[15:0] + 16'(frame_i.qp);
  assign peer_pdcid = route.peer_qpn[15:0];
  assign unused_fields = ^{settings_i, frame_i, route, write, control};

  function automatic logic is_control(opcode_e opcode);
    return !is_data && control.opcode == opcode;
  endfunction

  // ---- IP and UDP ----

  function automatic logic [7:0] traffic_class();
    logic ev_probe = is_control(OpEndpointRequest) && control.code[1:0] == EndpointOpEvProbe;
    logic [1:0] ecn = ev_probe ? 2'd0 : EcnCapable;
    if (!is_data && !is_control(OpProbe) && !ev_probe) return {settings_i.dscp_control, 2'd0};
    if (!route.peer_trim_nack) return {settings_i.dscp_no_trim, ecn};
    return {is_data && write.rtx ? settings_i.dscp_retx : settings_i.dscp_trimmable, ecn};
  endfunction

  function automatic logic [32*Ipv4Dwords-1:0] ipv4();
    logic [15:0] first = {4'd4, 4'(Ipv4Dwords), traffic_class()};
    logic [15:0] length = udp_length_i + 16'(4 * Ipv4Dwords);
    logic [15:0] hops = {settings_i.hop_limit, ProtocolUdp};
    logic [63:0] addresses = {settings_i.ipv4, route.peer_ip[31:0]};
    logic [18:0] sum;
    logic [16:0] folded;
    sum = 19'(first) + 19'(length) + 19'(DontFragment) + 19'(hops) + 19'(addresses[63:48]) +
        19'(addresses[47:32]) + 19'(addresses[31:16]) + 19'(addresses[15:0]);
    folded = 17'(sum[15:0]) + 17'(sum[18:16]);
    // A second carry leaves at most 6 below it, so it cannot ripple far.
    folded[2:0] += 3'(folded[16]);
    return {first, length, 16'd0, DontFragment, hops, ~folded[15:0], addresses};
  endfunction

  function automatic logic [32*Ipv6Dwords-1:0] ipv6();
    return {
      {4'd6, traffic_class(), 4'd0, frame_i.path.flow_label},
      {udp_length_i, ProtocolUdp, settings_i.hop_limit},
      settings_i.ipv6,
      route.peer_ip
    };
  endfunction

  // A trim NACK gives the length of the packet that was trimmed (NACK-4).
  function automatic logic [32*UdpDwords-1:0] udp();
    logic trim = is_control(OpNack) && control.code inside {NackTrimmed, NackTrimmedLasthop};
    return {
      {frame_i.path.udp_port, route.destination_port},
      {trim ? frame_i.trimmed_udp_length : udp_length_i, 16'd0}
    };
  endfunction

  // ---- Transport ----

  function automatic logic [32*BthDwords-1:0] write_bth();
    logic [1:0] pad = -write.length[1:0];
    return {
      {write.opcode, write.solicited, 1'b0, pad, 4'd0, route.pkey},
      {8'd0, route.peer_qpn},
      {write.ack_request, 1'b0, write.rtx, route.timestamps, 4'd0, write.psn}
    };
  endfunction

  function automatic logic [32*BthDwords-1:0] control_bth();
    logic rtx = control.rtx && (is_control(OpSack) || is_control(OpNack));
    logic has_psn = !is_control(OpProbe) && !(is_control(OpSack) && control.pr);
    logic to_node = is_control(OpEndpointRequest) || is_control(OpEndpointResponse);
    return {
      {control.opcode, 8'd0, is_control(OpAck) ? route.pkey : route.control_pkey},
      {8'd0, to_node ? EndpointQpn : route.peer_qpn},
      {2'd0, rtx, 5'd0, has_psn ? control.psn : 24'd0}
    };
  endfunction

  function automatic logic [31:0] tseth();
    return {timestamp_i, 12'd0, FtypeTimestamp};
  endfunction

  function automatic extensions_t write_extensions();
    logic [31:0] meth = {write.rqmsn, write.msn};
    logic [127:0] reth = {write.va, write.rkey, write.dmalen};
    logic [31:0] immdt = has_immediate(write.opcode) ? write.immediate : '0;
    return route.timestamps ? {meth, tseth(), reth, immdt, 64'd0} : {meth, reth, immdt, 96'd0};
  endfunction

  function automatic extensions_t control_extensions();
    case (control.opcode)
      OpSack:
      return {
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
      return {
        {16'd0, control.code, 8'd0},
        control.entropy,
        {peer_pdcid, own_pdcid},
        {8'd0, control.psn},
        {CcTypeNack, 12'd0, timestamp_i},
        128'd0
      };
      OpProbe:
      return {32'd0, {control.ack_psn_offset, 16'd0}, {own_pdcid, peer_pdcid}, tseth(), 160'd0};
      OpEndpointRequest:
      return {{14'd0, control.code[1:0], 16'd0}, control.entropy, 32'd0, tseth(), 160'd0};
      OpEndpointResponse:
      return {{12'd0, control.code[1:0], 18'd0}, 192'd0, {timestamp_i, 16'd0}, 32'd0};
      default: return {{control.code, control.count}, 256'd0};
    endcase
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i) begin : build
      logic [32*BthDwords+$bits(extensions_t)-1:0] transport;
      if (is_data) transport = {write_bth(), write_extensions()};
      else transport = {control_bth(), control_extensions()};
      if (route.envelope == EnvelopeIpv4) headers_o <= {ipv4(), udp(), transport, 160'd0};
      else headers_o <= {ipv6(), udp(), transport};
    end
  end

endmodule
