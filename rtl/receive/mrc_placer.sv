// Writes payloads from the RX buffer to host memory, or discards them, in order of arrival (RSP-4).
//
// A payload starts in mid-word, so each beat is taken from two words and a write of b beats takes
// b + 1 *slots*, each of which reads one word. A slot's beat is pushed 3 cycles later, with zeros
// in its unused lanes.
module mrc_placer
  import mrc_pkg::*;
#(
    parameter int BeatBytes = 128  // Bytes in a beat.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic       placement_valid_i,
    output logic       placement_ready_o,
    input  placement_t placement_i,        // What to do with the RX buffer's oldest frame.

    output logic                   read_o,         // Reads a word of the RX buffer.
    output words_t                 read_word_o,    // Counted from the start of the oldest frame.
    input  logic [8*BeatBytes-1:0] read_data_i,    // In the next cycle.
    output words_t                 freed_words_o,  // The words of a frame that is done, or 0.

    output logic            write_request_valid_o,
    input  logic            write_request_ready_i,
    output memory_request_t write_request_o,

    output logic                   write_data_valid_o,
    input  logic                   write_data_ready_i,
    output logic [8*BeatBytes-1:0] write_data_o,
    output logic [  BeatBytes-1:0] write_keep_o,
    output logic                   write_last_o
);

  localparam int BeatBits = 8 * BeatBytes;
  localparam int LaneBits = $clog2(BeatBytes);
  localparam logic [3:0] Latency = 4'd3;

  typedef logic [LaneBits-1:0] lane_t;

  // Where a beat lies in its two words.
  typedef struct packed {
    logic [LaneBits-1:2] start;  // The payload's first lane, which is always 2 modulo 4.
    logic last;
    lane_t top_lane;
  } align_t;

  // ---- Slots ----

  logic [2:0] requests_free;
  logic [3:0] beats_free;
  logic writing_q, writing_d, has_room, starts, continues, finishes, discards, unused_offset;
  words_t word_q, words_q;
  bytes_t left_q, left_d;  // The bytes that are left, less 1.
  logic [LaneBits-1:2] start_q;

  assign has_room = beats_free > Latency;
  assign discards = !writing_q && placement_valid_i && placement_i.discard;
  assign starts = !writing_q && placement_valid_i && !placement_i.discard && has_room &&
      requests_free != '0;
  assign continues = writing_q && has_room;
  assign finishes = continues && left_q < bytes_t'(BeatBytes);

  assign placement_ready_o = starts || discards;
  assign read_o = starts || continues;
  assign read_word_o = writing_q ? word_q : words_t'(placement_i.offset[12:LaneBits]);
  assign freed_words_o = discards ? placement_i.words : finishes ? words_q : '0;
  assign unused_offset = ^placement_i.offset[1:0];

  always_comb begin
    writing_d = writing_q;
    if (finishes) writing_d = 1'b0;
    else if (starts) writing_d = 1'b1;

    left_d = left_q;
    if (starts) left_d = placement_i.target.length - 1'b1;
    else if (continues) left_d = left_q - bytes_t'(BeatBytes);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) writing_q <= 1'b0;
    else writing_q <= writing_d;
    left_q <= left_d;
    if (read_o) word_q <= read_word_o + 1'b1;
    if (starts) begin
      words_q <= placement_i.words;
      start_q <= placement_i.offset[LaneBits-1:2];
    end
  end

  // ---- Alignment. Element n of an array is for the slot of n cycles ago ----

  // The widest shift comes first, which leaves the least for the others to move.
  function automatic logic [BeatBits-1:0] beat_from(logic [2*BeatBits-1:0] words,
                                                    logic [LaneBits-1:2] start);
    logic [2*BeatBits-1:0] shifted = words;
    for (int i = LaneBits - 1; i >= 2; i--) if (start[i]) shifted >>= 8 << i;
    return shifted[16+:BeatBits];
  endfunction

  logic read_q;
  logic [3:1] pushes_q;
  align_t align_q[1:3];
  logic [BeatBits-1:0] earlier_word_q, shifted_q, data_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) pushes_q <= '0;
    else pushes_q <= {pushes_q[2:1], continues};
    read_q <= read_o;
    align_q[1] <= '{start: start_q, last: finishes, top_lane: finishes ? lane_t'(left_q) : '1};
    align_q[2] <= align_q[1];
    align_q[3] <= align_q[2];

    if (pushes_q[2]) data_q <= shifted_q & ({BeatBits{1'b1}} >> {~align_q[2].top_lane, 3'd0});
    if (pushes_q[1]) shifted_q <= beat_from({read_data_i, earlier_word_q}, align_q[1].start);
    if (read_q) earlier_word_q <= read_data_i;
  end

  // ---- Queues ----

  lane_t top_lane;

  assign write_keep_o = {BeatBytes{1'b1}} >> ~top_lane;

  mrc_queue #(.Width($bits(memory_request_t)), .Depth(4)) u_write_requests (
      .clk_i,
      .rst_ni,
      .push_i (starts),
      .data_i (placement_i.target),
      .free_o (requests_free),
      .valid_o(write_request_valid_o),
      .ready_i(write_request_ready_i),
      .data_o (write_request_o)
  );

  mrc_queue #(.Width(1 + LaneBits + BeatBits), .Depth(8)) u_write_beats (
      .clk_i,
      .rst_ni,
      .push_i (pushes_q[3]),
      .data_i ({align_q[3].last, align_q[3].top_lane, data_q}),
      .free_o (beats_free),
      .valid_o(write_data_valid_o),
      .ready_i(write_data_ready_i),
      .data_o ({write_last_o, top_lane, write_data_o})
  );

endmodule
