// Multiplies a polynomial by x^Power, modulo the CRC-32 polynomial. Power may be negative.
//
// Bits are in wire order: bit 0 is the highest term. It is combinational: one XOR tree for each bit
// of the product.
module mrc_crc_multiply #(
    parameter int Width = 32,  // A multiple of 32.
    parameter int Power = 0
) (
    input  logic             enable_i,  // While low, the product is 0 and costs no simulation time.
    input  logic [Width-1:0] value_i,
    output logic [     31:0] product_o
);

  localparam logic [31:0] Polynomial = 32'hEDB88320;
  localparam logic [31:0] One = 32'h80000000;

  function automatic logic [31:0] times_x(logic [31:0] term);
    return term[0] ? term >> 1 ^ Polynomial : term >> 1;
  endfunction

  function automatic logic [31:0] over_x(logic [31:0] term);
    return term[31] ? (term ^ Polynomial) << 1 | 32'd1 : term << 1;
  endfunction

  function automatic logic [31:0] x_to_the(int power);
    logic [31:0] term = One;
    for (int n = 0; n < power; n++) term = times_x(term);
    for (int n = 0; n > power; n--) term = over_x(term);
    return term;
  endfunction

  localparam logic [31:0] Factor = x_to_the(Power);

  // The bits of the value that reach one bit of the product.
  function automatic logic [Width-1:0] taps(logic [4:0] product_bit);
    logic [Width-1:0] row = '0;
    logic [31:0] term = Factor;
    for (int n = Width - 1; n >= 0; n--) begin
      row[n] = term[product_bit];
      term   = times_x(term);
    end
    return row;
  endfunction

  for (genvar n = 0; n < 32; n++) begin : gen_bit
    localparam logic [Width-1:0] Taps = taps(5'(n));

    always_comb begin
      product_o[n] = 1'b0;
      if (enable_i) product_o[n] = ^(value_i & Taps);
    end
  end

endmodule
