// Tests a reorder buffer alone, with packets that come late, twice or far too early, while the
// PSN wraps. The checker is told each input and each output, and knows no cycles.
module rob_tb;
  import mrc_dv_pkg::*;

  // Records take numbers wider than the pins.
  /* verilator lint_off WIDTH */

  localparam logic [23:0] FirstPsn = 24'hff_fe00;

  logic clk_i = 0, rst_ni = 0, valid_i = 0, has_immediate_i;
  logic release_o, done_o, duplicate_o, beyond_o;
  logic [23:0] psn_i, cack_o;
  logic [31:0] immediate_i, immediate_o;
  logic [63:0] bitmap_o;

  initial forever #1ns clk_i = !clk_i;

  example_rob #(.FIRST_PSN(FirstPsn)) dut (.*);

  mrc_component buffer;

  function automatic void watch();
    mrc_record seen;
    if (valid_i) begin
      seen = mrc_new("packet");
      seen.set("psn", psn_i);
      if (has_immediate_i) seen.set("immediate", immediate_i);
      buffer.push(seen);
    end
    if (release_o) begin
      seen = mrc_new("release");
      seen.set("immediate", immediate_o);
      buffer.push(seen);
    end
    if (done_o) begin
      seen = mrc_new("arrival");
      seen.set_text("verdict", "accepted");
      if (duplicate_o) seen.set_text("verdict", "duplicate");
      if (beyond_o) seen.set_text("verdict", "beyond_window");
      seen.set("cack_psn", cack_o);
      buffer.push(seen);

      buffer.push(mrc_new("sack_request"));
      seen = mrc_new("sack");
      seen.set("sack_offset", 1);
      seen.set("sack_bitmap", bitmap_o);
      buffer.push(seen);
    end
  endfunction

  always @(posedge clk_i) if (rst_ni) watch();

  initial begin
    mrc_record settings;
    settings = mrc_new("reorder_buffer");
    settings.set("first_psn", FirstPsn);
    settings.set("max_wimm_dest", 128);
    buffer = new(settings);

    #10ns rst_ni = 1;
    repeat (20_000) begin
      @(negedge clk_i);
      psn_i = cack_o - 2 + $urandom % ($urandom % 4 == 0 ? 160 : 12);
      {has_immediate_i, immediate_i} = {psn_i % 5 == 0, 8'hab, psn_i};
      valid_i = 1;
      @(negedge clk_i) valid_i = 0;
      while (!done_o) @(negedge clk_i);
    end
    @(negedge clk_i) buffer.conclude();
    $finish;
  end

endmodule
