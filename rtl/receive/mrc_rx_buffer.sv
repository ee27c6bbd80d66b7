// A ring that holds frames as they came, a beat to a word, until they are placed or discarded.
//
// A frame's length is not known at its start, so it is stored only if the longest would fit. The
// tail moves past it only if it is kept. Read data follows its address by 1 cycle.
module mrc_rx_buffer
  import mrc_pkg::*;
  import mrc_rx_pkg::MaxFrameBytes;
#(
    parameter int BeatBytes = 128,    // Bytes in a beat.
    parameter int RxBytes   = 131072  // Bytes in the RX buffer.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                    store_i,
    input  logic  [8*BeatBytes-1:0] store_data_i,
    input  logic                    store_last_i,
    input  logic                    keep_i,        // On a last beat; needs `has_buffer_o`.
    output logic                    has_buffer_o,  // The frame being stored has room.
    output fill_t                   fill_o,        // The share taken by kept frames.

    input  logic                     read_i,
    input  words_t                   read_word_i,   // Counted from the start of the oldest frame.
    output logic   [8*BeatBytes-1:0] read_data_o,
    input  words_t                   freed_words_i  // The oldest frame's words, or 0.
);

  localparam int Words = RxBytes / BeatBytes;
  localparam words_t MaxBeats = words_t'(MaxFrameBytes / BeatBytes);

  typedef logic [$clog2(Words)-1:0] address_t;
  typedef logic [$clog2(Words):0] count_t;

  // One bit wider than an address, to tell a full ring from an empty one.
  count_t head_q, head_d, tail_q, tail_d, used;
  words_t index_q, index_d;  // The beat within the frame that is being stored.
  logic has_buffer_q;

  assign used = tail_q - head_q;
  assign fill_o = fill_t'({used, 8'd0} >> $clog2(Words));
  assign has_buffer_o =
      index_q == '0 ? used <= count_t'(Words) - count_t'(MaxBeats) : has_buffer_q;

  always_comb begin
    head_d  = head_q + count_t'(freed_words_i);
    tail_d  = tail_q;
    index_d = index_q;
    if (store_i && store_last_i) begin
      index_d = '0;
      if (keep_i) tail_d = tail_q + count_t'(index_q) + 1'b1;
    end else if (store_i && index_q != MaxBeats) begin
      index_d = index_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      head_q  <= '0;
      tail_q  <= '0;
      index_q <= '0;
    end else begin
      head_q  <= head_d;
      tail_q  <= tail_d;
      index_q <= index_d;
    end
    if (store_i) has_buffer_q <= has_buffer_o;
  end

  mrc_ram #(.Width(8 * BeatBytes), .Depth(Words)) u_words (
      .clk_i,
      .write_i(store_i && has_buffer_o && index_q != MaxBeats),
      .write_address_i(address_t'(tail_q) + address_t'(index_q)),
      .write_data_i(store_data_i),
      .read_i,
      .read_address_i(address_t'(head_q) + address_t'(read_word_i)),
      .read_data_o
  );

endmodule
