// Writes a vector's settings, EVs and regions to mrc_nic, and brings its first QP to RTS.
//
// All other registers keep their reset values.
module mrc_set_up
  import mrc_address_pkg::*;
  import mrc_codes_pkg::*;
  import mrc_export_pkg::*;
  import mrc_events_pkg::*;
#(
    parameter int CYCLE_PS = 1000
) (
    input  logic        clk_i,
    input  logic        rst_ni,  // The vector is loaded before this rises.
    output logic        done_o,
    output logic [23:0] qpn_o,

    // AXI4-Lite, one write at a time.
    output logic        m_axil_awvalid,
    input  logic        m_axil_awready,
    output logic [11:0] m_axil_awaddr,
    output logic        m_axil_wvalid,
    input  logic        m_axil_wready,
    output logic [31:0] m_axil_wdata,
    input  logic        m_axil_bvalid,
    input  logic [ 1:0] m_axil_bresp
);

  localparam int TickNs = 128;
  localparam int CyclesPerTick = (1000 * TickNs + CYCLE_PS - 1) / CYCLE_PS;

  logic [11+32:0] accesses[$];

  function automatic void set(logic [11:0] address, logic [127:0] value, int words = 1);
    for (int i = 0; i < words; i++) accesses.push_back({address + 12'(4 * i), value[32*i+:32]});
  endfunction

  // Queues a command for QP slot 0, or profile 0.
  function automatic void command(operation_e operation);
    set(RegCommand, 128'(operation));
  endfunction

  function automatic void enable();
    set(RegCyclesPerTick, 128'(CyclesPerTick));
    set(RegQpnBase, setting[OwnQpn]);
    set(RegMac, setting[OwnMac], 2);
    set(RegIpv4, setting[OwnIpv4]);
    set(RegIpv6, setting[OwnIpv6], 4);
    set(RegUdpPort, setting[UdpPort]);
    set(RegControlPkey, setting[ControlPkey]);
    set(RegEntropySwap, setting[PortInUpperHalf] ^ 1);
    for (int i = 0; i < 6; i++) set(RegDscpNoTrim + 12'(4 * i), setting[DscpNoTrim+i]);
    set(RegEnable, 1);
  endfunction

  // The QP's templates stay 0, so each EV holds its whole addresses.
  function automatic void fill_profile();
    set(RegProfileEvs, 128'(evs.num()));
    command(OperationProfileSet);
    for (int i = 0; i < evs.num(); i++) begin
      set(RegEvIndex, 128'(i));
      set(RegEvUdpPort, 128'(evs[i].udp_sport));
      set(RegEvFlowLabel, 128'(evs[i].flow_label));
      set(RegEvUsid, evs[i].outer_dst, 4);
      set(RegEvSegment, evs[i].segment, 4);
      command(OperationEvSet);
      if (evs[i].denied != 0) command(OperationEvDeny);
    end
  endfunction

  function automatic void register_regions();
    for (int i = 0; i < regions.num(); i++) begin
      set(RegRegionKey, 128'(regions[i].key));
      set(RegRegionBase, 128'(regions[i].address), 2);
      set(RegRegionLength, 128'(regions[i].length), 2);
      set(RegRegionRemoteWrite, 128'(regions[i].remote_write));
      command(OperationRegionSet);
    end
  endfunction

  function automatic void connect();
    command(OperationQpReset);
    set(RegQpSeed, setting[Seed]);
    set(RegQpMinActive, setting[MinActiveEvs]);
    set(RegQpProbePeriod, 128'd8 << setting[Timeout][4:0]);  // One ACK timeout
    command(OperationQpInit);

    set(RegQpPeerQpn, setting[PeerQpn]);
    set(RegQpPeerMac, setting[PeerMac], 2);
    set(RegQpPeerIp, setting[Envelope] == 0 ? setting[PeerIpv4] : setting[PeerIpv6], 4);
    set(RegQpEnvelope, setting[Envelope]);
    set(RegQpPkey, setting[Pkey]);
    set(RegQpPmtu, 128'($clog2(setting[Pmtu] / 128)));
    set(RegQpTimestamps, setting[Timestamps]);
    set(RegQpDynamicMpr, setting[DynamicMpr]);
    set(RegQpPeerTrimNack, setting[PeerTrimNack]);
    set(RegQpRqPsn, setting[RqPsn]);
    set(RegQpRqMsn, setting[FirstMsn]);
    set(RegQpMprDest, setting[Mpr]);
    set(RegQpMaxWimmDest, setting[MaxWimmDest]);
    set(RegQpSackThreshold, setting[SackGenThreshold]);
    set(RegQpTrimNack, setting[TrimNack]);
    set(RegQpServiceTime, setting[ServiceTime]);
    command(OperationQpRtr);

    set(RegQpSqPsn, setting[SqPsn]);
    set(RegQpSqMsn, setting[FirstMsn]);
    set(RegQpSqRqmsn, setting[FirstRqmsn]);
    set(RegQpMpr, setting[Mpr]);
    set(RegQpMaxWimm, setting[MaxWimm]);
    set(RegQpTimeout, setting[Timeout]);
    set(RegQpLinearRetries, setting[LinearRetries]);
    set(RegQpExponentialRetries, setting[ExponentialRetries]);
    set(RegQpFastLossAge, (setting[FastLossAgeNs] + 128'(TickNs) - 1) / 128'(TickNs));
    if (setting[Cwnd] != 0) set(RegQpCwnd, setting[Cwnd]);
    command(OperationQpRts);
  endfunction

  task automatic write(logic [11+32:0] access);
    logic [1:0] taken = '0;
    {m_axil_awaddr, m_axil_wdata} = access;
    while (taken != '1 || !m_axil_bvalid) begin
      {m_axil_awvalid, m_axil_wvalid} = ~taken;
      taken |= {m_axil_awready, m_axil_wready};
      @(negedge clk_i);
    end
    {m_axil_awvalid, m_axil_wvalid} = '0;
    if (m_axil_bresp != 0) begin
      fail($sformatf("the NIC refused 0x%0h for register 0x%h", m_axil_wdata, m_axil_awaddr));
    end
    @(negedge clk_i);
  endtask

  initial begin
    {done_o, m_axil_awvalid, m_axil_wvalid} = '0;
    do @(negedge clk_i); while (!rst_ni);
    qpn_o = 24'(setting[OwnQpn]);
    enable();
    fill_profile();
    register_regions();
    connect();
    while (accesses.size() != 0) write(accesses.pop_front());
    done_o = 1'b1;
  end

endmodule
