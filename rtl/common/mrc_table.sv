// An mrc_ram for a table that software writes while packets look it up. A read of the address that
// is being written returns the old word.
//
// Each write reaches the RAM one cycle late, and a read that meets it there takes a bypass.
module mrc_table #(
    parameter int Width = 8,  // Bits in a word.
    parameter int Depth = 2   // Words.
) (
    input  logic                     clk_i,
    input  logic                     write_i,
    input  logic [$clog2(Depth)-1:0] write_address_i,
    input  logic [        Width-1:0] write_data_i,
    input  logic                     read_i,
    input  logic [$clog2(Depth)-1:0] read_address_i,
    output logic [        Width-1:0] read_data_o       // From the next cycle, until the next read.
);

  logic [$clog2(Depth)-1:0] write_address_q;
  logic [Width-1:0] write_data_q, stored, bypass_q;
  logic write_q, use_bypass_q;

  mrc_ram #(.Width(Width), .Depth(Depth)) u_words (
      .clk_i,
      .write_i(write_q),
      .write_address_i(write_address_q),
      .write_data_i(write_data_q),
      .read_i,
      .read_address_i,
      .read_data_o(stored)
  );

  always_ff @(posedge clk_i) begin
    write_q <= write_i;
    if (write_i) {write_address_q, write_data_q} <= {write_address_i, write_data_i};
    if (read_i) use_bypass_q <= write_q && write_address_q == read_address_i;
    if (read_i && write_q) bypass_q <= write_data_q;
  end

  assign read_data_o = use_bypass_q ? bypass_q : stored;

endmodule
