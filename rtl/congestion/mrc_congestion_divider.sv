// Divides a bit a cycle, rounding down. A quotient that does not fit becomes all ones.
//
// The dividend is taken with `start_i`, and the divisor must hold from then on. The quotient is
// ready `Width` + 1 cycles after the start, and holds until the next.
module mrc_congestion_divider #(
    parameter int Width = 24
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic               start_i,
    input  logic [2*Width-1:0] dividend_i,
    input  logic [  Width-1:0] divisor_i,
    output logic [  Width-1:0] quotient_o
);

  typedef logic [$clog2(Width+1)-1:0] count_t;

  count_t bits_left_q;
  logic [Width-1:0] remainder_q;
  logic overflows_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) bits_left_q <= '0;
    else if (start_i) bits_left_q <= count_t'(Width);
    else if (bits_left_q != '0) bits_left_q <= bits_left_q - 1'b1;
  end

  // The low half of the dividend shifts out of `quotient_o` as the quotient shifts in.
  always_ff @(posedge clk_i) begin
    if (start_i) begin
      {remainder_q, quotient_o} <= dividend_i;
      overflows_q <= dividend_i[2*Width-1:Width] >= divisor_i;
    end else if (bits_left_q != '0) begin
      automatic logic [Width:0] shifted = {remainder_q, quotient_o[Width-1]};
      automatic logic [Width:0] reduced = shifted - {1'b0, divisor_i};
      automatic logic fits = !reduced[Width];

      remainder_q <= Width'(fits ? reduced : shifted);
      quotient_o  <= {quotient_o[Width-2:0], fits || overflows_q};
    end
  end

endmodule
