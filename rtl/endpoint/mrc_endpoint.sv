// Sends and answers EV probes and port status updates (MRC 7.3, EP-1).
//
// These operations have no QP, so a job scans the slots, one in each sprayer step, for a QP whose
// route it can borrow. A request that finds none is answered directly, in one more step. An entry
// stays at the head of its queue until the last cycle of its job. The contract is
// docs/design/blocks/endpoint.md.
module mrc_endpoint
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8  // Ports.
) (
    input logic          clk_i,
    input logic          rst_ni,
    input logic   [27:0] port_status_period_i,  // In ticks; 0 for no announcements.
    input logic          service_time_i,        // Answers leave out the time spent here.
    input ticks_t        now_i,
    input logic          tick_i,
    input logic   [12:0] qp_limit_i,            // The slots in use.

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
    input ticks_t                 step_time_i,       // The time when the step began.
    input slot_t                  qp_i,
    input spray_context_t         context_i,
    input ticks_t                 next_probe_due_i,  // `step_time_i` plus the QP's probe period.
    input logic           [127:0] peer_ip_i,         // This and the next two are from its route.
    input logic                   peer_is_ipv4_i,
    input logic                   ports_from_zero_i,

    // The commit phase of an EV_PROBE command.
    input logic        probe_i,
    input ev_t         probe_ev_i,
    input logic [15:0] probe_id_i,

    // The commit phase.
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           raise_o,          // Push `event_o`.
    output event_t         event_o,
    output logic           direct_o,         // Send `answer_o` back the way that its request came.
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

  job_e job_d, job_q;
  logic [$clog2(EndpointFramesDepth+1)-1:0] endpoint_frames_free;
  logic wanted, last_slot_q, has_slot_q, plane_up_q, unused_fields;
  planes_t announced, announced_q;
  plane_t arrival_plane_q;

  mrc_announcer #(.Planes(Planes)) u_announcer (
      .clk_i, .rst_ni, .period_i(port_status_period_i), .now_i, .tick_i, .up_i,
      .taken_i(begin_i && job_q == Idle), .wanted_o(wanted), .announced_o(announced)
  );

  assign endpoint_frame_room_o = endpoint_frames_free != '0;
  assign unused_fields = ^{
    endpoint_i.source_mac, endpoint_i.udp_port, endpoint_i.destination_port, endpoint_i.flow_label,
    endpoint_i.pkey, phase_i.row
  };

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

  logic connected, connected_q, is_source, is_source_q;
  logic [27:0] period;
  ticks_t peer_down_until_q;

  assign connected = has_slot_q && context_i.state inside {QpStateRtr, QpStateRts};
  assign is_source = endpoint_i.is_ipv4 == peer_is_ipv4_i &&
      endpoint_i.source_ip[31:0] == peer_ip_i[31:0] &&
      (endpoint_i.is_ipv4 || endpoint_i.source_ip[127:32] == peer_ip_i[127:32]);
  assign period = port_status_period_i != '0 ? port_status_period_i : context_i.probe_period;

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) begin
      connected_q <= connected;
      is_source_q <= is_source;
      arrival_plane_q <= endpoint_i.plane;
      peer_down_until_q <= step_time_i + ticks_t'({period, 2'd0});
    end
  end

  // ---- The commit phase ----

  logic announce, served, responded, matched, answer, direct_step, scan_ends;
  logic answered_d, answered_q;
  logic [14:0] announcements_d, announcements_q;
  slot_t qp_d;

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

  always_comb begin
    job_d = job_q;
    qp_d = qp_o;
    answered_d = answered_q;
    if (endpoint_ready_o || (scan_ends && job_q == Announcing)) begin
      job_d = Idle;
      qp_d = '0;
      answered_d = 1'b0;
    end else if (scan_ends) begin
      job_d = AnsweringDirectly;
    end else if (phase_i.commit) begin
      qp_d = qp_o + 1'b1;
      if (answer) answered_d = 1'b1;
    end else if (begin_i && job_q == Idle) begin
      job_d = wanted ? Announcing : Serving;
    end
  end

  assign announcements_d = announce ? announcements_q + 1'b1 : announcements_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      job_q <= Idle;
      qp_o <= '0;
      answered_q <= 1'b0;
      announcements_q <= '0;
    end else begin
      job_q <= job_d;
      qp_o <= qp_d;
      answered_q <= answered_d;
      announcements_q <= announcements_d;
    end
  end

  assign write_context_o = matched && !endpoint_i.is_ev_probe;

  planes_t reachable;

  assign reachable = AllPlanes &
      (ports_from_zero_i ? endpoint_i.port_mask[7:0] : endpoint_i.port_mask[8:1]);

  always_comb begin
    context_o = context_i;
    // The update came by some port, so a mask that names none of ours says nothing about them.
    context_o.peer_down = reachable == '0 ? '0 : AllPlanes & ~reachable;
    context_o.peer_down_until = peer_down_until_q;
    if (context_i.bad_count == '0 && context_i.plane_sets.quarantined == '0)
      context_o.probe_due = next_probe_due_i;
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
      endpoint_frame.port_mask = ports_from_zero_i ? 9'(announced_q) : {announced_q, 1'b0};
    end else begin
      endpoint_frame.plane = endpoint_i.plane;
      endpoint_frame.is_response = 1'b1;
      endpoint_frame.is_ev_probe = endpoint_i.is_ev_probe;
      endpoint_frame.id = endpoint_i.id;
      endpoint_frame.stamped = service_time_i && !endpoint_i.tsr;
      endpoint_frame.timestamp =
          endpoint_i.timestamp - (endpoint_frame.stamped ? endpoint_i.arrival_time : '0);
    end
  end

  mrc_queue #(.Width($bits(endpoint_frame_t)), .Depth(EndpointFramesDepth)) u_endpoint_frames (
      .clk_i, .rst_ni,
      .push_i(push), .data_i(endpoint_frame), .free_o(endpoint_frames_free),
      .valid_o(endpoint_frame_valid_o), .ready_i(endpoint_frame_ready_i), .data_o(endpoint_frame_o)
  );

  endpoint_trace_t trace_d;

  always_comb begin
    trace_d.valid = push || responded || direct_step;
    if (probe_i) trace_d.action = EndpointActionProbed;
    else if (announce) trace_d.action = EndpointActionAnnounced;
    else if (answer) trace_d.action = EndpointActionAnswered;
    else if (responded) trace_d.action = EndpointActionResponse;
    else if (direct_o) trace_d.action = EndpointActionAnsweredDirectly;
    else trace_d.action = EndpointActionUnanswered;
    trace_d.qp = push ? qp_i : '0;
    trace_d.id = endpoint_frame.id;
  end

  always_ff @(posedge clk_i) begin
    if (trace_d.valid) endpoint_trace_o <= trace_d;
    endpoint_trace_o.valid <= rst_ni && trace_d.valid;
  end

endmodule
