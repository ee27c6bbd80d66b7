// Between the NIC's 512-bit streams and the example's 256-bit ones, with random stalls both ways.
//
// With +bug=ecn, it wipes the ECN mark off each IPv6 frame that it receives.
module example_links (
    input logic clk_i,
    input logic rst_ni,

    input  logic         s_axis_rx_tvalid,
    output logic         s_axis_rx_tready,
    input  logic [255:0] s_axis_rx_tdata,
    input  logic [ 31:0] s_axis_rx_tkeep,
    input  logic         s_axis_rx_tlast,
    input  logic [  2:0] s_axis_rx_tid,
    output logic         rx_valid_o,
    output logic [511:0] rx_data_o,
    output logic [ 63:0] rx_keep_o,
    output logic         rx_last_o,
    output logic [  2:0] rx_plane_o,

    input  logic         tx_valid_i,
    input  logic [511:0] tx_data_i,
    input  logic [ 63:0] tx_keep_i,
    input  logic         tx_last_i,
    input  logic [  2:0] tx_plane_i,
    output logic [  3:0] tx_credit_o,
    output logic         m_axis_tx_tvalid,
    input  logic         m_axis_tx_tready,
    output logic [255:0] m_axis_tx_tdata,
    output logic [ 31:0] m_axis_tx_tkeep,
    output logic         m_axis_tx_tlast,
    output logic [  2:0] m_axis_tx_tdest
);

  bit wipes_ecn;
  initial wipes_ecn = $test$plusargs("bug=ecn") != 0;

  // ---- Receive: two beats become one ----

  logic is_first_q, is_upper_q;

  always @(posedge clk_i) begin
    s_axis_rx_tready <= $urandom % 4 != 0;
    rx_valid_o <= 1'b0;
    if (!rst_ni) begin
      {is_first_q, is_upper_q} <= 2'b10;
    end else if (s_axis_rx_tvalid && s_axis_rx_tready) begin
      rx_data_o[256*is_upper_q+:256] <= s_axis_rx_tdata;
      if (wipes_ecn && is_first_q && s_axis_rx_tdata[8*12+:8] == 8'h86) rx_data_o[8*15+4] <= 1'b0;
      rx_keep_o <= is_upper_q ? {s_axis_rx_tkeep, 32'hffff_ffff} : {32'h0, s_axis_rx_tkeep};
      rx_valid_o <= is_upper_q || s_axis_rx_tlast;
      {rx_last_o, rx_plane_o} <= {s_axis_rx_tlast, s_axis_rx_tid};
      is_first_q <= s_axis_rx_tlast;
      is_upper_q <= !is_upper_q && !s_axis_rx_tlast;
    end
  end

  // ---- Transmit: one beat becomes two, and the NIC's credits bound the queue ----

  logic [255+32+1+3:0] halves[$];
  logic has_upper;

  assign has_upper = tx_keep_i[32];

  always @(posedge clk_i) begin
    tx_credit_o <= '0;
    if (m_axis_tx_tvalid && m_axis_tx_tready) begin
      m_axis_tx_tvalid <= 1'b0;
      if (m_axis_tx_tlast) tx_credit_o <= 4'b1 << m_axis_tx_tdest;
    end
    if (halves.size() != 0 && (!m_axis_tx_tvalid || m_axis_tx_tready) && $urandom % 4 != 0) begin
      m_axis_tx_tvalid <= 1'b1;
      {m_axis_tx_tdata, m_axis_tx_tkeep, m_axis_tx_tlast, m_axis_tx_tdest} <= halves[0];
      void'(halves.pop_front());
    end
    if (tx_valid_i) begin
      halves.push_back({tx_data_i[255:0], tx_keep_i[31:0], tx_last_i && !has_upper, tx_plane_i});
      if (has_upper) begin
        halves.push_back({tx_data_i[511:256], tx_keep_i[63:32], tx_last_i, tx_plane_i});
      end
    end
    if (!rst_ni) begin
      halves.delete();
      {m_axis_tx_tvalid, tx_credit_o} <= '0;
    end
  end

endmodule
