// Reads a frame's gathered headers, and gives the verdict that its own bytes allow.
//
// One frame a cycle. `parsed_o` is valid 2 cycles after `valid_i`, which is also when the iCRC's
// result is taken. Headers past the frame's end hold stale bytes; the verdict never rests on them.
module mrc_rx_decoder
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::settings_t;
  import mrc_rx_pkg::*;
#(
    parameter int BeatBytes = 128  // Bytes in a beat.
) (
    input logic      clk_i,
    input logic      rst_ni,
    input settings_t settings_i,

    input  logic                 valid_i,      // With a frame's last beat.
    input  beat_t                beat_i,
    input  envelope_t            envelope_i,
    input  logic [InnerBits-1:0] inner_i,      // The headers, from the inner IP header on.
    output position_t            inner_end_o,  // Where the IP packet ends. Combinational.

    input  logic    icrc_matches_i,
    output logic    valid_o,
    output parsed_t parsed_o
);

  localparam position_t OuterEnd = 17'd54;
  localparam position_t Ipv4Bytes = 17'd20;
  localparam position_t Ipv6Bytes = 17'd40;
  localparam position_t UdpAndBthBytes = 17'd20;
  localparam position_t MethAndTsethBytes = 17'd8;
  localparam position_t IcrcBytes = 17'd4;
  localparam int MacGroupBit = 40;
  // MRC 7.5.5.2 gives one port in its diagram and the other in its text (A-1).
  localparam logic [15:0] RocePort = 16'd4791;
  localparam logic [15:0] AlternatePort = 16'd4971;

  // ---- First cycle: the IP layer ----

  ipv4_t ipv4;
  ipv6_t ipv6;
  position_t inner_start;

  assign ipv4 = inner_i[InnerBits-1-:$bits(ipv4_t)];
  assign ipv6 = inner_i[InnerBits-1-:$bits(ipv6_t)];
  assign inner_start = 17'({envelope_i.inner_chunk, 3'd6});
  assign inner_end_o = inner_start +
      (envelope_i.inner_ipv4 ? 17'(ipv4.total_length) : Ipv6Bytes + 17'(ipv6.payload_length));

  position_t received_bytes, outer_end;
  logic [5:0] inner_dscp, dscp;
  logic [1:0] inner_ecn;
  logic outer_is_trim, is_trim;

  always_comb begin
    inner_dscp = envelope_i.inner_ipv4 ? ipv4.dscp : ipv6.dscp;
    inner_ecn = envelope_i.inner_ipv4 ? ipv4.ecn : ipv6.ecn;
    outer_is_trim = envelope_i.outer_dscp == settings_i.dscp_trimmed ||
        envelope_i.outer_dscp == settings_i.dscp_trimmed_lasthop;
    dscp = envelope_i.has_outer && outer_is_trim ? envelope_i.outer_dscp : inner_dscp;
    is_trim = dscp == settings_i.dscp_trimmed || dscp == settings_i.dscp_trimmed_lasthop;
    received_bytes = 17'(beat_i.index) * 17'(BeatBytes) + 17'(beat_i.bytes);
    outer_end = OuterEnd + 17'(envelope_i.outer_payload_length);
  end

  logic valid_q, enabled_q, bad_q, is_mrc_q, our_address_q, trim_dscp_q, last_hop_q, marked_q;
  words_t index_q;
  plane_t plane_q;
  logic is_ipv4_q;
  logic [47:0] source_mac_q;
  logic [127:0] source_ip_q;
  logic [15:0] flow_label_q;
  logic [19:0] ipv4_sum_q;
  position_t frame_end_q, inner_end_q, bth_end_q;
  transport_t transport_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= 1'b0;
    else valid_q <= valid_i;
    if (valid_i) begin
      enabled_q <= envelope_i.enabled;
      bad_q <= beat_i.bad;
      index_q <= beat_i.index;
      plane_q <= beat_i.plane;
      is_ipv4_q <= envelope_i.inner_ipv4;
      source_mac_q <= envelope_i.source_mac;
      trim_dscp_q <= is_trim;
      last_hop_q <= is_trim && dscp != settings_i.dscp_trimmed;
      marked_q <= inner_ecn == EcnCongested ||
          (envelope_i.has_outer && envelope_i.outer_ecn == EcnCongested);
      frame_end_q <=
          envelope_i.has_outer && outer_end < received_bytes ? outer_end : received_bytes;
      inner_end_q <= inner_end_o;
      if (envelope_i.inner_ipv4) begin
        is_mrc_q <= envelope_i.known && ipv4.version == 4'd4 && ipv4.ihl == 4'd5 &&
            !ipv4.more_fragments && ipv4.fragment_offset == '0 && ipv4.protocol == ProtocolUdp;
        our_address_q <= !envelope_i.has_segments_left && ipv4.destination == settings_i.ipv4;
        ipv4_sum_q <= sum_of(ipv4);
        source_ip_q <= 128'(ipv4.source);
        flow_label_q <= '0;
        bth_end_q <= inner_start + (Ipv4Bytes + UdpAndBthBytes);
        transport_q <= inner_i[InnerBits-1-$bits(ipv4_t)-:$bits(transport_t)];
      end else begin
        is_mrc_q <= envelope_i.known && ipv6.version == 4'd6 && ipv6.next_header == ProtocolUdp;
        our_address_q <= !envelope_i.has_segments_left && ipv6.destination == settings_i.ipv6;
        source_ip_q <= ipv6.source;
        flow_label_q <= ipv6.flow_label[15:0];
        bth_end_q <= inner_start + (Ipv6Bytes + UdpAndBthBytes);
        transport_q <= inner_i[$bits(transport_t)-1:0];
      end
    end
  end

  // ---- Second cycle: the transport layer ----

  udp_t udp;
  bth_t bth;
  tseth_t tseth;
  reth_t reth;
  peth_t peth;
  seth_t seth;
  neth_t neth;
  erth_t erth;
  eeth_t eeth;
  logic [1:0] endpoint_op;
  logic [31:0] aeth;
  logic trimmed, our_port, bad_checksum, bad_udp_length, can_be_answered, unused_fields;
  logic reaches_bth, reaches_tseth;  // Both the frame and its IP packet hold that header.

  assign udp = transport_q.udp;
  assign bth = transport_q.bth;
  // A write's headers follow its METH.
  assign tseth = transport_q.extension[ExtensionBits-33-:$bits(tseth_t)];
  assign reth = bth.ts ? transport_q.extension[ExtensionBits-65-:$bits(reth_t)] :
      transport_q.extension[ExtensionBits-33-:$bits(reth_t)];
  assign peth = transport_q.extension[ExtensionBits-1-:$bits(peth_t)];
  assign seth = transport_q.extension;
  assign neth = transport_q.extension[ExtensionBits-1-:$bits(neth_t)];
  assign erth = transport_q.extension[ExtensionBits-1-:$bits(erth_t)];
  assign eeth = transport_q.extension;
  assign endpoint_op = bth.opcode == OpEndpointRequest ? erth.op : eeth.op;
  assign aeth = transport_q.extension[ExtensionBits-1-:32];
  // Only a write is long enough to be cut. Of any other frame, the iCRC tells whether it is whole.
  assign trimmed = trim_dscp_q && is_write(bth.opcode);
  assign our_port = udp.destination_port inside {RocePort, AlternatePort} ||
      udp.destination_port == settings_i.udp_port;
  assign bad_checksum = is_ipv4_q && ipv4_sum_q[15:0] != ~(16'(ipv4_sum_q[19:16]));
  // A NACK may carry the length of the packet that it answers (NACK-4).
  assign bad_udp_length =
      bth.opcode != OpNack && bth_end_q + 17'(udp.length) != inner_end_q + UdpAndBthBytes;
  assign can_be_answered = is_unicast(is_ipv4_q, source_ip_q) && !source_mac_q[MacGroupBit];
  assign reaches_bth = frame_end_q >= bth_end_q && inner_end_q >= bth_end_q;
  assign reaches_tseth = frame_end_q >= bth_end_q + MethAndTsethBytes &&
      inner_end_q >= bth_end_q + MethAndTsethBytes;

  position_t payload_start, trailer;
  logic [17:0] payload_length;  // Negative if the packet is too short for its headers.
  tseth_t time_word;
  logic has_time_word, is_malformed, has_icrc;
  request_t request;
  control_t control;
  endpoint_t endpoint;
  rx_verdict_e verdict;  // If the iCRC matches.

  assign payload_start = bth_end_q + 17'(extension_bytes(bth.opcode, bth.ts));
  assign trailer = IcrcBytes + (is_write(bth.opcode) ? 17'(bth.pad) : '0);
  assign payload_length = 18'(inner_end_q) - 18'(trailer) - 18'(payload_start);
  assign time_word = bth.opcode == OpProbe ? peth.time_word : tseth;
  assign has_time_word = bth.opcode == OpProbe || (is_write(bth.opcode) && bth.ts && reaches_tseth);
  assign is_malformed =
      bth.tver != '0 || !trimmed && ($signed(payload_length) < 0 || bad_udp_length) ||
      is_endpoint(bth.opcode) && (bth.dqp != EndpointQpn || endpoint_op > EndpointOpEvProbe);
  assign has_icrc = inner_end_q <= frame_end_q && inner_end_q[1:0] == bth_end_q[1:0] &&
      inner_end_q >= bth_end_q + IcrcBytes;

  always_comb begin
    request = '0;
    request.plane = plane_q;
    request.opcode = bth.opcode;
    request.psn = bth.psn;
    request.pkey = bth.pkey;
    request.ack_request = bth.ack_request;
    request.rtx = bth.rtx;
    request.solicited = bth.solicited;
    request.trimmed = trimmed;
    request.last_hop = last_hop_q;
    request.marked = marked_q;
    request.udp_length = udp.length;
    if (has_time_word && time_word.ftype == FtypeTimestamp) begin
      request.timestamp = time_word.timestamp;
      request.tsr = time_word.tsr;
    end
    if (bth.opcode == OpProbe) request.probe_id = peth.probe_id;
    if (is_write(bth.opcode) && !trimmed) begin
      request.va = reth.va;
      request.rkey = reth.rkey;
      request.dmalen = reth.dmalen;
      if (has_immediate(bth.opcode)) request.immediate = reth.immediate;
      request.length = bytes_t'(payload_length);
      request.words = index_q + 1'b1;
      request.offset = bytes_t'(payload_start);
    end
  end

  always_comb begin
    control = '0;
    control.opcode = bth.opcode;
    control.rtx = bth.rtx;
    case (bth.opcode)
      OpSack: begin
        control.psn = seth.cack_psn;
        control.code = seth.mpr;
        control.entropy = seth.entropy;
        control.timestamp = seth.timestamp;
        control.m = seth.m;
        control.pr = seth.pr;
        control.ack_psn_offset = seth.ack_psn_offset;
        control.sack_offset = seth.sack_offset;
        control.bitmap = seth.bitmap;
        control.ooo_count = seth.ooo_count;
        control.penalty = seth.penalty;
        control.restore = seth.restore;
        control.count = seth.rcvd_bytes;
      end
      OpNack: begin
        control.psn = neth.nack_psn;
        control.code = neth.reason;
        control.entropy = neth.entropy;
        control.timestamp = neth.timestamp;
      end
      default: begin
        control.psn = bth.psn;
        {control.code, control.count} = aeth;
      end
    endcase
  end

  always_comb begin
    endpoint = '0;
    endpoint.is_response = bth.opcode == OpEndpointResponse;
    endpoint.is_ev_probe = endpoint_op == EndpointOpEvProbe;
    endpoint.id = bth.psn[15:0];
    endpoint.plane = plane_q;
    endpoint.source_mac = source_mac_q;
    endpoint.is_ipv4 = is_ipv4_q;
    endpoint.source_ip = source_ip_q;
    endpoint.udp_port = udp.source_port;
    endpoint.destination_port = udp.destination_port;
    endpoint.flow_label = flow_label_q;
    endpoint.pkey = bth.pkey;
    if (endpoint.is_response) begin
      endpoint.timestamp = eeth.timestamp;
    end else begin
      endpoint.port_mask = erth.port_mask;
      if (erth.time_word.ftype == FtypeTimestamp) begin
        endpoint.timestamp = erth.time_word.timestamp;
        endpoint.tsr = erth.time_word.tsr;
      end
    end
  end

  always_comb begin
    if (!enabled_q) verdict = RxVerdictDisabled;
    else if (bad_q) verdict = RxVerdictBadFrame;
    else if (index_q == words_t'(MaxFrameBytes / BeatBytes)) verdict = RxVerdictOversize;
    else if (!is_mrc_q || !reaches_bth) verdict = RxVerdictNotMrc;
    else if (!our_address_q || !our_port) verdict = RxVerdictNotOurs;
    else if (bad_checksum) verdict = RxVerdictBadChecksum;
    else if (!is_for_mrc(bth.opcode)) verdict = RxVerdictWrongOpcode;
    else if (is_malformed) verdict = RxVerdictMalformed;
    else if (bth.opcode == OpEndpointRequest && !can_be_answered) verdict = RxVerdictWrongSource;
    else begin
      case (bth.opcode)
        OpEndpointRequest, OpEndpointResponse: verdict = RxVerdictEndpoint;
        OpSack, OpNack, OpAck: verdict = RxVerdictFeedback;
        default: verdict = RxVerdictRequest;
      endcase
    end
  end

  parsed_t parsed_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_o <= 1'b0;
    else valid_o <= valid_q;
    if (valid_q) begin
      parsed_q.verdict <= verdict;
      parsed_q.qpn <= bth.dqp;
      parsed_q.icrc_ok <= has_icrc;
      parsed_q.request <= request;
      parsed_q.control <= control;
      parsed_q.endpoint <= endpoint;
    end
  end

  always_comb begin
    parsed_o = parsed_q;
    parsed_o.icrc_ok = parsed_q.icrc_ok && icrc_matches_i;
    if (has_bth(parsed_q.verdict) && parsed_q.verdict != RxVerdictNotOurs &&
        !parsed_q.request.trimmed && !parsed_o.icrc_ok) begin
      parsed_o.verdict = RxVerdictBadIcrc;
    end
  end

  assign unused_fields = ^{
    settings_i.enable, settings_i.cycles_per_tick, settings_i.plane_credits, settings_i.qpn_base,
    settings_i.mac, settings_i.hop_limit, settings_i.control_pkey, settings_i.entropy_swap,
    settings_i.nack_beyond_window, settings_i.dscp_no_trim, settings_i.dscp_trimmable,
    settings_i.dscp_retx, settings_i.dscp_control, settings_i.port_status_period,
    settings_i.ports_from_zero, settings_i.endpoint_service_time, settings_i.packet_interval,
    beat_i.last, ipv6.hop_limit, udp.checksum, bth.migration, bth.reserved0, bth.reserved1,
    bth.reserved2, peth.reserved0, peth.reserved1, seth.reserved0, seth.reserved1, seth.reserved2,
    seth.pdcids, seth.cc_type, seth.reserved3, neth.reserved, neth.vendor_info, neth.pdcids,
    neth.cc_type, erth.reserved0, erth.reserved1, erth.reserved2, eeth.reserved0, eeth.reserved1,
    eeth.reserved2, time_word.reserved
  };

endmodule
