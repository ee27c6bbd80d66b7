// Checks each request and answers it (MRC 6.3, 7.5), and keeps each QP's posted receives.
//
// One step runs at a time. It reads its QP's context in its first cycle, and in its last writes it
// back and makes its pushes. A packet takes 9 cycles in order (Accept, Advance, Reply) and 7 above
// a hole (Accept, Reply).
module mrc_responder
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_responder_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_state_trace_pkg::*;
#(
    parameter int Qps        = 64,    // QP slots.
    parameter int Window     = 1024,  // The widest PSN window, in packets.
    parameter int Receives   = 64,    // Requests in a receive queue.
    parameter int Immediates = 32,    // Immediates that a QP can stash.
    parameter int Regions    = 256,   // Memory regions.
    parameter int Reads      = 128    // Packets being fetched or staged; sizes the queues.
) (
    input logic          clk_i,
    input logic          rst_ni,
    input logic          nack_beyond_window_i,  // NACK_BEYOND_WINDOW.
    input operands_t     operands_i,            // The command's arguments.
    input region_write_t region_write_i,        // A change to the table of memory regions.
    input fill_t         rx_fill_i,             // Of the RX buffer.
    input fill_t         requests_fill_i,       // Of the requests queue.

    input  logic     command_valid_i,
    output logic     command_ready_o,
    input  command_t command_i,

    input  logic     request_valid_i,
    output logic     request_ready_o,
    input  request_t request_i,        // A write or a probe.

    input  logic  stub_valid_i,
    output logic  stub_ready_o,
    input  stub_t stub_i,        // A write that has no payload to place.

    input  logic          receive_post_valid_i,
    output logic          receive_post_ready_o,
    input  receive_post_t receive_post_i,

    output logic       write_granted_o,    // A placement that writes is pushed.
    output logic       placement_valid_o,
    input  logic       placement_ready_i,
    output placement_t placement_o,        // What to do with the RX buffer's oldest frame.

    output logic   reply_valid_o,
    input  logic   reply_ready_i,
    output reply_t reply_o,        // A SACK or a NACK.

    output logic     pending_valid_o,
    input  logic     pending_ready_i,
    output pending_t pending_o,        // What must wait for memory writes, for the retirer.

    output logic    result_valid_o,
    input  logic    result_ready_i,
    output result_t result_o,        // Whether a receive was accepted.

    output logic    report_valid_o,
    input  logic    report_ready_i,
    output report_t report_o,        // A QP's error, for mrc_qp_control.

    output responder_trace_t      responder_trace_o,
    output reorder_buffer_trace_t reorder_buffer_trace_o,
    output stub_trace_t           stub_trace_o,

    output responder_state_trace_t responder_state_trace_o,
    output reorder_state_trace_t   reorder_state_trace_o
);

  localparam int SlotBits = $clog2(Qps);

  // ---- The current step, and the input that started its chain ----

  step_e first, second, third, last, next_step;
  logic room, placement_room, unused_is_new;
  slot_t slot, slot_q;
  operation_e operation_q;
  generation_t generation_q;
  logic [63:0] wr_id_q;
  fill_t fill_q;
  logic [5:0] auto_penalty_q;
  context_t qp, qp_d;

  assign unused_is_new = command_i.is_new;

  mrc_responder_sequencer u_sequencer (
      .room_i(room),
      .placement_room_i(placement_room),
      .next_step_i(next_step),
      .first_o(first),
      .second_o(second),
      .third_o(third),
      .last_o(last),
      .*
  );

  assign slot = command_ready_o ? command_i.index : request_ready_o ? request_i.qp :
      stub_ready_o ? stub_i.qp : receive_post_ready_o ? receive_post_i.qp : slot_q;

  always_ff @(posedge clk_i) begin
    slot_q <= slot;
    if (command_ready_o) {operation_q, generation_q} <= {command_i.operation, command_i.generation};
    if (receive_post_ready_o) wr_id_q <= receive_post_i.wr_id;
    if (first == StepReply) fill_q <= rx_fill_i > requests_fill_i ? rx_fill_i : requests_fill_i;
    if (second == StepReply) auto_penalty_q <= penalty_at(fill_q);
  end

  mrc_ram #(.Width($bits(context_t)), .Depth(Qps)) u_contexts (
      .clk_i,
      .write_i(last != StepNone),
      .write_address_i(slot_q[SlotBits-1:0]),
      .write_data_i(qp_d),
      .read_i(first != StepNone),
      .read_address_i(slot[SlotBits-1:0]),
      .read_data_o(qp)
  );

  // ---- What happens in a step's last cycle ----

  request_t request;
  request_verdict_e verdict;
  sack_state_t sack_state;
  psn_t expected, trigger_offset;
  logic failed, no_receive, one_receive, receives_full;
  logic sack_owed_q, sack_owed_d, ack_owed_q, ack_owed_d;
  logic is_received, receives, delivers, resets, posts;
  logic at_failure, naks, may_ack, may_sack, sacks, stays_quiet;

  assign is_received = verdict == RequestVerdictInOrder || verdict == RequestVerdictOutOfOrder;
  assign trigger_offset = request.psn - sack_state.cack;

  assign receives = last == StepAccept && is_received;
  assign delivers = last == StepDeliver && !no_receive;
  assign resets = last == StepCommand && operation_q == OperationQpReset;
  assign posts = last == StepPost && qp.state != QpStateReset && !receives_full;
  assign at_failure = qp.failure.valid && qp.failure.psn == expected;
  // An ACK that is owed goes first: the peer needs it for the requests before the bad one (A-10).
  assign naks = last == StepReply && at_failure && !ack_owed_q;
  assign may_ack = last == StepReply && !naks;
  assign may_sack = last == StepReply && !at_failure;
  // A SACK names its trigger by a signed 16-bit offset (SACK-8).
  assign sacks = may_sack && sack_owed_q &&
      (verdict == RequestVerdictProbe || trigger_offset == 24'($signed(trigger_offset[15:0])));
  assign stays_quiet = may_sack && !sack_owed_q;

  // ---- Parts ----

  logic seen, passed_ack_request, passed_group, at_immediate, nacks;
  logic [5:0] stashed_count;
  logic [7:0] syndrome;
  logic [63:0] oldest_wr_id;
  stashed_t stashed;
  nack_reason_e nack_reason;

  mrc_request_classifier #(.Regions(Regions)) u_classifier (
      .clk_i,
      .rst_ni,
      .region_write_i,
      .take_i(request_ready_o),
      .request_i,
      .take_stub_i(stub_ready_o),
      .stub_i,
      .request_o(request),
      .classify_i(third == StepAccept),
      .qp_i(qp),
      .expected_i(expected),
      .seen_i(seen),
      .stashed_count_i(stashed_count),
      .verdict_o(verdict),
      .failed_o(failed),
      .syndrome_o(syndrome)
  );

  mrc_trim_nack_responder u_trim_nack (
      .clk_i,
      .rst_ni,
      .trim_nack_i(qp.trim_nack),
      .busy_i(qp.busy),
      .nack_beyond_window_i,
      .valid_i(last == StepAccept),
      .verdict_i(verdict),
      .qp_i(slot_q),
      .psn_i(request.psn),
      .trimmed_i(request.trimmed),
      .last_hop_i(request.last_hop),
      .nack_o(nacks),
      .reason_o(nack_reason),
      .stub_trace_o
  );

  mrc_reorder_buffer #(.Qps(Qps), .Window(Window), .Immediates(Immediates)) u_reorder_buffer (
      .clk_i,
      .rst_ni,
      .first_i(first),
      .second_i(second),
      .last_i(last),
      .slot_i(slot[SlotBits-1:0]),
      .start_i(last == StepCommand && operation_q == OperationQpRtr),
      .start_psn_i(operands_i.qp_rq_psn),
      .start_msn_i(operands_i.qp_rq_msn),
      .psn_i(request.psn),
      .expected_o(expected),
      .seen_o(seen),
      .stashed_count_o(stashed_count),
      .receive_i(receives),
      .flags_i(flags_of(request.opcode, request.ack_request)),
      .stashed_i({request.immediate, request.dmalen, request.solicited}),
      .deliver_i(delivers),
      .stashed_o(stashed),
      .passed_ack_request_o(passed_ack_request),
      .passed_group_o(passed_group),
      .at_immediate_o(at_immediate),
      .sack_state_o(sack_state),
      .sacked_i(sacks),
      .quiet_in_order_i(stays_quiet && verdict == RequestVerdictInOrder),
      .quiet_out_of_order_i(stays_quiet && verdict == RequestVerdictOutOfOrder),
      .may_trace_i(qp_d.state == QpStateRtr),
      .reorder_state_trace_o
  );

  mrc_receive_queue #(.Qps(Qps), .Receives(Receives)) u_receives (
      .clk_i,
      .load_i(first != StepNone),
      .slot_i(slot[SlotBits-1:0]),
      .clear_i(resets),
      .post_i(posts),
      .wr_id_i(wr_id_q),
      .remove_i(delivers || last == StepFlush),
      .empty_o(no_receive),
      .single_o(one_receive),
      .full_o(receives_full),
      .oldest_o(oldest_wr_id)
  );

  // ---- What each step changes, and which step follows ----

  always_comb begin
    qp_d = qp;
    sack_owed_d = sack_owed_q;
    ack_owed_d = ack_owed_q;
    next_step = StepNone;
    if ((last == StepAdvance || delivers) && passed_ack_request) begin
      sack_owed_d = 1'b1;  // SACK-3.
      ack_owed_d  = 1'b1;  // RSP-18.
    end
    case (last)
      StepAccept: begin
        ack_owed_d  = verdict == RequestVerdictDuplicate;
        sack_owed_d = verdict == RequestVerdictDuplicate || verdict == RequestVerdictProbe;
        if (is_received) begin
          qp_d.rx_rcvd_bytes = qp.rx_rcvd_bytes + 32'(request.udp_length) + NominalHeaderBytes;
          qp_d.sack_trigger_cnt = add_trigger_cnt(qp.sack_trigger_cnt, request.length);
          sack_owed_d = qp_d.sack_trigger_cnt > qp.sack_gen_threshold || request.ack_request ||
              request.rtx || request.marked;
        end
        if (failed && !(qp.failure.valid && psn_after(request.psn, qp.failure.psn))) begin
          qp_d.failure = '{valid: 1'b1, psn: request.psn, syndrome: syndrome};
        end
        case (verdict)
          RequestVerdictInOrder: next_step = StepAdvance;
          RequestVerdictOutOfOrder, RequestVerdictDuplicate, RequestVerdictProbe:
          next_step = StepReply;
          default: next_step = failed ? StepReply : StepNone;
        endcase
      end
      StepAdvance: next_step = at_immediate ? StepDeliver : passed_group ? StepAdvance : StepReply;
      StepDeliver: begin
        if (no_receive) begin
          qp_d.failure = '{valid: 1'b1, psn: expected, syndrome: SyndromeRemoteOperation};
        end
        next_step = no_receive ? StepReply : StepAdvance;
      end
      StepReply: begin
        ack_owed_d = 1'b0;
        if (at_failure && ack_owed_q) next_step = StepReply;
        if (naks) qp_d.state = QpStateError;
        if (sacks) qp_d.sack_trigger_cnt = '0;
      end
      StepCommand: begin
        qp_d = after_command(qp, operation_q, generation_q, operands_i);
        if (qp_d.state == QpStateError && !no_receive) next_step = StepFlush;
      end
      // A post that is refused as FULL leaves receives too.
      StepPost: if (qp.state == QpStateError) next_step = StepFlush;
      StepFlush: if (!one_receive) next_step = StepFlush;
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) {sack_owed_q, ack_owed_q} <= {sack_owed_d, ack_owed_d};

  // ---- Pushes ----

  assign write_granted_o = receives && request.length != '0;

  mrc_responder_outputs #(.Qps(Qps), .Reads(Reads)) u_outputs (
      .room_o(room),
      .placement_room_o(placement_room),
      .last_i(last),
      .slot_i(slot_q),
      .qp_i(qp),
      .request_i(request),
      .verdict_i(verdict),
      .sack_state_i(sack_state),
      .auto_penalty_i(auto_penalty_q),
      .receives_i(receives),
      .nacks_i(nacks),
      .nack_reason_i(nack_reason),
      .sacks_i(sacks),
      .acks_i(may_ack && ack_owed_q),
      .naks_i(naks),
      .delivers_i(delivers),
      .stashed_i(stashed),
      .oldest_wr_id_i(oldest_wr_id),
      .resets_i(resets),
      .posts_i(posts),
      .posted_wr_id_i(wr_id_q),
      .*
  );

  responder_state_trace_t responder_state_trace_d;

  always_comb begin
    responder_state_trace_d = '0;
    if (last != StepNone) begin
      responder_state_trace_d.valid = 1'b1;
      responder_state_trace_d.step = last;
      responder_state_trace_d.qp = slot_q;
      responder_state_trace_d.state = qp_d.state;
      if (qp_d.state == QpStateRtr) begin
        responder_state_trace_d.mpr = qp_d.mpr;
        responder_state_trace_d.window = {qp_d.max_mpr, 7'd0};
        responder_state_trace_d.rx_rcvd_bytes = qp_d.rx_rcvd_bytes;
        responder_state_trace_d.sack_trigger_cnt = qp_d.sack_trigger_cnt;
        responder_state_trace_d.has_failure = qp_d.failure.valid;
        responder_state_trace_d.failure_psn = qp_d.failure.psn;
        responder_state_trace_d.failure_syndrome = qp_d.failure.syndrome;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) responder_state_trace_o.valid <= 1'b0;
    else if (last != StepNone) responder_state_trace_o <= responder_state_trace_d;
    else responder_state_trace_o.valid <= 1'b0;
  end

endmodule
