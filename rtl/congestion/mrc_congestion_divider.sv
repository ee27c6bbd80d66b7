// Divides a bit a cycle, rounding down. A quotient that does not fit becomes all ones.
//
// The dividend is taken with `start_i`, and the divisor must hold from then on. The quotient is
// ready `Width` + 1 cycles after the start, and holds until the next.
module mrc_congestion_divider #(
    parameter int Width = 24  // Bits in the divisor and in the quotient.
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic               start_i,
    input  logic [2*Width-1:0] dividend_i,
    input  logic [  Width-1:0] divisor_i,
    output logic [  Width-1:0] quotient_o
);

  typedef logic [$clog2(Width+1)-1:0] count_t;

  count_t bits_left_q, bits_left_d;
  logic [Width-1:0] remainder_q, remainder_d, quotient_d;
  logic [Width:0] shifted, reduced;
  logic fits, overflows_q, overflows_d;

  // The low half of the dividend shifts out of `quotient_o` as the quotient shifts in.
  assign shifted = {remainder_q, quotient_o[Width-1]};
  assign reduced = shifted - {1'b0, divisor_i};
  assign fits = !reduced[Width];

  always_comb begin
    bits_left_d = bits_left_q;
    remainder_d = remainder_q;
    quotient_d  = quotient_o;
    overflows_d = overflows_q;
    if (start_i) begin
      bits_left_d = count_t'(Width);
      {remainder_d, quotient_d} = dividend_i;
      overflows_d = dividend_i[2*Width-1:Width] >= divisor_i;
    end else if (bits_left_q != '0) begin
      bits_left_d = bits_left_q - 1'b1;
      remainder_d = Width'(fits ? reduced : shifted);
      quotient_d  = {quotient_o[Width-2:0], fits || overflows_q};
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) bits_left_q <= '0;
    else bits_left_q <= bits_left_d;
    remainder_q <= remainder_d;
    quotient_o  <= quotient_d;
    overflows_q <= overflows_d;
  end

endmodule
