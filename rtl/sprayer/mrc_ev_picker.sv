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
    parameter int Planes = 8,
    parameter int Evs = 256
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic            staged_valid_i,
    output logic            staged_ready_o,
    input  packet_t         staged_i,
    input  logic            arrival_valid_i,
    output logic            arrival_ready_o,
    input  logic            arrival_i,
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
    input  logic           [31:0] draw_i,     // The next shared random value.
    output plane_t                plane_o,

    // The row phase.
    input  planes_t reachable_i,  // The planes that are used, up, and up at the peer.
    input  rows_t existing_i,
    input  rows_t denied_i,
    input  rows_t bad_i,
    input  rows_t visited_i,
    input  row_t  reverse_i,
    output row_t  row_o,

    // The commit phase.
    input  health_t        health_i,
    input  plane_health_t  plane_health_i,
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           write_health_o,
    output health_t        health_o,
    output plane_health_t  plane_health_o,
    output rows_t          visited_o,
    output logic           drew_o,
    output logic           acted_o,
    output spray_action_e  action_o,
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

  search_t search_q;
  planes_t reply_exhausted_q;
  origin_e origin, origin_q;
  logic reply_begun_q, reply_last_resort_q, is_reply_q;

  // ---- The current frame ----

  logic has_reply, has_payload, has_data, unused_staged;
  planes_t endpoint_exhausted, exhausted, candidates_q;

  function automatic logic can_proceed(planes_t open, planes_t up, planes_t tried);
    return (open & ~tried) != '0 || (up & ~tried) == '0;
  endfunction

  assign has_reply = reply_valid_i || ack_valid_i || endpoint_frame_valid_i;
  assign origin = reply_begun_q ? origin_q :
      reply_valid_i ? FromReplies : ack_valid_i ? FromAcks : FromEndpoint;
  assign reply_o = origin_q == FromReplies ? reply_i :
      origin_q == FromAcks ? ack_i : reply_of(endpoint_frame_i);
  assign has_payload = staged_i.write.length != '0;
  assign has_data = staged_valid_i && (!has_payload || arrival_valid_i) && outcome_room_i;
  assign endpoint_exhausted = reply_exhausted_q | endpoint_frame_i.excluded;
  assign exhausted = !has_reply ? search_q.exhausted :
      origin == FromEndpoint ? endpoint_exhausted : reply_exhausted_q;
  // Each kind of frame is tested before it is known which is current, to keep this path short.
  assign eligible_o = !has_reply ? has_data && can_proceed(open_i, up_i, search_q.exhausted) :
      origin == FromEndpoint ? can_proceed(open_i, up_i, endpoint_exhausted) :
      can_proceed(open_i, up_i, reply_exhausted_q);
  assign qp_o = !has_reply ? staged_i.qp :
      origin == FromReplies ? reply_i.qp : origin == FromAcks ? ack_i.qp : endpoint_frame_i.qp;
  assign unused_staged = ^{staged_i.tracked, staged_i.write};

  // Once a step is eligible, it has no candidate only if every plane that is up is exhausted.
  always_ff @(posedge clk_i) begin
    if (begin_i) begin
      is_reply_q   <= has_reply;
      origin_q     <= origin;
      candidates_q <= open_i & ~exhausted;
    end
  end

  // ---- The plane phase ----

  logic [31:0] drawn, drawn_q;
  planes_t shut, favoured, planes, planes_visited, planes_visited_q;
  plan_e plan, plan_q;
  plane_t plane_q;
  logic last_resort, has_last_resort;

  // A plane that is shut is better than none, as the reason may be out of date.
  assign shut = context_i.peer_down | context_i.plane_sets.quarantined;
  assign last_resort = is_reply_q ? reply_last_resort_q : search_q.last_resort;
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

  always_comb begin
    drawn = '0;
    favoured = '0;
    planes = '0;
    planes_visited = '0;
    plane_o = '0;
    if (phase_i.plane) begin
      drawn = is_reply_q ? draw_i : xorshift(context_i.random);
      favoured = candidates_q & (is_reply_q ? context_i.has_reverse : ~context_i.planes_visited);
      planes = favoured != '0 ? favoured : candidates_q;
      if (favoured != '0) planes_visited = context_i.planes_visited;
      plane_o = plane_t'(choose(rows_t'(planes), row_t'(drawn[$clog2(Planes)-1:0])));
      if (is_reply_q && planes[reply_o.plane]) plane_o = reply_o.plane;
    end
  end

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) begin
      plan_q <= plan;
      plane_q <= plane_o;
      drawn_q <= drawn;
      planes_visited_q <= planes_visited | planes_t'(1) << plane_o;
    end
  end

  // ---- The row phase ----

  rows_t usable, active, avoided_rows, preferred, candidates, visited_q;
  planes_t clean;
  logic plane_allowed, on_avoided_plane, avoids_plane, fixed, pinned, avoided_q, found_q;
  row_t row_key, row_q;

  // Rows that do not exist are the highest, so counting them is harmless.
  mrc_active_rows #(.Rows(Rows)) u_active_rows (
      .clk_i,
      .load_i(phase_i.plane && !is_reply_q),
      .active_rows_i(context_i.active_rows),
      .usable_i(~denied_i[Rows-1:0] & ~bad_i[Rows-1:0]),
      .active_o(active)
  );

  // A retransmission keeps off the EV that failed it, while there is another (NACK-7).
  assign on_avoided_plane = staged_i.avoids && !search_q.allow_avoided &&
      plane_of(staged_i.avoided_ev, Planes) == plane_q;
  assign avoided_rows = rows_t'(on_avoided_plane) << row_of(staged_i.avoided_ev, Planes);
  // If the whole plane has failed, it would be lost there again.
  assign clean = reachable_i & ~context_i.plane_sets.suspect & ~context_i.plane_sets.quarantined;
  assign avoids_plane =
      !is_reply_q && on_avoided_plane && context_i.plane_sets.suspect[plane_q] && clean != '0;
  assign usable = existing_i & ~denied_i & ~bad_i;
  assign candidates = active & (is_reply_q ? existing_i & ~denied_i : usable & ~avoided_rows);
  assign preferred = active & (is_reply_q ? usable : usable & ~avoided_rows & ~visited_i);
  assign fixed = is_reply_q && origin_q == FromEndpoint && endpoint_frame_i.excluded != '0;
  assign pinned = fixed || (is_reply_q && context_i.has_reverse[plane_q] && usable[reverse_i]);
  assign plane_allowed = last_resort || !shut[plane_q];
  assign row_key = row_key_of(drawn_q, Rows);

  always_comb begin
    row_o = '0;
    if (phase_i.row) begin
      if (pinned) row_o = fixed ? endpoint_frame_i.row : reverse_i;
      else row_o = preferred != '0 ? choose(preferred, row_key) : choose(candidates, row_key);
    end
  end

  always_ff @(posedge clk_i) begin
    if (phase_i.row) begin
      avoided_q <= plane_allowed && (avoids_plane || (usable & active & avoided_rows) != '0);
      found_q <= fixed ? existing_i[endpoint_frame_i.row] :
          plane_allowed && !avoids_plane && candidates != '0;
      visited_q <= preferred != '0 ? visited_i : '0;
      row_q <= row_o;
    end
  end

  // ---- The commit phase ----

  logic searched, searched_data, takes_last_resort, skipped, disposed, plane_stays_suspect;

  assign searched = phase_i.commit && plan_q == PlanSearch;
  assign searched_data = searched && !is_reply_q;
  assign takes_last_resort = phase_i.commit && plan_q == PlanLastResort;
  assign drew_o = searched && is_reply_q;
  assign skipped = !is_reply_q && health_i.skip != '0 && search_q.skips < MaxSkips;
  assign acted_o = phase_i.commit &&
      (plan_q == PlanSearch ? found_q : !(plan_q inside {PlanAllowAvoided, PlanLastResort}));
  assign read_failed_o = plan_q == PlanReadError;

  always_comb begin
    case (plan_q)
      PlanSearch: begin
        action_o = is_reply_q ? SprayActionControl : skipped ? SprayActionSkipped : SprayActionData;
      end
      PlanPutBack: action_o = SprayActionPutBack;
      default: action_o = SprayActionDropped;
    endcase
  end

  assign disposed = acted_o && action_o != SprayActionSkipped;
  assign reply_ready_o = disposed && is_reply_q && origin_q == FromReplies;
  assign ack_ready_o = disposed && is_reply_q && origin_q == FromAcks;
  assign endpoint_frame_ready_o = disposed && is_reply_q && origin_q == FromEndpoint;
  assign staged_ready_o = disposed && !is_reply_q;
  assign arrival_ready_o = staged_ready_o && has_payload;

  assign write_context_o = searched_data || phase_i.commit && plan_q == PlanPutBack ||
      (drew_o && found_q && origin_q != FromEndpoint);
  assign write_health_o = searched_data && found_q;
  assign visited_o = visited_q | rows_t'(1) << row_q;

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

  always_ff @(posedge clk_i) begin
    if (!rst_ni || staged_ready_o) begin
      search_q <= '0;
    end else if (searched_data) begin
      if (avoided_q) search_q.avoided <= 1'b1;
      if (found_q) search_q.skips <= search_q.skips + 1'b1;
      else search_q.exhausted[plane_q] <= 1'b1;
    end else if (phase_i.commit && plan_q == PlanAllowAvoided) begin
      search_q.allow_avoided <= 1'b1;
      search_q.exhausted <= '0;
    end else if (takes_last_resort && !is_reply_q) begin
      search_q.last_resort <= 1'b1;
      search_q.exhausted <= '0;
    end

    if (!rst_ni || (disposed && is_reply_q)) begin
      reply_begun_q <= 1'b0;
      reply_last_resort_q <= 1'b0;
      reply_exhausted_q <= '0;
    end else if (takes_last_resort && is_reply_q) begin
      reply_begun_q <= 1'b1;
      reply_last_resort_q <= 1'b1;
      reply_exhausted_q <= '0;
    end else if (drew_o) begin
      reply_begun_q <= 1'b1;
      reply_exhausted_q[plane_q] <= 1'b1;
    end
  end

endmodule
