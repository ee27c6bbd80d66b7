// Ends the run at an X on an output channel: in its valid, or in a payload that is valid.
//
// It also fails at the end if the channel never carried anything, as that would show nothing.
module mrc_known #(
    parameter Name = "",
    parameter int Width = 1,
    parameter bit MayStayIdle = 0  // The run is known to give the channel nothing.
) (
    input logic             valid_i,
    input logic [Width-1:0] data_i
);

  int offers = 0;

  always @(posedge mrc_four_state.clk_i) begin
    if (mrc_four_state.rst_ni) begin
      if (^valid_i === 1'bx || valid_i && ^data_i === 1'bx) begin
        $fatal(1, "cycle %0d: %0s has an X: valid %b, payload %h", mrc_four_state.cycle, Name,
               valid_i, data_i);
      end
      offers += int'(valid_i);
    end
  end

  always @(mrc_four_state.ended) begin
    if (offers == 0 && !MayStayIdle) $fatal(1, "%0s was never valid", Name);
  end

endmodule
