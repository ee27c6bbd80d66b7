// Writes a vector's settings, EVs and regions to mrc_nic, and brings its first QP to RTS.
//
// Addresses and codes are those of docs/registers.md. All other registers keep their reset values.
module mrc_set_up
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

  typedef enum logic [7:0] {
    QpReset = 1, QpInit = 2, QpRtr = 3, QpRts = 4, ProfileSet = 16, EvSet = 17, EvDeny = 18,
    RegionSet = 32
  } command_e;

  logic [11+32:0] accesses[$];

  function automatic void set(logic [11:0] address, logic [127:0] value, int words = 1);
    for (int i = 0; i < words; i++) accesses.push_back({address + 12'(4 * i), value[32*i+:32]});
  endfunction

  // On QP slot 0, or profile 0.
  function automatic void command(command_e operation);
    set('h0c0, 128'(operation));  // COMMAND
  endfunction

  function automatic void enable();
    set('h104, 128'(CyclesPerTick));  // CYCLES_PER_TICK
    set('h10c, setting[OwnQpn]);  // QPN_BASE
    set('h110, setting[OwnMac], 2);  // MAC
    set('h118, setting[OwnIpv4]);  // IPV4
    set('h11c, setting[OwnIpv6], 4);  // IPV6
    set('h12c, setting[UdpPort]);  // UDP_PORT
    set('h134, setting[ControlPkey]);  // CONTROL_PKEY
    set('h138, setting[PortInUpperHalf] ^ 1);  // ENTROPY_SWAP
    for (int i = 0; i < 6; i++) set('h140 + 12'(4 * i), setting[DscpNoTrim+i]);  // DSCP_*
    set('h100, 1);  // ENABLE
  endfunction

  // The QP's templates stay 0, so each EV holds its whole addresses.
  function automatic void fill_profile();
    set('h480, 128'(evs.num()));  // PROFILE_EVS
    command(ProfileSet);
    for (int i = 0; i < evs.num(); i++) begin
      set('h484, 128'(i));  // EV_INDEX
      set('h488, 128'(evs[i].udp_sport));  // EV_UDP_PORT
      set('h48c, 128'(evs[i].flow_label));  // EV_FLOW_LABEL
      set('h490, evs[i].outer_dst, 4);  // EV_USID
      set('h4a0, evs[i].segment, 4);  // EV_SEGMENT
      command(EvSet);
      if (evs[i].denied != 0) command(EvDeny);
    end
  endfunction

  function automatic void register_regions();
    for (int i = 0; i < regions.num(); i++) begin
      set('h500, 128'(regions[i].key));  // REGION_KEY
      set('h504, 128'(regions[i].address), 2);  // REGION_BASE
      set('h50c, 128'(regions[i].length), 2);  // REGION_LENGTH
      set('h514, 128'(regions[i].remote_write));  // REGION_REMOTE_WRITE
      command(RegionSet);
    end
  endfunction

  function automatic void connect();
    command(QpReset);
    set('h204, setting[Seed]);  // QP_SEED
    set('h20c, setting[MinActiveEvs]);  // QP_MIN_ACTIVE
    set('h210, 128'd8 << setting[Timeout][4:0]);  // QP_PROBE_PERIOD: one ACK timeout
    command(QpInit);

    set('h280, setting[PeerQpn]);  // QP_PEER_QPN
    set('h284, setting[PeerMac], 2);  // QP_PEER_MAC
    set('h28c, setting[Envelope] == 0 ? setting[PeerIpv4] : setting[PeerIpv6], 4);  // QP_PEER_IP
    set('h29c, setting[Envelope]);  // QP_ENVELOPE
    set('h2c0, setting[Pkey]);  // QP_PKEY
    set('h2c4, 128'($clog2(setting[Pmtu] / 128)));  // QP_PMTU
    set('h2c8, setting[Timestamps]);  // QP_TIMESTAMPS
    set('h2cc, setting[DynamicMpr]);  // QP_DYNAMIC_MPR
    set('h2d0, setting[PeerTrimNack]);  // QP_PEER_TRIM_NACK
    set('h2d4, setting[RqPsn]);  // QP_RQ_PSN
    set('h2d8, setting[FirstMsn]);  // QP_RQ_MSN
    set('h2dc, setting[Mpr]);  // QP_MPR_DEST
    set('h2e0, setting[MaxWimmDest]);  // QP_MAX_WIMM_DEST
    set('h2e4, setting[SackGenThreshold]);  // QP_SACK_THRESHOLD
    set('h2e8, setting[TrimNack]);  // QP_TRIM_NACK
    set('h2ec, setting[ServiceTime]);  // QP_SERVICE_TIME
    command(QpRtr);

    set('h380, setting[SqPsn]);  // QP_SQ_PSN
    set('h384, setting[FirstMsn]);  // QP_SQ_MSN
    set('h388, setting[FirstRqmsn]);  // QP_SQ_RQMSN
    set('h38c, setting[Mpr]);  // QP_MPR
    set('h390, setting[MaxWimm]);  // QP_MAX_WIMM
    set('h394, setting[Timeout]);  // QP_TIMEOUT
    set('h398, setting[LinearRetries]);  // QP_LINEAR_RETRIES
    set('h39c, setting[ExponentialRetries]);  // QP_EXPONENTIAL_RETRIES
    set('h3a0, (setting[FastLossAgeNs] + 128'(TickNs) - 1) / 128'(TickNs));  // QP_FAST_LOSS_AGE
    if (setting[Cwnd] != 0) set('h3a8, setting[Cwnd]);  // QP_CWND
    command(QpRts);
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
