// Multiplies a polynomial by x^Power, modulo the CRC-32 polynomial. Power may be negative.
//
// Bits are in wire order: bit 0 is the highest term. The logic is combinational: each nibble's
// product comes from a constant table, and a balanced tree adds them. That makes the same gates as
// an XOR matrix, but a simulator works on all 32 bits of the product at once.
module mrc_crc_multiply #(
    parameter int Width = 32,  // A power of 2, from 32.
    parameter int Power = 0    // The exponent of x.
) (
    input  logic             enable_i,  // While low, the product is 0 and costs no simulation time.
    input  logic [Width-1:0] value_i,
    output logic [     31:0] product_o
);

  localparam int Dwords = Width / 32;
  localparam logic [31:0] Polynomial = 32'hEDB88320;
  localparam logic [31:0] One = 32'h80000000;

  // The product of each value of one nibble, indexed by its complement. Yosys takes a table for a
  // ROM, and would move a register that drove the index directly to the table's wider output.
  typedef logic [15:0][31:0] table_t;
  typedef table_t [Dwords-1:0][7:0] tables_t;

  function automatic logic [31:0] times_x(logic [31:0] term);
    return term[0] ? term >> 1 ^ Polynomial : term >> 1;
  endfunction

  function automatic logic [31:0] over_x(logic [31:0] term);
    return term[31] ? (term ^ Polynomial) << 1 | 32'd1 : term << 1;
  endfunction

  function automatic logic [31:0] x_power(int power);
    logic [31:0] term = One;
    for (int n = 0; n < power; n++) term = times_x(term);
    for (int n = 0; n > power; n--) term = over_x(term);
    return term;
  endfunction

  function automatic tables_t build_tables();
    tables_t tables;
    table_t [7:0] dword_tables;
    table_t entries;
    logic [31:0] term = x_power(Power);
    for (int dword = Dwords - 1; dword >= 0; dword--) begin
      for (int nibble = 7; nibble >= 0; nibble--) begin
        entries = '0;
        for (int weight = 8; weight > 0; weight /= 2) begin
          for (int above = 0; above < 16; above += 2 * weight) begin
            entries[15-above-weight] = entries[15-above] ^ term;
          end
          term = times_x(term);
        end
        dword_tables[nibble] = entries;
      end
      tables[dword] = dword_tables;
    end
    return tables;
  endfunction

  localparam tables_t Tables = build_tables();

  function automatic logic [31:0] product(logic [Width-1:0] value);
    logic [31:0] sums[Dwords];
    logic [31:0] terms[8];
    for (int dword = 0; dword < Dwords; dword++) begin
      logic [7:0][3:0] indices = ~value[32*dword+:32];
      for (int n = 0; n < 8; n++) begin
        table_t products = Tables[dword][n];
        terms[n] = products[indices[n]];
      end
      sums[dword] = ((terms[0] ^ terms[1]) ^ (terms[2] ^ terms[3])) ^
          ((terms[4] ^ terms[5]) ^ (terms[6] ^ terms[7]));
    end
    for (int span = 1; span < Dwords; span *= 2) begin
      for (int dword = 0; dword < Dwords; dword += 2 * span) sums[dword] ^= sums[dword+span];
    end
    return sums[0];
  endfunction

  always_comb begin
    product_o = '0;
    if (enable_i) product_o = product(value_i);
  end

endmodule
