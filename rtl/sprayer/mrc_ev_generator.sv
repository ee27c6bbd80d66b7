// Forms the paths that commands write to a profile: one EV's, or every EV's in turn (EV-21).
//
// A command for every EV is a *bulk write*. It takes a step for each EV, and is not popped until
// the last.
module mrc_ev_generator
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,  // Ports.
    parameter int Evs = 256  // EVs in a profile.
) (
    input logic clk_i,
    input logic rst_ni,

    // Before a step.
    input  operation_e next_operation_i,
    output logic       last_step_o,       // The command that waits needs only one more step.

    // Throughout a command's step.
    input  phase_t            phase_i,
    input  operation_e        operation_i,
    input  ev_t               ev_index_i,   // This and the next two are the command's operands.
    input  path_t             ev_path_i,
    input  field_t            field_i,
    input  logic       [15:0] draw_i,       // The upper half of the next random value.
    output ev_t               ev_o,         // The EV that the step concerns.

    // The commit phase.
    input  path_t path_i,   // That EV's path until now.
    output logic  write_o,
    output path_t path_o,
    output logic  drew_o    // The step has used `draw_i`.
);

  // Odd, so that no two EVs share a port.
  localparam logic [13:0] PortStride = 14'd10105;
  localparam logic [1:0] DynamicPorts = 2'b11;

  function automatic logic writes_all_evs(operation_e operation);
    return operation inside {OperationProfileFill, OperationProfileAuto, OperationProfileField};
  endfunction

  // ---- The bulk write ----

  ev_t ev_d, ev_q;
  logic [13:0] port_offset_d, port_offset_q;
  row_t residue_d, residue_q;  // The row or the plane, modulo the span.
  logic [16:0] span, span_q;
  logic bulk_write, last_ev, last_plane, is_field, is_random;

  assign bulk_write = phase_i.commit && writes_all_evs(operation_i);
  assign last_ev = ev_q == ev_t'(Evs - 1);
  assign last_plane = plane_of(ev_q, Planes) == plane_t'(Planes - 1);
  assign is_field = operation_i == OperationProfileField;
  assign is_random = field_i.source == FieldSourceRandom;

  assign last_step_o = !writes_all_evs(next_operation_i) || last_ev;
  assign ev_o = writes_all_evs(operation_i) ? ev_q : ev_index_i;
  assign write_o = bulk_write || (phase_i.commit && operation_i == OperationEvSet);
  assign drew_o = bulk_write && (operation_i == OperationProfileAuto || (is_field && is_random));

  always_comb begin
    {ev_d, port_offset_d, residue_d} = {ev_q, port_offset_q, residue_q};
    if (bulk_write && last_ev) begin
      {ev_d, port_offset_d, residue_d} = '0;
    end else if (bulk_write) begin
      ev_d = ev_q + 1'b1;
      port_offset_d = port_offset_q + PortStride;
      if (field_i.source == FieldSourcePlane && last_plane) begin
        residue_d = '0;
      end else if (field_i.source == FieldSourcePlane || last_plane) begin
        residue_d = 17'(residue_q) + 1'b1 == span_q ? '0 : residue_q + 1'b1;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) {ev_q, port_offset_q, residue_q} <= '0;
    else {ev_q, port_offset_q, residue_q} <= {ev_d, port_offset_d, residue_d};
  end

  // ---- The field ----

  logic [15:0] offset, offset_q, value, rotated, ones;
  logic [127:0] mask, field;

  assign span   = 17'(field_i.max) - 17'(field_i.min) + 1'b1;
  assign offset = is_random ? 16'((32'(draw_i) * 32'(span_q)) >> 16) : 16'(residue_q);

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) span_q <= span;
    if (phase_i.row) offset_q <= offset;
  end

  always_comb begin
    {value, rotated, ones, mask, field} = '0;
    path_o = '0;
    if (write_o && is_field) begin
      value = field_i.min + offset_q;
      ones = ~(16'hFFFF << field_i.width);
      mask = 128'(ones) << field_i.shift;
      // A rotated copy in every 16 bits saves a second wide shifter.
      rotated = 16'(({value, value} << field_i.shift[3:0]) >> 16);
      field = {8{rotated}} & mask;
      path_o = path_i;
      case (field_i.target)
        FieldTargetUsid: path_o.usid = path_i.usid & ~mask | field;
        FieldTargetSegment: path_o.segment = path_i.segment & ~mask | field;
        default: begin
          path_o.udp_port   = path_i.udp_port & ~mask[31:16] | field[31:16];
          path_o.flow_label = path_i.flow_label & ~mask[15:0] | field[15:0];
        end
      endcase
    end else if (write_o) begin
      path_o = ev_path_i;
      if (operation_i == OperationProfileAuto) begin
        path_o.udp_port   = {DynamicPorts, ev_path_i.udp_port[13:0] + port_offset_q};
        path_o.flow_label = draw_i;
      end
    end
  end

endmodule
