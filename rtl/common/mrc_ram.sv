// A RAM with one write port and one synchronous read port. It is not cleared by reset.
//
// Data follows its address by 1 cycle, and holds until the next read. A read of the address that
// is being written returns garbage, as in many SRAMs; the write still takes effect.
module mrc_ram #(
    parameter int Width = 8,  // Bits in a word.
    parameter int Depth = 2   // Words.
) (
    input  logic                     clk_i,
    input  logic                     write_i,
    input  logic [$clog2(Depth)-1:0] write_address_i,
    input  logic [        Width-1:0] write_data_i,
    input  logic                     read_i,
    input  logic [$clog2(Depth)-1:0] read_address_i,
    output logic [        Width-1:0] read_data_o
);

  logic [Width-1:0] words_q[Depth];
  logic collides;

  assign collides = write_i && write_address_i == read_address_i;

  always_ff @(posedge clk_i) begin
    if (write_i) words_q[write_address_i] <= write_data_i;
    if (read_i) read_data_o <= collides ? 'x : words_q[read_address_i];
  end

endmodule
