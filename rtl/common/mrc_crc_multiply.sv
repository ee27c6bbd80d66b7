// Multiplies a polynomial by x^Power, modulo the CRC-32 polynomial. Power may be negative.
//
// Bits are in wire order: bit 0 is the highest term. It is combinational: each nibble's product
// comes from a constant table, and a balanced tree adds them. That makes the same gates as an XOR
// matrix, but a simulator works on all 32 bits of the product at once.
module mrc_crc_multiply #(
    parameter int Width = 32,  // A power of 2, from 32.
    parameter int Power = 0
) (
    input  logic             enable_i,  // While low, the product is 0 and costs no simulation time.
    input  logic [Width-1:0] value_i,
    output logic [     31:0] product_o
);

  localparam int Quads = Width / 32;
  localparam logic [31:0] Polynomial = 32'hEDB88320;
  localparam logic [31:0] One = 32'h80000000;

  // The product of each value of one nibble, indexed by its complement. Yosys takes a table for a
  // ROM, and would move a register that drove the index directly to the table's wider output.
  typedef logic [15:0][31:0] table_t;
  typedef table_t [Quads-1:0][7:0] tables_t;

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

  function automatic tables_t tabulate();
    tables_t tables;
    table_t [7:0] of_quad;
    table_t of_nibble;
    logic [31:0] term = x_to_the(Power);
    for (int quad = Quads - 1; quad >= 0; quad--) begin
      for (int nibble = 7; nibble >= 0; nibble--) begin
        of_nibble = '0;
        for (int weight = 8; weight > 0; weight /= 2) begin
          for (int above = 0; above < 16; above += 2 * weight) begin
            of_nibble[15-above-weight] = of_nibble[15-above] ^ term;
          end
          term = times_x(term);
        end
        of_quad[nibble] = of_nibble;
      end
      tables[quad] = of_quad;
    end
    return tables;
  endfunction

  localparam tables_t Tables = tabulate();

  function automatic logic [31:0] product();
    logic [31:0] of_quads[Quads];
    logic [31:0] of_nibbles[8];
    for (int quad = 0; quad < Quads; quad++) begin
      logic [7:0][3:0] indices = ~value_i[32*quad+:32];
      for (int n = 0; n < 8; n++) begin
        table_t products = Tables[quad][n];
        of_nibbles[n] = products[indices[n]];
      end
      of_quads[quad] = ((of_nibbles[0] ^ of_nibbles[1]) ^ (of_nibbles[2] ^ of_nibbles[3])) ^
          ((of_nibbles[4] ^ of_nibbles[5]) ^ (of_nibbles[6] ^ of_nibbles[7]));
    end
    for (int span = 1; span < Quads; span *= 2) begin
      for (int quad = 0; quad < Quads; quad += 2 * span) of_quads[quad] ^= of_quads[quad+span];
    end
    return of_quads[0];
  endfunction

  always_comb begin
    product_o = '0;
    if (enable_i) product_o = product();
  end

endmodule
