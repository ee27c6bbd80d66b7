// Finds each frame's inner IP header, past any SRv6 headers, and gathers the headers from there on.
//
// A beat shows on the outputs 2 cycles after it enters, with the headers as far as that beat. Bytes
// of `inner_o` that the frame has not reached are left from earlier frames.
module mrc_rx_headers
  import mrc_pkg::*;
  import mrc_rx_pkg::*;
#(
    parameter int BeatBytes = 128  // Bytes in a beat.
) (
    input logic clk_i,
    input logic rst_ni,
    input logic enable_i,  // The NIC is enabled; taken with a frame's first beat.

    input logic                   rx_valid_i,
    input logic [8*BeatBytes-1:0] rx_data_i,
    input logic [BeatBytes-1:0]   rx_keep_i,
    input logic                   rx_last_i,
    input plane_t                 rx_plane_i,
    input logic                   rx_bad_i,    // With a last beat: the MAC found an error.

    output logic                   valid_o,
    output logic [8*BeatBytes-1:0] data_o,
    output beat_t                  beat_o,      // Where the beat stands in its frame.
    output envelope_t              envelope_o,  // What the frame's first beat told.
    output logic [InnerBits-1:0]   inner_o      // The headers, from the inner IP header on.
);

  localparam int Chunks = BeatBytes / 8;
  localparam int ChunkBits = $clog2(Chunks);
  localparam int InnerChunks = (6 + InnerBits / 8 + 7) / 8;
  localparam int SpannedBeats = (InnerChunks + 2 * Chunks - 2) / Chunks;  // Worst case.
  localparam words_t MaxBeats = words_t'(MaxFrameBytes / BeatBytes);

  // Ethernet, an outer header and the start of an SRH all fit the narrowest beat.
  typedef struct packed {
    logic [47:0] destination_mac;
    logic [47:0] source_mac;
    logic [15:0] ether_type;
    ipv6_t ipv6;
    srh_t srh;
    logic [15:0] rest;
  } first_headers_t;

  function automatic envelope_t envelope_of(logic [511:0] lanes, logic enabled);
    first_headers_t headers;
    envelope_t envelope;
    logic has_srh, unused_fields;
    logic [7:0] inner_protocol;

    for (int i = 0; i < 8; i++) headers[64*(7-i)+:64] = big_endian(lanes[64*i+:64]);
    unused_fields = ^{headers.destination_mac, headers.rest};
    has_srh = headers.ipv6.next_header == ProtocolRouting;
    inner_protocol = has_srh ? headers.srh.next_header : headers.ipv6.next_header;

    envelope.enabled = enabled;
    envelope.source_mac = headers.source_mac;
    envelope.has_outer =
        headers.ether_type == EtherTypeIpv6 && headers.ipv6.next_header != ProtocolUdp;
    envelope.has_segments_left = envelope.has_outer && has_srh && headers.srh.segments_left != '0;
    envelope.outer_dscp = headers.ipv6.dscp;
    envelope.outer_ecn = headers.ipv6.ecn;
    envelope.outer_payload_length = headers.ipv6.payload_length;
    if (envelope.has_outer) begin
      envelope.known = headers.ipv6.version == 4'd6 &&
          inner_protocol inside {ProtocolIpv4, ProtocolIpv6} &&
          (!has_srh || (headers.srh.routing_type == RoutingTypeSrh &&
                        headers.srh.last_entry < headers.srh.length >> 1));
      envelope.inner_ipv4 = inner_protocol == ProtocolIpv4;
      envelope.inner_chunk = has_srh ? 9'd7 + 9'(headers.srh.length) : 9'd6;
    end else begin
      envelope.known = headers.ether_type inside {EtherTypeIpv4, EtherTypeIpv6};
      envelope.inner_ipv4 = headers.ether_type == EtherTypeIpv4;
      envelope.inner_chunk = 9'd1;
    end
    return envelope;
  endfunction

  // `keep` is a run from lane 0, so its length can be found by halving.
  function automatic logic [7:0] length_of(logic [BeatBytes-1:0] keep);
    logic [$clog2(BeatBytes)-1:0] highest = '0;
    logic [BeatBytes-1:0] rest = keep;
    for (int i = $clog2(BeatBytes) - 1; i >= 0; i--) begin
      highest[i] = rest[1<<i];
      if (highest[i]) rest >>= 1 << i;
    end
    return 8'(highest) + 8'd1;
  endfunction

  // ---- First cycle: the envelope ----

  words_t index_q, index_d;  // The next beat, within its frame.
  logic valid_q;
  logic [8*BeatBytes-1:0] data_q;
  beat_t beat_q;
  envelope_t envelope_q;

  always_comb begin
    index_d = index_q;
    if (rx_valid_i && rx_last_i) index_d = '0;
    else if (rx_valid_i && index_q != MaxBeats) index_d = index_q + 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      valid_q <= 1'b0;
      index_q <= '0;
    end else begin
      valid_q <= rx_valid_i;
      index_q <= index_d;
    end
    if (rx_valid_i) begin
      data_q <= rx_data_i;
      beat_q.last <= rx_last_i;
      beat_q.index <= index_q;
      beat_q.plane <= rx_plane_i;
      beat_q.bad <= rx_bad_i;
      if (rx_last_i) beat_q.bytes <= length_of(rx_keep_i);
      if (index_q == '0) envelope_q <= envelope_of(rx_data_i[511:0], enable_i);
    end
  end

  // ---- Second cycle: the chunks that hold the inner headers ----

  logic [64*InnerChunks-1:0] chunks_q, chunks_d;
  logic [8*BeatBytes-1:0] rotated;  // The beat, turned so that the first chunk is in lane 0.
  logic [8:0] beats_in;  // Counted from the one that holds the first chunk.

  assign beats_in = 9'(beat_q.index) - (envelope_q.inner_chunk >> ChunkBits);

  always_comb begin
    rotated  = '0;
    chunks_d = chunks_q;
    if (valid_q && beats_in < 9'(SpannedBeats)) begin
      rotated = (8 * BeatBytes)'({2{data_q}} >> {envelope_q.inner_chunk[ChunkBits-1:0], 6'd0});
      for (int i = 0; i < InnerChunks; i++) begin
        if ((envelope_q.inner_chunk + 9'(i)) >> ChunkBits == 9'(beat_q.index)) begin
          chunks_d[64*(InnerChunks-1-i)+:64] = big_endian(rotated[64*(i%Chunks)+:64]);
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_o <= 1'b0;
    else valid_o <= valid_q;
    chunks_q <= chunks_d;
    if (valid_q) begin
      data_o <= data_q;
      beat_o <= beat_q;
      envelope_o <= envelope_q;
    end
  end

  assign inner_o = chunks_q[64*InnerChunks-1-48-:InnerBits];
endmodule
