// Shows the queues of the send path on the state trace ports, a cycle late: each entry as it
// reaches the head, and each pop. Nothing in the NIC reads them.
module mrc_send_tracer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_queue_trace_pkg::*;
(
    input logic         clk_i,
    input logic         rst_ni,
    input send_queues_t valid_i,  // A bit for each queue: it has a head.
    input send_queues_t ready_i,  // A bit for each queue: its consumer takes the head.

    // The head of each queue.
    input fetch_t   fetch_i,
    input packet_t  staged_i,
    input logic     arrival_i,
    input frame_t   frame_i,
    input outcome_t outcome_i,
    input score_t   score_i,
    input sample_t  sample_i,
    input window_t  window_i,

    output packet_head_t  fetch_queue_trace_o,
    output packet_head_t  staged_queue_trace_o,
    output arrival_head_t arrival_queue_trace_o,
    output frame_head_t   frame_queue_trace_o,
    output outcome_head_t outcome_queue_trace_o,
    output score_head_t   score_queue_trace_o,
    output sample_head_t  sample_queue_trace_o,
    output window_head_t  window_queue_trace_o,
    output control_head_t control_frame_trace_o,
    output send_pops_t    send_pops_trace_o
);

  function automatic frame_entry_t frame_entry(frame_t frame);
    frame_entry_t entry = '0;
    logic unused_fields = ^{
      frame.route.entropy_swap, frame.route.ports_from_zero, frame.stamped,
      frame.trimmed_udp_length, frame.write[$bits(write_t)-1:$bits(bytes_t)],
      frame.control[$bits(control_t)-$bits(opcode_e)-1:0]
    };

    entry.kind = frame.kind;
    if (frame.kind != FrameControl) entry.length = frame.write.length;
    if (frame.kind != FrameDiscard) begin
      entry.plane = frame.plane;
      entry.source_mac = frame.source_mac;
      entry.destination_mac = frame.route.peer_mac;
      entry.envelope = frame.route.envelope;
      entry.destination = frame.route.peer_ip;
      if (!(frame.route.envelope inside {EnvelopeIpv4, EnvelopeIpv6})) begin
        entry.outer_destination = frame.route.usid_template | frame.path.usid;
      end
      if (frame.route.envelope == EnvelopeSrv6Srh) begin
        entry.segment = frame.route.segment_template | frame.path.segment;
      end
      entry.flow_label = frame.path.flow_label;
      entry.udp_port = frame.path.udp_port;
      entry.destination_port = frame.route.destination_port;
      entry.control_pkey = frame.route.control_pkey;
      // An endpoint response may belong to no QP.
      if (frame.kind == FrameData || frame.control.opcode != OpEndpointResponse) begin
        entry.qp = frame.qp;
        entry.peer_qpn = frame.route.peer_qpn;
        entry.pkey = frame.route.pkey;
        entry.timestamps = frame.route.timestamps;
        entry.peer_trim_nack = frame.route.peer_trim_nack;
      end
    end
    return entry;
  endfunction

  function automatic sample_t sample_entry(sample_t sample);
    sample_t entry = sample;
    if (sample.kind == SampleNack) entry.amount = '0;
    return entry;
  endfunction

  send_queues_t is_new, popped, waited_q, waited_d;

  assign is_new = valid_i & ~waited_q;
  assign popped = valid_i & ready_i;
  assign waited_d = valid_i & ~ready_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      waited_q <= '0;
      send_pops_trace_o.valid <= 1'b0;
    end else begin
      waited_q <= waited_d;
      send_pops_trace_o.valid <= popped != '0;
    end
  end

  always_ff @(posedge clk_i) send_pops_trace_o.popped <= popped;

  always_ff @(posedge clk_i) begin
    if (is_new.fetch_queue) fetch_queue_trace_o.entry <= fetch_i;
    if (is_new.staged_queue) staged_queue_trace_o.entry <= '{packet: staged_i, default: '0};
    if (is_new.arrival_queue) arrival_queue_trace_o.entry <= arrival_i;
    if (is_new.frame_queue) frame_queue_trace_o.entry <= frame_entry(frame_i);
    if (is_new.outcome_queue) outcome_queue_trace_o.entry <= outcome_i;
    if (is_new.score_queue) score_queue_trace_o.entry <= score_i;
    if (is_new.sample_queue) sample_queue_trace_o.entry <= sample_entry(sample_i);
    if (is_new.window_queue) window_queue_trace_o.entry <= window_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      fetch_queue_trace_o.valid <= 1'b0;
      staged_queue_trace_o.valid <= 1'b0;
      arrival_queue_trace_o.valid <= 1'b0;
      frame_queue_trace_o.valid <= 1'b0;
      outcome_queue_trace_o.valid <= 1'b0;
      score_queue_trace_o.valid <= 1'b0;
      sample_queue_trace_o.valid <= 1'b0;
      window_queue_trace_o.valid <= 1'b0;
      control_frame_trace_o.valid <= 1'b0;
    end else begin
      fetch_queue_trace_o.valid <= is_new.fetch_queue;
      staged_queue_trace_o.valid <= is_new.staged_queue;
      arrival_queue_trace_o.valid <= is_new.arrival_queue;
      frame_queue_trace_o.valid <= is_new.frame_queue;
      outcome_queue_trace_o.valid <= is_new.outcome_queue;
      score_queue_trace_o.valid <= is_new.score_queue;
      sample_queue_trace_o.valid <= is_new.sample_queue;
      window_queue_trace_o.valid <= is_new.window_queue;
      control_frame_trace_o.valid <= is_new.frame_queue && frame_i.kind == FrameControl;
    end
  end

  always_ff @(posedge clk_i) begin
    if (is_new.frame_queue && frame_i.kind == FrameControl) begin
      control_frame_trace_o.entry <= '{
          stamped: frame_i.stamped,
          trimmed_udp_length: frame_i.control.opcode == OpNack ? frame_i.trimmed_udp_length : '0,
          control: frame_i.control,
          default: '0
      };
    end
  end

endmodule
