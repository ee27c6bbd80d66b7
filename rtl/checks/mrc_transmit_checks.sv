// Checks that frames leave whole, and that staging is neither lost nor freed twice.
module mrc_transmit_checks #(
    parameter int BeatBytes = 128,     // Width of every stream.
    parameter int StagingWords = 1024  // Size of staging, in beats.
) (
    input logic                              clk_i,
    input logic                              rst_ni,
    input logic                              tx_valid_i,
    input logic                              tx_ready_i,
    input logic                              tx_last_i,
    input logic [             BeatBytes-1:0] tx_keep_i,
    input logic [                       2:0] tx_plane_i,
    input logic [$clog2(StagingWords+1)-1:0] free_words_i,  // Staging that is not reserved.
    input logic                              read_valid_i
);

  logic in_frame_q;
  logic [2:0] plane_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) in_frame_q <= 1'b0;
    else if (tx_valid_i && tx_ready_i) in_frame_q <= !tx_last_i;
  end

  always_ff @(posedge clk_i) plane_q <= tx_plane_i;

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      if (in_frame_q)
        FrameHasNoGaps : assert (tx_valid_i)
        else $error("the queue of beats ran dry inside a frame");
      if (in_frame_q)
        FrameKeepsItsPlane : assert (tx_plane_i == plane_q)
        else $error("the plane changed inside a frame");
      if (tx_valid_i)
        OnlyTheLastBeatIsShort : assert (tx_last_i || tx_keep_i == '1)
        else $error("a beat before the last of its frame is not full");
      StagingIsFreedOnce : assert (int'(free_words_i) <= StagingWords)
      else $error("more staging words are free than exist");
      if (read_valid_i)
        ReadDataHasAReservation : assert (int'(free_words_i) < StagingWords)
        else $error("read data came with no staging reserved");
    end
  end

endmodule

bind mrc_transmit mrc_transmit_checks #(
    .BeatBytes(BeatBytes),
    .StagingWords(StagingWords)
) u_checks (
    .clk_i,
    .rst_ni,
    .tx_valid_i(tx_valid_o),
    .tx_ready_i,
    .tx_last_i(tx_last_o),
    .tx_keep_i(tx_keep_o),
    .tx_plane_i(tx_plane_o),
    .free_words_i(u_payload_fetch.free_words),
    .read_valid_i
);
