// The example NIC's firmware: it turns calls into register writes (docs/registers.md).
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
  import mrc_codes_pkg::*;

  // This is software: all values are 128 bits wide, and its own state changes at once.
  /* verilator lint_off WIDTH */
  /* verilator lint_off BLKSEQ */

  logic [127:0] operands[string];
  logic [11+32:0] writes[$];
  logic is_calling, is_waiting;

  function automatic logic [127:0] operand(string name);
    if (operands.exists(name)) return operands[name];
    return '0;
  endfunction

  function automatic void set(logic [11:0] address, logic [127:0] value, int words = 1);
    for (int i = 0; i < words; i++) writes.push_back({12'(address + 4 * i), value[32*i+:32]});
  endfunction

  function automatic void command(operation_e operation);
    set(mrc_regs_pkg::CommandAddress, operation);
  endfunction

  function automatic void enable();
    set('h104, 32);  // CYCLES_PER_TICK
    set('h10c, operand("qpn"));  // QPN_BASE
    set('h110, operand("mac"), 2);
    set('h118, operand("ipv4"));
    set('h11c, operand("ipv6"), 4);
    set('h12c, 4971);  // UDP_PORT
    set('h130, 255);  // HOP_LIMIT
    set('h134, 'h7fff);  // CONTROL_PKEY
    set('h138, 1);  // ENTROPY_SWAP
    set('h13c, 1);  // NACK_BEYOND_WINDOW
    set('h140, {32'd20, 32'd12, 32'd10, 32'd8}, 4);  // The six DSCPs
    set('h150, {32'd40, 32'd22}, 2);
    set('h158, 8000);  // PORT_STATUS_PERIOD
    set('h100, 1);  // ENABLE
  endfunction

  // A bench works the paths out in the same way.
  function automatic void fill_profile();
    set('h480, operand("ev_count"));  // PROFILE_EVS
    command(OperationProfileSet);
    for (int ev = 0; ev < operand("ev_count"); ev++) begin
      set('h484, ev);  // EV_INDEX
      set('h488, 'hd000 + ev);  // EV_UDP_PORT
      set('h48c, 'h0700 + ev);  // EV_FLOW_LABEL
      set('h498, ('h100 + ev) << 16);  // Bits 95:80 of EV_USID
      set('h4a8, ('h100 + ev) << 16);  // and of EV_SEGMENT
      command(OperationEvSet);
    end
  endfunction

  function automatic void connect();
    logic [127:0] envelope = operand("envelope");
    command(OperationQpReset);
    set('h204, operand("seed"));
    set('h208, SprayModeSkipOnce);
    set('h20c, operand("min_active_evs"));
    set('h210, 8 << 5'(operand("timeout")));  // QP_PROBE_PERIOD
    command(OperationQpInit);

    set('h280, operand("peer_qpn"));
    set('h284, operand("peer_mac"), 2);
    set('h28c, operand(envelope == "ipv4" ? "peer_ipv4" : "peer_ipv6"), 4);
    set('h29c, envelope == "ipv4" ? 0 : envelope == "ipv6" ? 1 : envelope == "srv6" ? 2 : 3);
    set('h2ac, 'hfcbb_bb00);  // The top of QP_USID_TEMPLATE
    set('h2bc, 'hfcbb_bb01);  // and of QP_SEGMENT_TEMPLATE
    set('h2c0, operand("pkey"));
    set('h2c4, $clog2(operand("pmtu")) - 7);
    set('h2c8, 1);  // QP_TIMESTAMPS, whether or not they are asked for
    set('h2cc, operand("dynamic_mpr"));
    set('h2d0, operand("peer_trim_nack"));
    set('h2d4, operand("rq_psn"));
    set('h2d8, operand("first_msn"));
    set('h2dc, operand("mpr") + ($test$plusargs("bug=window") && operand("mpr") < 4));
    set('h2e0, operand("max_wimm_dest"));
    set('h2e4, operand("sack_gen_threshold") / 2);
    set('h2ec, operand("service_time"));
    command(OperationQpRtr);

    set('h380, operand("sq_psn"));
    set('h384, operand("first_msn"));
    set('h388, operand("first_rqmsn"));
    set('h38c, operand("mpr"));
    set('h390, operand("max_wimm"));
    set('h394, operand("timeout"));
    set('h398, operand("linear_retries"));
    set('h39c, operand("exponential_retries"));
    set('h3a0, (32'(operand("fast_loss_age_ns")) + 127) / 128);
    if (operand("cwnd") != 0) set('h3a8, operand("cwnd"));
    command(OperationQpRts);
  endfunction

  function automatic void register_region();
    set('h500, operand("key"));
    set('h504, operand("address"), 2);
    set('h50c, operand("length"), 2);
    set('h514, operand("remote_write"));
    command(OperationRegionSet);
  endfunction

  function automatic void command_ev(operation_e operation);
    set('h484, operand("ev"));  // EV_INDEX
    set('h4cc, 'h8000 | 15'($urandom));  // ENDPOINT_ID
    command(operation);
  endfunction

  task automatic post(work_opcode_e opcode);
    is_waiting = 1;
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
    if (bvalid_i || result_valid_i) is_waiting = 0;

    if (!rst_ni) begin
      {is_calling, is_waiting} = 0;
      {awvalid_o, wvalid_o, work_valid_o} <= 0;
      port_up_o <= '1;
    end else if (bvalid_i && bresp_i != 0 || result_valid_i && result_status_i != 0) begin
      $fatal(1, "the NIC refused %0s", call_name_i);
    end else if (!is_waiting && writes.size() != 0) begin
      is_waiting = 1;
      {awvalid_o, wvalid_o, awaddr_o, wdata_o} <= {2'b11, writes[0]};
      void'(writes.pop_front());
    end else if (!is_waiting && call_valid_i && !call_ready_o) begin
      if (!call_last_i) operands[$sformatf("%0s", call_name_i)] = call_value_i;
      else if (!is_calling) begin_call();
      is_calling = call_last_i && !is_calling;
      call_ready_o <= !is_calling;
    end
  end

  /* verilator lint_on BLKSEQ */
  /* verilator lint_on WIDTH */

endmodule
