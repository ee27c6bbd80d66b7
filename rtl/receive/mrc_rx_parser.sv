// Parses received frames, strips SRv6, checks the iCRC and the source, and sorts them into four
// queues.
//
// It takes a beat in any cycle, and the beat leaves for the RX buffer 8 cycles later. A frame's
// verdict is given as its last beat leaves, so the buffer can forget a frame that is not wanted.
module mrc_rx_parser
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_regs_pkg::settings_t;
  import mrc_rx_pkg::*;
  import mrc_trace_pkg::rx_parser_trace_t;
#(
    parameter int BeatBytes = 128,   // Bytes in a beat.
    parameter int Qps       = 64,    // QP slots.
    parameter int Window    = 1024,  // The widest PSN window, in packets.
    parameter int Reads     = 128    // Packets being fetched or staged; sizes the queues.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input settings_t   settings_i,
    input ticks_t      now_i,
    input logic [12:0] qp_limit_i,  // The slots below this have been used.

    input logic      command_taken_i,  // The responder takes `command_i`.
    input command_t  command_i,
    input operands_t operands_i,

    input logic                   rx_valid_i,
    input logic [8*BeatBytes-1:0] rx_data_i,
    input logic [BeatBytes-1:0]   rx_keep_i,
    input logic                   rx_last_i,
    input plane_t                 rx_plane_i,
    input logic                   rx_bad_i,    // With a last beat: the MAC found an error.

    output logic                   store_o,       // A beat leaves for the RX buffer.
    output logic [8*BeatBytes-1:0] store_data_o,
    output logic                   store_last_o,
    output logic                   keep_o,        // With a last beat: the frame keeps its words.
    input  logic                   has_buffer_i,  // The RX buffer has room for the beat's frame.

    output logic     request_valid_o,
    input  logic     request_ready_i,
    output request_t request_o,        // A write or a probe, for the responder.
    output fill_t    requests_fill_o,  // How full the queue of requests is.

    output logic  stub_valid_o,
    input  logic  stub_ready_i,
    output stub_t stub_o,        // A write that has no payload to place.

    output logic      feedback_valid_o,
    input  logic      feedback_ready_i,
    output feedback_t feedback_o,          // A SACK, NACK or ACK, for the requester.
    output logic      feedback_backlog_o,  // The feedback queue is at least a quarter full.

    output logic      endpoint_valid_o,
    input  logic      endpoint_ready_i,
    output endpoint_t endpoint_o,        // An endpoint request or response.

    output rx_parser_trace_t rx_parser_trace_o
);

  localparam int Latency = 8;
  localparam int RequestDepth = 4 * Reads;
  // Stubs can arrive faster than NACKs can leave, for as long as their senders' windows last.
  localparam int StubDepth = Qps * Window / 4 < 16384 ? Qps * Window / 4 : 16384;
  localparam int FeedbackDepth = 4 * Reads;
  localparam int EndpointDepth = 16;

  // ---- Parsing, which takes 4 of the 8 cycles ----

  logic beat_valid, icrc_matches, decoded_valid;
  logic [8*BeatBytes-1:0] beat_data;
  beat_t beat;
  envelope_t envelope;
  logic [InnerBits-1:0] inner;
  position_t inner_end;
  parsed_t decoded;

  mrc_rx_headers #(.BeatBytes(BeatBytes)) u_headers (
      .enable_i(settings_i.enable),
      .valid_o(beat_valid),
      .data_o(beat_data),
      .beat_o(beat),
      .envelope_o(envelope),
      .inner_o(inner),
      .*
  );

  mrc_rx_icrc #(.BeatBytes(BeatBytes)) u_icrc (
      .clk_i,
      .valid_i(beat_valid),
      .data_i(beat_data),
      .index_i(beat.index),
      .ipv4_i(envelope.inner_ipv4),
      .start_chunk_i(envelope.inner_chunk),
      .end_i(inner_end),
      .matches_o(icrc_matches)
  );

  mrc_rx_decoder #(.BeatBytes(BeatBytes)) u_decoder (
      .clk_i,
      .rst_ni,
      .settings_i,
      .valid_i(beat_valid && beat.last),
      .beat_i(beat),
      .envelope_i(envelope),
      .inner_i(inner),
      .inner_end_o(inner_end),
      .icrc_matches_i(icrc_matches),
      .valid_o(decoded_valid),
      .parsed_o(decoded)
  );

  // ---- The source, which takes the other 4 ----

  localparam int SlotBits = $clog2(Qps);

  peer_match_t peer;

  mrc_rx_peers #(.Qps(Qps)) u_peers (
      .clk_i,
      .command_taken_i,
      .command_i,
      .operands_i,
      .entropy_swap_i(settings_i.entropy_swap),
      .lookup_i(decoded_valid),
      .slot_i(decoded.qpn[SlotBits-1:0] - settings_i.qpn_base[SlotBits-1:0]),
      .is_ipv4_i(decoded.endpoint.is_ipv4),
      .source_i(decoded.endpoint.source_ip),
      .match_o(peer)
  );

  // ---- The delay. Beats and parsed frames wait in rings, so nothing wide is shifted ----

  logic [Latency-1:0] valid_q, last_q;
  logic [$clog2(Latency)-1:0] ring_index_q;
  logic ends;
  parsed_t parsed;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      valid_q <= '0;
      ring_index_q <= '0;
    end else begin
      valid_q <= {valid_q[Latency-2:0], rx_valid_i};
      ring_index_q <= ring_index_q + 1'b1;
    end
    last_q <= {last_q[Latency-2:0], rx_last_i};
  end

  assign store_o = valid_q[Latency-1];
  assign store_last_o = last_q[Latency-1];
  assign ends = store_o && store_last_o;

  mrc_ram #(.Width(8 * BeatBytes), .Depth(Latency)) u_beats (
      .clk_i,
      .write_i(rx_valid_i),
      .write_address_i(ring_index_q),
      .write_data_i(rx_data_i),
      .read_i(valid_q[Latency-2]),
      .read_address_i(ring_index_q + 1'b1),
      .read_data_o(store_data_o)
  );

  mrc_ram #(.Width($bits(parsed_t)), .Depth(Latency / 2)) u_parsed (
      .clk_i,
      .write_i(decoded_valid),
      .write_address_i(ring_index_q[1:0]),
      .write_data_i(decoded),
      .read_i(valid_q[Latency-2] && last_q[Latency-2]),
      .read_address_i(ring_index_q[1:0] + 1'b1),
      .read_data_o(parsed)
  );

  // ---- The verdict ----

  typedef logic [$clog2(RequestDepth+1)-1:0] request_count_t;

  request_count_t requests_free, requests_held;
  logic [$clog2(StubDepth+1)-1:0] stubs_free;
  logic [$clog2(FeedbackDepth+1)-1:0] feedback_free;
  logic [$clog2(EndpointDepth+1)-1:0] endpoints_free;
  logic has_payload, is_stub, has_room, unused_now;
  qpn_t slot;
  rx_verdict_e verdict;
  request_t request;
  stub_t stub;
  feedback_t feedback;
  endpoint_t endpoint;

  assign slot = parsed.qpn - settings_i.qpn_base;
  assign has_payload = parsed.request.length != '0;
  assign is_stub = parsed.request.trimmed || has_payload && !has_buffer_i ||
      is_write(parsed.request.opcode) && requests_free == '0;
  assign has_room = parsed.verdict == RxVerdictFeedback ? feedback_free != '0 :
      is_stub ? stubs_free != '0 : requests_free != '0;
  assign keep_o = verdict == RxVerdictRequest && has_payload && !is_stub;
  assign feedback = '{
          qp: slot_t'(slot),
          generation: peer.generation,
          pkey: parsed.request.pkey,
          control: parsed.control
      };
  assign unused_now = ^now_i[31:16];

  always_comb begin
    verdict = parsed.verdict;
    if (verdict == RxVerdictRequest || verdict == RxVerdictFeedback) begin
      if (slot >= 24'(qp_limit_i)) verdict = RxVerdictUnknownQp;
      else if (!peer.connected) verdict = RxVerdictNotConnected;
      else if (!peer.is_source) verdict = RxVerdictWrongSource;
      else if (!has_room) verdict = RxVerdictOverflow;
    end
    if (verdict == RxVerdictEndpoint && endpoints_free == '0) verdict = RxVerdictOverflow;
  end

  always_comb begin
    endpoint = parsed.endpoint;
    endpoint.arrival_time = now_i[15:0];
  end

  always_comb begin
    request = parsed.request;
    request.qp = slot_t'(slot);
    request.generation = peer.generation;
    request.entropy =
        entropy_of(parsed.endpoint.udp_port, parsed.endpoint.flow_label, peer.entropy_swap);
    request.arrival_time = now_i[15:0];
    request.no_buffer = 1'b0;
    if (!has_payload) request.words = '0;
  end

  assign stub = '{
          qp: request.qp,
          generation: request.generation,
          plane: request.plane,
          psn: request.psn,
          pkey: request.pkey,
          rtx: request.rtx,
          trimmed: request.trimmed,
          last_hop: request.last_hop,
          marked: request.marked,
          entropy: request.entropy,
          udp_length: request.udp_length,
          timestamp: request.timestamp,
          tsr: request.tsr,
          arrival_time: request.arrival_time
      };

  assign requests_held = request_count_t'(RequestDepth) - requests_free;
  assign requests_fill_o = fill_t'({requests_held, 8'd0} >> $clog2(RequestDepth));
  assign feedback_backlog_o = int'(feedback_free) <= FeedbackDepth - FeedbackDepth / 4;

  rx_parser_trace_t trace_d;

  always_comb begin
    trace_d = '0;
    if (ends) begin
      trace_d.valid   = 1'b1;
      trace_d.verdict = verdict;
      if (has_bth(parsed.verdict)) begin
        trace_d.opcode = parsed.request.opcode;
        trace_d.qpn = parsed.qpn;
        trace_d.psn = parsed.request.psn;
        trace_d.icrc_ok = parsed.icrc_ok;
        trace_d.trimmed = parsed.request.trimmed;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) rx_parser_trace_o <= '0;
    else rx_parser_trace_o <= trace_d;
  end

  mrc_queue #(.Width($bits(request_t)), .Depth(RequestDepth)) u_requests (
      .clk_i,
      .rst_ni,
      .push_i (ends && verdict == RxVerdictRequest && !is_stub),
      .data_i (request),
      .free_o (requests_free),
      .valid_o(request_valid_o),
      .ready_i(request_ready_i),
      .data_o (request_o)
  );

  mrc_queue #(.Width($bits(stub_t)), .Depth(StubDepth)) u_stubs (
      .clk_i,
      .rst_ni,
      .push_i (ends && verdict == RxVerdictRequest && is_stub),
      .data_i (stub),
      .free_o (stubs_free),
      .valid_o(stub_valid_o),
      .ready_i(stub_ready_i),
      .data_o (stub_o)
  );

  mrc_queue #(.Width($bits(feedback_t)), .Depth(FeedbackDepth)) u_feedback (
      .clk_i,
      .rst_ni,
      .push_i (ends && verdict == RxVerdictFeedback),
      .data_i (feedback),
      .free_o (feedback_free),
      .valid_o(feedback_valid_o),
      .ready_i(feedback_ready_i),
      .data_o (feedback_o)
  );

  mrc_queue #(.Width($bits(endpoint_t)), .Depth(EndpointDepth)) u_endpoints (
      .clk_i,
      .rst_ni,
      .push_i (ends && verdict == RxVerdictEndpoint),
      .data_i (endpoint),
      .free_o (endpoints_free),
      .valid_o(endpoint_valid_o),
      .ready_i(endpoint_ready_i),
      .data_o (endpoint_o)
  );

endmodule
