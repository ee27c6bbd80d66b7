// Stands in for rtl/common/mrc_ram.sv in timing: a macro, with a cell for each of its pins.
// liberty.py gives the cells their setup and access times.
module mrc_ram #(
    parameter int Width = 8,
    parameter int Depth = 2
) (
    input  logic                     clk_i,
    input  logic                     write_i,
    input  logic [$clog2(Depth)-1:0] write_address_i,
    input  logic [        Width-1:0] write_data_i,
    input  logic                     read_i,
    input  logic [$clog2(Depth)-1:0] read_address_i,
    output logic [        Width-1:0] read_data_o
);

  localparam int MaxSmallDepth = 256;
  localparam int Inputs = 2 + 2 * $clog2(Depth) + Width;

  logic [Inputs-1:0] inputs;

  assign inputs = {write_i, read_i, write_address_i, read_address_i, write_data_i};

  for (genvar pin = 0; pin < Inputs; pin++) begin : gen_input
    (* keep *) ram_input pin_cell (.CLK(clk_i), .D(inputs[pin]));
  end

  for (genvar pin = 0; pin < Width; pin++) begin : gen_output
    if (Depth <= MaxSmallDepth) begin : gen_small
      (* keep *) small_ram_output pin_cell (.CLK(clk_i), .Q(read_data_o[pin]));
    end else begin : gen_large
      (* keep *) large_ram_output pin_cell (.CLK(clk_i), .Q(read_data_o[pin]));
    end
  end

endmodule
