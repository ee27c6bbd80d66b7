// The key that holds each index of the region table, so that no command touches another's region.
//
// The answer to a look-up is on the outputs from the next cycle, until the next look-up.
module mrc_region_keys #(
    parameter int Regions = 256  // Entries in the table of memory regions.
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic [31:0] key_i,       // Holds from its look-up until its write.
    input  logic        look_up_i,
    input  logic        write_i,
    input  logic        present_i,   // The write sets the key, rather than clearing it.
    output logic        held_o,      // The key has a region.
    output logic        collides_o   // Another key has its index.
);

  localparam int IndexBits = $clog2(Regions);

  logic [Regions-1:0] present_q;
  logic found_q;
  logic [31:IndexBits] tag;

  mrc_ram #(.Width(32 - IndexBits), .Depth(Regions)) u_tags (
      .clk_i,
      .write_i,
      .write_address_i(key_i[IndexBits-1:0]),
      .write_data_i(key_i[31:IndexBits]),
      .read_i(look_up_i),
      .read_address_i(key_i[IndexBits-1:0]),
      .read_data_o(tag)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) present_q <= '0;
    else if (write_i) present_q[key_i[IndexBits-1:0]] <= present_i;
  end

  always_ff @(posedge clk_i) if (look_up_i) found_q <= present_q[key_i[IndexBits-1:0]];

  assign held_o = found_q && tag == key_i[31:IndexBits];
  assign collides_o = found_q && tag != key_i[31:IndexBits];

endmodule
