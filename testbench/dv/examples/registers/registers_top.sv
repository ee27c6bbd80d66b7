// The part of mrc_nic that holds the registers, which builds in half the time of the whole.
module registers_top (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid, s_axil_rready,
    output logic        s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid,
    input  logic [11:0] s_axil_awaddr, s_axil_araddr,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_bresp, s_axil_rresp
);

  // Those of fpga100.
  localparam mrc_regs_pkg::sizes_t Sizes = '{
      beat_bytes: 64, planes: 4, qps: 16, window: 512, profiles: 4, evs: 64, sends: 64,
      receives: 32, immediates: 32, regions: 64, reads: 32, staging_bytes: 32768, rx_bytes: 32768,
      records: 4096
  };

  // The engines take each command at once, and do nothing else.
  /* verilator lint_off PINMISSING */
  mrc_control #(.Sizes(Sizes)) control (
      .clk_i, .rst_ni, .command_ready_i('1),
      .axil_i({
        s_axil_awvalid, s_axil_awaddr, s_axil_wvalid, s_axil_wdata, s_axil_wstrb, s_axil_bready,
        s_axil_arvalid, s_axil_araddr, s_axil_rready
      }),
      .axil_o({
        s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_bresp,
        s_axil_arready, s_axil_rvalid, s_axil_rdata, s_axil_rresp
      })
  );
  /* verilator lint_on PINMISSING */

endmodule
