// Checks that the parser, the RX buffer and the placer agree about which words are held.
module mrc_receive_checks #(
    parameter int Words = 1024
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic [31:0] used_i,
    input logic [ 6:0] freed_words_i,
    input logic        keeps_i,
    input logic        has_buffer_i,
    input logic        read_i
);

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      NeverOverfilled : assert (used_i <= 32'(Words));
      FreesOnlyHeldWords : assert (32'(freed_words_i) <= used_i);
      if (keeps_i) KeepsOnlyStoredFrames : assert (has_buffer_i);
      if (read_i) NoReadWhenEmpty : assert (used_i != '0);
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
