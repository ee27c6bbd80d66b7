// Watches an AXI4-Stream of Ethernet frames, and pushes each to the components that listen to its
// NAME (see mrc_listen). It drives nothing, so it can be bound into a design.
//
// Lane 0 is first on the wire. Any lane may be empty, and a frame that reset cuts is dropped.
/* verilator lint_off TIMESCALEMOD */
module mrc_dv_monitor
  import mrc_dv_pkg::*;
#(
    parameter string NAME = "tx",
    parameter int BYTES = 8,  // Lanes in a beat: any number.
    parameter bit SENT = 1,  // The design sends these frames. With 0, it receives them.
    parameter bit INTERLEAVED = 0  // Beats of different planes may alternate.
) (
    input logic               clk_i,
    input logic               rst_ni,
    input logic               tvalid_i,
    input logic               tready_i,
    input logic [8*BYTES-1:0] tdata_i,
    input logic [  BYTES-1:0] tkeep_i,
    input logic               tlast_i,
    input logic [        7:0] plane_i,   // Read on the last beat, or if INTERLEAVED on each.
    input logic               bad_i      // The frame's FCS is bad; read on the last beat.
);

  // No other process reads these variables, so blocking assignments cannot race.
  /* verilator lint_off BLKSEQ */
  mrc_bytes_t frame;
  mrc_bytes_t partial_frames[256];  // The unfinished frame of each other plane.
  bit [7:0] plane;

  function automatic void take_beat();
    string kind = "received";
    if (SENT) kind = "sent";
    if (INTERLEAVED && plane_i != plane) begin
      partial_frames[plane] = frame;
      frame = partial_frames[plane_i];
      plane = plane_i;
    end
    if ($isunknown({tkeep_i, tlast_i})) $error("mrc_dv: tkeep or tlast of %s is unknown", NAME);
    for (int lane = 0; lane < BYTES; lane++) begin
      if (tkeep_i[lane]) begin
        if ($isunknown(tdata_i[8*lane+:8])) $error("mrc_dv: lane %0d of %s is unknown", lane, NAME);
        frame.push_back(tdata_i[8*lane+:8]);
      end
    end
    if (tlast_i) begin
      mrc_publish(NAME, kind, frame, plane_i, bad_i);
      frame.delete();
    end
  endfunction

  always @(posedge clk_i) begin
    if (!rst_ni) begin
      frame.delete();
      if (INTERLEAVED) for (int other = 0; other < 256; other++) partial_frames[other].delete();
    end else if (tvalid_i && tready_i) begin
      take_beat();
    end
  end
  /* verilator lint_on BLKSEQ */

endmodule
