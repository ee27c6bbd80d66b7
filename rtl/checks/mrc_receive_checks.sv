// Checks that the parser, the RX buffer and the placer agree about which words are held.
module mrc_receive_checks #(
    parameter int Words = 1024  // Beats in the RX buffer.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic [31:0] used_i,         // The words that kept frames hold.
    input logic [6:0]  freed_words_i,
    input logic        keeps_i,        // A frame's last beat is stored, and the frame is kept.
    input logic        has_buffer_i,   // The frame being stored has room.
    input logic        read_i          // The placer reads a word.
);

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      NeverOverfilled : assert (used_i <= 32'(Words))
      else $error("The RX buffer holds more words than it has");
      FreesOnlyHeldWords : assert (32'(freed_words_i) <= used_i)
      else $error("The placer freed more words than the RX buffer holds");
      if (keeps_i)
        KeepsOnlyStoredFrames : assert (has_buffer_i)
        else $error("The parser kept a frame that the RX buffer had no room for");
      if (read_i)
        NoReadWhenEmpty : assert (used_i != '0)
        else $error("The placer read an empty RX buffer");
    end
  end

endmodule

bind mrc_rx_buffer mrc_receive_checks #(.Words(Words)) u_checks (
    .clk_i,
    .rst_ni,
    .used_i(32'(used)),
    .freed_words_i,
    .keeps_i(store_i && store_last_i && keep_i),
    .has_buffer_i(has_buffer_o),
    .read_i
);
