// Reads a payload from staging, and moves it to its place behind the headers.
//
// One beat a cycle; latency 2 cycles. Lanes that hold no payload are 0, so the pad is too.
module mrc_payload_aligner
  import mrc_pkg::*;
  import mrc_transmit_pkg::*;
#(
    parameter int BeatBytes = 128,     // Width of every stream.
    parameter int StagingWords = 1024  // Size of staging, in beats.
) (
    input logic clk_i,

    input logic                               valid_i,
    input logic    [                     6:0] index_i,   // The beat's index in its frame.
    input logic    [$clog2(StagingWords)-1:0] base_i,    // The payload's first word.
    input bytes_t                             length_i,  // The payload's length.
    input dwords_t                            offset_i,  // The payload's start in the body.

    output logic                            staging_read_o,
    output logic [$clog2(StagingWords)-1:0] staging_address_o,
    input  logic [         8*BeatBytes-1:0] staging_data_i,  // 1 cycle after the read.

    output logic [8*BeatBytes-1:0] data_o  // The payload's part of the beat.
);

  localparam int ByteBits = $clog2(BeatBytes);
  localparam int LaneBits = ByteBits - 2;
  typedef logic [8*BeatBytes-1:0] beat_t;

  function automatic logic [31:0] dword_mask(logic [3:0] keep);
    return {{8{keep[3]}}, {8{keep[2]}}, {8{keep[1]}}, {8{keep[0]}}};
  endfunction

  function automatic beat_t masked(beat_t word, logic [BeatBytes-1:0] keep);
    beat_t kept = word;
    if (keep != '1) begin  // Changes nothing, but simulates faster.
      for (int lane = 0; lane < BeatBytes / 4; lane++) begin
        kept[32*lane+:32] &= dword_mask(keep[4*lane+:4]);
      end
    end
    return kept;
  endfunction

  function automatic beat_t rotate_up(beat_t word, logic [LaneBits-1:0] dwords);
    beat_t rotated = word;
    for (int n = 0; n < LaneBits; n++) begin
      if (dwords[n]) rotated = rotated << (32 << n) | rotated >> (8 * BeatBytes - (32 << n));
    end
    return rotated;
  endfunction

  // ---- Read ----

  logic [7:0] word;  // Negative in a beat that holds only headers.
  logic valid_q, first_q;
  logic [BeatBytes-1:0] word_keep, keep_q;  // The bytes of the word that are payload.
  logic [LaneBits-1:0] shift_q;

  assign word = 8'(index_i) - 8'(offset_i >> LaneBits);
  assign staging_read_o = valid_i && word < 8'(words_of(length_i, BeatBytes));
  assign staging_address_o = base_i + $clog2(StagingWords)'(word);

  always_comb begin
    if (!staging_read_o) word_keep = '0;
    else if (word != 8'(length_i >> ByteBits)) word_keep = '1;
    else word_keep = ~({BeatBytes{1'b1}} << length_i[ByteBits-1:0]);
  end

  always_ff @(posedge clk_i) begin
    valid_q <= valid_i;
    if (valid_i) begin
      first_q <= index_i == '0;
      shift_q <= offset_i[LaneBits-1:0];
      keep_q  <= word_keep;
    end
  end

  // ---- Rotate ----

  // The dwords that wrap round belong to the next beat, which takes them from `rotated_q`.
  beat_t rotated_q, rotated_d, data_d;

  always_comb begin
    rotated_d = rotated_q;
    data_d = data_o;
    if (valid_q) begin
      rotated_d = rotate_up(masked(staging_data_i, keep_q), shift_q);
      for (int lane = 0; lane < BeatBytes / 4; lane++) begin
        if (lane >= int'(shift_q)) data_d[32*lane+:32] = rotated_d[32*lane+:32];
        else data_d[32*lane+:32] = first_q ? '0 : rotated_q[32*lane+:32];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    rotated_q <= rotated_d;
    data_o <= data_d;
  end

endmodule
