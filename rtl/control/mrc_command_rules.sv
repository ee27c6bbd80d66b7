// The table of commands in docs/design/blocks/control.md: whether one is refused, and whom it involves.
//
// Combinational.
module mrc_command_rules
  import mrc_codes_pkg::*;
  import mrc_host_pkg::*;
  import mrc_regs_pkg::*;
#(
    parameter int Planes = 8,
    parameter int Qps = 64,
    parameter int Window = 1024,
    parameter int Profiles = 8,
    parameter int Evs = 256,
    parameter int Immediates = 32
) (
    input  logic                   enable_i,
    input  order_t                 order_i,
    input  operands_t              operands_i,
    input  logic            [12:0] qp_limit_i,
    input  logic            [64:0] region_limit_i,  // One past the last byte of REGION_SET.
    input  logic                   key_collides_i,  // Another key has the index of REGION_KEY.
    input  qp_state_e              state_i,         // Of the slot named, if it exists.
    output command_status_e        status_o,
    output engines_t               engines_o,
    output logic                   moves_o,         // It sets the slot's state,
    output qp_state_e              state_o          // to this.
);

  localparam engines_t Requester = '{requester: 1'b1, default: 1'b0};
  localparam engines_t Responder = '{responder: 1'b1, default: 1'b0};
  localparam engines_t Sprayer = '{sprayer: 1'b1, default: 1'b0};
  localparam engines_t Congestion = '{congestion: 1'b1, default: 1'b0};
  localparam logic [4:0] LongestTimeout = 5'd24, RetriesForEver = 5'd25, WidestField = 5'd16;

  function automatic logic fits_window(logic [7:0] mpr);
    return mpr != '0 && int'(mpr) <= Window / 128;
  endfunction

  logic is_slot, is_profile, is_ev, is_pmtu, knows_busy, is_field, is_connected;
  logic known, index_ok, state_ok, operands_ok, key_ok;
  logic unused_operands;

  assign is_slot = order_i.index < 16'(qp_limit_i);
  assign is_profile = int'(order_i.index) < Profiles;
  assign is_ev = int'(operands_i.ev_index) < Evs;
  assign is_pmtu = operands_i.qp_pmtu >= PmtuBytes256 && operands_i.qp_pmtu <= PmtuBytes4096;
  assign knows_busy = operands_i.qp_busy <= BusyNoResource;
  assign is_field = operands_i.field_target <= FieldTargetSegment &&
      operands_i.field_source <= FieldSourcePlane &&
      operands_i.field_width != '0 && operands_i.field_width <= WidestField &&
      operands_i.field_min <= operands_i.field_max &&
      operands_i.field_max >> operands_i.field_width == '0;
  assign is_connected = state_i == QpStateRtr || state_i == QpStateRts;

  // The other operands may have any value.
  assign unused_operands = ^operands_i;

  always_comb begin
    known = order_i.reserved == '0;
    index_ok = is_slot;
    state_ok = 1'b1;
    operands_ok = 1'b1;
    key_ok = 1'b1;
    engines_o = '0;
    moves_o = 1'b0;
    state_o = QpStateReset;
    case (order_i.operation)
      OperationQpReset: begin
        index_ok = order_i.index <= 16'(qp_limit_i) && int'(order_i.index) < Qps;
        engines_o = QpEngines;
        moves_o = 1'b1;
      end
      OperationQpInit: begin
        state_ok = state_i == QpStateReset;
        operands_ok = int'(operands_i.qp_profile) < Profiles &&
            operands_i.qp_spray_mode <= SprayModeBlind;
        engines_o = Requester | Responder | Sprayer;
        moves_o = 1'b1;
        state_o = QpStateInit;
      end
      OperationQpRtr: begin
        state_ok = state_i == QpStateInit;
        operands_ok = is_pmtu && knows_busy && operands_i.qp_envelope <= EnvelopeSrv6SrhCopy &&
            fits_window(operands_i.qp_mpr_dest) && int'(operands_i.qp_max_wimm_dest) <= Immediates;
        engines_o = Responder | Sprayer;
        moves_o = 1'b1;
        state_o = QpStateRtr;
      end
      OperationQpRts: begin
        state_ok = state_i == QpStateRtr;
        operands_ok = is_pmtu && fits_window(operands_i.qp_mpr) &&
            operands_i.qp_timeout <= LongestTimeout &&
            operands_i.qp_exponential_retries <= RetriesForEver;
        engines_o = Requester | Sprayer | Congestion;
        moves_o = 1'b1;
        state_o = QpStateRts;
      end
      OperationQpError: begin
        state_ok = state_i != QpStateReset;
        engines_o = QpEngines;
        moves_o = 1'b1;
        state_o = QpStateError;
      end
      OperationQpUpdate: begin
        state_ok = is_connected;
        operands_ok = knows_busy && fits_window(operands_i.qp_mpr_dest);
        engines_o = Responder;
      end
      OperationQpQuery: ;
      OperationEvQuery: begin
        operands_ok = is_ev;
        engines_o = Sprayer;
      end
      OperationProfileSet: begin
        index_ok = is_profile;
        operands_ok = int'(operands_i.profile_evs) <= Evs;
        engines_o = Sprayer;
      end
      OperationEvSet, OperationEvDeny, OperationEvAllow: begin
        index_ok = is_profile;
        operands_ok = is_ev;
        engines_o = Sprayer;
      end
      OperationProfileFill, OperationProfileAuto: begin
        index_ok  = is_profile;
        engines_o = Sprayer;
      end
      OperationProfileField: begin
        index_ok = is_profile;
        operands_ok = is_field;
        engines_o = Sprayer;
      end
      OperationPortDeny: begin
        index_ok = order_i.index == '0;
        operands_ok = operands_i.denied_ports >> Planes == '0;
        engines_o = Sprayer;
      end
      OperationEvProbe: begin
        state_ok = is_connected;
        operands_ok = is_ev;
        engines_o = Sprayer;
      end
      OperationRegionSet: begin
        index_ok = order_i.index == '0;
        operands_ok = !region_limit_i[64] || region_limit_i[63:0] == '0;
        key_ok = !key_collides_i;
      end
      OperationRegionClear: index_ok = order_i.index == '0;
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
