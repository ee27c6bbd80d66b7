// The saturating counters of one trace port, one for each code.
//
// At most one rises in a cycle, so they share an adder and sit in a register file. Reset clears a
// mask, not the file. A read is combinational.
module mrc_counter_bank
  import mrc_host_pkg::increment_t;
  import mrc_regs_pkg::*;
#(
    parameter address_t Base  = '0,  // The address of code 0's counter; a multiple of 64.
    parameter int       Count = 16   // The number of codes; at most 16.
) (
    input  logic              clk_i,
    input  logic              rst_ni,
    input  increment_t        increment_i,  // The counter that rises in this cycle.
    input  logic              read_i,
    input  address_t          address_i,    // The register being read.
    output logic              hit_o,        // One of these counters is being read.
    output logic       [31:0] value_o       // The counter's value, or else 0.
);

  logic [31:0] counts_q[16];
  logic [15:0] counted_q;  // Which entries of `counts_q` have been written since reset.
  logic [31:0] count, count_d;  // Of the counter that `increment_i` names.
  logic [3:0] code;

  assign count = counted_q[increment_i.code] ? counts_q[increment_i.code] : '0;
  assign count_d = count + 1'b1;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) counted_q <= '0;
    else if (increment_i.valid) counted_q[increment_i.code] <= 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (increment_i.valid) begin
      if (count != '1) counts_q[increment_i.code] <= count_d;
    end
  end

  assign code = address_i[5:2];

  always_comb begin
    hit_o   = 1'b0;
    value_o = '0;
    if (read_i) begin
      hit_o = address_i == {Base[11:6], code, 2'b00} && int'(code) < Count;
      if (hit_o && counted_q[code]) value_o = counts_q[code];
    end
  end

endmodule
