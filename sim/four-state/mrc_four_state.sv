// A four-state run of fpga100, in which two of its QPs write to each other through a loop from TX
// to RX. One frame is lost, one trimmed and one marked on the way, and at the end a QP fails.
//
// Registers and RAMs start as X, and so is each input's payload while its valid is low, and each
// unused byte lane.
module mrc_four_state;
  import mrc_address_pkg::*;
  import mrc_codes_pkg::*;

  localparam int Lanes = 64;
  localparam int MaxCycles = 6000;
  localparam logic [23:0] FirstQpn = 24'h100;
  localparam logic [31:0] Key = 32'h1234_5601;

  // ---- The NIC ----

  logic clk_i = 0, rst_ni = 0;
  logic m_axis_tx_tready, s_axis_rx_tvalid = 0, s_axis_rx_tlast, s_axis_rx_tuser;
  logic [8*Lanes-1:0] s_axis_rx_tdata, s_axis_read_tdata;
  logic [Lanes-1:0] s_axis_rx_tkeep;
  logic [2:0] s_axis_rx_tid;
  logic [3:0] port_up_i = '1, tx_credit_i = 0, s_axil_wstrb;
  logic work_valid_i = 0, work_signalled_i, work_solicited_i;
  logic [1:0] work_opcode_i;
  logic [23:0] work_qpn_i;
  logic [63:0] work_wr_id_i, work_local_address_i, work_remote_address_i;
  logic [31:0] work_lkey_i, work_length_i, work_rkey_i, work_immediate_i, s_axil_wdata;
  logic result_ready_i = 1, completion_ready_i = 1, event_ready_i = 1;
  logic read_request_ready_i, s_axis_read_tvalid = 0, s_axis_read_tlast, s_axis_read_tuser;
  logic write_request_ready_i = 1, m_axis_write_tready;
  logic write_response_valid_i = 0, write_response_error_i;
  logic s_axil_awvalid = 0, s_axil_wvalid = 0, s_axil_arvalid = 0;
  logic s_axil_bready = 1, s_axil_rready = 1;
  logic [11:0] s_axil_awaddr, s_axil_araddr;

  // Outputs are read in place.
  mrc_nic nic (
      .clk_i, .rst_ni, .m_axis_tx_tready, .port_up_i, .tx_credit_i,
      .s_axis_rx_tvalid, .s_axis_rx_tdata, .s_axis_rx_tkeep, .s_axis_rx_tlast, .s_axis_rx_tid,
      .s_axis_rx_tuser,
      .work_valid_i, .work_opcode_i, .work_qpn_i, .work_wr_id_i, .work_signalled_i,
      .work_solicited_i, .work_local_address_i, .work_lkey_i, .work_length_i,
      .work_remote_address_i, .work_rkey_i, .work_immediate_i,
      .result_ready_i, .completion_ready_i, .event_ready_i,
      .read_request_ready_i, .s_axis_read_tvalid, .s_axis_read_tdata, .s_axis_read_tlast,
      .s_axis_read_tuser,
      .write_request_ready_i, .m_axis_write_tready, .write_response_valid_i,
      .write_response_error_i,
      .s_axil_awvalid, .s_axil_awaddr, .s_axil_wvalid, .s_axil_wdata, .s_axil_wstrb, .s_axil_bready,
      .s_axil_arvalid, .s_axil_araddr, .s_axil_rready
  );

  int cycle = 0;
  event ended;

  always #1 clk_i = !clk_i;

  always @(posedge clk_i) begin
    rst_ni <= 1;
    cycle  <= cycle + 1;
    if (cycle == MaxCycles) $fatal(1, "the run did not end in %0d cycles", cycle);
  end

  // ---- What must be known ----

  function automatic logic [8*Lanes-1:0] kept(logic [8*Lanes-1:0] data, logic [Lanes-1:0] keep,
                                              logic [7:0] filler);
    for (int lane = 0; lane < Lanes; lane++) if (!keep[lane]) data[8*lane+:8] = filler;
    return data;
  endfunction

  mrc_known #("a ready", 4) readies (
      1'b1, {nic.work_ready_o, nic.s_axil_awready, nic.s_axil_wready, nic.s_axil_arready});
  mrc_known #("tx", 9 * Lanes + 4) tx (nic.m_axis_tx_tvalid, {
    nic.m_axis_tx_tdest, nic.m_axis_tx_tlast, nic.m_axis_tx_tkeep,
    kept(nic.m_axis_tx_tdata, nic.m_axis_tx_tkeep, 0)});
  mrc_known #("write_data", 9 * Lanes + 1) write_data (nic.m_axis_write_tvalid, {
    nic.m_axis_write_tlast, nic.m_axis_write_tkeep,
    kept(nic.m_axis_write_tdata, nic.m_axis_write_tkeep, 0)});
  mrc_known #("write_request", 77) write_request (nic.write_request_valid_o, {
    nic.write_request_address_o, nic.write_request_length_o});
  mrc_known #("read_request", 77) read_request (nic.read_request_valid_o, {
    nic.read_request_address_o, nic.read_request_length_o});
  mrc_known #("result", 91) result (nic.result_valid_o, {
    nic.result_status_o, nic.result_qpn_o, nic.result_wr_id_o});
  mrc_known #("completion", 160) completion (nic.completion_valid_o, {
    nic.completion_status_o, nic.completion_opcode_o, nic.completion_qpn_o, nic.completion_wr_id_o,
    nic.completion_length_o, nic.completion_immediate_o, nic.completion_solicited_o});
  mrc_known #("event", 71) host_event (nic.event_valid_o, {
    nic.event_kind_o, nic.event_qpn_o, nic.event_ev_o, nic.event_lost_o, nic.event_data_o});
  mrc_known #("b", 2) b (nic.s_axil_bvalid, nic.s_axil_bresp);
  mrc_known #("r", 34) r (nic.s_axil_rvalid, {nic.s_axil_rdata, nic.s_axil_rresp});

  // A trace's valid is its top bit.
  `define KNOWN_TRACE_OR_IDLE(port, may_stay_idle) \
    wire [1023:0] port = nic.port; \
    mrc_known #(`"port`", 1024, may_stay_idle) known_``port (port[$size(nic.port)-1], port);
  `define KNOWN_TRACE(port) `KNOWN_TRACE_OR_IDLE(port, 0)

  `KNOWN_TRACE(rx_parser_trace_o)
  `KNOWN_TRACE(responder_trace_o)
  `KNOWN_TRACE(reorder_buffer_trace_o)
  `KNOWN_TRACE(stub_trace_o)
  `KNOWN_TRACE(nack_trace_o)
  `KNOWN_TRACE(requester_trace_o)
  `KNOWN_TRACE(congestion_trace_o)
  `KNOWN_TRACE(endpoint_trace_o)
  `KNOWN_TRACE(path_scorer_trace_o)
  `KNOWN_TRACE(sprayer_trace_o)
  `KNOWN_TRACE(srv6_insert_trace_o)
  `KNOWN_TRACE(responder_state_trace_o)
  `KNOWN_TRACE(reorder_state_trace_o)
  `KNOWN_TRACE(requester_state_trace_o)
  `KNOWN_TRACE(packet_state_trace_o)
  `KNOWN_TRACE(congestion_state_trace_o)
  `KNOWN_TRACE(sprayer_state_trace_o)
  `KNOWN_TRACE(ev_state_trace_o)
  `KNOWN_TRACE(fetch_queue_trace_o)
  `KNOWN_TRACE(staged_queue_trace_o)
  `KNOWN_TRACE(arrival_queue_trace_o)
  `KNOWN_TRACE(frame_queue_trace_o)
  `KNOWN_TRACE(outcome_queue_trace_o)
  `KNOWN_TRACE(score_queue_trace_o)
  `KNOWN_TRACE(sample_queue_trace_o)
  `KNOWN_TRACE(window_queue_trace_o)
  `KNOWN_TRACE(control_frame_trace_o)
  `KNOWN_TRACE(send_pops_trace_o)
  `KNOWN_TRACE(feedback_queue_trace_o)
  `KNOWN_TRACE(request_queue_trace_o)
  `KNOWN_TRACE(endpoint_queue_trace_o)
  `KNOWN_TRACE(reply_queue_trace_o)
  `KNOWN_TRACE(placement_queue_trace_o)
  `KNOWN_TRACE(pending_queue_trace_o)
  `KNOWN_TRACE(ack_queue_trace_o)
  `KNOWN_TRACE(receive_pops_trace_o)
  `KNOWN_TRACE(register_write_trace_o)
  `KNOWN_TRACE(tick_trace_o)
  `KNOWN_TRACE(command_trace_o)
  `KNOWN_TRACE(post_queue_trace_o)
  `KNOWN_TRACE(receive_post_queue_trace_o)
  `KNOWN_TRACE(responder_report_queue_trace_o)
  `KNOWN_TRACE(requester_result_queue_trace_o)
  `KNOWN_TRACE(responder_result_queue_trace_o)
  `KNOWN_TRACE(requester_completion_queue_trace_o)
  `KNOWN_TRACE(retirer_completion_queue_trace_o)
  `KNOWN_TRACE(qp_event_queue_trace_o)
  `KNOWN_TRACE(ev_event_queue_trace_o)
  `KNOWN_TRACE(control_pops_trace_o)
  // Only the responder fails a QP in this run.
  `KNOWN_TRACE_OR_IDLE(requester_report_queue_trace_o, 1)
  `KNOWN_TRACE_OR_IDLE(retirer_report_queue_trace_o, 1)

  // ---- The loop ----

  // The frames that go wrong, counted from 0. All are among the first write's.
  localparam int Lost = 1, Trimmed = 2, Marked = 3;

  int frames = 0;
  logic is_first_beat = 1;

  assign m_axis_tx_tready = cycle % 5 != 0;

  always @(posedge clk_i) begin
    s_axis_rx_tvalid <= 0;
    {s_axis_rx_tdata, s_axis_rx_tkeep, s_axis_rx_tlast, s_axis_rx_tid, s_axis_rx_tuser} <= 'x;
    tx_credit_i <= 0;
    if (rst_ni && nic.m_axis_tx_tvalid && m_axis_tx_tready) begin
      s_axis_rx_tvalid <= frames != Lost;
      s_axis_rx_tdata <= kept(nic.m_axis_tx_tdata, nic.m_axis_tx_tkeep, 'x);
      s_axis_rx_tkeep <= nic.m_axis_tx_tkeep;
      s_axis_rx_tlast <= nic.m_axis_tx_tlast;
      // The outer IPv6 header's DSCP and ECN, which the iCRC leaves out.
      if (is_first_beat && frames == Trimmed) begin
        {s_axis_rx_tdata[8*14+:4], s_axis_rx_tdata[8*15+6+:2]} <= 6'd47;
      end
      if (is_first_beat && frames == Marked) s_axis_rx_tdata[8*15+4+:2] <= 2'b11;
      // The switches would have used up the segments of a routing header.
      if (is_first_beat && nic.m_axis_tx_tdata[8*20+:8] == 43) s_axis_rx_tdata[8*57+:8] <= 0;
      is_first_beat <= nic.m_axis_tx_tlast;
      if (nic.m_axis_tx_tlast) begin
        {s_axis_rx_tid, s_axis_rx_tuser} <= {nic.m_axis_tx_tdest, 1'b0};
        tx_credit_i <= 4'd1 << nic.m_axis_tx_tdest;
        frames <= frames + 1;
      end
    end
  end

  // ---- Memory ----

  int unread = 0, successes = 0, failures = 0;
  logic write_ends;

  assign read_request_ready_i = unread <= 0;
  assign m_axis_write_tready = cycle % 7 != 0;
  assign write_ends = rst_ni && nic.m_axis_write_tvalid && m_axis_write_tready &&
      nic.m_axis_write_tlast;

  always @(posedge clk_i) begin
    s_axis_read_tvalid <= unread > 0;
    {s_axis_read_tdata, s_axis_read_tlast, s_axis_read_tuser} <= 'x;
    if (unread > 0) begin
      s_axis_read_tdata <= kept({Lanes / 4{cycle}}, ~({Lanes{1'b1}} << unread), 'x);
      {s_axis_read_tlast, s_axis_read_tuser} <= {unread <= Lanes, 1'b0};
      unread <= unread - Lanes;
    end else if (rst_ni && nic.read_request_valid_o) begin
      unread <= nic.read_request_length_o;
    end

    write_response_valid_i <= write_ends;
    write_response_error_i <= write_ends ? 1'b0 : 1'bx;
    if (rst_ni && nic.completion_valid_o) begin
      if (nic.completion_status_o == 0) successes <= successes + 1;
      else failures <= failures + 1;
    end
  end

  // ---- The driver. It acts on falling edges, with every channel idle ----

  task automatic set(logic [11:0] address, logic [31:0] value);
    {s_axil_awvalid, s_axil_awaddr, s_axil_wvalid, s_axil_wdata} = {1'b1, address, 1'b1, value};
    s_axil_wstrb = '1;
    @(negedge clk_i);
    {s_axil_awvalid, s_axil_wvalid} = '0;
    {s_axil_awaddr, s_axil_wdata, s_axil_wstrb} = 'x;
    while (!nic.s_axil_bvalid) @(negedge clk_i);
    if (nic.s_axil_bresp != 0) $fatal(1, "the NIC refused %h for register %h", value, address);
  endtask

  task automatic command(logic [15:0] operation, logic [15:0] index);
    set(RegCommand, {index, operation});
  endtask

  task automatic get(logic [11:0] address);
    {s_axil_arvalid, s_axil_araddr} = {1'b1, address};
    @(negedge clk_i);
    {s_axil_arvalid, s_axil_araddr} = {1'b0, 12'hx};
    while (!nic.s_axil_rvalid) @(negedge clk_i);
  endtask

  task automatic post(logic [1:0] opcode, logic [23:0] slot, logic [31:0] length, rkey);
    {work_valid_i, work_opcode_i, work_qpn_i} = {1'b1, opcode, FirstQpn + slot};
    work_wr_id_i = cycle;
    {work_signalled_i, work_solicited_i, work_length_i, work_immediate_i} = {2'b11, length, 32'd7};
    {work_local_address_i, work_lkey_i} = {64'h1001, Key};
    {work_remote_address_i, work_rkey_i} = {64'h8003, rkey};
    @(negedge clk_i);
    work_valid_i = 0;
    {work_opcode_i, work_qpn_i, work_wr_id_i, work_signalled_i, work_solicited_i} = 'x;
    {work_local_address_i, work_lkey_i, work_length_i, work_remote_address_i} = 'x;
    {work_rkey_i, work_immediate_i} = 'x;
    while (!nic.result_valid_o) @(negedge clk_i);
    if (nic.result_status_o != 0) $fatal(1, "a post was refused: %0d", nic.result_status_o);
  endtask

  task automatic connect(logic [15:0] slot, logic [2:0] envelope);
    set(RegQpPeerQpn, FirstQpn + slot);  // Itself, as both ends need one IP version.
    set(RegQpEnvelope, envelope);
    for (int step = OperationQpReset; step <= OperationQpRts; step++) command(step, slot);
  endtask

  task automatic set_up;
    set(RegCyclesPerTick, 4);  // Few, so that a timeout comes soon.
    set(RegIpv4, 'h0a00_0001);
    set(RegIpv6, 'h0a00_0001);
    set(RegEnable, 1);
    set(RegProfileEvs, 8);
    command(OperationProfileSet, 0);
    command(OperationProfileAuto, 0);
    set(RegRegionKey, Key);
    set(RegRegionLength, 'h1_0000);
    set(RegRegionRemoteWrite, 1);
    command(OperationRegionSet, 0);
    set(RegQpMinActive, 1);
    set(RegQpProbePeriod, 32);
    set(RegQpEvEvents, 1);
    set(RegQpPeerIp, 'h0a00_0001);
    set(RegQpPmtu, 1);  // 256 bytes.
    set(RegQpTimestamps, 1);
    set(RegQpTimeout, 3);
    set(RegQpNscc, 1);
    connect(0, EnvelopeSrv6Srh);
    connect(1, EnvelopeIpv4);
  endtask

  initial begin
    @(negedge clk_i);
    set_up();

    post(WorkOpcodeReceive, 0, 'x, 'x);
    post(WorkOpcodeWriteImm, 0, 1031, Key);
    while (successes < 2) @(negedge clk_i);
    post(WorkOpcodeWrite, 1, 0, Key);
    post(WorkOpcodeWrite, 1, 61, Key);
    command(OperationEvProbe, 0);
    while (successes < 4) @(negedge clk_i);

    post(WorkOpcodeReceive, 0, 'x, 'x);
    post(WorkOpcodeWrite, 0, 8, ~Key);
    while (failures < 2) @(negedge clk_i);

    command(OperationQpQuery, 0);
    command(OperationEvQuery, 1);
    // The status registers, and a counter of each bank.
    for (int address = RegNow; address <= RegEvScore; address += 4) get(address);
    for (int address = RegRxRequest; address <= RegEndpointProbed; address += 'h80) get(address);

    @(negedge clk_i) -> ended;
    #1 $display("No X at an output in %0d cycles: %0d frames, %0d completions.", cycle, frames,
                successes + failures);
    $finish(0);
  end

endmodule
