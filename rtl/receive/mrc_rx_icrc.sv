// Checks the iCRC of the inner IP packet where it lies in the frame, with no realignment.
//
// A CRC that starts at 0 stays 0 over zero bytes. So the bytes outside the packet are zeroed, the
// initial value is folded into its first four, and the received iCRC is inverted: a good packet
// then leaves 0, wherever in a beat it starts and ends.
//
// One beat a cycle. `matches_o` is valid 2 cycles after a last beat, and means something only for a
// packet that is whole and a multiple of 4 bytes long.
module mrc_rx_icrc
  import mrc_pkg::*;
  import mrc_rx_pkg::*;
#(
    parameter int BeatBytes = 128  // Bytes in a beat.
) (
    input logic clk_i,

    input logic                   valid_i,
    input logic [8*BeatBytes-1:0] data_i,
    input words_t                 index_i,        // The beat, within its frame.
    input logic                   ipv4_i,         // The inner packet is IPv4.
    input logic [8:0]             start_chunk_i,  // The 8-byte chunk in which it starts.
    input position_t              end_i,          // Where it ends; valid from the chunk after that.

    output logic matches_o
);

  localparam int BeatBits = 8 * BeatBytes;
  localparam int Chunks = BeatBytes / 8;
  localparam int Pairs = BeatBytes / 2;
  localparam int LaneBits = $clog2(BeatBytes);

  // Each pattern covers 8 chunks, from the one in whose seventh byte the IP header starts.
  localparam int PatternBits = 8 * 64;
  typedef logic [PatternBits-1:0] pattern_t;

  function automatic pattern_t at_byte(int offset, logic [31:0] value);
    return pattern_t'(value) << 8 * (6 + offset);
  endfunction

  // The fields that switches may change count as ones: traffic class, flow label, hop limit, the
  // checksums and the BTH's reserved byte.
  localparam pattern_t Ipv4Ones = at_byte(1, 'hff) | at_byte(8, 'hff) | at_byte(10, 'hffff) |
      at_byte(26, 'hffff) | at_byte(32, 'hff);
  localparam pattern_t Ipv6Ones = at_byte(0, 'hffff_ff0f) | at_byte(7, 'hff) |
      at_byte(46, 'hffff) | at_byte(52, 'hff);
  // The CRC after the eight bytes of ones that stand for the link header.
  localparam pattern_t Initial = at_byte(0, 'hdebb_20e3);

  // The pairs of lanes, of the beat at `index`, that come before pair `position` of the frame.
  function automatic logic [Pairs-1:0] pairs_before(logic [15:0] position, words_t index);
    if ((position >> (LaneBits - 1)) == 16'(index))
      return ~({Pairs{1'b1}} << position[LaneBits-2:0]);
    return {Pairs{(position >> (LaneBits - 1)) > 16'(index)}};
  endfunction

  function automatic logic [63:0] lanes_of(logic [3:0] pairs);
    return {{16{pairs[3]}}, {16{pairs[2]}}, {16{pairs[1]}}, {16{pairs[0]}}};
  endfunction

  // One chunk as the CRC must see it. Bit 7 - j of `starts`: the packet starts j chunks earlier.
  function automatic logic [63:0] masked_chunk(logic [63:0] data, logic ipv4, logic [7:0] starts,
                                               logic [3:0] before_icrc, logic [3:0] covered);
    logic [63:0] chunk = data;
    if (starts != '0) begin
      for (int j = 0; j < 8; j++) begin
        chunk |= (ipv4 ? Ipv4Ones[64*j+:64] : Ipv6Ones[64*j+:64]) & {64{starts[7-j]}};
      end
      for (int j = 0; j < 2; j++) chunk ^= Initial[64*j+:64] & {64{starts[7-j]}};
    end
    return (chunk ^ ~lanes_of(before_icrc)) & lanes_of(covered);
  endfunction

  // ---- First cycle: mask ----

  logic valid_q, first_q, has_end, needs_mask, unused_odd_end;
  // The frame's next beat is past the headers and before the iCRC.
  logic next_is_inside_q, next_is_inside_d;
  logic [10:0] first_chunk, start;
  logic [Pairs-1:0] before_start, before_end, before_icrc, covered;
  logic [Chunks+6:0] starts;  // Bit i + 7: the packet starts in chunk i of this beat.
  logic [BeatBits-1:0] masked_q, masked_d;

  assign unused_odd_end = end_i[0];

  always_comb begin
    first_chunk = 11'(index_i) << $clog2(Chunks);
    has_end = 11'(start_chunk_i) + 11'd1 < first_chunk + 11'(Chunks);
    before_start = pairs_before(16'({start_chunk_i, 2'd3}), index_i);
    before_end = has_end ? pairs_before(end_i[16:1], index_i) : '1;
    before_icrc = has_end ? pairs_before(end_i[16:1] - 16'd2, index_i) : '1;
    covered = before_end & ~before_start;
    start = 11'(start_chunk_i) + 11'd7 - first_chunk;
    starts = (Chunks + 7)'(1) << start;
    next_is_inside_d = 11'(start_chunk_i) + 11'd8 <= first_chunk + 11'(Chunks) &&
        (end_i >> LaneBits) > position_t'(index_i) + position_t'(2);
  end

  // The mask would leave the other beats as they are, but it simulates slowly.
  assign needs_mask = valid_i && !(next_is_inside_q && index_i != '0);

  always_comb begin
    masked_d = data_i;
    if (needs_mask) begin
      for (int i = 0; i < Chunks; i++) begin
        masked_d[64*i+:64] = masked_chunk(data_i[64*i+:64], ipv4_i, starts[i+:8],
                                          before_icrc[4*i+:4], covered[4*i+:4]);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    valid_q <= valid_i;
    if (valid_i) begin
      first_q <= index_i == '0;
      next_is_inside_q <= next_is_inside_d;
      masked_q <= masked_d;
    end
  end

  // ---- Second cycle: divide ----

  // The factor x^32 of a true CRC is left out, as it does not change whether the result is 0.
  logic [31:0] crc_q, from_beat, from_earlier;

  mrc_crc_multiply #(.Width(BeatBits)) u_beat (
      .enable_i (valid_q),
      .value_i  (masked_q),
      .product_o(from_beat)
  );

  mrc_crc_multiply #(.Width(32), .Power(BeatBits)) u_earlier (
      .enable_i (valid_q && !first_q),
      .value_i  (crc_q),
      .product_o(from_earlier)
  );

  always_ff @(posedge clk_i) if (valid_q) crc_q <= from_beat ^ from_earlier;

  assign matches_o = crc_q == '0;

endmodule
