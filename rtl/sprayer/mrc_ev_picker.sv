// Chooses the EV for the current frame, trying one plane a step (EV-1, EV-12, EV-14).
//
// Data visits a QP's planes, and each plane's EVs, in a pseudo-random order that changes on each
// pass. A reply leaves that rotation alone. It prefers an EV that is known to work (EV-20), and
// then the plane that its request came by.
//
// A frame stays at the head of its queue until the last cycle of the step that disposes of it.
module mrc_ev_picker
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,  // Ports.
    parameter int Evs = 256  // EVs in a profile.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic            staged_valid_i,
    output logic            staged_ready_o,
    input  packet_t         staged_i,
    input  logic            arrival_valid_i,
    output logic            arrival_ready_o,
    input  logic            arrival_i,               // The payload's read failed.
    input  logic            reply_valid_i,
    output logic            reply_ready_o,
    input  reply_t          reply_i,
    input  logic            ack_valid_i,
    output logic            ack_ready_o,
    input  reply_t          ack_i,
    input  logic            endpoint_frame_valid_i,
    output logic            endpoint_frame_ready_o,
    input  endpoint_frame_t endpoint_frame_i,

    // Before a step.
    input  planes_t up_i,
    input  planes_t open_i,
    input  logic    outcome_room_i,
    output logic    eligible_o,
    output slot_t   qp_o,
    input  logic    begin_i,
    input  phase_t  phase_i,

    // The plane phase.
    input  spray_context_t        context_i,
    input  logic           [31:0] draw_i,             // The next shared random value.
    input  plane_rows_t           usable_by_plane_i,  // The EVs that are neither denied nor bad.
    output planes_t               plane_select_o,     // One-hot; 0 if there is no candidate.
    output plane_t                plane_o,

    // From the row phase.
    input  planes_t       reachable_i,     // The planes that are used, up, and up at the peer.
    input  rows_t         existing_i,      // From here on, these describe the chosen plane.
    input  rows_t         denied_i,
    input  rows_t         bad_i,
    input  rows_t         visited_i,
    input  row_t          reverse_i,       // The row that is known to work, if `has_reverse`.
    input  plane_health_t plane_health_i,
    output row_t          row_o,           // In the row phase only.

    // The commit phase.
    input  health_t        health_i,         // The chosen EV's. It comes late, from a RAM.
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           write_health_o,   // Write the next three back.
    output health_t        health_o,
    output plane_health_t  plane_health_o,
    output rows_t          visited_o,
    output logic           drew_o,           // The step has used `draw_i`.
    output logic           acted_o,          // Take `action_o`, unless the EV is skipped.
    output spray_action_e  action_o,
    output logic           skipped_o,
    output logic           is_packet_o,      // The frame is the data packet, and not `reply_o`.
    output logic           read_failed_o,    // The packet is dropped as its payload was not read.
    output reply_t         reply_o
);

  localparam int Rows = Evs / Planes;
  localparam logic [3:0] MaxSkips = 4'd8;

  typedef enum logic [2:0] {
    PlanStale,
    PlanReadError,
    PlanAllowAvoided,
    PlanLastResort,
    PlanPutBack,
    PlanSearch
  } plan_e;

  typedef enum logic [1:0] {
    FromReplies,
    FromAcks,
    FromEndpoint
  } origin_e;

  // How far the search for the current data packet's EV has come.
  typedef struct packed {
    planes_t exhausted;  // The planes found to have no usable EV.
    logic [3:0] skips;
    logic avoided;  // The packet's last EV, or that EV's plane, was left out.
    logic allow_avoided;  // The packet may use its last EV after all.
    logic last_resort;  // The packet may use the planes that are shut.
  } search_t;

  // The same for the current reply.
  typedef struct packed {
    logic begun;  // A step has begun on the reply, so it stays current.
    planes_t exhausted;
    logic last_resort;
  } reply_search_t;

  search_t search_d, search_q;
  reply_search_t reply_search_d, reply_search_q;
  origin_e origin, origin_q;
  logic is_reply_q;

  // ---- The current frame ----

  logic has_reply, has_payload, has_data, unused_staged;
  planes_t endpoint_exhausted, exhausted, candidates_q, arrival_plane_q;
  plane_t arrival_plane;

  function automatic logic can_proceed(planes_t open, planes_t up, planes_t tried);
    return (open & ~tried) != '0 || (up & ~tried) == '0;
  endfunction

  assign has_reply = reply_valid_i || ack_valid_i || endpoint_frame_valid_i;
  assign origin = reply_search_q.begun ? origin_q :
      reply_valid_i ? FromReplies : ack_valid_i ? FromAcks : FromEndpoint;
  assign reply_o = origin_q == FromReplies ? reply_i :
      origin_q == FromAcks ? ack_i : reply_of(endpoint_frame_i);
  assign has_payload = staged_i.write.length != '0;
  assign has_data = staged_valid_i && (!has_payload || arrival_valid_i) && outcome_room_i;
  assign endpoint_exhausted = reply_search_q.exhausted | endpoint_frame_i.excluded;
  assign exhausted = !has_reply ? search_q.exhausted :
      origin == FromEndpoint ? endpoint_exhausted : reply_search_q.exhausted;
  // Each kind of frame is tested before it is known which is current, to keep this path short.
  assign eligible_o = !has_reply ? has_data && can_proceed(open_i, up_i, search_q.exhausted) :
      origin == FromEndpoint ? can_proceed(open_i, up_i, endpoint_exhausted) :
      can_proceed(open_i, up_i, reply_search_q.exhausted);
  assign qp_o = !has_reply ? staged_i.qp :
      origin == FromReplies ? reply_i.qp : origin == FromAcks ? ack_i.qp : endpoint_frame_i.qp;
  assign arrival_plane = origin == FromReplies ? reply_i.plane :
      origin == FromAcks ? ack_i.plane : endpoint_frame_i.plane;
  assign unused_staged = ^{
    staged_i.tracked, staged_i.write.opcode, staged_i.write.psn, staged_i.write.ack_request,
    staged_i.write.rtx, staged_i.write.solicited, staged_i.write.msn, staged_i.write.rqmsn,
    staged_i.write.va, staged_i.write.rkey, staged_i.write.dmalen, staged_i.write.immediate
  };

  // Once a step is eligible, it has no candidate only if every plane that is up is exhausted.
  always_ff @(posedge clk_i) begin
    if (begin_i) begin
      is_reply_q <= has_reply;
      origin_q <= origin;
      candidates_q <= open_i & ~exhausted;
      arrival_plane_q <= has_reply ? planes_t'(1) << arrival_plane : '0;
    end
  end

  // ---- The plane phase ----

  logic [31:0] drawn, drawn_q;
  planes_t shut, favoured, planes_visited, planes_visited_q;
  plan_e plan, plan_q;
  plane_t plane_q;
  logic last_resort, has_last_resort, avoids_q, fixed_q;
  ev_t avoided_ev_q;
  row_t fixed_row_q;

  // A plane that is shut is better than none, as the reason may be out of date.
  assign shut = context_i.peer_down | context_i.plane_sets.quarantined;
  assign last_resort = is_reply_q ? reply_search_q.last_resort : search_q.last_resort;
  assign has_last_resort = shut != '0 && !last_resort;

  always_comb begin
    plan = PlanSearch;
    if (is_reply_q) begin
      if (context_i.state inside {QpStateReset, QpStateInit} ||
          context_i.generation != reply_o.generation) begin
        plan = PlanStale;
      end else if (candidates_q == '0) begin
        plan = has_last_resort ? PlanLastResort : PlanStale;
      end
    end else if (context_i.state != QpStateRts || context_i.generation != staged_i.generation) begin
      plan = PlanStale;
    end else if (staged_i.refused || has_payload && arrival_i) begin
      plan = PlanReadError;
    end else if (candidates_q == '0) begin
      if (search_q.avoided && !search_q.allow_avoided) plan = PlanAllowAvoided;
      else plan = has_last_resort ? PlanLastResort : PlanPutBack;
    end
  end

  assign drawn = is_reply_q ? draw_i : xorshift(context_i.random);
  assign favoured = candidates_q & (is_reply_q ? context_i.has_reverse : ~context_i.planes_visited);
  assign planes_visited = (favoured != '0 ? context_i.planes_visited : '0) | plane_select_o;

  mrc_plane_picker u_plane_picker (
      .candidates_i(candidates_q), .favoured_i(favoured), .preferred_i(arrival_plane_q),
      .key_i(plane_of(drawn[7:0], Planes)), .select_o(plane_select_o), .plane_o
  );

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) begin
      plan_q <= plan;
      plane_q <= plane_o;
      drawn_q <= drawn;
      planes_visited_q <= planes_visited;
      avoids_q <= !is_reply_q && staged_i.avoids && !search_q.allow_avoided;
      avoided_ev_q <= staged_i.avoided_ev;
      fixed_q <= is_reply_q && origin_q == FromEndpoint && endpoint_frame_i.excluded != '0;
      fixed_row_q <= endpoint_frame_i.row;
    end
  end

  // ---- The row phase ----

  rows_t usable, active, avoided_rows, preferred, candidates;
  planes_t clean;
  logic plane_allowed, on_avoided_plane, avoids_plane, pinned;
  logic avoided, avoided_q, found, found_q, new_pass_q, may_skip_q;
  row_t row_key, row_q;

  // Rows that do not exist are the highest, so counting them is harmless.
  mrc_active_rows #(.Planes(Planes), .Rows(Rows)) u_active_rows (
      .clk_i,
      .load_i(phase_i.plane && !is_reply_q), .active_rows_i(context_i.active_rows),
      .usable_by_plane_i, .plane_select_i(plane_select_o),
      .usable_i(~denied_i & ~bad_i), .active_o(active)
  );

  // A retransmission keeps off the EV that failed it, while there is another (NACK-7).
  assign on_avoided_plane = avoids_q && plane_of(avoided_ev_q, Planes) == plane_q;
  assign avoided_rows = on_avoided_plane ? rows_t'(1) << row_of(avoided_ev_q, Planes) : '0;
  // If the whole plane has failed, it would be lost there again.
  assign clean = reachable_i & ~context_i.plane_sets.suspect & ~context_i.plane_sets.quarantined;
  assign avoids_plane = on_avoided_plane && context_i.plane_sets.suspect[plane_q] && clean != '0;
  assign usable = existing_i & ~denied_i & ~bad_i;
  assign candidates = active & (is_reply_q ? existing_i & ~denied_i : usable & ~avoided_rows);
  assign preferred = active & (is_reply_q ? usable : usable & ~avoided_rows & ~visited_i);
  assign pinned = fixed_q || (is_reply_q && context_i.has_reverse[plane_q] && usable[reverse_i]);
  assign plane_allowed = last_resort || !shut[plane_q];
  assign row_key = row_key_of(drawn_q, Rows);
  assign avoided = plane_allowed && (avoids_plane || (usable & active & avoided_rows) != '0);
  assign found =
      fixed_q ? existing_i[fixed_row_q] : plane_allowed && !avoids_plane && candidates != '0;

  always_comb begin
    row_o = '0;
    if (phase_i.row) begin
      if (pinned) row_o = fixed_q ? fixed_row_q : reverse_i;
      else row_o = preferred != '0 ? choose(preferred, row_key) : choose(candidates, row_key);
    end
  end

  always_ff @(posedge clk_i) begin
    if (phase_i.row) begin
      avoided_q <= avoided;
      found_q <= found;
      new_pass_q <= preferred == '0;
      may_skip_q <= !is_reply_q && plan_q == PlanSearch && search_q.skips < MaxSkips;
      row_q <= row_o;
    end
  end

  // ---- The commit phase ----

  logic searched, searched_data, takes_last_resort, skipped, reply_popped, plane_stays_suspect;

  assign searched = phase_i.commit && plan_q == PlanSearch;
  assign searched_data = searched && !is_reply_q;
  assign takes_last_resort = phase_i.commit && plan_q == PlanLastResort;
  assign drew_o = searched && is_reply_q;
  assign skipped = health_i.skip != '0 && may_skip_q;
  assign skipped_o = write_health_o && skipped;
  assign is_packet_o = phase_i.commit && !is_reply_q;
  assign acted_o = phase_i.commit &&
      (plan_q == PlanSearch ? found_q : !(plan_q inside {PlanAllowAvoided, PlanLastResort}));
  assign read_failed_o = plan_q == PlanReadError;

  always_comb begin
    case (plan_q)
      PlanSearch: action_o = is_reply_q ? SprayActionControl : SprayActionData;
      PlanPutBack: action_o = SprayActionPutBack;
      default: action_o = SprayActionDropped;
    endcase
  end

  assign reply_popped = acted_o && is_reply_q;
  assign reply_ready_o = reply_popped && origin_q == FromReplies;
  assign ack_ready_o = reply_popped && origin_q == FromAcks;
  assign endpoint_frame_ready_o = reply_popped && origin_q == FromEndpoint;
  assign staged_ready_o = acted_o && !is_reply_q && !skipped;
  assign arrival_ready_o = staged_ready_o && has_payload;

  assign write_context_o = searched_data || phase_i.commit && plan_q == PlanPutBack ||
      (drew_o && found_q && origin_q != FromEndpoint);
  assign write_health_o = searched_data && found_q;
  assign visited_o = (new_pass_q ? '0 : visited_i) | rows_t'(1) << row_q;

  // Each packet sent wears down the losses that are held against its plane, and its probation.
  assign plane_stays_suspect = plane_health_i.loss_score > 8'd1;

  always_comb begin
    plane_health_o = plane_health_i;
    if (!skipped) begin
      plane_health_o.loss_score = plane_stays_suspect ? plane_health_i.loss_score - 1'b1 : '0;
      if (!context_i.plane_sets.quarantined[plane_q]) begin
        if (plane_health_i.countdown > 10'd1) begin
          plane_health_o.countdown = plane_health_i.countdown - 1'b1;
        end else begin
          plane_health_o.countdown   = '0;
          plane_health_o.quarantines = '0;
        end
      end
    end
  end

  always_comb begin
    context_o = context_i;
    if (is_reply_q) begin
      context_o.replied = 1'b1;
    end else if (plan_q == PlanPutBack) begin
      context_o.waiting_for_path = 1'b1;
    end else begin
      context_o.random = drawn_q;
      context_o.planes_visited = planes_visited_q;
      if (found_q && !skipped) context_o.plane_sets.suspect[plane_q] = plane_stays_suspect;
    end

    // Each use adds the score to the credit, and each 16 of that cost the EV a turn (EV-13).
    health_o = health_i;
    if (!skipped) begin
      {health_o.skip, health_o.credit} = 6'(health_i.credit) + health_i.score;
      if (health_i.strikes != '0) health_o.strikes = health_i.strikes - 1'b1;
    end else if (context_i.mode != SprayModeSkipOnce || search_q.skips == '0) begin
      health_o.skip = health_i.skip - 1'b1;
    end
  end

  always_comb begin
    search_d = search_q;
    if (staged_ready_o) begin
      search_d = '0;
    end else if (searched_data) begin
      if (avoided_q) search_d.avoided = 1'b1;
      if (found_q) search_d.skips = search_q.skips + 1'b1;
      else search_d.exhausted[plane_q] = 1'b1;
    end else if (phase_i.commit && plan_q == PlanAllowAvoided) begin
      search_d.allow_avoided = 1'b1;
      search_d.exhausted = '0;
    end else if (takes_last_resort && !is_reply_q) begin
      search_d.last_resort = 1'b1;
      search_d.exhausted = '0;
    end

    reply_search_d = reply_search_q;
    if (reply_popped) begin
      reply_search_d = '0;
    end else if (takes_last_resort && is_reply_q) begin
      reply_search_d = '{begun: 1'b1, exhausted: '0, last_resort: 1'b1};
    end else if (drew_o) begin
      reply_search_d.begun = 1'b1;
      reply_search_d.exhausted[plane_q] = 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) {search_q, reply_search_q} <= '0;
    else {search_q, reply_search_q} <= {search_d, reply_search_d};
  end

endmodule
