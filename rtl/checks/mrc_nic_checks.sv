// Checks the rules of mrc_nic's ports: those that the NIC keeps, and those that it relies on.
module mrc_nic_checks #(
    parameter int BeatBytes = 128  // Width of every stream.
) (
    input logic                 clk_i,
    input logic                 rst_ni,
    input logic                 m_axis_tx_tvalid,
    input logic                 m_axis_tx_tready,
    input logic [BeatBytes-1:0] m_axis_tx_tkeep,
    input logic                 m_axis_tx_tlast,
    input logic [          2:0] m_axis_tx_tdest,
    input logic                 s_axis_rx_tvalid,
    input logic [BeatBytes-1:0] s_axis_rx_tkeep,
    input logic                 s_axis_rx_tlast,
    input logic                 m_axis_write_tvalid,
    input logic                 m_axis_write_tready,
    input logic [BeatBytes-1:0] m_axis_write_tkeep,
    input logic                 m_axis_write_tlast,
    input logic                 write_response_valid_i,
    input logic                 read_request_valid_o,
    input logic                 read_request_ready_i,
    input logic                 s_axis_read_tvalid,
    input logic                 s_axis_read_tlast
);

  // Full, or on a last beat a run of at least one byte from lane 0.
  function automatic logic is_packed(logic [BeatBytes-1:0] keep, logic last);
    if (!last) return keep == '1;
    return keep[0] && ((keep >> 1) & ~keep) == '0;
  endfunction

  logic in_frame_q, read_begins, read_ends, write_is_sent;
  logic [2:0] plane_q;
  logic [15:0] reads_q, writes_q;

  assign read_begins = read_request_valid_o && read_request_ready_i;
  assign read_ends = s_axis_read_tvalid && s_axis_read_tlast;
  assign write_is_sent = m_axis_write_tvalid && m_axis_write_tready && m_axis_write_tlast;

  always_ff @(posedge clk_i) plane_q <= m_axis_tx_tdest;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      in_frame_q <= 1'b0;
      reads_q <= '0;
      writes_q <= '0;
    end else begin
      if (m_axis_tx_tvalid && m_axis_tx_tready) in_frame_q <= !m_axis_tx_tlast;
      reads_q  <= reads_q + 16'(read_begins) - 16'(read_ends);
      writes_q <= writes_q + 16'(write_is_sent) - 16'(write_response_valid_i);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      // The NIC's side.
      if (in_frame_q)
        TxFrameHasNoGap : assert (m_axis_tx_tvalid)
        else $error("TX went idle inside a frame");
      if (in_frame_q)
        TxFrameKeepsItsPlane : assert (m_axis_tx_tdest == plane_q)
        else $error("TX's tdest changed inside a frame");
      if (m_axis_tx_tvalid)
        TxIsPacked : assert (is_packed(m_axis_tx_tkeep, m_axis_tx_tlast))
        else $error("TX's tkeep is neither full nor, on a last beat, a run from lane 0");
      if (m_axis_write_tvalid)
        WriteIsPacked : assert (is_packed(m_axis_write_tkeep, m_axis_write_tlast))
        else $error("a write's tkeep is neither full nor, on a last beat, a run from lane 0");

      // The side of the MACs and the host.
      if (s_axis_rx_tvalid)
        RxIsPacked : assert (is_packed(s_axis_rx_tkeep, s_axis_rx_tlast))
        else $error("RX's tkeep is neither full nor, on a last beat, a run from lane 0");
      if (s_axis_read_tvalid)
        ReadDataWasAskedFor : assert (reads_q != '0 || read_begins)
        else $error("the host sent read data with no read outstanding");
      if (write_response_valid_i)
        ResponseFollowsAWrite : assert (writes_q != '0 || write_is_sent)
        else $error("the host sent a write response before the write's last beat");
    end
  end

endmodule

bind mrc_nic mrc_nic_checks #(.BeatBytes(BEAT_BYTES)) u_checks (.*);

bind mrc_nic mrc_hold_checks #(.Width(9 * BEAT_BYTES + 4)) u_tx_checks (
    .clk_i,
    .rst_ni,
    .valid_i(m_axis_tx_tvalid),
    .ready_i(m_axis_tx_tready),
    .data_i ({m_axis_tx_tdata, m_axis_tx_tkeep, m_axis_tx_tlast, m_axis_tx_tdest})
);

bind mrc_nic mrc_hold_checks #(.Width(9 * BEAT_BYTES + 1)) u_write_data_checks (
    .clk_i,
    .rst_ni,
    .valid_i(m_axis_write_tvalid),
    .ready_i(m_axis_write_tready),
    .data_i ({m_axis_write_tdata, m_axis_write_tkeep, m_axis_write_tlast})
);

bind mrc_nic mrc_hold_checks #(.Width($bits(mrc_host_pkg::host_result_t))) u_result_checks (
    .clk_i,
    .rst_ni,
    .valid_i(result_valid_o),
    .ready_i(result_ready_i),
    .data_i (result)
);

bind mrc_nic mrc_hold_checks #(.Width($bits(mrc_host_pkg::host_completion_t))) u_completion_checks (
    .clk_i,
    .rst_ni,
    .valid_i(completion_valid_o),
    .ready_i(completion_ready_i),
    .data_i (completion)
);

bind mrc_nic mrc_hold_checks #(.Width($bits(mrc_host_pkg::host_event_t))) u_event_checks (
    .clk_i,
    .rst_ni,
    .valid_i(event_valid_o),
    .ready_i(event_ready_i),
    .data_i (host_event)
);

bind mrc_nic mrc_hold_checks #(.Width($bits(mrc_pkg::memory_request_t))) u_read_request_checks (
    .clk_i,
    .rst_ni,
    .valid_i(read_request_valid_o),
    .ready_i(read_request_ready_i),
    .data_i (read_request)
);

bind mrc_nic mrc_hold_checks #(.Width($bits(mrc_pkg::memory_request_t))) u_write_request_checks (
    .clk_i,
    .rst_ni,
    .valid_i(write_request_valid_o),
    .ready_i(write_request_ready_i),
    .data_i (write_request)
);

bind mrc_nic mrc_hold_checks #(.Width(2)) u_b_checks (
    .clk_i,
    .rst_ni,
    .valid_i(s_axil_bvalid),
    .ready_i(s_axil_bready),
    .data_i (s_axil_bresp)
);

bind mrc_nic mrc_hold_checks #(.Width(34)) u_r_checks (
    .clk_i,
    .rst_ni,
    .valid_i(s_axil_rvalid),
    .ready_i(s_axil_rready),
    .data_i ({s_axil_rdata, s_axil_rresp})
);
