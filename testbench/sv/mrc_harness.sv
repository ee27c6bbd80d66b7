// Surrounds mrc_nic with a host that never stalls, and MACs that drain each frame at once.
//
// This and mrc_set_up are all that know the NIC. For another, write a module with these ports
// that tells mrc_events_pkg what the device does.
module mrc_harness
  import mrc_export_pkg::*;
  import mrc_events_pkg::*;
#(
    parameter int PRESET = 0,
    parameter int BEAT_BYTES = 128,
    parameter int PLANES = 8,
    parameter int CYCLE_PS = 1000
) (
    input  logic clk_i,
    input  logic start_i,     // The tables of mrc_export_pkg are loaded.
    output logic connected_o, // The QP is in RTS, with its EVs and regions.

    // A work request holds until it is taken, and is followed by an idle cycle.
    input  logic  work_valid_i,
    input  work_t work_i,
    output logic  work_taken_o,

    // Frames for the device, which cannot refuse a beat.
    input logic                    rx_valid_i,
    input logic [8*BEAT_BYTES-1:0] rx_data_i,
    input logic [  BEAT_BYTES-1:0] rx_keep_i,
    input logic                    rx_last_i,
    input logic [             7:0] rx_plane_i
);

  // Event kinds above this are for the controller, and no vector looks at them.
  localparam logic [5:0] LastEvEvent = 33;

  typedef struct packed {
    logic [63:0] address;
    logic [12:0] length;
  } request_t;

  logic [3:0] reset_cycles;
  logic rst_n;
  initial reset_cycles = '0;
  assign rst_n = &reset_cycles;
  always @(posedge clk_i) if (start_i && !rst_n) reset_cycles <= reset_cycles + 1'b1;

  logic [23:0] qpn;
  logic awvalid, awready, wvalid, wready, bvalid;
  logic [11:0] awaddr;
  logic [31:0] wdata;
  logic [1:0] bresp;

  mrc_set_up #(
      .CYCLE_PS(CYCLE_PS)
  ) set_up (
      .clk_i,
      .rst_ni(rst_n),
      .done_o(connected_o),
      .qpn_o(qpn),
      .m_axil_awvalid(awvalid),
      .m_axil_awready(awready),
      .m_axil_awaddr(awaddr),
      .m_axil_wvalid(wvalid),
      .m_axil_wready(wready),
      .m_axil_wdata(wdata),
      .m_axil_bvalid(bvalid),
      .m_axil_bresp(bresp)
  );

  logic tx_valid, tx_last;
  logic [8*BEAT_BYTES-1:0] tx_data;
  logic [BEAT_BYTES-1:0] tx_keep;
  logic [2:0] tx_plane;
  logic [PLANES-1:0] credit;

  logic work_ready, work_sent, result_valid;
  logic [2:0] result_status;

  logic completion_valid, event_valid;
  logic [4:0] completion_status;
  logic [1:0] completion_opcode;
  logic [63:0] completion_wr_id;
  logic [31:0] completion_length, completion_immediate;
  logic [5:0] event_kind;
  logic [23:0] completion_qpn, event_qpn;

  request_t read_request, write_request;
  logic read_request_valid, read_valid, read_last;
  logic write_request_valid, write_valid, write_last, write_done;
  logic [8*BEAT_BYTES-1:0] read_data, write_data;
  logic [BEAT_BYTES-1:0] write_keep;

  // Outputs that no vector looks at are left open, the traces among them.
  /* verilator lint_off PINMISSING */
  mrc_nic #(
      .PRESET(PRESET),
      .BEAT_BYTES(BEAT_BYTES),
      .PLANES(PLANES)
  ) nic (
      .clk_i,
      .rst_ni(rst_n),

      .m_axis_tx_tvalid(tx_valid),
      .m_axis_tx_tready(1'b1),
      .m_axis_tx_tdata(tx_data),
      .m_axis_tx_tkeep(tx_keep),
      .m_axis_tx_tlast(tx_last),
      .m_axis_tx_tdest(tx_plane),
      .port_up_i({PLANES{1'b1}}),
      .tx_credit_i(credit),

      .s_axis_rx_tvalid(rx_valid_i),
      .s_axis_rx_tdata(rx_data_i),
      .s_axis_rx_tkeep(rx_keep_i),
      .s_axis_rx_tlast(rx_last_i),
      .s_axis_rx_tid(3'(rx_plane_i)),
      .s_axis_rx_tuser(1'b0),

      .work_valid_i(work_valid_i && !work_sent),
      .work_ready_o(work_ready),
      .work_opcode_i(2'(work_i.opcode)),
      .work_qpn_i(qpn),
      .work_wr_id_i(work_i.wr_id),
      .work_signalled_i(1'b1),
      .work_solicited_i(1'b0),
      .work_local_address_i(work_i.local_address),
      .work_lkey_i(work_i.lkey),
      .work_length_i(work_i.length),
      .work_remote_address_i(work_i.remote_address),
      .work_rkey_i(work_i.rkey),
      .work_immediate_i(work_i.immediate),
      .result_valid_o(result_valid),
      .result_ready_i(1'b1),
      .result_status_o(result_status),

      .completion_valid_o(completion_valid),
      .completion_ready_i(1'b1),
      .completion_status_o(completion_status),
      .completion_opcode_o(completion_opcode),
      .completion_qpn_o(completion_qpn),
      .completion_wr_id_o(completion_wr_id),
      .completion_length_o(completion_length),
      .completion_immediate_o(completion_immediate),
      .event_valid_o(event_valid),
      .event_ready_i(1'b1),
      .event_kind_o(event_kind),
      .event_qpn_o(event_qpn),

      .read_request_valid_o(read_request_valid),
      .read_request_ready_i(1'b1),
      .read_request_address_o(read_request.address),
      .read_request_length_o(read_request.length),
      .s_axis_read_tvalid(read_valid),
      .s_axis_read_tdata(read_data),
      .s_axis_read_tlast(read_last),
      .s_axis_read_tuser(1'b0),

      .write_request_valid_o(write_request_valid),
      .write_request_ready_i(1'b1),
      .write_request_address_o(write_request.address),
      .write_request_length_o(write_request.length),
      .m_axis_write_tvalid(write_valid),
      .m_axis_write_tready(1'b1),
      .m_axis_write_tdata(write_data),
      .m_axis_write_tkeep(write_keep),
      .m_axis_write_tlast(write_last),
      .write_response_valid_i(write_done),
      .write_response_error_i(1'b0),

      .s_axil_awvalid(awvalid),
      .s_axil_awready(awready),
      .s_axil_awaddr(awaddr),
      .s_axil_wvalid(wvalid),
      .s_axil_wready(wready),
      .s_axil_wdata(wdata),
      .s_axil_wstrb(4'hf),
      .s_axil_bvalid(bvalid),
      .s_axil_bready(1'b1),
      .s_axil_bresp(bresp),
      .s_axil_arvalid(1'b0),
      .s_axil_araddr(12'h0),
      .s_axil_rready(1'b1)
  );
  /* verilator lint_on PINMISSING */

  assign work_taken_o = result_valid;

  logic unused;
  assign unused = ^{work_i.first_psn, rx_plane_i[7:3]};

  request_t reads[$], writes[$];
  logic [7:0] write_bytes[$];
  int write_bursts[$];  // The bytes of each write whose last beat has come.
  int read_offset = 0, burst_bytes = 0;

  function automatic void watch_host();
    if (result_valid && result_status != 0) begin
      fail($sformatf("the NIC refused a work request, with status %0d", result_status));
    end
    if (completion_valid) begin
      log_completion(completion_opcode == 2'(PostReceive), completion_wr_id, 8'(completion_status),
                     completion_length, completion_immediate);
      if (completion_qpn != qpn) fail("a completion came for another QP");
    end
    if (event_valid && event_kind <= LastEvEvent) begin
      log_qp_event(8'(event_kind));
      if (event_qpn != qpn || !(event_kind inside {1, 2, 3})) fail("nothing explains an event");
    end
  endfunction

  function automatic void watch_tx();
    for (int lane = 0; lane < BEAT_BYTES; lane++) begin
      if (tx_keep[lane]) log_frame_byte(tx_data[8*lane+:8]);
    end
    if (tx_last) log_frame(8'(tx_plane));
  endfunction

  function automatic void drive_read_beat();
    logic [63:0] start = reads[0].address + 64'(read_offset);
    for (int lane = 0; lane < BEAT_BYTES; lane++) read_data[8*lane+:8] = fetch(start + 64'(lane));
    read_offset += BEAT_BYTES;
    read_last = read_offset >= int'(reads[0].length);
    if (read_last) begin
      read_offset = 0;
      void'(reads.pop_front());
    end
  endfunction

  function automatic void watch_write_data();
    for (int lane = 0; lane < BEAT_BYTES; lane++) begin
      if (write_keep[lane]) write_bytes.push_back(write_data[8*lane+:8]);
    end
    burst_bytes += $countones(write_keep);
    if (write_last) begin
      write_bursts.push_back(burst_bytes);
      burst_bytes = 0;
    end
  endfunction

  function automatic void execute_write();
    request_t request = writes.pop_front();
    int count = write_bursts.pop_front();
    if (count != int'(request.length)) fail("a memory write's data and length disagree");
    for (int i = 0; i < count; i++) store(request.address + 64'(i), write_bytes.pop_front());
    log_memory_write(request.address, count);
  endfunction

  always @(posedge clk_i) begin
    work_sent <= rst_n && work_valid_i && (work_sent || work_ready);
    credit <= rst_n && tx_valid && tx_last ? PLANES'(1) << tx_plane : '0;
  end

  // Every ready is high, so what the NIC offers now is taken at the next rising edge.
  initial begin
    {read_valid, write_done} = '0;
    forever begin
      @(negedge clk_i);
      if (rst_n) begin
        watch_host();
        if (tx_valid) watch_tx();

        read_valid = reads.size() != 0;
        if (read_valid) drive_read_beat();
        if (read_request_valid) reads.push_back(read_request);

        write_done = writes.size() != 0 && write_bursts.size() != 0;
        if (write_done) execute_write();
        if (write_request_valid) writes.push_back(write_request);
        if (write_valid) watch_write_data();
      end
    end
  end

endmodule
