// Tracks which PSNs have arrived, and releases immediates in send order (MRC 6.3, 7.5.2).
//
// It holds no payload. A QP's bitmap is a ring of 2 x Window PSNs in groups of 64, so the window
// never meets its own tail. A group counts as empty unless its bit of `group_valid` is set, so the
// RAM needs no clearing.
//
// It runs on the responder's steps. A QP's state is loaded by an Accept, stays in registers for the
// steps that follow, and is written back by the Reply.
module mrc_reorder_buffer
  import mrc_pkg::*;
  import mrc_responder_pkg::*;
  import mrc_state_trace_pkg::reorder_state_trace_t;
#(
    parameter int Qps        = 64,    // QP slots.
    parameter int Window     = 1024,  // The widest PSN window, in packets.
    parameter int Immediates = 32     // Immediates that a QP can stash.
) (
    input logic                   clk_i,
    input logic                   rst_ni,
    input step_e                  first_i,   // The step that is in its first cycle, or StepNone.
    input step_e                  second_i,  // In its second.
    input step_e                  last_i,    // In its last.
    input logic [$clog2(Qps)-1:0] slot_i,

    // Command, last cycle: start afresh.
    input logic        start_i,
    input psn_t        start_psn_i,
    input logic [23:0] start_msn_i,

    // Accept. The outputs are valid from its third cycle, and `receive_i` is for its last.
    input  psn_t       psn_i,
    output psn_t       expected_o,       // cack + 1.
    output logic       seen_o,           // Meaningful for a PSN within the window.
    output logic [5:0] stashed_count_o,
    input  logic       receive_i,        // Marks `psn_i` as received.
    input  psn_flags_t flags_i,
    input  stashed_t   stashed_i,

    // Advance and Deliver, last cycle.
    input  logic     deliver_i,             // cack moves over the WriteIMM of `stashed_o`.
    output stashed_t stashed_o,
    output logic     passed_ack_request_o,  // cack moves over a packet that requested an ACK.
    output logic     passed_group_o,        // cack reaches the end of its group.
    output logic     at_immediate_o,        // cack stops before a WriteIMM.

    // Reply, last cycle. At most one input is high.
    output sack_state_t sack_state_o,
    input  logic        sacked_i,              // A SACK is sent.
    input  logic        quiet_in_order_i,      // No SACK is sent, for a packet in order.
    input  logic        quiet_out_of_order_i,  // No SACK is sent, for a packet above a hole.

    // Any step, last cycle.
    input  logic                 may_trace_i,           // The step leaves the QP in RTR.
    output reorder_state_trace_t reorder_state_trace_o
);

  localparam int WindowBits = $clog2(Window);
  localparam int Groups = 2 * Window / 64;

  typedef logic [$clog2(Groups)-1:0] group_index_t;

  typedef struct packed {
    logic [63:0] received;
    logic [63:0] ack_request;
    logic [63:0] ends_message;
    logic [63:0] has_immediate;
  } group_t;

  typedef struct packed {
    psn_t expected;
    psn_t max_rcv_psn;
    psn_t lowest_unsacked_psn;
    logic [14:0] rx_ooo_count;
    logic [23:0] msn;
    logic [Groups-1:0] group_valid;
  } state_t;

  state_t stored_state, state_q, state_d, final_state;
  psn_t cack;

  assign expected_o = state_q.expected;
  assign cack = state_q.expected - 1'b1;

  // ---- Where a SACK's bitmap starts (SACK-5, SACK-6) ----

  psn_t newest_base, lowest_base, base, base_q;

  // The three comparisons run side by side.
  assign newest_base = state_q.max_rcv_psn - 24'd64;
  assign lowest_base = state_q.lowest_unsacked_psn;
  assign base = psn_after(newest_base, lowest_base) ?
      (psn_after(lowest_base, cack) ? lowest_base : cack) :
      (psn_after(newest_base, cack) ? newest_base : cack);

  // ---- The current group ----

  logic read_group;
  group_index_t read_index, index_q;
  group_t stored_group, group, updated_group;

  // A Deliver goes on with the group that the Advance before it read.
  always_comb begin
    read_group = 1'b1;
    read_index = psn_i[WindowBits:6];
    if (first_i == StepAdvance) read_index = state_q.expected[WindowBits:6];
    else if (first_i == StepReply) read_index = base[WindowBits:6];
    else if (second_i == StepReply) read_index = index_q + 1'b1;
    else read_group = second_i == StepAccept;
  end

  always_ff @(posedge clk_i) if (read_group) index_q <= read_index;

  assign group  = state_q.group_valid[index_q] ? stored_group : '0;
  assign seen_o = group.received[psn_i[5:0]];

  always_comb begin
    updated_group = group;
    if (receive_i) begin
      updated_group.received |= 64'd1 << psn_i[5:0];
      updated_group.ack_request |= 64'(flags_i.ack_request) << psn_i[5:0];
      updated_group.ends_message |= 64'(flags_i.ends_message) << psn_i[5:0];
      updated_group.has_immediate |= 64'(flags_i.has_immediate) << psn_i[5:0];
    end
  end

  // ---- The run of PSNs that cack moves over (RSP-5) ----

  // The index of the one set bit.
  function automatic logic [5:0] position_of(logic [63:0] one_hot);
    return {
      |(one_hot & 64'hffff_ffff_0000_0000),
      |(one_hot & {2{32'hffff_0000}}),
      |(one_hot & {4{16'hff00}}),
      |(one_hot & {8{8'hf0}}),
      |(one_hot & {16{4'hc}}),
      |(one_hot & {32{2'b10}})
    };
  endfunction

  logic [63:0] behind, passable, incremented, stop, passed, immediates, holes;
  logic [6:0] stop_position;

  assign behind = ~({64{1'b1}} << state_q.expected[5:0]);
  assign passable = last_i == StepDeliver ? {behind[62:0], 1'b1} :
      behind | (group.received & ~group.has_immediate);
  // Adding 1 carries as far as the first PSN that cannot be passed.
  assign {passed_group_o, incremented} = 65'(passable) + 65'd1;
  assign stop = incremented & ~passable;
  assign passed = passable & ~incremented & ~behind;
  assign stop_position = {passed_group_o, position_of(stop)};
  // With the bits reversed, one comparison says which comes first, sooner than `stop` could.
  assign immediates = {<<{group.has_immediate & ~behind}};
  assign holes = {<<{~(group.received | group.has_immediate | behind)}};
  assign at_immediate_o = immediates > holes;
  assign passed_ack_request_o = (passed & group.ack_request) != '0;

  // ---- The SACK's bitmap, which may span two groups (SACK-7) ----

  logic [63:0] lower_group_q;

  always_ff @(posedge clk_i) begin
    if (first_i == StepReply) base_q <= base;
    if (second_i == StepReply) lower_group_q <= group.received;
  end

  assign sack_state_o = '{
          cack: cack,
          msn: state_q.msn,
          rx_ooo_count: state_q.rx_ooo_count,
          sack_offset: base_q[15:0] - cack[15:0],
          bitmap: 64'({group.received, lower_group_q} >> base_q[5:0]) | 64'(base_q == cack)
      };

  // ---- State ----

  // The state that a command or a Reply writes back.
  always_comb begin
    final_state = state_q;
    if (start_i) begin
      final_state = '0;
      final_state.expected = start_psn_i;
      final_state.max_rcv_psn = start_psn_i - 1'b1;
      final_state.lowest_unsacked_psn = start_psn_i - 1'b1;
      final_state.msn = start_msn_i - 1'b1;
    end
    // SACK-4, SACK-5.
    if (sacked_i) final_state.lowest_unsacked_psn = base_q + 24'd64;
    if (quiet_in_order_i && psn_after(cack, state_q.lowest_unsacked_psn))
      final_state.lowest_unsacked_psn = cack;
    if (quiet_out_of_order_i && psn_after(state_q.lowest_unsacked_psn, psn_i))
      final_state.lowest_unsacked_psn = psn_i;
  end

  // The PSNs and messages that cack has moved over are counted a cycle late, for a shorter path.
  // That is never a step's last cycle.
  logic moves, moved_q;
  logic [63:0] ended_q;
  logic [5:0] start_position_q;
  logic [6:0] stop_position_q;

  assign moves = last_i == StepAdvance || deliver_i;

  always_comb begin
    state_d = final_state;
    if (receive_i) begin
      if (psn_after(psn_i, state_q.max_rcv_psn)) state_d.max_rcv_psn = psn_i;
      state_d.rx_ooo_count = state_q.rx_ooo_count + 1'b1;
      state_d.group_valid[index_q] = 1'b1;
    end
    if (moves) begin
      state_d.expected[5:0] = stop_position[5:0];
      if (passed_group_o) begin
        state_d.expected[23:6] = state_q.expected[23:6] + 1'b1;
        state_d.group_valid[index_q] = 1'b0;
      end
    end
    if (moved_q) begin
      state_d.msn = state_q.msn + 24'($countones(ended_q));
      state_d.rx_ooo_count = state_q.rx_ooo_count + 15'(start_position_q) - 15'(stop_position_q);
    end
    if (second_i == StepAccept) state_d = stored_state;
  end

  always_ff @(posedge clk_i) begin
    moved_q <= moves;
    ended_q <= passed & group.ends_message;
    start_position_q <= state_q.expected[5:0];
    stop_position_q <= stop_position;
    if (second_i == StepAccept || last_i != StepNone || moved_q) state_q <= state_d;
  end

  logic traces;

  assign traces =
      may_trace_i && (start_i || last_i inside {StepAccept, StepAdvance, StepDeliver, StepReply});

  always_ff @(posedge clk_i) begin
    if (!rst_ni) reorder_state_trace_o.valid <= 1'b0;
    else reorder_state_trace_o.valid <= traces;
    if (traces) begin
      reorder_state_trace_o.qp <= slot_t'(slot_i);
      reorder_state_trace_o.cack <= state_d.expected - 1'b1;
      reorder_state_trace_o.max_rcv_psn <= state_d.max_rcv_psn;
      reorder_state_trace_o.lowest_unsacked_psn <= state_d.lowest_unsacked_psn;
      reorder_state_trace_o.rx_ooo_count <=
          state_d.rx_ooo_count - (moves ? 15'(stop_position) - 15'(state_q.expected[5:0]) : '0);
      reorder_state_trace_o.msn <= last_i inside {StepAdvance, StepDeliver} ? '0 : state_d.msn;
    end
  end

  mrc_ram #(.Width($bits(state_t)), .Depth(Qps)) u_states (
      .clk_i,
      .write_i(start_i || last_i == StepReply),
      .write_address_i(slot_i),
      .write_data_i(final_state),
      .read_i(first_i == StepAccept),
      .read_address_i(slot_i),
      .read_data_o(stored_state)
  );

  mrc_ram #(.Width($bits(group_t)), .Depth(Qps * Groups)) u_bitmap (
      .clk_i,
      .write_i(receive_i),
      .write_address_i({slot_i, index_q}),
      .write_data_i(updated_group),
      .read_i(read_group),
      .read_address_i({slot_i, read_index}),
      .read_data_o(stored_group)
  );

  mrc_immediate_stash #(.Qps(Qps), .Window(Window), .Immediates(Immediates)) u_stash (
      .clk_i,
      .load_i(first_i == StepAccept || first_i == StepDeliver),
      .slot_i,
      .load_psn_i(state_q.expected[WindowBits-1:0]),
      .clear_i(start_i),
      .add_i(receive_i && flags_i.has_immediate),
      .add_psn_i(psn_i[WindowBits-1:0]),
      .add_stashed_i(stashed_i),
      .remove_i(deliver_i),
      .count_o(stashed_count_o),
      .stashed_o
  );

endmodule
