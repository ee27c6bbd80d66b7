// Turns what a sprayer step has decided into a frame for the framer, an outcome for the requester,
// and a trace event. All its inputs belong to the step's commit phase.
//
// `skipped_i` and `held_down_i` come late, so they only gate the pushes and shape no entry.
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
    input logic                acted_i,        // Take `action_i`, but for the next two.
    input logic                skipped_i,      // The packet's EV sits out this turn.
    input logic                held_down_i,    // The EV gets no probe in this round.
    input spray_action_e       action_i,
    input logic                is_packet_i,    // The action concerns the data packet.
    input logic                read_failed_i,  // Its payload was not read.
    input logic                tracked_i,      // The requester wants its outcome.
    input write_t              write_i,        // Its transport fields.
    input logic                no_path_i,      // This and the next are the prober's outcomes.
    input logic                path_found_i,
    input logic          [7:0] serial_i,       // The round of probes.
    input reply_t              reply_i,

    // An answer that has no QP: `reply_i` goes back the way that its request came.
    input logic             direct_i,
    input endpoint_t        request_i,
    input logic      [16:0] control_pkey_i,  // The register CONTROL_PKEY.

    output logic sent_o,          // A frame is pushed for the plane's MAC.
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
  logic has_ev, takes_action, push_frame, push_outcome, unused_fields;
  sprayer_trace_t trace_d;
  frame_t frame;
  outcome_t outcome;

  assign frame_room_o = frames_free != '0;
  assign outcome_room_o = outcomes_free != '0;
  assign has_ev = !(action_i inside {SprayActionPutBack, SprayActionDropped});
  assign takes_action = acted_i && !skipped_i && !held_down_i;
  assign sent_o = direct_i || takes_action && has_ev;
  assign push_frame = direct_i || takes_action && (has_ev || is_packet_i);
  assign push_outcome = no_path_i || path_found_i || acted_i && is_packet_i && !skipped_i &&
      (action_i == SprayActionPutBack || read_failed_i || tracked_i && has_ev);
  assign unused_fields = ^{
    reply_i.qp, reply_i.generation, reply_i.plane, request_i.is_response, request_i.is_ev_probe,
    request_i.id, request_i.port_mask, request_i.timestamp, request_i.tsr, request_i.arrival_time,
    request_i.plane
  };

  always_comb begin
    frame = '{
        kind: !is_packet_i ? FrameControl : has_ev ? FrameData : FrameDiscard,
        qp: qp_i,
        plane: plane_i,
        source_mac: source_mac_i,
        route: route_i,
        path: path_i,
        write: write_i,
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
    end else if (is_packet_i && (tracked_i || read_failed_i)) begin
      outcome.kind = has_ev ? OutcomeSent : read_failed_i ? OutcomeReadError : OutcomePutBack;
      outcome.tracked = tracked_i;
      outcome.psn = write_i.psn;
      if (has_ev) {outcome.ev, outcome.udp_port} = {ev_i, path_i.udp_port};
    end
  end

  mrc_queue #(.Width($bits(frame_t)), .Depth(FramesDepth)) u_frames (
      .clk_i, .rst_ni,
      .push_i(push_frame), .data_i(frame), .free_o(frames_free),
      .valid_o(frame_valid_o), .ready_i(frame_ready_i), .data_o(frame_o)
  );

  mrc_queue #(.Width($bits(outcome_t)), .Depth(OutcomesDepth)) u_outcomes (
      .clk_i, .rst_ni,
      .push_i(push_outcome), .data_i(outcome), .free_o(outcomes_free),
      .valid_o(outcome_valid_o), .ready_i(outcome_ready_i), .data_o(outcome_o)
  );

  assign trace_d = '{
          valid: acted_i && !held_down_i,
          action: skipped_i ? SprayActionSkipped : action_i,
          qp: qp_i,
          ev: has_ev ? ev_i : '0,
          entropy: has_ev ? entropy_i : '0
      };

  always_ff @(posedge clk_i) begin
    if (acted_i) sprayer_trace_o <= trace_d;
    sprayer_trace_o.valid <= rst_ni && trace_d.valid;
  end

endmodule
