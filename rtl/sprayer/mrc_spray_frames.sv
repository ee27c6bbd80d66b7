// Turns what a sprayer step has decided into a frame for the framer, an outcome for the requester,
// and a trace event. All its inputs belong to the step's commit phase.
module mrc_spray_frames
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // The QP and the EV.
    input slot_t    qp_i,
    input generation_t generation_i,
    input route_t   route_i,
    input plane_t   plane_i,
    input ev_t      ev_i,
    input path_t    path_i,
    input entropy_t entropy_i,

    // The plane's Ethernet addresses.
    input logic [47:0] source_mac_i,
    input logic [47:0] next_hop_i,

    // What the picker or the prober did.
    input logic                acted_i,
    input spray_action_e       action_i,
    input logic                packet_popped_i,
    input logic                read_failed_i,
    input logic                no_path_i,
    input logic                path_found_i,
    input packet_t             packet_i,
    input logic          [7:0] serial_i,
    input reply_t              reply_i,

    // An answer that has no QP: `reply_i` goes back the way that its request came.
    input logic             direct_i,
    input endpoint_t        request_i,
    input logic      [16:0] control_pkey_i,  // The register CONTROL_PKEY.

    output logic sent_o,
    output logic frame_room_o,
    output logic outcome_room_o,

    output logic           frame_valid_o,
    input  logic           frame_ready_i,
    output frame_t         frame_o,
    output logic           outcome_valid_o,
    input  logic           outcome_ready_i,
    output outcome_t       outcome_o,
    output sprayer_trace_t sprayer_trace_o
);

  localparam int FramesDepth = 2;
  localparam int OutcomesDepth = 16;

  logic [$clog2(FramesDepth+1)-1:0] frames_free;
  logic [$clog2(OutcomesDepth+1)-1:0] outcomes_free;
  logic has_ev, push_outcome, unused_fields;
  frame_t frame;
  outcome_t outcome;

  assign frame_room_o = frames_free != '0;
  assign outcome_room_o = outcomes_free != '0;
  assign has_ev = !(action_i inside {SprayActionPutBack, SprayActionDropped});
  assign sent_o = direct_i || (acted_i && has_ev && action_i != SprayActionSkipped);
  assign push_outcome = no_path_i || path_found_i || packet_popped_i &&
      (action_i == SprayActionPutBack || read_failed_i || packet_i.tracked && has_ev);
  assign unused_fields = ^{packet_i, reply_i, request_i};

  always_comb begin
    frame = '{
        kind: !packet_popped_i ? FrameControl : has_ev ? FrameData : FrameDiscard,
        qp: qp_i,
        plane: plane_i,
        source_mac: source_mac_i,
        route: route_i,
        path: path_i,
        write: packet_i.write,
        control: reply_i.control,
        stamped: reply_i.stamped,
        trimmed_udp_length: reply_i.trimmed_udp_length
    };
    frame.route.peer_mac = next_hop_i;
    if (direct_i) begin
      frame.route.peer_mac = request_i.source_mac;
      frame.route.peer_ip = request_i.source_ip;
      frame.route.envelope = request_i.is_ipv4 ? EnvelopeIpv4 : EnvelopeIpv6;
      frame.route.destination_port = request_i.destination_port;
      frame.route.control_pkey = control_pkey_of(control_pkey_i, request_i.pkey);
      frame.path.udp_port = request_i.udp_port;
      frame.path.flow_label = request_i.flow_label;
    end else if (action_i inside {SprayActionProbe, SprayActionScout}) begin
      frame.control = '{opcode: OpProbe, ack_psn_offset: {serial_i, ev_i}, default: '0};
      frame.stamped = 1'b1;
    end
  end

  always_comb begin
    outcome = '{kind: OutcomeNoPath, qp: qp_i, generation: generation_i, default: '0};
    if (path_found_i) begin
      outcome.kind = OutcomePathFound;
    end else if (packet_popped_i && (packet_i.tracked || read_failed_i)) begin
      outcome.kind = has_ev ? OutcomeSent : read_failed_i ? OutcomeReadError : OutcomePutBack;
      outcome.tracked = packet_i.tracked;
      outcome.psn = packet_i.write.psn;
      if (has_ev) {outcome.ev, outcome.udp_port} = {ev_i, path_i.udp_port};
    end
  end

  mrc_queue #(.Width($bits(frame_t)), .Depth(FramesDepth)) u_frames (
      .clk_i, .rst_ni,
      .push_i(sent_o || packet_popped_i), .data_i(frame), .free_o(frames_free),
      .valid_o(frame_valid_o), .ready_i(frame_ready_i), .data_o(frame_o)
  );

  mrc_queue #(.Width($bits(outcome_t)), .Depth(OutcomesDepth)) u_outcomes (
      .clk_i, .rst_ni,
      .push_i(push_outcome), .data_i(outcome), .free_o(outcomes_free),
      .valid_o(outcome_valid_o), .ready_i(outcome_ready_i), .data_o(outcome_o)
  );

  always_ff @(posedge clk_i) begin
    if (acted_i) begin
      sprayer_trace_o.action <= action_i;
      sprayer_trace_o.qp <= qp_i;
      sprayer_trace_o.ev <= has_ev ? ev_i : '0;
      sprayer_trace_o.entropy <= has_ev ? entropy_i : '0;
    end
    sprayer_trace_o.valid <= rst_ni && acted_i;
  end

endmodule
