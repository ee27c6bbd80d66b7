// Chooses the requester's step that begins in this cycle. It owns the send, retire and loss scan
// lists of QPs, and the position of the timer scan.
//
// Sources are served round robin. One is passed over while its QP is in a later stage, or while a
// queue that its step may push to is short of room. The choice is combinational.
module mrc_requester_arbiter
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps = 64  // QP slots.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        timer_scan_due_i,  // Starts a scan, unless one is under way.
    input logic [12:0] qp_limit_i,        // A scan visits the slots below this.
    input room_t       room_i,            // The output queues that have room.

    input logic [StepCycles-1:1]                  busy_i,        // The stages that hold a step.
    input logic [StepCycles-1:1][$clog2(Qps)-1:0] busy_slots_i,  // The QP in each stage.

    input  logic                   command_valid_i,
    output logic                   command_ready_o,
    input  logic [$clog2(Qps)-1:0] command_slot_i,
    input  logic                   feedback_valid_i,
    output logic                   feedback_ready_o,
    input  logic [$clog2(Qps)-1:0] feedback_slot_i,
    input  logic [7:0]             feedback_opcode_i,
    input  logic                   outcome_valid_i,
    output logic                   outcome_ready_o,
    input  logic [$clog2(Qps)-1:0] outcome_slot_i,
    input  logic                   post_valid_i,
    output logic                   post_ready_o,
    input  logic [$clog2(Qps)-1:0] post_slot_i,
    input  logic                   window_valid_i,
    output logic                   window_ready_o,
    input  logic [$clog2(Qps)-1:0] window_slot_i,

    input lists_t                 list_i,       // The lists that `list_slot_i` joins.
    input logic [$clog2(Qps)-1:0] list_slot_i,

    output logic  valid_o,  // A step begins.
    output step_e kind_o,
    output slot_t slot_o
);

  localparam int SlotBits = $clog2(Qps);
  typedef logic [SlotBits-1:0] index_t;

  localparam int Command = 0, Feedback = 1, Outcome = 2, Post = 3;
  localparam int Send = 4, Retire = 5, LossScan = 6, TimerScan = 7, NewWindow = 8, Sources = 9;

  logic [Sources-1:0] waiting, has_room, idle, eligible, grant;
  logic [LossScan:Send] joins;
  index_t slots[Sources];
  index_t timer_scan_slot_q, timer_scan_slot_d, granted_slot;
  logic timer_scan_busy_q, timer_scan_busy_d;
  logic feedback_next_q;  // The loss scan has had a step since feedback last did.

  assign waiting[Post:Command] = {post_valid_i, outcome_valid_i, feedback_valid_i, command_valid_i};
  assign {post_ready_o, outcome_ready_o, feedback_ready_o, command_ready_o} = grant[Post:Command];
  assign slots[Command] = command_slot_i;
  assign slots[Feedback] = feedback_slot_i;
  assign slots[Outcome] = outcome_slot_i;
  assign slots[Post] = post_slot_i;
  assign waiting[NewWindow] = window_valid_i;
  assign window_ready_o = grant[NewWindow];
  assign slots[NewWindow] = window_slot_i;

  assign joins = {list_i.loss_scan, list_i.retire, list_i.send};
  for (genvar list = Send; list <= LossScan; list++) begin : gen_list
    // A QP is on a list at most once, so there is always room.
    logic [$clog2(Qps+1)-1:0] unused_free;

    mrc_queue #(.Width(SlotBits), .Depth(Qps)) u_list (
        .clk_i,
        .rst_ni,
        .push_i (joins[list]),
        .data_i (list_slot_i),
        .free_o (unused_free),
        .valid_o(waiting[list]),
        .ready_i(grant[list]),
        .data_o (slots[list])
    );
  end

  assign waiting[TimerScan] = timer_scan_busy_q;
  assign slots[TimerScan] = timer_scan_slot_q;

  always_comb begin
    timer_scan_busy_d = timer_scan_busy_q;
    timer_scan_slot_d = timer_scan_slot_q;
    if (!timer_scan_busy_q) begin
      timer_scan_busy_d = timer_scan_due_i && qp_limit_i != '0;
      timer_scan_slot_d = '0;
    end else if (grant[TimerScan]) begin
      timer_scan_busy_d = 13'(timer_scan_slot_q) + 13'd1 < qp_limit_i;
      timer_scan_slot_d = timer_scan_slot_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      timer_scan_busy_q <= 1'b0;
      timer_scan_slot_q <= '0;
    end else begin
      timer_scan_busy_q <= timer_scan_busy_d;
      timer_scan_slot_q <= timer_scan_slot_d;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || grant[Feedback]) feedback_next_q <= 1'b0;
    else if (grant[LossScan]) feedback_next_q <= 1'b1;
  end

  always_comb begin
    has_room = '1;
    has_room[Feedback] = room_i.scores && room_i.samples;
    has_room[Post] = room_i.results;
    has_room[Send] = room_i.fetches;
    has_room[Retire] = room_i.completions;
    has_room[LossScan] = room_i.scores && room_i.samples;
    // These two take turns at the last place. The round robin could give it to one every time.
    if (waiting[Feedback] && waiting[LossScan] && !room_i.spare) begin
      if (feedback_next_q) has_room[LossScan] = 1'b0;
      else has_room[Feedback] = 1'b0;
    end
    if (!room_i.reports) has_room = '0;
  end

  always_comb begin
    idle = '1;
    for (int source = 0; source < Sources; source++) begin
      if (waiting[source]) begin
        for (int stage = 1; stage < StepCycles; stage++) begin
          if (busy_i[stage] && busy_slots_i[stage] == slots[source]) idle[source] = 1'b0;
        end
      end
    end
  end

  assign eligible = waiting & has_room & idle;

  mrc_round_robin #(.Sources(Sources)) u_round_robin (
      .clk_i,
      .rst_ni,
      .eligible_i(eligible),
      .grant_o(grant)
  );

  always_comb begin
    granted_slot = '0;
    for (int source = 0; source < Sources; source++) begin
      granted_slot |= grant[source] ? slots[source] : '0;
    end
  end

  assign valid_o = eligible != '0;
  assign slot_o  = slot_t'(granted_slot);

  always_comb begin
    if (grant[Command]) kind_o = StepCommand;
    else if (grant[Feedback] && feedback_opcode_i == OpSack) kind_o = StepSack;
    else if (grant[Feedback] && feedback_opcode_i == OpNack) kind_o = StepNack;
    else if (grant[Feedback]) kind_o = StepAck;
    else if (grant[Outcome]) kind_o = StepOutcome;
    else if (grant[Post]) kind_o = StepPost;
    else if (grant[Send]) kind_o = StepSend;
    else if (grant[Retire]) kind_o = StepRetire;
    else if (grant[LossScan]) kind_o = StepLossScan;
    else if (grant[NewWindow]) kind_o = StepWindow;
    else kind_o = StepTimerScan;
  end

endmodule
