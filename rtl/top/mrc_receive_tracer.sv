// Shows the queues of the receive path on the state trace ports, a cycle late: each entry as it
// reaches the head, and each pop. Nothing in the NIC reads them.
module mrc_receive_tracer
  import mrc_pkg::*;
  import mrc_queue_trace_pkg::*;
(
    input logic            clk_i,
    input logic            rst_ni,
    input receive_queues_t valid_i,  // A bit for each queue: it has a head.
    input receive_queues_t ready_i,  // A bit for each queue: its consumer takes the head.

    // The head of each queue.
    input feedback_t  feedback_i,
    input request_t   request_i,
    input endpoint_t  endpoint_i,
    input reply_t     reply_i,
    input placement_t placement_i,
    input pending_t   pending_i,
    input reply_t     ack_i,

    output control_head_t   feedback_queue_trace_o,
    output request_head_t   request_queue_trace_o,
    output endpoint_head_t  endpoint_queue_trace_o,
    output control_head_t   reply_queue_trace_o,
    output placement_head_t placement_queue_trace_o,
    output pending_head_t   pending_queue_trace_o,
    output control_head_t   ack_queue_trace_o,
    output receive_pops_t   receive_pops_trace_o
);

  function automatic control_entry_t feedback_entry(feedback_t feedback);
    control_entry_t entry = '0;
    entry.qp = feedback.qp;
    entry.generation = feedback.generation;
    if (feedback.control.opcode == OpAck) entry.pkey = feedback.pkey;
    entry.control = feedback.control;
    return entry;
  endfunction

  function automatic control_entry_t reply_entry(reply_t reply);
    return '{
        qp: reply.qp,
        generation: reply.generation,
        plane: reply.plane,
        pkey: '0,
        stamped: reply.stamped,
        trimmed_udp_length: reply.trimmed_udp_length,
        control: reply.control
    };
  endfunction

  function automatic request_entry_t request_entry(request_t request);
    request_t entry = request;
    logic unused_offset = ^entry.offset;
    entry.last_hop = request.trimmed && request.last_hop;
    return entry[$bits(request_t)-1:$bits(bytes_t)];
  endfunction

  function automatic endpoint_entry_t endpoint_entry(endpoint_t endpoint);
    endpoint_entry_t entry = '0;
    entry.is_response = endpoint.is_response;
    entry.is_ev_probe = endpoint.is_ev_probe;
    entry.id = endpoint.id;
    entry.plane = endpoint.plane;
    if (endpoint.is_response) begin
      entry.timestamp = endpoint.arrival_time - endpoint.timestamp;
    end else begin
      entry.timestamp = endpoint.timestamp;
      entry.port_mask = endpoint.port_mask;
      entry.tsr = endpoint.tsr;
      entry.arrival_time = endpoint.arrival_time;
      entry.source_mac = endpoint.source_mac;
      entry.is_ipv4 = endpoint.is_ipv4;
      entry.source = endpoint.source_ip;
      entry.udp_port = endpoint.udp_port;
      entry.destination_port = endpoint.destination_port;
      entry.flow_label = endpoint.flow_label;
      entry.pkey = endpoint.pkey;
    end
    return entry;
  endfunction

  function automatic placement_entry_t placement_entry(placement_t placement);
    logic unused_offset = ^placement.offset;
    return '{
        discard: placement.discard,
        words: placement.words,
        address: placement.discard ? '0 : placement.target.address,
        length: placement.target.length
    };
  endfunction

  function automatic pending_t pending_entry(pending_t pending);
    pending_t entry = pending;
    if (pending.kind == PendingCompletion) entry.generation = '0;
    return entry;
  endfunction

  receive_queues_t is_new, popped, waited_q, waited_d;

  assign is_new = valid_i & ~waited_q;
  assign popped = valid_i & ready_i;
  assign waited_d = valid_i & ~ready_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      waited_q <= '0;
      receive_pops_trace_o.valid <= 1'b0;
    end else begin
      waited_q <= waited_d;
      receive_pops_trace_o.valid <= popped != '0;
    end
  end

  always_ff @(posedge clk_i) receive_pops_trace_o.popped <= popped;

  always_ff @(posedge clk_i) begin
    if (is_new.feedback_queue) feedback_queue_trace_o.entry <= feedback_entry(feedback_i);
    if (is_new.request_queue) request_queue_trace_o.entry <= request_entry(request_i);
    if (is_new.endpoint_queue) endpoint_queue_trace_o.entry <= endpoint_entry(endpoint_i);
    if (is_new.reply_queue) reply_queue_trace_o.entry <= reply_entry(reply_i);
    if (is_new.placement_queue) placement_queue_trace_o.entry <= placement_entry(placement_i);
    if (is_new.pending_queue) pending_queue_trace_o.entry <= pending_entry(pending_i);
    if (is_new.ack_queue) ack_queue_trace_o.entry <= reply_entry(ack_i);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      feedback_queue_trace_o.valid <= 1'b0;
      request_queue_trace_o.valid <= 1'b0;
      endpoint_queue_trace_o.valid <= 1'b0;
      reply_queue_trace_o.valid <= 1'b0;
      placement_queue_trace_o.valid <= 1'b0;
      pending_queue_trace_o.valid <= 1'b0;
      ack_queue_trace_o.valid <= 1'b0;
    end else begin
      feedback_queue_trace_o.valid <= is_new.feedback_queue;
      request_queue_trace_o.valid <= is_new.request_queue;
      endpoint_queue_trace_o.valid <= is_new.endpoint_queue;
      reply_queue_trace_o.valid <= is_new.reply_queue;
      placement_queue_trace_o.valid <= is_new.placement_queue;
      pending_queue_trace_o.valid <= is_new.pending_queue;
      ack_queue_trace_o.valid <= is_new.ack_queue;
    end
  end

endmodule
