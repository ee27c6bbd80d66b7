// Requester stage 5: shows on the state trace ports what a step writes back. Nothing in the NIC
// reads them.
module mrc_requester_tracer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_state_trace_pkg::*;
  import mrc_requester_pkg::*;
(
    input logic          clk_i,
    input logic          rst_ni,
    input logic          valid_i,         // A step is in stage 5.
    input step_e         kind_i,
    input slot_t         slot_i,
    input ticks_t        now_i,
    input qp_t           qp_i,            // The QP after the step.
    input packet_state_t packet_i,        // The step's packet, with its new record.
    input logic          store_record_i,
    input logic          enqueue_i,       // The packet must be resent.
    input logic          dequeue_i,       // It no longer waits to be resent.
    input logic          opens_group_i,   // It is the first to be issued in its group.

    output requester_state_trace_t requester_state_trace_o,
    output packet_state_trace_t    packet_state_trace_o
);

  requester_state_trace_t state_d;
  logic writes_packet, unused_fields;

  assign writes_packet = valid_i && (store_record_i || enqueue_i || dequeue_i);
  assign unused_fields = ^{
    qp_i.generation, qp_i.domain, qp_i.recorded, qp_i.error_has_wqe, qp_i.error_sq_index,
    packet_i.found, packet_i.recorded, packet_i.outstanding, packet_i.delivered
  };

  always_comb begin
    state_d = '0;
    if (valid_i) begin
      state_d.valid = 1'b1;
      state_d.step = kind_i;
      state_d.qp = slot_i;
      state_d.now = now_i;
      state_d.on_send_list = qp_i.listed.send;
      state_d.on_retire_list = qp_i.listed.retire;
      state_d.on_loss_scan_list = qp_i.listed.loss_scan;
      state_d.posted = qp_i.tail - qp_i.head;
      state_d.unsent = qp_i.tail - qp_i.unsent;
      state_d.pages = qp_i.pages.count;
      state_d.error_status = qp_i.error_status;
      if (qp_i.phase == PhaseError) state_d.state = QpStateError;
      if (qp_i.phase == PhaseRts) begin
        state_d.state = QpStateRts;
        state_d.post_psn = qp_i.post_psn;
        state_d.msn = qp_i.msn;
        state_d.rqmsn = qp_i.rqmsn;
        state_d.next_psn = qp_i.next_psn;
        state_d.cack = qp_i.cack;
        state_d.acked_psn = qp_i.acked_psn;
        state_d.max_sacked_psn = qp_i.max_sacked_psn;
        state_d.window = qp_i.window;
        state_d.cwnd = qp_i.cwnd;
        state_d.inflight = qp_i.inflight;
        state_d.prev_rcvd_bytes = qp_i.prev_rcvd_bytes;
        state_d.wimm_inflight = qp_i.wimm_inflight;
        state_d.sent_without_ar = qp_i.sent_without_ar;
        state_d.waiting_for_path = qp_i.waiting_for_path;
        state_d.mpr_zero_reported = qp_i.mpr_zero_reported;
        state_d.resending = qp_i.resending;
        state_d.resend_from = qp_i.resending ? qp_i.resend_from : '0;
        state_d.resend_to = qp_i.resending ? qp_i.resend_to : '0;
        state_d.armed = qp_i.armed;
        state_d.deadline = qp_i.armed ? qp_i.deadline : '0;
        state_d.min_rtt = qp_i.rack.min_rtt;
        state_d.spread = qp_i.rack.spread;
        state_d.heard_at = qp_i.rack.heard_at;
        state_d.last_sent_at = qp_i.rack.last_sent_at;
        state_d.loss_scan_psn = qp_i.loss_scan_psn;
        state_d.loss_scan_end = qp_i.loss_scan_end;
        state_d.qp_timer_running = qp_i.qp_timer_running;
        state_d.qp_timer_start = qp_i.qp_timer_running ? qp_i.qp_timer_start : '0;
        state_d.qp_retries = qp_i.qp_retries;
        state_d.timed_out = qp_i.timed_out;
        state_d.ack_retry = qp_i.ack_retry;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) requester_state_trace_o.valid <= 1'b0;
    else if (valid_i) requester_state_trace_o <= state_d;
    else requester_state_trace_o.valid <= 1'b0;
  end

  // The flags that were read for a packet that opens a group are those of an older group.
  always_ff @(posedge clk_i) begin
    if (!rst_ni) packet_state_trace_o.valid <= 1'b0;
    else packet_state_trace_o.valid <= writes_packet;
    if (writes_packet) begin
      packet_state_trace_o.qp <= slot_i;
      packet_state_trace_o.psn <= packet_i.psn;
      packet_state_trace_o.size <= packet_i.record.size;
      packet_state_trace_o.sacked <= packet_i.sacked && !opens_group_i;
      packet_state_trace_o.queued <= enqueue_i || packet_i.queued && !dequeue_i && !opens_group_i;
      packet_state_trace_o.staged <= packet_i.record.staged;
      packet_state_trace_o.sent <= packet_i.record.sent;
      packet_state_trace_o.resent <= packet_i.record.resent;
      packet_state_trace_o.ambiguous <= packet_i.record.ambiguous;
      packet_state_trace_o.retries <= packet_i.record.retries;
      packet_state_trace_o.timeouts <= packet_i.record.timeouts;
      packet_state_trace_o.ev <= packet_i.record.ev;
      packet_state_trace_o.udp_port <= packet_i.record.udp_port;
      packet_state_trace_o.sent_at <= packet_i.record.sent_at;
    end
  end

endmodule
