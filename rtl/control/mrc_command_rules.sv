// The table of commands in docs/design/blocks/control.md: whether one is refused, and which engines
// it involves.
//
// Combinational.
module mrc_command_rules
  import mrc_codes_pkg::*;
  import mrc_host_pkg::*;
#(
    parameter int Planes = 8,      // Network ports.
    parameter int Qps = 64,        // QP slots.
    parameter int Window = 1024,   // Widest PSN window, in packets.
    parameter int Profiles = 8,    // EV profiles.
    parameter int Evs = 256,       // EVs in a profile.
    parameter int Immediates = 32  // Immediates stashed per QP.
) (
    input  logic                   enable_i,        // While low, every command is refused.
    input  command_reg_t           command_reg_i,
    input  checked_operands_t      operands_i,
    input  logic            [12:0] qp_limit_i,      // Slots below this one exist.
    input  logic            [64:0] region_limit_i,  // One past the last byte of REGION_SET.
    input  logic                   key_collides_i,  // Another key has the index of REGION_KEY.
    input  qp_state_e              state_i,         // The named slot's state, if it exists.
    output command_status_e        status_o,
    output engines_t               engines_o,       // The engines that must take the command.
    output logic                   sets_state_o,    // The command changes the slot's state.
    output qp_state_e              state_o          // The slot's new state.
);

  localparam engines_t Requester = '{requester: 1'b1, default: 1'b0};
  localparam engines_t Responder = '{responder: 1'b1, default: 1'b0};
  localparam engines_t Sprayer = '{sprayer: 1'b1, default: 1'b0};
  localparam engines_t Congestion = '{congestion: 1'b1, default: 1'b0};
  localparam logic [4:0] MaxTimeout = 5'd24, InfiniteRetries = 5'd25, MaxFieldWidth = 5'd16;

  function automatic logic fits_window(logic [7:0] mpr);
    return mpr != '0 && int'(mpr) <= Window / 128;
  endfunction

  logic slot_ok, profile_ok, ev_ok, pmtu_ok, busy_ok, route_ok, field_ok, is_connected;
  logic known, index_ok, state_ok, operands_ok, key_ok;

  assign slot_ok = command_reg_i.index < 16'(qp_limit_i);
  assign profile_ok = int'(command_reg_i.index) < Profiles;
  assign ev_ok = int'(operands_i.ev_index) < Evs;
  assign pmtu_ok = operands_i.qp_pmtu >= PmtuBytes256 && operands_i.qp_pmtu <= PmtuBytes4096;
  assign busy_ok = operands_i.qp_busy <= BusyNoResource;
  assign route_ok = operands_i.qp_envelope <= EnvelopeSrv6SrhCopy &&
      operands_i.qp_entropy_order <= QpEntropyOrderPortLow &&
      operands_i.qp_port_numbering <= QpPortNumberingFromZero;
  assign field_ok = operands_i.field_target <= FieldTargetSegment &&
      operands_i.field_source <= FieldSourcePlane &&
      operands_i.field_width != '0 && operands_i.field_width <= MaxFieldWidth &&
      operands_i.field_min <= operands_i.field_max &&
      operands_i.field_max >> operands_i.field_width == '0;
  assign is_connected = state_i == QpStateRtr || state_i == QpStateRts;

  always_comb begin
    known = command_reg_i.reserved == '0;
    index_ok = slot_ok;
    state_ok = 1'b1;
    operands_ok = 1'b1;
    key_ok = 1'b1;
    engines_o = '0;
    sets_state_o = 1'b0;
    state_o = QpStateReset;
    case (command_reg_i.operation)
      OperationQpReset: begin
        index_ok = command_reg_i.index <= 16'(qp_limit_i) && int'(command_reg_i.index) < Qps;
        engines_o = QpEngines;
        sets_state_o = 1'b1;
      end
      OperationQpInit: begin
        state_ok = state_i == QpStateReset;
        operands_ok = int'(operands_i.qp_profile) < Profiles &&
            operands_i.qp_spray_mode <= SprayModeBlind;
        engines_o = Requester | Responder | Sprayer;
        sets_state_o = 1'b1;
        state_o = QpStateInit;
      end
      OperationQpRtr: begin
        state_ok = state_i == QpStateInit;
        operands_ok = pmtu_ok && busy_ok && route_ok &&
            fits_window(operands_i.qp_mpr_dest) && int'(operands_i.qp_max_wimm_dest) <= Immediates;
        engines_o = Responder | Sprayer;
        sets_state_o = 1'b1;
        state_o = QpStateRtr;
      end
      OperationQpRts: begin
        state_ok = state_i == QpStateRtr;
        operands_ok = pmtu_ok && fits_window(operands_i.qp_mpr) &&
            operands_i.qp_timeout <= MaxTimeout &&
            operands_i.qp_exponential_retries <= InfiniteRetries;
        engines_o = Requester | Sprayer | Congestion;
        sets_state_o = 1'b1;
        state_o = QpStateRts;
      end
      OperationQpError: begin
        state_ok = state_i != QpStateReset;
        engines_o = QpEngines;
        sets_state_o = 1'b1;
        state_o = QpStateError;
      end
      OperationQpUpdate: begin
        state_ok = is_connected;
        operands_ok = busy_ok && fits_window(operands_i.qp_mpr_dest);
        engines_o = Responder;
      end
      OperationQpQuery: ;
      OperationEvQuery: begin
        operands_ok = ev_ok;
        engines_o = Sprayer;
      end
      OperationProfileSet: begin
        index_ok = profile_ok;
        operands_ok = int'(operands_i.profile_evs) <= Evs;
        engines_o = Sprayer;
      end
      OperationEvSet, OperationEvDeny, OperationEvAllow: begin
        index_ok = profile_ok;
        operands_ok = ev_ok;
        engines_o = Sprayer;
      end
      OperationProfileFill, OperationProfileAuto: begin
        index_ok  = profile_ok;
        engines_o = Sprayer;
      end
      OperationProfileField: begin
        index_ok = profile_ok;
        operands_ok = field_ok;
        engines_o = Sprayer;
      end
      OperationPortDeny: begin
        index_ok = command_reg_i.index == '0;
        operands_ok = operands_i.denied_ports >> Planes == '0;
        engines_o = Sprayer;
      end
      OperationPortSet: begin
        index_ok  = int'(command_reg_i.index) < Planes;
        engines_o = Sprayer;
      end
      OperationEvProbe: begin
        state_ok = is_connected;
        operands_ok = ev_ok;
        engines_o = Sprayer;
      end
      OperationRegionSet: begin
        index_ok = command_reg_i.index == '0;
        operands_ok = !region_limit_i[64] || region_limit_i[63:0] == '0;
        key_ok = !key_collides_i;
      end
      OperationRegionClear: index_ok = command_reg_i.index == '0;
      default: known = 1'b0;
    endcase
  end

  always_comb begin
    if (!enable_i) status_o = CommandStatusDisabled;
    else if (!known) status_o = CommandStatusBadCommand;
    else if (!index_ok) status_o = CommandStatusBadIndex;
    else if (!state_ok) status_o = CommandStatusBadState;
    else if (!operands_ok) status_o = CommandStatusBadOperand;
    else if (!key_ok) status_o = CommandStatusKeyCollision;
    else status_o = CommandStatusOk;
  end

endmodule
