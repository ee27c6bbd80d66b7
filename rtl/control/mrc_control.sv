// Wires up what the host talks to: the registers, the timebase, QP control and the host port.
module mrc_control
  import mrc_codes_pkg::*;
  import mrc_host_pkg::*;
  import mrc_pkg::*;
  import mrc_queue_trace_pkg::*;
  import mrc_regs_pkg::*;
#(
    // mrc_nic's parameters.
    parameter sizes_t Sizes = '{qps: 64, regions: 256, reads: 128, default: '0}
) (
    input  logic           clk_i,
    input  logic           rst_ni,
    input  axil_request_t  axil_i,
    output axil_response_t axil_o,
    input  increments_t    increments_i,  // The counters that rise in this cycle.
    input  accesses_t      reads_i,       // Reads of host memory, granted and answered.
    input  accesses_t      writes_i,      // Writes to host memory, granted and answered.

    // To every block.
    output settings_t            settings_o,      // Constant while the NIC is enabled.
    output operands_t            operands_o,      // The arguments of the present command.
    output ticks_t               now_o,           // The time, in ticks of 128 ns.
    output logic                 tick_o,          // The last cycle of a tick.
    output logic          [12:0] qp_limit_o,      // Slots below this one exist.
    output region_write_t        region_write_o,  // A change to the table of regions.

    output engines_t  command_valid_o,
    input  engines_t  command_ready_i,
    output command_t  command_o,
    input  logic      query_valid_i,
    input  ev_query_t query_i,  // The answer to EV_QUERY.

    // From the requester, the responder and the retirer, in that order.
    input  logic    [2:0] report_valid_i,
    output logic    [2:0] report_ready_o,
    input  report_t [2:0] report_i,

    input  logic       work_valid_i,
    output logic       work_ready_o,
    input  host_work_t work_i,

    output logic          post_valid_o,
    input  logic          post_ready_i,
    output post_t         post_o,          // A write, for the requester.
    output logic          receive_post_valid_o,
    input  logic          receive_post_ready_i,
    output receive_post_t receive_post_o,  // A receive, for the responder.

    // From the requester, then the responder.
    input  logic    [1:0] result_valid_i,
    output logic    [1:0] result_ready_o,
    input  result_t [1:0] result_i,
    output logic          result_valid_o,
    input  logic          result_ready_i,
    output host_result_t  result_o,  // Whether a work request was accepted.

    // From the requester, then the retirer.
    input  logic        [1:0] completion_valid_i,
    output logic        [1:0] completion_ready_o,
    input  completion_t [1:0] completion_i,
    output logic              completion_valid_o,
    input  logic              completion_ready_i,
    output host_completion_t  completion_o,

    // From the sprayer.
    input  logic        event_valid_i,
    output logic        event_ready_o,
    input  event_t      event_i,
    output logic        event_valid_o,
    input  logic        event_ready_i,
    output host_event_t event_o,

    output register_write_trace_t register_write_trace_o,
    output tick_trace_t           tick_trace_o,
    output command_trace_t        command_trace_o,
    output post_head_t            post_queue_trace_o,
    output receive_post_head_t    receive_post_queue_trace_o,
    output report_head_t          requester_report_queue_trace_o,
    output report_head_t          responder_report_queue_trace_o,
    output report_head_t          retirer_report_queue_trace_o,
    output result_head_t          requester_result_queue_trace_o,
    output result_head_t          responder_result_queue_trace_o,
    output completion_head_t      requester_completion_queue_trace_o,
    output completion_head_t      retirer_completion_queue_trace_o,
    output event_head_t           qp_event_queue_trace_o,
    output event_head_t           ev_event_queue_trace_o,
    output control_pops_t         control_pops_trace_o
);

  logic command_busy, command_done, command_refused, qp_event_valid, qp_event_ready;
  command_reg_t command_reg;
  event_t qp_event;
  command_status_e command_status;
  qp_state_e qp_state;
  ev_query_t query_q;
  status_t status;
  logic written;
  address_t written_address;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) query_q <= '0;
    else if (query_valid_i) query_q <= query_i;
  end

  assign status = '{
          now: now_o,
          qp_limit: 16'(qp_limit_o),
          command_status: command_status,
          qp_state: qp_state,
          ev_state: query_q.state,
          ev_score: query_q.score
      };

  mrc_registers #(.Sizes(Sizes)) u_registers (
      .clk_i,
      .rst_ni,
      .axil_i,
      .axil_o,
      .status_i(status),
      .increments_i,
      .settings_o,
      .operands_o,
      .written_o(written),
      .written_address_o(written_address),
      .command_busy_o(command_busy),
      .command_reg_o(command_reg),
      .command_done_i(command_done),
      .command_refused_i(command_refused)
  );

  mrc_timebase u_timebase (
      .clk_i,
      .rst_ni,
      .enable_i(settings_o.enable),
      .cycles_per_tick_i(settings_o.cycles_per_tick),
      .tick_o,
      .now_o
  );

  checked_operands_t checked_operands;
  region_operands_t region_operands;

  assign checked_operands = '{
          qp_profile: operands_o.qp_profile,
          qp_spray_mode: operands_o.qp_spray_mode,
          qp_envelope: operands_o.qp_envelope,
          qp_pmtu: operands_o.qp_pmtu,
          qp_mpr_dest: operands_o.qp_mpr_dest,
          qp_max_wimm_dest: operands_o.qp_max_wimm_dest,
          qp_busy: operands_o.qp_busy,
          qp_entropy_order: operands_o.qp_entropy_order,
          qp_port_numbering: operands_o.qp_port_numbering,
          qp_mpr: operands_o.qp_mpr,
          qp_timeout: operands_o.qp_timeout,
          qp_exponential_retries: operands_o.qp_exponential_retries,
          profile_evs: operands_o.profile_evs,
          ev_index: operands_o.ev_index,
          field_target: operands_o.field_target,
          field_source: operands_o.field_source,
          field_width: operands_o.field_width,
          field_min: operands_o.field_min,
          field_max: operands_o.field_max,
          denied_ports: operands_o.denied_ports
      };
  assign region_operands = '{
          key: operands_o.region_key,
          base: operands_o.region_base,
          length: operands_o.region_length,
          remote_write: operands_o.region_remote_write,
          domain: operands_o.region_domain
      };

  mrc_qp_control #(
      .Planes(int'(Sizes.planes)),
      .Qps(int'(Sizes.qps)),
      .Window(int'(Sizes.window)),
      .Profiles(int'(Sizes.profiles)),
      .Evs(int'(Sizes.evs)),
      .Immediates(int'(Sizes.immediates)),
      .Regions(int'(Sizes.regions)),
      .Reads(int'(Sizes.reads))
  ) u_qp_control (
      .clk_i,
      .rst_ni,
      .enable_i(settings_o.enable),
      .operands_i(checked_operands),
      .region_i(region_operands),
      .command_busy_i(command_busy),
      .command_reg_i(command_reg),
      .command_done_o(command_done),
      .command_refused_o(command_refused),
      .report_valid_i,
      .report_ready_o,
      .report_i,
      .command_valid_o,
      .command_ready_i,
      .command_o,
      .region_write_o,
      .reads_i,
      .writes_i,
      .event_valid_o(qp_event_valid),
      .event_ready_i(qp_event_ready),
      .event_o(qp_event),
      .qp_limit_o,
      .command_status_o(command_status),
      .qp_state_o(qp_state)
  );

  mrc_host_port u_host_port (
      .clk_i,
      .rst_ni,
      .qpn_base_i(settings_o.qpn_base),
      .qp_limit_i(qp_limit_o),
      .work_valid_i,
      .work_ready_o,
      .work_i,
      .post_valid_o,
      .post_ready_i,
      .post_o,
      .receive_post_valid_o,
      .receive_post_ready_i,
      .receive_post_o,
      .result_valid_i,
      .result_ready_o,
      .result_i,
      .result_valid_o,
      .result_ready_i,
      .result_o,
      .completion_valid_i,
      .completion_ready_o,
      .completion_i,
      .completion_valid_o,
      .completion_ready_i,
      .completion_o,
      .event_valid_i({event_valid_i, qp_event_valid}),
      .event_ready_o({event_ready_o, qp_event_ready}),
      .event_i({event_i, qp_event}),
      .event_valid_o,
      .event_ready_i,
      .event_o
  );

  mrc_control_tracer u_tracer (
      .valid_i({
        post_valid_o, receive_post_valid_o, report_valid_i[0], report_valid_i[1], report_valid_i[2],
        result_valid_i[0], result_valid_i[1], completion_valid_i[0], completion_valid_i[1],
        qp_event_valid, event_valid_i, command_valid_o
      }),
      .ready_i({
        post_ready_i, receive_post_ready_i, report_ready_o[0], report_ready_o[1], report_ready_o[2],
        result_ready_o[0], result_ready_o[1], completion_ready_o[0], completion_ready_o[1],
        qp_event_ready, event_ready_o, command_ready_i
      }),
      .post_i(post_o),
      .receive_post_i(receive_post_o),
      .requester_report_i(report_i[0]),
      .responder_report_i(report_i[1]),
      .retirer_report_i(report_i[2]),
      .requester_result_i(result_i[0]),
      .responder_result_i(result_i[1]),
      .requester_completion_i(completion_i[0]),
      .retirer_completion_i(completion_i[1]),
      .qp_event_i(qp_event),
      .ev_event_i(event_i),
      .settings_i(settings_o),
      .operands_i(operands_o),
      .written_i(written),
      .written_address_i(written_address),
      .tick_i(tick_o),
      .now_i(now_o),
      .qp_limit_i(qp_limit_o),
      .command_i(command_o),
      .*
  );

endmodule
