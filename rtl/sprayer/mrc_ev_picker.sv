// Holds the frame at hand, and looks for its EV, one plane a step (EV-1, EV-12, EV-14).
//
// Data visits a QP's planes, and each plane's EVs, in a pseudo-random order that changes on each
// pass. A reply leaves that rotation alone, and prefers the plane that its request came by.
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

    input  logic    staged_valid_i,
    output logic    staged_ready_o,
    input  packet_t staged_i,
    input  logic    arrival_valid_i,
    output logic    arrival_ready_o,
    input  logic    arrival_i,
    input  logic    reply_valid_i,
    output logic    reply_ready_o,
    input  reply_t  reply_i,
    input  logic    ack_valid_i,
    output logic    ack_ready_o,
    input  reply_t  ack_i,

    // Before a step.
    input  planes_t up_i,
    input  planes_t open_i,
    input  logic    outcome_room_i,
    output logic    eligible_o,
    output slot_t   qp_o,
    input  logic    begin_i,
    input  phase_t  phase_i,

    // The plane phase.
    input  spray_context_t context_i,
    output plane_t         plane_o,

    // The row phase.
    input  rows_t allowed_i,
    input  rows_t bad_i,
    input  rows_t visited_i,
    output row_t  row_o,

    // The commit phase.
    input  health_t        health_i,
    output logic           write_context_o,
    output spray_context_t context_o,
    output logic           write_health_o,
    output health_t        health_o,
    output rows_t          visited_o,
    output logic           acted_o,
    output spray_action_e  action_o,
    output logic           read_failed_o,   // Why a data packet is dropped, if it is not stale.
    output reply_t         reply_o
);

  localparam int Rows = Evs / Planes;
  localparam logic [3:0] MostSkips = 4'd8;

  typedef enum logic [2:0] {
    PlanStale,
    PlanReadError,
    PlanRelax,
    PlanPutBack,
    PlanSearch
  } plan_e;

  // How far the search for the data packet has come.
  typedef struct packed {
    planes_t exhausted;
    logic [3:0] skips;
    logic avoided;
    logic relaxed;
  } search_t;

  search_t search_q;
  planes_t reply_exhausted_q;
  logic reply_begun_q, from_acks_q, is_reply_q;

  // ---- The frame at hand ----

  logic has_reply, from_acks, has_payload, has_data, unused_staged;
  planes_t exhausted, candidates_q;

  assign has_reply = reply_valid_i || ack_valid_i;
  assign from_acks = reply_begun_q ? from_acks_q : !reply_valid_i;
  assign reply_o = from_acks_q ? ack_i : reply_i;
  assign has_payload = staged_i.write.length != '0;
  assign has_data = staged_valid_i && (!has_payload || arrival_valid_i) && outcome_room_i;
  assign exhausted = has_reply ? reply_exhausted_q : search_q.exhausted;
  assign eligible_o = (has_reply || has_data) &&
      ((open_i & ~exhausted) != '0 || (up_i & ~exhausted) == '0);
  assign qp_o = !has_reply ? staged_i.qp : from_acks ? ack_i.qp : reply_i.qp;
  assign unused_staged = ^{staged_i.tracked, staged_i.write};

  // Once a step is eligible, it has no candidate only if every plane that is up is exhausted.
  always_ff @(posedge clk_i) begin
    if (begin_i) begin
      is_reply_q   <= has_reply;
      from_acks_q  <= from_acks;
      candidates_q <= open_i & ~exhausted;
    end
  end

  // ---- The plane phase ----

  logic [31:0] reply_random_q, drawn, drawn_q;
  planes_t planes_visited, planes_visited_q;
  plan_e plan, plan_q;
  plane_t plane_q;

  always_comb begin
    plan = PlanSearch;
    if (is_reply_q) begin
      if (context_i.state inside {QpStateReset, QpStateInit} ||
          context_i.generation != reply_o.generation || candidates_q == '0) begin
        plan = PlanStale;
      end
    end else if (context_i.state != QpStateRts || context_i.generation != staged_i.generation) begin
      plan = PlanStale;
    end else if (has_payload && arrival_i) begin
      plan = PlanReadError;
    end else if (candidates_q == '0) begin
      plan = search_q.avoided && !search_q.relaxed ? PlanRelax : PlanPutBack;
    end
  end

  always_comb begin
    drawn = '0;
    planes_visited = '0;
    plane_o = '0;
    if (phase_i.plane) begin
      drawn = xorshift(is_reply_q ? reply_random_q : context_i.random);
      if (!is_reply_q && (candidates_q & ~context_i.planes_visited) != '0) begin
        planes_visited = context_i.planes_visited;
      end
      plane_o = plane_t'(choose(rows_t'(candidates_q) & ~rows_t'(planes_visited),
                                row_t'(drawn[$clog2(Planes)-1:0])));
      if (is_reply_q && candidates_q[reply_o.plane]) plane_o = reply_o.plane;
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

  rows_t usable, shunned, preferred, candidates, visited_q;
  logic avoided_q, found_q;
  row_t row_key, row_q;

  // A retransmission keeps off the EV that failed it, while there is another (NACK-7).
  assign shunned = rows_t'(staged_i.avoids && !search_q.relaxed &&
      plane_of(staged_i.avoided_ev, Planes) == plane_q) << row_of(staged_i.avoided_ev, Planes);
  assign usable = allowed_i & ~bad_i;
  assign candidates = is_reply_q ? allowed_i : usable & ~shunned;
  assign preferred = is_reply_q ? usable : candidates & ~visited_i;
  assign row_key = row_t'(drawn_q[8+:$clog2(Rows)]);

  always_comb begin
    row_o = '0;
    if (phase_i.row) begin
      row_o = preferred != '0 ? choose(preferred, row_key) : choose(candidates, row_key);
    end
  end

  always_ff @(posedge clk_i) begin
    if (phase_i.row) begin
      avoided_q <= (usable & shunned) != '0;
      found_q <= candidates != '0;
      visited_q <= preferred != '0 ? visited_i : '0;
      row_q <= row_o;
    end
  end

  // ---- The commit phase ----

  logic searched, skipped, disposed;

  assign searched = phase_i.commit && plan_q == PlanSearch;
  assign skipped = !is_reply_q && health_i.skip != '0 && search_q.skips < MostSkips;
  assign acted_o = phase_i.commit && (plan_q == PlanSearch ? found_q : plan_q != PlanRelax);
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
  assign reply_ready_o = disposed && is_reply_q && !from_acks_q;
  assign ack_ready_o = disposed && is_reply_q && from_acks_q;
  assign staged_ready_o = disposed && !is_reply_q;
  assign arrival_ready_o = staged_ready_o && has_payload;

  assign write_context_o = searched && !is_reply_q;
  assign write_health_o = write_context_o && found_q;
  assign visited_o = visited_q | rows_t'(1) << row_q;

  always_comb begin
    context_o = context_i;
    context_o.random = drawn_q;
    context_o.planes_visited = planes_visited_q;

    // Each use adds the score to the credit, and each 16 of that cost the EV a turn (EV-13).
    health_o = health_i;
    if (!skipped) begin
      {health_o.skip, health_o.credit} = 6'(health_i.credit) + health_i.score;
    end else if (context_i.mode != SprayModeSkipOnce || search_q.skips == '0) begin
      health_o.skip = health_i.skip - 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || staged_ready_o) begin
      search_q <= '0;
    end else if (write_context_o) begin
      if (avoided_q) search_q.avoided <= 1'b1;
      if (found_q) search_q.skips <= search_q.skips + 1'b1;
      else search_q.exhausted[plane_q] <= 1'b1;
    end else if (phase_i.commit && plan_q == PlanRelax) begin
      search_q.relaxed   <= 1'b1;
      search_q.exhausted <= '0;
    end

    if (!rst_ni || reply_ready_o || ack_ready_o) begin
      reply_begun_q <= 1'b0;
      reply_exhausted_q <= '0;
    end else if (searched && is_reply_q) begin
      reply_begun_q <= 1'b1;
      reply_exhausted_q[plane_q] <= 1'b1;
    end

    if (!rst_ni) reply_random_q <= 32'd1;
    else if (searched && is_reply_q) reply_random_q <= drawn_q;
  end

endmodule
