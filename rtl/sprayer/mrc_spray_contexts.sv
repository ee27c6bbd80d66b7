// The sprayer's context and route for each QP, and the commands that set them.
//
// Both follow a read by 1 cycle and hold until the next. A write or a command applies to the QP
// that was last read, and never comes in the cycle of a read.
module mrc_spray_contexts
  import mrc_codes_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Qps = 64  // QP slots.
) (
    input logic      clk_i,
    input settings_t settings_i,  // The defaults of a route.

    input  logic           read_i,
    input  slot_t          qp_i,
    output slot_t          qp_o,       // The slot that was last read.
    output spray_context_t context_o,
    output route_t         route_o,

    // When a probe would be due if its period began with this step. They follow a read by 2 cycles.
    output ticks_t next_probe_due_o,
    output ticks_t next_reverse_probe_due_o,

    input logic           write_i,
    input spray_context_t context_i,

    input logic        command_i,     // The commit phase of a command.
    input operation_e  operation_i,
    input generation_t generation_i,
    input operands_t   operands_i,
    input ticks_t      now_i,         // The time when the step began.

    output logic           written_o,         // A write or a command changes the context.
    output spray_context_t written_context_o
);

  localparam int SlotBits = $clog2(Qps);

  logic write_context, write_route, ports_from_zero;
  logic [15:0] destination_port, control_pkey;
  spray_context_t context_d;
  route_t route_d;

  assign destination_port =
      operands_i.qp_udp_port != '0 ? operands_i.qp_udp_port : settings_i.udp_port;
  assign control_pkey = operands_i.qp_control_pkey != '0 ? operands_i.qp_control_pkey :
      control_pkey_of(settings_i.control_pkey, operands_i.qp_pkey);
  assign ports_from_zero = operands_i.qp_port_numbering == QpPortNumberingAsNic ?
      settings_i.ports_from_zero : operands_i.qp_port_numbering == QpPortNumberingFromZero;

  assign written_o = write_context;
  assign written_context_o = context_d;

  always_ff @(posedge clk_i) begin
    if (read_i) qp_o <= qp_i;
    next_probe_due_o <= now_i + ticks_t'(context_o.probe_period);
    next_reverse_probe_due_o <= now_i + ticks_t'(context_o.reverse_probe_period);
  end

  always_comb begin
    write_context = write_i || command_i;
    write_route = 1'b0;
    context_d = command_i ? context_o : context_i;
    route_d = '0;
    if (command_i) begin
      case (operation_i)
        OperationQpReset: begin
          context_d = '0;
          context_d.generation = generation_i;
          write_route = 1'b1;
        end
        OperationQpInit: begin
          context_d.state = QpStateInit;
          context_d.profile = operands_i.qp_profile;
          context_d.mode = spray_mode_e'(operands_i.qp_spray_mode);
          context_d.min_active = operands_i.qp_min_active;
          context_d.probe_period = operands_i.qp_probe_period;
          context_d.ev_events = operands_i.qp_ev_events;
          context_d.active_rows = operands_i.qp_active_rows;
          context_d.reverse_probe_period = operands_i.qp_scout_period;
          // A xorshift never leaves 0.
          context_d.random = operands_i.qp_seed == '0 ? 32'd1 : operands_i.qp_seed;
        end
        OperationQpRtr: begin
          context_d.state = QpStateRtr;
          write_route = 1'b1;
          route_d = '{
              peer_qpn: operands_i.qp_peer_qpn,
              peer_mac: operands_i.qp_peer_mac,
              peer_ip: operands_i.qp_peer_ip,
              envelope: envelope_e'(operands_i.qp_envelope),
              usid_template: operands_i.qp_usid_template,
              segment_template: operands_i.qp_segment_template,
              pkey: operands_i.qp_pkey,
              timestamps: operands_i.qp_timestamps,
              peer_trim_nack: operands_i.qp_peer_trim_nack,
              destination_port: destination_port,
              control_pkey: control_pkey,
              entropy_swap: swaps_entropy(operands_i.qp_entropy_order, settings_i.entropy_swap),
              ports_from_zero: ports_from_zero
          };
        end
        OperationQpRts: begin
          context_d.state = QpStateRts;
          context_d.reverse_probe_due = now_i;
        end
        OperationQpError: context_d.state = QpStateError;
        default: write_context = 1'b0;
      endcase
    end
  end

  mrc_ram #(.Width($bits(spray_context_t)), .Depth(Qps)) u_contexts (
      .clk_i,
      .write_i(write_context),
      .write_address_i(qp_o[SlotBits-1:0]),
      .write_data_i(context_d),
      .read_i,
      .read_address_i(qp_i[SlotBits-1:0]),
      .read_data_o(context_o)
  );

  mrc_ram #(.Width($bits(route_t)), .Depth(Qps)) u_routes (
      .clk_i,
      .write_i(write_route),
      .write_address_i(qp_o[SlotBits-1:0]),
      .write_data_i(route_d),
      .read_i,
      .read_address_i(qp_i[SlotBits-1:0]),
      .read_data_o(route_o)
  );

  // The registers that are for other blocks, or for other commands.
  logic unused_settings, unused_operands;

  assign unused_settings = ^{
    settings_i.enable, settings_i.cycles_per_tick, settings_i.plane_credits, settings_i.qpn_base,
    settings_i.mac, settings_i.ipv4, settings_i.ipv6, settings_i.hop_limit,
    settings_i.nack_beyond_window, settings_i.dscp_no_trim, settings_i.dscp_trimmable,
    settings_i.dscp_retx, settings_i.dscp_trimmed, settings_i.dscp_trimmed_lasthop,
    settings_i.dscp_control, settings_i.port_status_period, settings_i.endpoint_service_time,
    settings_i.packet_interval
  };
  assign unused_operands = ^{
    operands_i.qp_domain, operands_i.qp_pmtu, operands_i.qp_dynamic_mpr, operands_i.qp_rq_psn,
    operands_i.qp_rq_msn, operands_i.qp_mpr_dest, operands_i.qp_max_wimm_dest,
    operands_i.qp_sack_threshold, operands_i.qp_trim_nack, operands_i.qp_service_time,
    operands_i.qp_penalty, operands_i.qp_auto_penalty, operands_i.qp_restore_cwnd,
    operands_i.qp_busy, operands_i.qp_sq_psn, operands_i.qp_sq_msn, operands_i.qp_sq_rqmsn,
    operands_i.qp_mpr, operands_i.qp_max_wimm, operands_i.qp_timeout, operands_i.qp_linear_retries,
    operands_i.qp_exponential_retries, operands_i.qp_fast_loss_age, operands_i.qp_fast_loss_gap,
    operands_i.qp_cwnd, operands_i.qp_nscc, operands_i.qp_peer_sack_threshold,
    operands_i.qp_peer_service_time, operands_i.cc_base_rtt, operands_i.cc_target,
    operands_i.cc_window_per_tick, operands_i.cc_alpha, operands_i.cc_fi, operands_i.cc_fi_scale,
    operands_i.cc_fast_delay, operands_i.cc_eta, operands_i.cc_gamma, operands_i.cc_max_md_jump,
    operands_i.cc_average_shift, operands_i.cc_adjust_bytes, operands_i.cc_adjust_period,
    operands_i.cc_qa_enable, operands_i.cc_qa_gate, operands_i.cc_qa_threshold,
    operands_i.cc_max_wnd, operands_i.profile_evs, operands_i.ev_index, operands_i.ev_udp_port,
    operands_i.ev_flow_label, operands_i.ev_usid, operands_i.ev_segment, operands_i.field_target,
    operands_i.field_source, operands_i.field_shift, operands_i.field_width, operands_i.field_min,
    operands_i.field_max, operands_i.denied_ports, operands_i.endpoint_id, operands_i.port_mac,
    operands_i.port_next_hop, operands_i.region_key, operands_i.region_base,
    operands_i.region_length, operands_i.region_remote_write, operands_i.region_domain
  };

endmodule
