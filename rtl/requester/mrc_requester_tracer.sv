// Requester stage 5: shows on the state trace ports what a step writes back. Nothing in the NIC
// reads them.
module mrc_requester_tracer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_state_trace_pkg::*;
  import mrc_requester_pkg::*;
(
    input logic         clk_i,
    input logic         rst_ni,
    input logic         valid_i,
    input step_t        step_i,
    input qp_t          qp_i,          // The QP after the step.
    input step_result_t step_result_i,

    output requester_state_trace_t requester_state_trace_o,
    output packet_state_trace_t    packet_state_trace_o
);

  logic writes_packet, unused_fields;

  assign writes_packet = valid_i &&
      (step_result_i.store_record || step_result_i.enqueue || step_result_i.dequeue);
  assign unused_fields = ^{step_i, qp_i, step_result_i};

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      requester_state_trace_o <= '0;
      requester_state_trace_o.step <= step_i.kind;
      requester_state_trace_o.qp <= step_i.slot;
      requester_state_trace_o.now <= step_i.now;
      requester_state_trace_o.on_send_list <= qp_i.listed.send;
      requester_state_trace_o.on_retire_list <= qp_i.listed.retire;
      requester_state_trace_o.on_loss_scan_list <= qp_i.listed.loss_scan;
      requester_state_trace_o.posted <= qp_i.tail - qp_i.head;
      requester_state_trace_o.unsent <= qp_i.tail - qp_i.unsent;
      requester_state_trace_o.pages <= qp_i.pages.count;
      requester_state_trace_o.error_status <= qp_i.error_status;
      if (qp_i.phase == PhaseError) requester_state_trace_o.state <= QpStateError;
      if (qp_i.phase == PhaseRts) begin
        requester_state_trace_o.state <= QpStateRts;
        requester_state_trace_o.post_psn <= qp_i.post_psn;
        requester_state_trace_o.msn <= qp_i.msn;
        requester_state_trace_o.rqmsn <= qp_i.rqmsn;
        requester_state_trace_o.next_psn <= qp_i.next_psn;
        requester_state_trace_o.cack <= qp_i.cack;
        requester_state_trace_o.acked_psn <= qp_i.acked_psn;
        requester_state_trace_o.max_sacked_psn <= qp_i.max_sacked_psn;
        requester_state_trace_o.window <= qp_i.window;
        requester_state_trace_o.cwnd <= qp_i.cwnd;
        requester_state_trace_o.inflight <= qp_i.inflight;
        requester_state_trace_o.prev_rcvd_bytes <= qp_i.prev_rcvd_bytes;
        requester_state_trace_o.wimm_inflight <= qp_i.wimm_inflight;
        requester_state_trace_o.sent_without_ar <= qp_i.sent_without_ar;
        requester_state_trace_o.waiting_for_path <= qp_i.waiting_for_path;
        requester_state_trace_o.mpr_zero_reported <= qp_i.mpr_zero_reported;
        requester_state_trace_o.resending <= qp_i.resending;
        requester_state_trace_o.resend_from <= qp_i.resending ? qp_i.resend_from : '0;
        requester_state_trace_o.resend_to <= qp_i.resending ? qp_i.resend_to : '0;
        requester_state_trace_o.armed <= qp_i.armed;
        requester_state_trace_o.deadline <= qp_i.armed ? qp_i.deadline : '0;
        requester_state_trace_o.min_rtt <= qp_i.rack.min_rtt;
        requester_state_trace_o.spread <= qp_i.rack.spread;
        requester_state_trace_o.heard_at <= qp_i.rack.heard_at;
        requester_state_trace_o.last_sent_at <= qp_i.rack.last_sent_at;
        requester_state_trace_o.loss_scan_psn <= qp_i.loss_scan_psn;
        requester_state_trace_o.loss_scan_end <= qp_i.loss_scan_end;
        requester_state_trace_o.qp_timer_running <= qp_i.qp_timer_running;
        requester_state_trace_o.qp_timer_start <= qp_i.qp_timer_running ? qp_i.qp_timer_start : '0;
        requester_state_trace_o.qp_retries <= qp_i.qp_retries;
        requester_state_trace_o.timed_out <= qp_i.timed_out;
        requester_state_trace_o.ack_retry <= qp_i.ack_retry;
      end
    end
    requester_state_trace_o.valid <= rst_ni && valid_i;
  end

  // The flags that were read for a packet that opens a group are those of an older group.
  always_ff @(posedge clk_i) begin
    if (writes_packet) begin
      packet_state_trace_o.qp <= step_i.slot;
      packet_state_trace_o.psn <= step_result_i.packet.psn;
      packet_state_trace_o.size <= step_result_i.packet.record.size;
      packet_state_trace_o.sacked <= step_result_i.packet.sacked && !step_result_i.opens_group;
      packet_state_trace_o.queued <= step_result_i.enqueue ||
          step_result_i.packet.queued && !step_result_i.dequeue && !step_result_i.opens_group;
      packet_state_trace_o.staged <= step_result_i.packet.record.staged;
      packet_state_trace_o.sent <= step_result_i.packet.record.sent;
      packet_state_trace_o.resent <= step_result_i.packet.record.resent;
      packet_state_trace_o.ambiguous <= step_result_i.packet.record.ambiguous;
      packet_state_trace_o.retries <= step_result_i.packet.record.retries;
      packet_state_trace_o.timeouts <= step_result_i.packet.record.timeouts;
      packet_state_trace_o.ev <= step_result_i.packet.record.ev;
      packet_state_trace_o.udp_port <= step_result_i.packet.record.udp_port;
      packet_state_trace_o.sent_at <= step_result_i.packet.record.sent_at;
    end
    packet_state_trace_o.valid <= rst_ni && writes_packet;
  end

endmodule
