// Forms the paths that commands write to a profile: one EV's, or every EV's in turn (EV-21).
//
// A command for every EV is a *bulk write*. It takes a step for each EV, and is not popped until
// the last.
module mrc_ev_generator
  import mrc_codes_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,
    parameter int Evs = 256
) (
    input logic clk_i,
    input logic rst_ni,

    // Before a step.
    input  operation_e next_operation_i,
    output logic       last_step_o,

    // Throughout a command's step.
    input  phase_t            phase_i,
    input  operation_e        operation_i,
    input  operands_t         operands_i,
    input  logic       [15:0] draw_i,       // The upper half of the next random value.
    output ev_t               ev_o,

    // The commit phase.
    input  path_t path_i,
    output logic  write_o,
    output path_t path_o,
    output logic  drew_o
);

  // Odd, so that no two EVs share a port.
  localparam logic [13:0] PortStride = 14'd10105;
  localparam logic [1:0] DynamicPorts = 2'b11;

  function automatic logic writes_all_evs(operation_e operation);
    return operation inside {OperationProfileFill, OperationProfileAuto, OperationProfileField};
  endfunction

  // ---- The bulk write ----

  ev_t ev_q;
  logic [13:0] port_offset_q;
  row_t residue_q;  // The row or the plane, modulo the span.
  logic [16:0] span_q;
  logic bulk_write, last_ev, last_plane, is_field, is_random, unused_operands;

  assign bulk_write = phase_i.commit && writes_all_evs(operation_i);
  assign last_ev = ev_q == ev_t'(Evs - 1);
  assign last_plane = plane_of(ev_q, Planes) == plane_t'(Planes - 1);
  assign is_field = operation_i == OperationProfileField;
  assign is_random = operands_i.field_source == FieldSourceRandom;
  assign unused_operands = ^operands_i;

  assign last_step_o = !writes_all_evs(next_operation_i) || last_ev;
  assign ev_o = writes_all_evs(operation_i) ? ev_q : ev_t'(operands_i.ev_index);
  assign write_o = bulk_write || (phase_i.commit && operation_i == OperationEvSet);
  assign drew_o = bulk_write && (operation_i == OperationProfileAuto || (is_field && is_random));

  always_ff @(posedge clk_i) begin
    if (!rst_ni || (bulk_write && last_ev)) begin
      ev_q <= '0;
      port_offset_q <= '0;
      residue_q <= '0;
    end else if (bulk_write) begin
      ev_q <= ev_q + 1'b1;
      port_offset_q <= port_offset_q + PortStride;
      if (operands_i.field_source == FieldSourcePlane && last_plane) begin
        residue_q <= '0;
      end else if (operands_i.field_source == FieldSourcePlane || last_plane) begin
        residue_q <= 17'(residue_q) + 1'b1 == span_q ? '0 : residue_q + 1'b1;
      end
    end
  end

  // ---- The field ----

  logic [15:0] offset_q;

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) span_q <= 17'(operands_i.field_max) - 17'(operands_i.field_min) + 1'b1;
    if (phase_i.row) begin
      offset_q <= is_random ? 16'((32'(draw_i) * 32'(span_q)) >> 16) : 16'(residue_q);
    end
  end

  always_comb begin
    logic [15:0] value, rotated, ones;
    logic [127:0] mask, field;
    {value, rotated, ones, mask, field} = '0;
    path_o = '0;
    if (write_o && is_field) begin
      value = operands_i.field_min + offset_q;
      ones = ~(16'hFFFF << operands_i.field_width);
      mask = 128'(ones) << operands_i.field_shift;
      // A rotated copy in every 16 bits saves a second wide shifter.
      rotated = 16'(({value, value} << operands_i.field_shift[3:0]) >> 16);
      field = {8{rotated}} & mask;
      path_o = path_i;
      case (operands_i.field_target)
        FieldTargetUsid: path_o.usid = path_i.usid & ~mask | field;
        FieldTargetSegment: path_o.segment = path_i.segment & ~mask | field;
        default: begin
          path_o.udp_port   = path_i.udp_port & ~mask[31:16] | field[31:16];
          path_o.flow_label = path_i.flow_label & ~mask[15:0] | field[15:0];
        end
      endcase
    end else if (write_o) begin
      path_o = {
        operands_i.ev_udp_port, operands_i.ev_flow_label, operands_i.ev_usid, operands_i.ev_segment
      };
      if (operation_i == OperationProfileAuto) begin
        path_o.udp_port   = {DynamicPorts, operands_i.ev_udp_port[13:0] + port_offset_q};
        path_o.flow_label = draw_i;
      end
    end
  end

endmodule
