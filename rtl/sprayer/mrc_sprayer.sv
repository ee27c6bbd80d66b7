// Chooses the next frame and its entropy value, and keeps the health of every path (MRC 9.3).
//
// One engine serves commands, scores, the prober, frames and endpoint operations, round robin, in
// steps of 4 cycles:
//
//   begin   Read the QP's context, and its word for every plane.
//   plane   Choose a plane; select which of its rows are allowed, bad and visited.
//   row     Choose a row; read that EV's path and health.
//   commit  Decide, write back and push.
//
// A score names its EV, so its step reads the path and health a cycle sooner.
//
// Steps do not overlap, so nothing needs forwarding. The contract is docs/design/blocks/sprayer.md.
module mrc_sprayer
  import mrc_codes_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_state_trace_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,  // Ports.
    parameter int Qps = 64,  // QP slots.
    parameter int Profiles = 8,  // EV profiles.
    parameter int Evs = 256  // EVs in a profile.
) (
    input logic              clk_i,
    input logic              rst_ni,
    input settings_t         settings_i,
    input operands_t         operands_i,   // The arguments of the command in progress.
    input ticks_t            now_i,
    input logic              tick_i,       // `now_i` rises after this cycle.
    input logic [      12:0] qp_limit_i,   // The slots in use.
    input logic [Planes-1:0] port_up_i,
    input logic [Planes-1:0] tx_credit_i,  // The plane's MAC has drained a frame.

    input  logic      command_valid_i,
    output logic      command_ready_o,
    input  command_t  command_i,
    output logic      query_valid_o,    // `query_o` answers an EV_QUERY.
    output ev_query_t query_o,

    input  logic   score_valid_i,
    output logic   score_ready_o,
    input  score_t score_i,

    input  logic    staged_valid_i,
    output logic    staged_ready_o,
    input  packet_t staged_i,
    input  logic    arrival_valid_i,
    output logic    arrival_ready_o,
    input  logic    arrival_i,        // The payload's read failed.

    input  logic   reply_valid_i,
    output logic   reply_ready_o,
    input  reply_t reply_i,
    input  logic   ack_valid_i,
    output logic   ack_ready_o,
    input  reply_t ack_i,

    input  logic      endpoint_valid_i,
    output logic      endpoint_ready_o,
    input  endpoint_t endpoint_i,

    output logic     frame_valid_o,
    input  logic     frame_ready_i,
    output frame_t   frame_o,
    output logic     outcome_valid_o,
    input  logic     outcome_ready_i,
    output outcome_t outcome_o,
    output logic     event_valid_o,
    input  logic     event_ready_i,
    output event_t   event_o,

    output sprayer_trace_t     sprayer_trace_o,
    output path_scorer_trace_t path_scorer_trace_o,
    output endpoint_trace_t    endpoint_trace_o,

    output sprayer_state_trace_t sprayer_state_trace_o,
    output ev_state_trace_t      ev_state_trace_o
);

  localparam int PlaneBits = $clog2(Planes);
  localparam int RowBits = $clog2(Evs / Planes);
  localparam int EvBits = $clog2(Evs);
  localparam int SlotBits = $clog2(Qps);
  localparam int ProfileBits = $clog2(Profiles);

  // The first in the round robin is the lowest bit.
  typedef struct packed {
    logic endpoint;
    logic frame;
    logic prober;
    logic score;
    logic command;
  } sources_t;

  // ---- Beginning a step ----

  sources_t eligible, grant, source_q;
  phase_t phase_d, phase_q;
  operation_e operation_q;
  generation_t generation_q;
  ticks_t now_q;
  slot_t next_qp, scorer_qp, picker_qp, prober_qp, endpoint_qp;
  logic frame_room, outcome_room, endpoint_frame_room, last_command_step, commanded;
  logic command_eligible, scorer_eligible, picker_eligible, prober_eligible, endpoint_eligible;
  logic ev_probe_pending, begins;

  // A waiting EV probe holds the endpoint back, which would otherwise keep its frame queue full.
  assign ev_probe_pending = command_valid_i && command_i.operation == OperationEvProbe;
  assign command_eligible = command_valid_i && (!ev_probe_pending || endpoint_frame_room);
  assign eligible = phase_q != '0 ? '0 : '{
          command: command_eligible,
          score: scorer_eligible,
          prober: prober_eligible,
          frame: picker_eligible && frame_room,
          endpoint: endpoint_eligible && !ev_probe_pending
      };

  mrc_round_robin #(.Sources($bits(sources_t))) u_arbiter (
      .clk_i,
      .rst_ni,
      .eligible_i(eligible),
      .grant_o(grant)
  );

  assign begins = eligible != '0;
  assign phase_d = '{plane: begins, row: phase_q.plane, commit: phase_q.row};
  assign command_ready_o = grant.command && last_command_step;
  assign next_qp = (grant.command ? command_i.index : '0) | (grant.score ? scorer_qp : '0) |
      (grant.frame ? picker_qp : '0) | (grant.prober ? prober_qp : '0) |
      (grant.endpoint ? endpoint_qp : '0);
  assign commanded = phase_q.commit && source_q.command;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) phase_q <= '0;
    else phase_q <= phase_d;
  end

  always_ff @(posedge clk_i) begin
    if (begins) begin
      source_q <= grant;
      now_q <= now_i;
    end
    if (grant.command) begin
      operation_q  <= command_i.operation;
      generation_q <= command_i.generation;
    end
  end

  // ---- The EV that the step concerns ----

  slot_t qp;
  spray_context_t qp_context;
  ticks_t next_probe_due, next_reverse_probe_due;
  route_t route;
  path_t path;
  health_t health;
  plane_health_t plane_health;
  plane_rows_t denied_by_plane, bad_by_plane;
  rows_t existing, allowed, denied, bad, visited;
  ev_count_t ev_count, denied_count;
  ev_t commanded_ev, scored_ev, named_ev, ev;
  logic [EvBits-1:0] next_ev;
  logic read_ev;
  planes_t picker_plane_select;
  logic [Planes-1:0] plane_select;  // `plane`, one-hot. An endpoint step needs no plane's rows.
  plane_t known_plane, plane, plane_q, picker_plane, prober_plane;
  row_t row, row_q, picker_row, prober_row, reverse;
  logic [ProfileBits-1:0] profile;
  logic [1:0] skipping;
  entropy_t entropy;

  // The index of a profile or port command is no slot, and the context that it reads goes unused.
  assign profile = source_q.command && operation_q != OperationEvQuery ?
      qp[ProfileBits-1:0] : qp_context.profile[ProfileBits-1:0];
  assign named_ev = source_q.command ? commanded_ev : scored_ev;
  assign known_plane = source_q.prober ? prober_plane : plane_of(named_ev, Planes);
  assign plane = source_q.frame ? picker_plane : source_q.endpoint ? endpoint_i.plane : known_plane;
  assign plane_select = Planes'(source_q.frame ? picker_plane_select : planes_t'(1) << known_plane);
  assign row = source_q.frame ? picker_row :
      source_q.prober ? prober_row : row_of(named_ev, Planes);
  assign read_ev = source_q.score ? phase_q.plane : phase_q.row;
  assign next_ev = {row[RowBits-1:0], PlaneBits'(source_q.score ? known_plane : plane_q)};

  always_ff @(posedge clk_i) begin
    if (phase_q.plane) plane_q <= plane;
    if (read_ev) row_q <= row;
  end

  assign ev = ev_t'({row_q[RowBits-1:0], plane_q[PlaneBits-1:0]});
  assign entropy = entropy_of(
      path.udp_port, route.envelope == EnvelopeIpv4 ? '0 : path.flow_label, route.entropy_swap
  );

  assign query_valid_o = commanded && operation_q == OperationEvQuery;
  // The EVs of a quarantined plane are being skipped too.
  assign skipping = health.skip | 2'(qp_context.plane_sets.quarantined[plane_q]);
  assign query_o = {ev_state_of(denied[row_q], health.bad, skipping), health.score};

  // ---- The shared random generator, held one value ahead ----

  logic [31:0] draw_d, draw_q;
  logic picker_drew, generator_drew, reverse_probe;

  assign draw_d = picker_drew || generator_drew || reverse_probe ? xorshift(draw_q) : draw_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) draw_q <= xorshift(32'd1);
    else draw_q <= draw_d;
  end

  // ---- The sources ----

  planes_t up, up_q, open, reachable;
  spray_context_t picker_context, scorer_context, prober_context, endpoint_context;
  health_t picker_health, scorer_health;
  plane_health_t picker_plane_health, scorer_plane_health;
  rows_t picker_visited;
  path_t commanded_path, generated_path;
  field_t field;
  logic picker_writes_context, picker_writes_health, scorer_writes, prober_writes, endpoint_writes;
  logic write_path, picker_acted, skipped, is_packet, read_failed, prove;
  logic prober_acted, held_down, direct, no_path, path_found;
  logic scorer_raises, endpoint_raises, endpoint_frame_valid, endpoint_frame_ready;
  event_t scorer_event, endpoint_event;
  spray_action_e picker_action;
  reply_t reply, answer;
  endpoint_frame_t endpoint_frame;

  always_ff @(posedge clk_i) if (phase_q == '0) up_q <= up;

  assign reachable = qp_context.planes_written & up_q & ~qp_context.peer_down;
  assign commanded_path = {
    operands_i.ev_udp_port, operands_i.ev_flow_label, operands_i.ev_usid, operands_i.ev_segment
  };
  assign field = '{
          target: operands_i.field_target,
          source: operands_i.field_source,
          shift: operands_i.field_shift,
          width: operands_i.field_width,
          min: operands_i.field_min,
          max: operands_i.field_max
      };

  mrc_ev_generator #(.Planes(Planes), .Evs(Evs)) u_generator (
      .clk_i, .rst_ni,
      .next_operation_i(command_i.operation), .last_step_o(last_command_step),
      .phase_i(source_q.command ? phase_q : '0), .operation_i(operation_q),
      .ev_index_i(ev_t'(operands_i.ev_index)), .ev_path_i(commanded_path), .field_i(field),
      .draw_i(draw_q[31:16]), .ev_o(commanded_ev),
      .path_i(path), .write_o(write_path), .path_o(generated_path), .drew_o(generator_drew)
  );

  mrc_ev_picker #(.Planes(Planes), .Evs(Evs)) u_picker (
      .clk_i, .rst_ni,
      .staged_valid_i, .staged_ready_o, .staged_i,
      .arrival_valid_i, .arrival_ready_o, .arrival_i,
      .reply_valid_i, .reply_ready_o, .reply_i,
      .ack_valid_i, .ack_ready_o, .ack_i,
      .endpoint_frame_valid_i(endpoint_frame_valid), .endpoint_frame_ready_o(endpoint_frame_ready),
      .endpoint_frame_i(endpoint_frame),
      .up_i(up), .open_i(open), .outcome_room_i(outcome_room),
      .eligible_o(picker_eligible), .qp_o(picker_qp),
      .begin_i(grant.frame), .phase_i(source_q.frame ? phase_q : '0),
      .context_i(qp_context), .draw_i(draw_q), .usable_by_plane_i(~denied_by_plane & ~bad_by_plane),
      .plane_select_o(picker_plane_select), .plane_o(picker_plane),
      .existing_i(existing), .denied_i(denied), .bad_i(bad), .visited_i(visited),
      .reachable_i(reachable), .reverse_i(reverse), .row_o(picker_row),
      .health_i(health), .plane_health_i(plane_health), .plane_health_o(picker_plane_health),
      .drew_o(picker_drew),
      .write_context_o(picker_writes_context), .context_o(picker_context),
      .write_health_o(picker_writes_health), .health_o(picker_health), .visited_o(picker_visited),
      .acted_o(picker_acted), .action_o(picker_action), .skipped_o(skipped),
      .is_packet_o(is_packet), .read_failed_o(read_failed), .reply_o(reply)
  );

  mrc_path_scorer #(.Planes(Planes)) u_path_scorer (
      .clk_i, .rst_ni,
      .score_valid_i, .score_ready_o, .score_i,
      .eligible_o(scorer_eligible), .qp_o(scorer_qp), .begin_i(grant.score), .ev_o(scored_ev),
      .phase_i(source_q.score ? phase_q : '0), .usable_i(allowed & ~bad),
      .reachable_i(reachable), .now_i(now_q), .context_i(qp_context),
      .next_probe_due_i(next_probe_due), .next_reverse_probe_due_i(next_reverse_probe_due),
      .ev_count_i(ev_count), .denied_count_i(denied_count), .denied_i(denied[row_q]),
      .udp_port_i(path.udp_port), .health_i(health),
      .plane_health_i(plane_health), .plane_health_o(scorer_plane_health),
      .write_o(scorer_writes), .context_o(scorer_context), .health_o(scorer_health),
      .prove_o(prove), .raise_o(scorer_raises), .event_o(scorer_event),
      .path_scorer_trace_o
  );

  mrc_prober #(.Planes(Planes), .Evs(Evs)) u_prober (
      .clk_i, .rst_ni, .tick_i, .qp_limit_i,
      .peer_status_expires_i(settings_i.port_status_period != '0),
      .up_i(up), .open_i(open), .frame_room_i(frame_room), .outcome_room_i(outcome_room),
      .eligible_o(prober_eligible), .qp_o(prober_qp), .plane_o(prober_plane),
      .begin_i(grant.prober), .phase_i(source_q.prober ? phase_q : '0),
      .allowed_i(allowed), .bad_i(bad), .draw_i(draw_q), .row_o(prober_row),
      .now_i(now_q), .context_i(qp_context), .strike_level_i(health.strikes[5:4]),
      .next_probe_due_i(next_probe_due), .next_reverse_probe_due_i(next_reverse_probe_due),
      .write_context_o(prober_writes), .context_o(prober_context),
      .reached_ev_o(prober_acted), .held_down_o(held_down), .reverse_probe_o(reverse_probe),
      .no_path_o(no_path), .path_found_o(path_found)
  );

  mrc_endpoint #(.Planes(Planes)) u_endpoint (
      .clk_i, .rst_ni, .now_i, .tick_i, .qp_limit_i,
      .port_status_period_i(settings_i.port_status_period),
      .service_time_i(settings_i.endpoint_service_time),
      .endpoint_valid_i, .endpoint_ready_o, .endpoint_i,
      .up_i(up), .open_i(open), .frame_room_i(frame_room),
      .endpoint_frame_room_o(endpoint_frame_room),
      .eligible_o(endpoint_eligible), .qp_o(endpoint_qp),
      .begin_i(grant.endpoint), .phase_i(source_q.endpoint ? phase_q : '0),
      .step_time_i(now_q), .qp_i(qp), .context_i(qp_context), .next_probe_due_i(next_probe_due),
      .peer_ip_i(route.peer_ip), .peer_is_ipv4_i(route.envelope == EnvelopeIpv4),
      .ports_from_zero_i(route.ports_from_zero),
      .probe_i(commanded && operation_q == OperationEvProbe),
      .probe_ev_i(commanded_ev), .probe_id_i(operands_i.endpoint_id),
      .write_context_o(endpoint_writes), .context_o(endpoint_context),
      .raise_o(endpoint_raises), .event_o(endpoint_event), .direct_o(direct), .answer_o(answer),
      .endpoint_frame_valid_o(endpoint_frame_valid), .endpoint_frame_ready_i(endpoint_frame_ready),
      .endpoint_frame_o(endpoint_frame),
      .endpoint_trace_o
  );

  // ---- The tables ----

  spray_context_t context_d, written_context;
  plane_health_t plane_health_d;
  logic write_health, context_written;

  assign write_health = picker_writes_health || scorer_writes;
  assign plane_health_d = source_q.frame ? picker_plane_health : scorer_plane_health;

  always_comb begin
    context_d = source_q.frame ? picker_context : source_q.score ? scorer_context :
        source_q.prober ? prober_context : endpoint_context;
    if (write_health) context_d.planes_written[plane_q] = 1'b1;
  end

  mrc_spray_contexts #(.Qps(Qps)) u_contexts (
      .clk_i, .settings_i,
      .read_i(begins), .qp_i(next_qp), .qp_o(qp), .context_o(qp_context), .route_o(route),
      .next_probe_due_o(next_probe_due), .next_reverse_probe_due_o(next_reverse_probe_due),
      .write_i(picker_writes_context || scorer_writes || prober_writes || endpoint_writes),
      .context_i(context_d), .now_i(now_q),
      .command_i(commanded), .operation_i(operation_q), .generation_i(generation_q), .operands_i,
      .written_o(context_written), .written_context_o(written_context)
  );

  mrc_ev_profiles #(.Planes(Planes), .Profiles(Profiles), .Evs(Evs)) u_profiles (
      .clk_i, .rst_ni, .profile_i(profile), .denied_by_plane_o(denied_by_plane),
      .select_i(phase_q.plane), .plane_select_i(plane_select),
      .ev_count_o(ev_count), .denied_count_o(denied_count),
      .existing_o(existing), .denied_o(denied), .allowed_o(allowed),
      .read_ev_i(read_ev), .next_ev_i(next_ev), .ev_i(ev[EvBits-1:0]), .path_o(path),
      .command_i(commanded), .operation_i(operation_q), .ev_count_i(operands_i.profile_evs),
      .write_path_i(write_path), .path_i(generated_path)
  );

  mrc_ev_health #(.Planes(Planes), .Qps(Qps), .Evs(Evs)) u_health (
      .clk_i, .read_i(begins), .next_qp_i(next_qp[SlotBits-1:0]),
      .qp_i(qp[SlotBits-1:0]), .planes_written_i(qp_context.planes_written[Planes-1:0]),
      .bad_by_plane_o(bad_by_plane), .select_i(phase_q.plane), .plane_select_i(plane_select),
      .visited_o(visited), .bad_o(bad), .reverse_o(reverse),
      .read_ev_i(read_ev), .next_ev_i(next_ev), .ev_i(ev[EvBits-1:0]), .health_o(health),
      .plane_health_o(plane_health), .plane_health_i(plane_health_d),
      .write_i(write_health), .prove_i(source_q.score && prove),
      .visited_i((Evs / Planes)'(source_q.frame ? picker_visited : visited)),
      .health_i(source_q.frame ? picker_health : scorer_health)
  );

  // ---- The pushes ----

  logic sent, unused_command;
  logic [47:0] source_mac, next_hop;

  assign unused_command = command_i.is_new;

  mrc_port_macs #(.Planes(Planes)) u_port_macs (
      .clk_i, .rst_ni,
      .write_i(commanded && operation_q == OperationPortSet), .write_plane_i(qp[PlaneBits-1:0]),
      .source_i(operands_i.port_mac), .next_hop_i(operands_i.port_next_hop),
      .plane_i(plane_q[PlaneBits-1:0]),
      .default_source_i(settings_i.mac), .default_next_hop_i(route.peer_mac),
      .source_o(source_mac), .next_hop_o(next_hop)
  );

  mrc_spray_frames u_frames (
      .clk_i, .rst_ni, .source_mac_i(source_mac), .next_hop_i(next_hop),
      .qp_i(qp), .route_i(route), .plane_i(plane_q), .ev_i(ev), .path_i(path), .entropy_i(entropy),
      .generation_i(qp_context.generation), .no_path_i(no_path), .path_found_i(path_found),
      .acted_i(picker_acted || prober_acted), .skipped_i(skipped), .held_down_i(held_down),
      .action_i(!source_q.prober ? picker_action :
                reverse_probe ? SprayActionScout : SprayActionProbe),
      .is_packet_i(is_packet), .read_failed_i(read_failed),
      .tracked_i(staged_i.tracked), .write_i(staged_i.write),
      .serial_i(qp_context.serial), .reply_i(source_q.endpoint ? answer : reply),
      .direct_i(direct), .request_i(endpoint_i), .control_pkey_i(settings_i.control_pkey),
      .sent_o(sent), .frame_room_o(frame_room), .outcome_room_o(outcome_room),
      .frame_valid_o, .frame_ready_i, .frame_o,
      .outcome_valid_o, .outcome_ready_i, .outcome_o,
      .sprayer_trace_o
  );

  mrc_spray_events u_events (
      .clk_i, .rst_ni, .begin_i(phase_q == '0),
      .raise_i(scorer_raises || endpoint_raises),
      .event_i(source_q.score ? scorer_event : endpoint_event),
      .event_valid_o, .event_ready_i, .event_o
  );

  mrc_planes #(.Planes(Planes)) u_planes (
      .clk_i, .rst_ni, .credits_i(settings_i.plane_credits), .port_up_i, .tx_credit_i,
      .deny_i(commanded && operation_q == OperationPortDeny), .denied_i(operands_i.denied_ports),
      .sent_i(sent), .sent_plane_i(plane_q), .up_o(up), .open_o(open)
  );

  mrc_spray_tracer u_tracer (
      .clk_i, .rst_ni, .commit_i(phase_q.commit), .source_i(source_q), .now_i(now_q), .qp_i(qp),
      .context_i(qp_context), .written_i(context_written), .written_context_i(written_context),
      .write_health_i(write_health), .ev_i(ev), .plane_i(plane_q), .plane_health_i(plane_health_d),
      .health_i(source_q.frame ? picker_health : scorer_health),
      .visited_i(source_q.frame ? picker_visited : visited),
      .reverse_i(source_q.score && prove ? row_q : reverse),
      .sprayer_state_trace_o, .ev_state_trace_o
  );

endmodule
