// Turns each frame that the sprayer has chosen into beats: headers, payload, pad and iCRC.
//
// One beat a cycle, with no gap between frames; latency 12 cycles. The pipeline never stalls: a
// beat is fed only if the queue behind has room for all that may be on their way.
//
//   0        Pop the frame and measure it.
//   1, 2     Build the headers; read and align the payload.
//   3        Merge the two.
//   4 to 10  Compute the iCRC.
//   11       Insert it, and put the 2-byte prefix back.
//   12       Push.
module mrc_framer
  import mrc_codes_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_transmit_pkg::*;
#(
    parameter int BeatBytes = 128,     // Width of every stream.
    parameter int StagingWords = 1024  // Size of staging, in beats.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input settings_t   settings_i,  // Constant while the NIC is enabled.
    input logic [15:0] now_i,       // The time in ticks, for timestamps.

    input  logic   frame_valid_i,
    output logic   frame_ready_o,
    input  frame_t frame_i,

    output logic                            staging_read_o,
    output logic [$clog2(StagingWords)-1:0] staging_address_o,
    input  logic [         8*BeatBytes-1:0] staging_data_i,  // 1 cycle after the read.
    output words_t                          freed_o,         // Staging words that are given back.

    input  logic [            5:0] beats_free_i,  // Room in the queue behind.
    output logic                   beat_valid_o,  // A push: there is no ready.
    output logic [8*BeatBytes-1:0] beat_data_o,
    output logic [            7:0] beat_bytes_o,  // How many lanes are kept.
    output logic                   beat_last_o,
    output plane_t                 beat_plane_o,

    output srv6_insert_trace_t srv6_insert_trace_o
);

  localparam logic [5:0] Latency = 6'd12;
  localparam int LaneBits = $clog2(BeatBytes / 4);
  localparam int HeadBeats = HeadBytes / BeatBytes;
  typedef logic [8*BeatBytes-1:0] beat_t;
  typedef logic [$clog2(StagingWords)-1:0] word_address_t;

  // ---- 0: feed ----

  logic has_room, is_data, discard, start, feed, last, busy_q, busy_d;
  bytes_t length, length_q;
  words_t words, words_q;
  dwords_t extensions, payload_dwords, payload_offset, payload_offset_q;
  dwords_t icrc_offset, icrc_offset_q;
  logic [6:0] index_q, index_d, last_index, last_index_q;
  logic [15:0] timestamp, timestamp_q, udp_length, udp_length_q;
  word_address_t next_base_q, next_base_d, base_q;
  frame_t frame_q;

  assign has_room = beats_free_i > Latency;
  assign frame_ready_o = frame_valid_i && !busy_q && has_room;
  assign is_data = frame_i.kind == FrameData;
  assign discard = frame_ready_o && frame_i.kind == FrameDiscard;
  assign start = frame_ready_o && !discard;
  assign feed = start || (busy_q && has_room);

  assign length = frame_i.kind == FrameControl ? '0 : frame_i.write.length;
  assign words = words_of(length, BeatBytes);
  assign payload_dwords = dwords_t'((length + 13'd3) >> 2);
  assign extensions = extension_dwords(
      is_data ? frame_i.write.opcode : frame_i.control.opcode, frame_i.route.timestamps
  );
  assign payload_offset = udp_offset(frame_i.route.envelope) + UdpDwords + BthDwords + extensions;
  assign icrc_offset = payload_offset + payload_dwords;
  assign udp_length = 16'({UdpDwords + BthDwords + extensions + payload_dwords + 11'd1, 2'd0});
  assign timestamp = is_data ? now_i : frame_i.control.timestamp + (frame_i.stamped ? now_i : '0);
  // The prefix pushes the last 2 bytes of a body into the dword after it.
  assign last_index = 7'((payload_offset + payload_dwords + 11'd1) >> LaneBits);

  assign last = busy_q ? index_q + 1'b1 == last_index_q : last_index == '0;
  assign freed_o = !(discard || (feed && last)) ? '0 : busy_q ? words_q : words;

  always_comb begin
    busy_d = busy_q;
    index_d = index_q;
    next_base_d = next_base_q;
    if (feed) begin
      busy_d  = !last;
      index_d = start ? '0 : index_q + 1'b1;
    end
    if (frame_ready_o) next_base_d = next_base_q + word_address_t'(words);
  end

  logic [4:1] valid_q;  // Bit n: stage n holds a beat.

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      valid_q <= '0;
      busy_q <= 1'b0;
      next_base_q <= '0;
    end else begin
      valid_q <= {valid_q[3:1], feed};
      busy_q <= busy_d;
      next_base_q <= next_base_d;
    end
  end

  always_ff @(posedge clk_i) begin
    index_q <= index_d;
    if (start) begin
      frame_q <= frame_i;
      base_q <= next_base_q;
      length_q <= length;
      words_q <= words;
      payload_offset_q <= payload_offset;
      icrc_offset_q <= icrc_offset;
      last_index_q <= last_index;
      udp_length_q <= udp_length;
      timestamp_q <= timestamp;
    end
  end

  // ---- 1 and 2: headers and payload ----

  logic new_frame;
  inner_headers_t inner_headers;
  head_t head;
  beat_t payload;
  position_t position, position_q[2:4];

  assign new_frame = valid_q[1] && index_q == '0;

  mrc_header_builder u_header_builder (
      .clk_i,
      .settings_i,
      .valid_i(new_frame),
      .frame_i(frame_q),
      .timestamp_i(timestamp_q),
      .udp_length_i(udp_length_q),
      .headers_o(inner_headers)
  );

  mrc_srv6_insert u_srv6_insert (
      .clk_i,
      .rst_ni,
      .valid_i(new_frame),
      .qp_i(frame_q.qp),
      .envelope_i(frame_q.route.envelope),
      .source_mac_i(frame_q.source_mac),
      .peer_mac_i(frame_q.route.peer_mac[31:0]),
      .usid_template_i(frame_q.route.usid_template),
      .usid_i(frame_q.path.usid),
      .segment_template_i(frame_q.route.segment_template),
      .segment_i(frame_q.path.segment),
      .inner_i(inner_headers),
      .head_o(head),
      .srv6_insert_trace_o
  );

  mrc_payload_aligner #(.BeatBytes(BeatBytes), .StagingWords(StagingWords)) u_payload_aligner (
      .clk_i,
      .valid_i(valid_q[1]),
      .index_i(index_q),
      .base_i(base_q),
      .length_i(length_q),
      .offset_i(payload_offset_q),
      .staging_read_o,
      .staging_address_o,
      .staging_data_i,
      .data_o(payload)
  );

  assign position = '{
          index: index_q,
          last: index_q == last_index_q,
          has_icrc: index_q == 7'(icrc_offset_q >> LaneBits),
          icrc_lane: 5'(icrc_offset_q[LaneBits-1:0]),
          envelope: frame_q.route.envelope,
          plane: frame_q.plane,
          prefix: {frame_q.route.peer_mac[39:32], frame_q.route.peer_mac[47:40]}
      };

  always_ff @(posedge clk_i) begin
    position_q[2] <= position;
    position_q[3] <= position_q[2];
    position_q[4] <= position_q[3];
  end

  // ---- 3: merge ----

  beat_t body_q, body_d;

  always_comb begin
    body_d = body_q;
    if (valid_q[3]) begin
      body_d = payload;
      for (int beat = 0; beat < HeadBeats; beat++) begin
        if (position_q[3].index == 7'(beat)) body_d = payload | head[8*BeatBytes*beat+:8*BeatBytes];
      end
    end
  end

  always_ff @(posedge clk_i) body_q <= body_d;

  // ---- 4 to 11: the iCRC and the prefix ----

  logic icrc_valid, unused_position;
  position_t icrc_position;
  beat_t icrc_beat;
  logic [15:0] carried_q;  // The 2 bytes that the prefix pushed out of the beat before.
  logic [15:0] first_bytes;
  logic [7:0] beat_bytes;
  logic [LaneBits-1:0] last_dwords;

  mrc_icrc_insert #(.BeatBytes(BeatBytes)) u_icrc_insert (
      .clk_i,
      .rst_ni,
      .valid_i(valid_q[4]),
      .position_i(position_q[4]),
      .data_i(body_q),
      .valid_o(icrc_valid),
      .position_o(icrc_position),
      .data_o(icrc_beat)
  );

  assign first_bytes = icrc_position.index == '0 ? icrc_position.prefix : carried_q;
  assign last_dwords = LaneBits'(icrc_position.icrc_lane + 1'b1);
  assign beat_bytes = icrc_position.last ? 8'({last_dwords, 2'd2}) : 8'(BeatBytes);
  assign unused_position = ^{icrc_position.has_icrc, icrc_position.envelope};

  always_ff @(posedge clk_i) begin
    if (!rst_ni) beat_valid_o <= 1'b0;
    else beat_valid_o <= icrc_valid;
  end

  always_ff @(posedge clk_i) begin
    if (icrc_valid) begin
      beat_data_o <= {icrc_beat[8*BeatBytes-17:0], first_bytes};
      carried_q <= icrc_beat[8*BeatBytes-1-:16];
      beat_bytes_o <= beat_bytes;
      beat_last_o <= icrc_position.last;
      beat_plane_o <= icrc_position.plane;
    end
  end

endmodule
