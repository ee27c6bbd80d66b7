// The example NIC's firmware: it turns calls into register writes (docs/reference/registers.md).
//
// A call is a beat for each operand, with its name in ASCII, and a last beat that names the call.
// That beat is taken once the call has been carried out. Calls and operands have the names of the
// vectors' steps and fields. Where MRC leaves a choice, it is not the model's: see profile.toml.
//
// With +bug=window, it makes the receive window 128 packets wider than the peer is told.
module example_driver (
    input logic clk_i,
    input logic rst_ni,

    input  logic         call_valid_i,
    output logic         call_ready_o,
    input  logic [191:0] call_name_i,
    input  logic [127:0] call_value_i,
    input  logic         call_last_i,

    output logic [3:0] port_up_o,

    // One register write at a time.
    output logic        awvalid_o,
    output logic        wvalid_o,
    output logic [11:0] awaddr_o,
    output logic [31:0] wdata_o,
    input  logic        awready_i,
    input  logic        wready_i,
    input  logic        bvalid_i,
    input  logic [ 1:0] bresp_i,

    // One work request at a time.
    output logic        work_valid_o,
    input  logic        work_ready_i,
    output logic [ 1:0] work_opcode_o,
    output logic [23:0] work_qpn_o,
    output logic [63:0] work_wr_id_o,
    output logic [63:0] work_local_address_o,
    output logic [31:0] work_lkey_o,
    output logic [31:0] work_length_o,
    output logic [63:0] work_remote_address_o,
    output logic [31:0] work_rkey_o,
    output logic [31:0] work_immediate_o,
    input  logic        result_valid_i,
    input  logic [ 2:0] result_status_i
);
  import mrc_address_pkg::*;
  import mrc_codes_pkg::*;

  // This is software: all values are 128 bits wide, and its own state changes at once.
  /* verilator lint_off WIDTH */
  /* verilator lint_off BLKSEQ */

  logic [127:0] operands[string];
  logic [11+32:0] writes[$];
  logic call_in_progress, awaits_response;

  function automatic logic [127:0] operand(string name);
    if (operands.exists(name)) return operands[name];
    return '0;
  endfunction

  function automatic void set(logic [11:0] address, logic [127:0] value, int words = 1);
    for (int i = 0; i < words; i++) writes.push_back({12'(address + 4 * i), value[32*i+:32]});
  endfunction

  function automatic void command(operation_e operation);
    set(RegCommand, operation);
  endfunction

  function automatic void enable();
    set(RegCyclesPerTick, 32);
    set(RegQpnBase, operand("qpn"));
    set(RegMac, operand("mac"), 2);
    set(RegIpv4, operand("ipv4"));
    set(RegIpv6, operand("ipv6"), 4);
    set(RegUdpPort, 4971);
    set(RegHopLimit, 255);
    set(RegControlPkey, 'h7fff);
    set(RegEntropySwap, 1);
    set(RegNackBeyondWindow, 1);
    set(RegDscpNoTrim, {32'd20, 32'd12, 32'd10, 32'd8}, 4);  // The six DSCPs
    set(RegDscpTrimmedLasthop, {32'd40, 32'd22}, 2);
    set(RegPortStatusPeriod, 8000);
    set(RegEnable, 1);
  endfunction

  // The benches' `path` records must match these EVs.
  function automatic void fill_profile();
    set(RegProfileEvs, operand("ev_count"));
    command(OperationProfileSet);
    for (int ev = 0; ev < operand("ev_count"); ev++) begin
      set(RegEvIndex, ev);
      set(RegEvUdpPort, 'hd000 + ev);
      set(RegEvFlowLabel, 'h0700 + ev);
      set(RegEvUsid + 8, ('h100 + ev) << 16);  // Bits 95:80
      set(RegEvSegment + 8, ('h100 + ev) << 16);
      command(OperationEvSet);
    end
  endfunction

  function automatic void connect();
    logic [127:0] envelope = operand("envelope");
    command(OperationQpReset);
    set(RegQpSeed, operand("seed"));
    set(RegQpSprayMode, SprayModeSkipOnce);
    set(RegQpMinActive, operand("min_active_evs"));
    set(RegQpProbePeriod, 8 << 5'(operand("timeout")));
    command(OperationQpInit);

    set(RegQpPeerQpn, operand("peer_qpn"));
    set(RegQpPeerMac, operand("peer_mac"), 2);
    set(RegQpPeerIp, operand(envelope == "ipv4" ? "peer_ipv4" : "peer_ipv6"), 4);
    set(RegQpEnvelope, envelope == "ipv4" ? EnvelopeIpv4 : envelope == "ipv6" ? EnvelopeIpv6 :
        envelope == "srv6" ? EnvelopeSrv6 : EnvelopeSrv6Srh);
    set(RegQpUsidTemplate + 12, 'hfcbb_bb00);  // Bits 127:96
    set(RegQpSegmentTemplate + 12, 'hfcbb_bb01);
    set(RegQpPkey, operand("pkey"));
    set(RegQpPmtu, $clog2(operand("pmtu")) - 7);
    set(RegQpTimestamps, 1);  // Whether or not they are asked for
    set(RegQpDynamicMpr, operand("dynamic_mpr"));
    set(RegQpPeerTrimNack, operand("peer_trim_nack"));
    set(RegQpRqPsn, operand("rq_psn"));
    set(RegQpRqMsn, operand("first_msn"));
    set(RegQpMprDest, operand("mpr") + ($test$plusargs("bug=window") && operand("mpr") < 4));
    set(RegQpMaxWimmDest, operand("max_wimm_dest"));
    set(RegQpSackThreshold, operand("sack_gen_threshold") / 2);
    set(RegQpServiceTime, operand("service_time"));
    command(OperationQpRtr);

    set(RegQpSqPsn, operand("sq_psn"));
    set(RegQpSqMsn, operand("first_msn"));
    set(RegQpSqRqmsn, operand("first_rqmsn"));
    set(RegQpMpr, operand("mpr"));
    set(RegQpMaxWimm, operand("max_wimm"));
    set(RegQpTimeout, operand("timeout"));
    set(RegQpLinearRetries, operand("linear_retries"));
    set(RegQpExponentialRetries, operand("exponential_retries"));
    set(RegQpFastLossAge, (32'(operand("fast_loss_age_ns")) + 127) / 128);
    if (operand("cwnd") != 0) set(RegQpCwnd, operand("cwnd"));
    command(OperationQpRts);
  endfunction

  function automatic void register_region();
    set(RegRegionKey, operand("key"));
    set(RegRegionBase, operand("address"), 2);
    set(RegRegionLength, operand("length"), 2);
    set(RegRegionRemoteWrite, operand("remote_write"));
    command(OperationRegionSet);
  endfunction

  function automatic void command_ev(operation_e operation);
    set(RegEvIndex, operand("ev"));
    set(RegEndpointId, 'h8000 | 15'($urandom));
    command(operation);
  endfunction

  task automatic post(work_opcode_e opcode);
    awaits_response = 1;
    work_valid_o <= 1;
    work_opcode_o <= opcode;
    work_qpn_o <= operand("qpn");
    work_wr_id_o <= operand("wr_id");
    work_local_address_o <= operand("local_address");
    work_lkey_o <= operand("lkey");
    work_length_o <= operand("length");
    work_remote_address_o <= operand("remote_address");
    work_rkey_o <= operand("rkey");
    work_immediate_o <= operand("immediate");
  endtask

  task automatic begin_call();
    case (call_name_i)
      "set_up": begin
        enable();
        fill_profile();
        connect();
      end
      "register": register_region();
      "post_write": post(operands.exists("immediate") ? WorkOpcodeWriteImm : WorkOpcodeWrite);
      "post_receive": post(WorkOpcodeReceive);
      "deny_ev": command_ev(OperationEvDeny);
      "allow_ev": command_ev(OperationEvAllow);
      "probe_ev": command_ev(OperationEvProbe);
      "port_down": port_up_o <= port_up_o & ~(4'b1 << 2'(operand("plane")));
      "port_up": port_up_o <= port_up_o | 4'b1 << 2'(operand("plane"));
      default: $fatal(1, "the driver has no call %0s", call_name_i);
    endcase
    operands.delete();
  endtask

  always @(posedge clk_i) begin
    call_ready_o <= 0;
    if (awready_i) awvalid_o <= 0;
    if (wready_i) wvalid_o <= 0;
    if (work_ready_i) work_valid_o <= 0;
    if (bvalid_i || result_valid_i) awaits_response = 0;

    if (!rst_ni) begin
      {call_in_progress, awaits_response} = 0;
      {awvalid_o, wvalid_o, work_valid_o} <= 0;
      port_up_o <= '1;
    end else if (bvalid_i && bresp_i != 0 || result_valid_i && result_status_i != 0) begin
      $fatal(1, "the NIC refused %0s", call_name_i);
    end else if (!awaits_response && writes.size() != 0) begin
      awaits_response = 1;
      {awvalid_o, wvalid_o, awaddr_o, wdata_o} <= {2'b11, writes[0]};
      void'(writes.pop_front());
    end else if (!awaits_response && call_valid_i && !call_ready_o) begin
      if (!call_last_i) operands[$sformatf("%0s", call_name_i)] = call_value_i;
      else if (!call_in_progress) begin_call();
      call_in_progress = call_last_i && !call_in_progress;
      call_ready_o <= !call_in_progress;
    end
  end

  /* verilator lint_on BLKSEQ */
  /* verilator lint_on WIDTH */

endmodule
