// Shows register writes, ticks, commands and the queues of the control blocks on the state trace
// ports, a cycle late: each entry as it reaches the head, and each pop. Nothing in the NIC reads
// them.
module mrc_control_tracer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_queue_trace_pkg::*;
  import mrc_regs_access_pkg::*;
  import mrc_regs_pkg::*;
(
    input logic            clk_i,
    input logic            rst_ni,
    input control_queues_t valid_i,  // A bit for each queue: it has a head.
    input control_queues_t ready_i,  // A bit for each queue: its consumer takes the head.

    // The head of each queue.
    input post_t         post_i,
    input receive_post_t receive_post_i,
    input report_t       requester_report_i,
    input report_t       responder_report_i,
    input report_t       retirer_report_i,
    input result_t       requester_result_i,
    input result_t       responder_result_i,
    input completion_t   requester_completion_i,
    input completion_t   retirer_completion_i,
    input event_t        qp_event_i,
    input event_t        ev_event_i,

    input settings_t   settings_i,
    input operands_t   operands_i,
    input logic        written_i,   // The last cycle wrote a setting or an operand.
    input address_t    written_address_i,
    input logic        tick_i,      // The last cycle of a tick.
    input ticks_t      now_i,       // The time, in ticks of 128 ns.
    input logic [12:0] qp_limit_i,  // Slots below this one exist.
    input command_t    command_i,

    output register_write_trace_t register_write_trace_o,
    output tick_trace_t           tick_trace_o,
    output command_trace_t        command_trace_o,
    output post_head_t            post_queue_trace_o,
    output receive_post_head_t    receive_post_queue_trace_o,
    output report_head_t          requester_report_queue_trace_o,
    output report_head_t          responder_report_queue_trace_o,
    output report_head_t          retirer_report_queue_trace_o,
    output result_head_t          requester_result_queue_trace_o,
    output result_head_t          responder_result_queue_trace_o,
    output completion_head_t      requester_completion_queue_trace_o,
    output completion_head_t      retirer_completion_queue_trace_o,
    output event_head_t           qp_event_queue_trace_o,
    output event_head_t           ev_event_queue_trace_o,
    output control_pops_t         control_pops_trace_o
);

  function automatic post_t post_entry(post_t post);
    post_t entry = post;
    if (!post.has_immediate) entry.immediate = '0;
    return entry;
  endfunction

  control_queues_t is_new, popped, waited_q, waited_d;

  assign is_new = valid_i & ~waited_q;
  assign popped = valid_i & ready_i;
  assign waited_d = valid_i & ~ready_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      waited_q <= '0;
      control_pops_trace_o.valid <= 1'b0;
    end else begin
      waited_q <= waited_d;
      control_pops_trace_o.valid <= popped != '0;
    end
  end

  always_ff @(posedge clk_i) control_pops_trace_o.popped <= popped;

  always_ff @(posedge clk_i) begin
    if (is_new.post_queue) post_queue_trace_o.entry <= post_entry(post_i);
    if (is_new.receive_post_queue) receive_post_queue_trace_o.entry <= receive_post_i;
    if (is_new.requester_report_queue) requester_report_queue_trace_o.entry <= requester_report_i;
    if (is_new.responder_report_queue) responder_report_queue_trace_o.entry <= responder_report_i;
    if (is_new.retirer_report_queue) retirer_report_queue_trace_o.entry <= retirer_report_i;
    if (is_new.requester_result_queue) requester_result_queue_trace_o.entry <= requester_result_i;
    if (is_new.responder_result_queue) responder_result_queue_trace_o.entry <= responder_result_i;
    if (is_new.requester_completion_queue) begin
      requester_completion_queue_trace_o.entry <= requester_completion_i;
    end
    if (is_new.retirer_completion_queue) begin
      retirer_completion_queue_trace_o.entry <= retirer_completion_i;
    end
    if (is_new.qp_event_queue) qp_event_queue_trace_o.entry <= qp_event_i;
    if (is_new.ev_event_queue) ev_event_queue_trace_o.entry <= ev_event_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      post_queue_trace_o.valid <= 1'b0;
      receive_post_queue_trace_o.valid <= 1'b0;
      requester_report_queue_trace_o.valid <= 1'b0;
      responder_report_queue_trace_o.valid <= 1'b0;
      retirer_report_queue_trace_o.valid <= 1'b0;
      requester_result_queue_trace_o.valid <= 1'b0;
      responder_result_queue_trace_o.valid <= 1'b0;
      requester_completion_queue_trace_o.valid <= 1'b0;
      retirer_completion_queue_trace_o.valid <= 1'b0;
      qp_event_queue_trace_o.valid <= 1'b0;
      ev_event_queue_trace_o.valid <= 1'b0;
    end else begin
      post_queue_trace_o.valid <= is_new.post_queue;
      receive_post_queue_trace_o.valid <= is_new.receive_post_queue;
      requester_report_queue_trace_o.valid <= is_new.requester_report_queue;
      responder_report_queue_trace_o.valid <= is_new.responder_report_queue;
      retirer_report_queue_trace_o.valid <= is_new.retirer_report_queue;
      requester_result_queue_trace_o.valid <= is_new.requester_result_queue;
      responder_result_queue_trace_o.valid <= is_new.responder_result_queue;
      requester_completion_queue_trace_o.valid <= is_new.requester_completion_queue;
      retirer_completion_queue_trace_o.valid <= is_new.retirer_completion_queue;
      qp_event_queue_trace_o.valid <= is_new.qp_event_queue;
      ev_event_queue_trace_o.valid <= is_new.ev_event_queue;
    end
  end

  // A word is read back, so that the trace shows what the write did.
  word_t word;
  logic unused_mask, ticked_q;

  assign unused_mask = ^word.mask;

  always_comb begin
    word = '0;
    if (written_i) begin
      word = read_settings(settings_i, written_address_i) |
          read_operands(operands_i, written_address_i);
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      register_write_trace_o.valid <= 1'b0;
      ticked_q <= 1'b0;
      tick_trace_o.valid <= 1'b0;
    end else begin
      register_write_trace_o.valid <= written_i;
      ticked_q <= tick_i;
      tick_trace_o.valid <= ticked_q;
    end
  end

  always_ff @(posedge clk_i) begin
    if (written_i) begin
      register_write_trace_o.address <= written_address_i;
      register_write_trace_o.data <= word.value;
    end
    if (ticked_q) {tick_trace_o.now, tick_trace_o.qp_limit} <= {now_i, qp_limit_i};
  end

  logic offers;

  assign offers = is_new.congestion_command || is_new.sprayer_command || is_new.responder_command ||
      is_new.requester_command;

  always_ff @(posedge clk_i) begin
    if (offers) begin
      command_trace_o.operation <= command_i.operation;
      command_trace_o.index <= command_i.index;
      command_trace_o.is_new <= command_i.is_new;
      command_trace_o.generation <=
          command_i.operation inside {OperationQpReset, OperationQpRts} ? command_i.generation : '0;
      command_trace_o.to_congestion <= is_new.congestion_command;
      command_trace_o.to_sprayer <= is_new.sprayer_command;
      command_trace_o.to_responder <= is_new.responder_command;
      command_trace_o.to_requester <= is_new.requester_command;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) command_trace_o.valid <= 1'b0;
    else command_trace_o.valid <= offers;
  end

endmodule
