// Drives an AXI4-Stream of Ethernet frames into a design, for mrc_bench or the UVM agent. A monitor
// inside publishes each frame as `received`, under the same NAME.
//
// Lane 0 is first on the wire, and only a frame's last beat has empty lanes. Reset cuts a frame.
// For a design with a stream for each plane, use one driver for each, all with the same NAME.
/* verilator lint_off TIMESCALEMOD */
module mrc_dv_driver
  import mrc_bench_pkg::*;
#(
    parameter string NAME = "rx",
    parameter int BYTES = 8,  // Lanes in a beat: any number.
    parameter int PLANE = -1,  // The only plane that this stream carries, or -1 for all.
    parameter int IDLE_PERCENT = 0  // The chance of an idle cycle in place of a beat.
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    output logic               tvalid_o,
    input  logic               tready_i,
    output logic [8*BYTES-1:0] tdata_o,
    output logic [  BYTES-1:0] tkeep_o,
    output logic               tlast_o,
    output logic [        7:0] plane_o,
    output logic               bad_o      // The frame's FCS is bad; set on the last beat.
);

  if (IDLE_PERCENT < 0 || IDLE_PERCENT > 99) begin : gen_bad_idle_percent
    $fatal(1, "IDLE_PERCENT must be from 0 to 99");
  end

  mrc_stream_driver stream = new(NAME, PLANE);

  task automatic begin_beat();
    mrc_dv_pkg::mrc_bytes_t data;
    bit [8*BYTES-1:0] lanes = '0;
    bit [7:0] plane;
    bit is_last, is_bad;
    stream.take_beat(BYTES, data, plane, is_last, is_bad);
    for (int lane = 0; lane < data.size(); lane++) lanes[8*lane+:8] = data[lane];
    {tvalid_o, tdata_o, tlast_o, plane_o, bad_o} <= {1'b1, lanes, is_last, plane, is_bad};
    tkeep_o <= ~({BYTES{1'b1}} << data.size());
  endtask

  always @(posedge clk_i) begin
    stream.count_cycle();
    if (rst_ni !== 1'b1) begin
      {tvalid_o, tdata_o, tkeep_o, tlast_o, plane_o, bad_o} <= '0;
      stream.end_frame();
    end else if (tvalid_o !== 1'b1 || tready_i) begin
      tvalid_o <= 1'b0;
      if (tvalid_o && tlast_o) begin
        stream.end_frame();
      end else if (stream.has_beat()) begin
        if (int'($urandom % 100) >= IDLE_PERCENT) begin_beat();
      end
    end
  end

  mrc_dv_monitor #(
      .NAME (NAME),
      .BYTES(BYTES),
      .SENT (0)
  ) monitor (
      .clk_i,
      .rst_ni,
      .tvalid_i(tvalid_o),
      .tready_i,
      .tdata_i(tdata_o),
      .tkeep_i(tkeep_o),
      .tlast_i(tlast_o),
      .plane_i(plane_o),
      .bad_i(bad_o)
  );

endmodule
