// A copy of the table of memory regions, and the check of one access against it (RSP-7).
//
// One check a cycle; its result is on the outputs 2 cycles later. A check sees the table as it was
// when the cycle of the check began.
module mrc_regions
  import mrc_pkg::*;
#(
    parameter int Regions = 256  // Entries in the table of memory regions.
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  region_write_t        write_i,     // A change to the table.
    input  logic                 check_i,     // Checks the access on the next three ports.
    input  logic          [31:0] key_i,
    input  logic          [63:0] address_i,
    input  logic          [31:0] length_i,    // In bytes.
    input  domain_t              domain_i,    // The QP's domain, in the cycle after the check.
    output logic                 readable_o,  // The key's region holds the range.
    output logic                 writable_o   // Readable, and peers may write to the region.
);

  localparam int IndexBits = $clog2(Regions);

  typedef struct packed {
    logic [31:IndexBits] tag;
    logic [63:0] base;
    logic [64:0] limit;
    logic remote_write;
    domain_t domain;
  } region_t;

  logic [Regions-1:0] present_q;
  logic found_q, holds;
  region_t region;
  logic [31:IndexBits] tag_q;
  logic [63:0] first_q;
  logic [64:0] limit, limit_q;  // One past the last byte of the access.

  mrc_table #(.Width($bits(region_t)), .Depth(Regions)) u_table (
      .clk_i,
      .write_i(write_i.write),
      .write_address_i(write_i.key[IndexBits-1:0]),
      .write_data_i({
        write_i.key[31:IndexBits], write_i.base, write_i.limit, write_i.remote_write, write_i.domain
      }),
      .read_i(check_i),
      .read_address_i(key_i[IndexBits-1:0]),
      .read_data_o(region)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) present_q <= '0;
    else if (write_i.write) present_q[write_i.key[IndexBits-1:0]] <= write_i.present;
  end

  assign limit = 65'(address_i) + 65'(length_i);
  assign holds = found_q && region.tag == tag_q && region.domain == domain_i &&
      first_q >= region.base && limit_q <= region.limit;

  always_ff @(posedge clk_i) begin
    if (check_i) begin
      found_q <= present_q[key_i[IndexBits-1:0]];
      tag_q   <= key_i[31:IndexBits];
      first_q <= address_i;
      limit_q <= limit;
    end
    readable_o <= holds;
    writable_o <= holds && region.remote_write;
  end

endmodule
