// The examples' design under test: mrc_nic in fpga100, made unlike the model by 256-bit streams,
// random delays on the links and in memory, and other settings. Its clock is 250 MHz.
//
// With +bug=ecn, it wipes the ECN mark off each IPv6 frame that it receives.
module example_nic (
    input logic clk,
    input logic rst_n,

    // Frames. `tid` and `tdest` are the plane.
    input  logic         s_axis_rx_tvalid,
    output logic         s_axis_rx_tready,
    input  logic [255:0] s_axis_rx_tdata,
    input  logic [ 31:0] s_axis_rx_tkeep,
    input  logic         s_axis_rx_tlast,
    input  logic [  2:0] s_axis_rx_tid,
    output logic         m_axis_tx_tvalid,
    input  logic         m_axis_tx_tready,
    output logic [255:0] m_axis_tx_tdata,
    output logic [ 31:0] m_axis_tx_tkeep,
    output logic         m_axis_tx_tlast,
    output logic [  2:0] m_axis_tx_tdest,

    // Calls to the firmware: see example_driver.
    input  logic         call_valid,
    output logic         call_ready,
    input  logic [191:0] call_name,
    input  logic [127:0] call_value,
    input  logic         call_last,

    // Completions, QP events and memory writes, each valid for one cycle.
    output logic        completion_valid,
    output logic        completion_receive,
    output logic [63:0] completion_wr_id,
    output logic [ 4:0] completion_status,
    output logic [31:0] completion_length,
    output logic [31:0] completion_immediate,
    output logic        qp_event_valid,
    output logic [ 5:0] qp_event_event,
    output logic        memory_write_valid,
    output logic [63:0] memory_write_address,
    output logic [12:0] memory_write_length
);

  logic rx_valid, rx_last, tx_valid, tx_last;
  logic [511:0] rx_data, tx_data, read_data, write_data;
  logic [63:0] rx_keep, tx_keep;
  logic [2:0] rx_plane, tx_plane, result_status;
  logic [3:0] tx_credit, port_up;

  logic awvalid, awready, wvalid, wready, bvalid, work_valid, work_ready, result_valid, event_valid;
  logic [1:0] bresp, work_opcode, completion_opcode;
  logic [11:0] awaddr;
  logic [23:0] qpn;
  logic [31:0] wdata, lkey, length, rkey, immediate;
  logic [63:0] wr_id, local_address, remote_address;

  logic read_valid, read_data_valid, read_data_last, write_valid, write_data_valid;
  logic [63:0] read_address, write_address;
  logic [12:0] read_length, write_length;

  assign completion_receive = completion_opcode == mrc_codes_pkg::WorkOpcodeReceive;
  // Events from 32 up report on paths, to a controller.
  assign qp_event_valid = event_valid && qp_event_event < 32;

  bit wipes_ecn;
  initial wipes_ecn = $test$plusargs("bug=ecn") != 0;

  // ---- Receive: two 256-bit beats become one of 512, with random stalls ----

  logic is_first_q, is_upper_q;

  always @(posedge clk) begin
    s_axis_rx_tready <= $urandom % 4 != 0;
    rx_valid <= 1'b0;
    if (!rst_n) begin
      {is_first_q, is_upper_q} <= 2'b10;
    end else if (s_axis_rx_tvalid && s_axis_rx_tready) begin
      rx_data[256*is_upper_q+:256] <= s_axis_rx_tdata;
      if (wipes_ecn && is_first_q && s_axis_rx_tdata[8*12+:8] == 8'h86) rx_data[8*15+4] <= 1'b0;
      rx_keep <= is_upper_q ? {s_axis_rx_tkeep, 32'hffff_ffff} : {32'h0, s_axis_rx_tkeep};
      rx_valid <= is_upper_q || s_axis_rx_tlast;
      {rx_last, rx_plane} <= {s_axis_rx_tlast, s_axis_rx_tid};
      is_first_q <= s_axis_rx_tlast;
      is_upper_q <= !is_upper_q && !s_axis_rx_tlast;
    end
  end

  // ---- Transmit: one beat becomes two, and the NIC's credits bound the queue ----

  logic [255+32+1+3:0] halves[$];
  logic has_upper;

  assign has_upper = tx_keep[32];

  always @(posedge clk) begin
    tx_credit <= '0;
    if (m_axis_tx_tvalid && m_axis_tx_tready) begin
      m_axis_tx_tvalid <= 1'b0;
      if (m_axis_tx_tlast) tx_credit <= 4'b1 << m_axis_tx_tdest;
    end
    if (halves.size() != 0 && (!m_axis_tx_tvalid || m_axis_tx_tready) && $urandom % 4 != 0) begin
      m_axis_tx_tvalid <= 1'b1;
      {m_axis_tx_tdata, m_axis_tx_tkeep, m_axis_tx_tlast, m_axis_tx_tdest} <= halves[0];
      void'(halves.pop_front());
    end
    if (tx_valid) begin
      halves.push_back({tx_data[255:0], tx_keep[31:0], tx_last && !has_upper, tx_plane});
      if (has_upper) begin
        halves.push_back({tx_data[511:256], tx_keep[63:32], tx_last, tx_plane});
      end
    end
    if (!rst_n) begin
      halves.delete();
      {m_axis_tx_tvalid, tx_credit} <= '0;
    end
  end

  // ---- Firmware, host memory and the NIC ----

  example_driver driver (
      .clk_i(clk), .rst_ni(rst_n), .port_up_o(port_up),
      .call_valid_i(call_valid), .call_ready_o(call_ready), .call_name_i(call_name),
      .call_value_i(call_value), .call_last_i(call_last),
      .awvalid_o(awvalid), .awready_i(awready), .awaddr_o(awaddr),
      .wvalid_o(wvalid), .wready_i(wready), .wdata_o(wdata), .bvalid_i(bvalid), .bresp_i(bresp),
      .work_valid_o(work_valid), .work_ready_i(work_ready), .work_opcode_o(work_opcode),
      .work_qpn_o(qpn), .work_wr_id_o(wr_id), .work_local_address_o(local_address),
      .work_lkey_o(lkey), .work_length_o(length), .work_remote_address_o(remote_address),
      .work_rkey_o(rkey), .work_immediate_o(immediate),
      .result_valid_i(result_valid), .result_status_i(result_status)
  );

  example_memory memory (
      .clk_i(clk), .rst_ni(rst_n),
      .read_valid_i(read_valid), .read_address_i(read_address), .read_length_i(read_length),
      .read_data_valid_o(read_data_valid), .read_data_o(read_data),
      .read_data_last_o(read_data_last),
      .write_valid_i(write_valid), .write_address_i(write_address), .write_length_i(write_length),
      .write_data_valid_i(write_data_valid), .write_data_i(write_data),
      .written_valid_o(memory_write_valid), .written_address_o(memory_write_address),
      .written_length_o(memory_write_length)
  );

  // Outputs that nothing here needs are left open.
  /* verilator lint_off PINMISSING */
  mrc_nic #(.PRESET(1)) nic (
      .clk_i(clk), .rst_ni(rst_n), .port_up_i(port_up), .tx_credit_i(tx_credit),
      .m_axis_tx_tvalid(tx_valid), .m_axis_tx_tready(1'b1), .m_axis_tx_tdata(tx_data),
      .m_axis_tx_tkeep(tx_keep), .m_axis_tx_tlast(tx_last), .m_axis_tx_tdest(tx_plane),
      .s_axis_rx_tvalid(rx_valid), .s_axis_rx_tdata(rx_data), .s_axis_rx_tkeep(rx_keep),
      .s_axis_rx_tlast(rx_last), .s_axis_rx_tid(rx_plane), .s_axis_rx_tuser(1'b0),

      .work_valid_i(work_valid), .work_ready_o(work_ready), .work_opcode_i(work_opcode),
      .work_qpn_i(qpn), .work_wr_id_i(wr_id), .work_signalled_i(1'b1), .work_solicited_i(1'b0),
      .work_local_address_i(local_address), .work_lkey_i(lkey), .work_length_i(length),
      .work_remote_address_i(remote_address), .work_rkey_i(rkey), .work_immediate_i(immediate),
      .result_valid_o(result_valid), .result_ready_i(1'b1), .result_status_o(result_status),
      .completion_valid_o(completion_valid), .completion_ready_i(1'b1),
      .completion_status_o(completion_status), .completion_opcode_o(completion_opcode),
      .completion_wr_id_o(completion_wr_id), .completion_length_o(completion_length),
      .completion_immediate_o(completion_immediate),
      .event_valid_o(event_valid), .event_ready_i(1'b1), .event_kind_o(qp_event_event),

      .read_request_valid_o(read_valid), .read_request_ready_i(1'b1),
      .read_request_address_o(read_address), .read_request_length_o(read_length),
      .s_axis_read_tvalid(read_data_valid), .s_axis_read_tdata(read_data),
      .s_axis_read_tlast(read_data_last), .s_axis_read_tuser(1'b0),
      .write_request_valid_o(write_valid), .write_request_ready_i(1'b1),
      .write_request_address_o(write_address), .write_request_length_o(write_length),
      .m_axis_write_tvalid(write_data_valid), .m_axis_write_tready(1'b1),
      .m_axis_write_tdata(write_data),
      .write_response_valid_i(memory_write_valid), .write_response_error_i(1'b0),

      .s_axil_awvalid(awvalid), .s_axil_awready(awready), .s_axil_awaddr(awaddr),
      .s_axil_wvalid(wvalid), .s_axil_wready(wready), .s_axil_wdata(wdata), .s_axil_wstrb(4'hf),
      .s_axil_bvalid(bvalid), .s_axil_bready(1'b1), .s_axil_bresp(bresp),
      .s_axil_arvalid(1'b0), .s_axil_araddr(12'h0), .s_axil_rready(1'b1)
  );
  /* verilator lint_on PINMISSING */

endmodule
