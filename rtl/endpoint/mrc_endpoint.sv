// Sends and answers EV probes and port status updates (MRC 7.3, EP-1).
//
// These operations have no QP, so a job scans the slots, one in each sprayer step, for a QP whose
// route it can borrow. A request that finds none is answered directly, in one more step. An entry
// stays at the head of its queue until the last cycle of its job. The contract is
// docs/design/blocks/endpoint.md.
module mrc_endpoint
  import mrc_codes_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8
) (
    input logic             clk_i,
    input logic             rst_ni,
    input settings_t        settings_i,
    input ticks_t           now_i,
    input logic             tick_i,
    input logic      [12:0] qp_limit_i,

    input  logic      endpoint_valid_i,
    output logic      endpoint_ready_o,
    input  endpoint_t endpoint_i,

    // Before a step.
    input  planes_t up_i,
    input  planes_t open_i,
    input  logic    frame_room_i,
    output logic    endpoint_frame_room_o,
    output logic    eligible_o,
    output slot_t   qp_o,
    input  logic    begin_i,
    input  phase_t  phase_i,

    // Throughout any step of the engine.
    input ticks_t         step_time_i,
    input slot_t          qp_i,
    input spray_context_t context_i,
    input route_t         route_i,

    // The commit phase of an EV_PROBE command.
    input logic        probe_i,
    input ev_t         probe_ev_i,
    input logic [15:0] probe_id_i,

    // The commit phase.
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           raise_o,
    output event_t         event_o,
    output logic           direct_o,
    output reply_t         answer_o,

    output logic            endpoint_frame_valid_o,
    input  logic            endpoint_frame_ready_i,
    output endpoint_frame_t endpoint_frame_o,
    output endpoint_trace_t endpoint_trace_o
);

  localparam int EndpointFramesDepth = 2;
  localparam planes_t AllPlanes = planes_t'({Planes{1'b1}});

  typedef enum logic [1:0] {
    Idle,
    Announcing,
    Serving,  // Working on the head of the endpoint queue.
    AnsweringDirectly  // No QP matched the request.
  } job_e;

  // ---- Beginning a step ----

  job_e job_q;
  logic [$clog2(EndpointFramesDepth+1)-1:0] endpoint_frames_free;
  logic wanted, last_slot_q, has_slot_q, plane_up_q, unused_fields;
  planes_t announced, announced_q;
  plane_t arrival_plane_q;

  mrc_announcer #(.Planes(Planes)) u_announcer (
      .clk_i, .rst_ni, .period_i(settings_i.port_status_period), .now_i, .tick_i, .up_i,
      .taken_i(begin_i && job_q == Idle), .wanted_o(wanted), .announced_o(announced)
  );

  assign endpoint_frame_room_o = endpoint_frames_free != '0;
  assign unused_fields = ^{settings_i, route_i, endpoint_i, phase_i.row};

  always_comb begin
    case (job_q)
      Idle: eligible_o = endpoint_frame_room_o && (wanted || endpoint_valid_i);
      AnsweringDirectly:
      eligible_o = frame_room_i && (open_i[arrival_plane_q] || !up_i[arrival_plane_q]);
      default: eligible_o = endpoint_frame_room_o;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (begin_i) begin
      last_slot_q <= 13'(qp_o) + 1'b1 >= qp_limit_i;
      has_slot_q <= qp_limit_i != '0;
      plane_up_q <= up_i[arrival_plane_q];
      announced_q <= announced;
    end
  end

  // ---- The plane phase: look at the QP ----

  logic connected_q, is_source_q;

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) begin
      connected_q <= has_slot_q && context_i.state inside {QpStateRtr, QpStateRts};
      is_source_q <= endpoint_i.is_ipv4 == (route_i.envelope == EnvelopeIpv4) &&
          endpoint_i.source_ip[31:0] == route_i.peer_ip[31:0] &&
          (endpoint_i.is_ipv4 || endpoint_i.source_ip[127:32] == route_i.peer_ip[127:32]);
      arrival_plane_q <= endpoint_i.plane;
    end
  end

  // ---- The commit phase ----

  logic announce, served, responded, matched, answer, direct_step, answered_q, scan_ends;
  logic [14:0] announcements_q;

  assign announce = phase_i.commit && job_q == Announcing && connected_q;
  assign served = phase_i.commit && job_q == Serving;
  assign responded = served && endpoint_i.is_response;
  assign matched = served && !endpoint_i.is_response && connected_q && is_source_q;
  assign answer = matched && !answered_q;
  assign direct_step = phase_i.commit && job_q == AnsweringDirectly;
  assign direct_o = direct_step && plane_up_q;
  assign scan_ends = phase_i.commit && last_slot_q;
  assign endpoint_ready_o = responded || direct_step || (matched && endpoint_i.is_ev_probe) ||
      (served && last_slot_q && (matched || answered_q));

  always_ff @(posedge clk_i) begin
    if (!rst_ni || endpoint_ready_o || (scan_ends && job_q == Announcing)) begin
      job_q <= Idle;
      qp_o <= '0;
      answered_q <= 1'b0;
    end else if (scan_ends) begin
      job_q <= AnsweringDirectly;
    end else if (phase_i.commit) begin
      qp_o <= qp_o + 1'b1;
      if (answer) answered_q <= 1'b1;
    end else if (begin_i && job_q == Idle) begin
      job_q <= wanted ? Announcing : Serving;
    end

    if (!rst_ni) announcements_q <= '0;
    else if (announce) announcements_q <= announcements_q + 1'b1;
  end

  assign write_context_o = matched && !endpoint_i.is_ev_probe;

  planes_t reachable;
  logic [27:0] period;

  assign reachable = AllPlanes &
      (route_i.ports_from_zero ? endpoint_i.port_mask[7:0] : endpoint_i.port_mask[8:1]);
  assign period =
      settings_i.port_status_period != '0 ? settings_i.port_status_period : context_i.probe_period;

  always_comb begin
    context_o = context_i;
    // The update came by some port, so a mask that names none of ours says nothing about them.
    context_o.peer_down = reachable == '0 ? '0 : AllPlanes & ~reachable;
    context_o.peer_down_until = step_time_i + ticks_t'({period, 2'd0});
    if (context_i.bad_count == '0 && context_i.plane_sets.quarantined == '0)
      context_o.probe_due = step_time_i + ticks_t'(context_i.probe_period);
  end

  assign raise_o = endpoint_i.is_ev_probe ? responded : answer;

  always_comb begin
    event_o = '{kind: EventKindPeerPorts, qp: qp_i, ev: '0, lost: 1'b0, data: endpoint_i.port_mask};
    if (endpoint_i.is_response) begin
      event_o.kind = EventKindEndpointResponse;
      event_o.qp = '0;
      event_o.ev = ev_t'(endpoint_i.plane);
      event_o.data = {endpoint_i.id, endpoint_i.arrival_time - endpoint_i.timestamp};
    end
  end

  // ---- Endpoint frames to send ----

  endpoint_frame_t endpoint_frame;
  logic push;

  assign push = probe_i || announce || answer;
  assign answer_o = reply_of(endpoint_frame);

  always_comb begin
    endpoint_frame = '{qp: qp_i, generation: context_i.generation, stamped: 1'b1, default: '0};
    if (probe_i) begin
      endpoint_frame.plane = plane_of(probe_ev_i, Planes);
      endpoint_frame.row = row_of(probe_ev_i, Planes);
      endpoint_frame.excluded = AllPlanes & ~(planes_t'(1) << endpoint_frame.plane);
      endpoint_frame.is_ev_probe = 1'b1;
      endpoint_frame.id = probe_id_i;
    end else if (job_q == Announcing) begin
      endpoint_frame.id = 16'(announcements_q);
      endpoint_frame.port_mask = route_i.ports_from_zero ? 9'(announced_q) : {announced_q, 1'b0};
    end else begin
      endpoint_frame.plane = endpoint_i.plane;
      endpoint_frame.is_response = 1'b1;
      endpoint_frame.is_ev_probe = endpoint_i.is_ev_probe;
      endpoint_frame.id = endpoint_i.id;
      endpoint_frame.stamped = settings_i.endpoint_service_time && !endpoint_i.tsr;
      endpoint_frame.timestamp =
          endpoint_i.timestamp - (endpoint_frame.stamped ? endpoint_i.arrival_time : '0);
    end
  end

  mrc_queue #(.Width($bits(endpoint_frame_t)), .Depth(EndpointFramesDepth)) u_endpoint_frames (
      .clk_i, .rst_ni,
      .push_i(push), .data_i(endpoint_frame), .free_o(endpoint_frames_free),
      .valid_o(endpoint_frame_valid_o), .ready_i(endpoint_frame_ready_i), .data_o(endpoint_frame_o)
  );

  always_ff @(posedge clk_i) begin
    if (push || responded || direct_step) begin
      if (probe_i) endpoint_trace_o.action <= EndpointActionProbed;
      else if (announce) endpoint_trace_o.action <= EndpointActionAnnounced;
      else if (answer) endpoint_trace_o.action <= EndpointActionAnswered;
      else if (responded) endpoint_trace_o.action <= EndpointActionResponse;
      else if (direct_o) endpoint_trace_o.action <= EndpointActionAnsweredDirectly;
      else endpoint_trace_o.action <= EndpointActionUnanswered;
      endpoint_trace_o.qp <= push ? qp_i : '0;
      endpoint_trace_o.id <= endpoint_frame.id;
    end
    endpoint_trace_o.valid <= rst_ni && (push || responded || direct_step);
  end

endmodule
