// Owns each QP's send queue and all that is known of its packets in flight: it schedules and
// segments work, takes feedback, runs the timers and completes requests
// (docs/design/blocks/requester.md).
//
// A step takes 6 cycles, and one can begin in every cycle. No QP is in two stages at once, so
// nothing is forwarded, and every kind of step uses a given RAM port in the same stage:
//
//   0  arbitrate; read the QP              3  read the work request; work out the timer
//   1  read the bitmaps and the page table 4  decide, in one function for each kind of step
//   2  pick a PSN; read its record         5  write back and push
//
// A digit at the end of a name is the stage in which the signal is valid.
module mrc_requester
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_trace_pkg::*;
  import mrc_state_trace_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps     = 64,     // QP slots.
    parameter int Window  = 1024,   // The widest PSN window, in packets.
    parameter int Sends   = 256,    // Requests in a send queue.
    parameter int Records = 16384,  // Packet records that the QPs share.
    parameter int Regions = 256     // Memory regions.
) (
    input logic          clk_i,
    input logic          rst_ni,
    input operands_t     operands_i,      // The command's arguments.
    input ticks_t        now_i,
    input logic          tick_i,          // `now_i` is about to rise.
    input logic [12:0]   qp_limit_i,      // The slots below this have been used.
    input region_write_t region_write_i,  // A change to the table of memory regions.

    input  logic      command_valid_i,
    output logic      command_ready_o,
    input  command_t  command_i,
    input  logic      feedback_valid_i,
    output logic      feedback_ready_o,
    input  feedback_t feedback_i,        // A received SACK, NACK or ACK.
    input  logic      outcome_valid_i,
    output logic      outcome_ready_o,
    input  outcome_t  outcome_i,         // What the sprayer did with a packet.
    input  logic      post_valid_i,
    output logic      post_ready_o,
    input  post_t     post_i,            // A work request.
    input  logic      window_valid_i,
    output logic      window_ready_o,
    input  window_t   window_i,          // A new congestion window, from NSCC.

    output logic        fetch_valid_o,
    input  logic        fetch_ready_i,
    output fetch_t      fetch_o,             // A packet to read from memory and send.
    output logic        score_valid_o,
    input  logic        score_ready_i,
    output score_t      score_o,             // Feedback on one EV, for the path scorer.
    output logic        sample_valid_o,
    input  logic        sample_ready_i,
    output sample_t     sample_o,            // An input to NSCC.
    output logic        report_valid_o,
    input  logic        report_ready_i,
    output report_t     report_o,            // A QP's error, for mrc_qp_control.
    output logic        result_valid_o,
    input  logic        result_ready_i,
    output result_t     result_o,            // Whether a post was accepted.
    output logic        completion_valid_o,
    input  logic        completion_ready_i,
    output completion_t completion_o,

    output requester_trace_t requester_trace_o,
    output nack_trace_t      nack_trace_o,

    output requester_state_trace_t requester_state_trace_o,
    output packet_state_trace_t    packet_state_trace_o
);

  localparam int SlotBits = $clog2(Qps);

  logic [StepCycles-1:1] valid_q;
  logic [StepCycles-1:1][SlotBits-1:0] busy_slots;
  logic valid0, readable2, readable3, readable4;
  step_e kind0;
  slot_t slot0;
  step_t step1, step2, step3, step4, step5;
  qp_t qp1, qp2, qp3, qp4, new_qp5;
  setup_t setup3, setup4, setup5;
  psn_t target1, sack_max_psn4;
  page_offset_t offset2;
  page_grant_t page_grant4;
  pages_t pages5;
  group_t sacked2;
  packet_state_t packet3, packet4;
  record_t record3;
  timer_t timer4;
  evidence_t evidence4;
  rack_t measured4, widened4;
  wqe_ctrl_t wqe4, wqe5;
  wqe_data_t wqe_data5;
  step_result_t step_result5;
  lists_t list5;
  fetch_t fetch5;
  sample_t sample5;
  room_t room;
  logic sampled5, unused_writable, unused_fields;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= {valid_q[StepCycles-2:1], valid0};
  end

  always_ff @(posedge clk_i) begin
    if (valid0) step1 <= '{kind0, slot0, now_i, command_i, feedback_i, outcome_i, post_i, window_i};
    if (valid_q[1]) begin
      step2 <= step1;
      qp2   <= qp1;
    end
    if (valid_q[2]) begin
      step3 <= step2;
      qp3 <= qp2;
      readable3 <= readable2;
    end
    if (valid_q[3]) begin
      step4 <= step3;
      qp4 <= qp3;
      readable4 <= readable3;
      setup4 <= setup3;
      packet4 <= packet3;
    end
    if (valid_q[4]) step5 <= step4;
  end

  // These kinds of step have no use for their message after stage 4.
  assign unused_fields = ^{step5.command, step5.outcome, step5.window};

  assign busy_slots = {
    step5.slot[SlotBits-1:0], step4.slot[SlotBits-1:0], step3.slot[SlotBits-1:0],
    step2.slot[SlotBits-1:0], step1.slot[SlotBits-1:0]
  };

  mrc_requester_arbiter #(.Qps(Qps)) u_arbiter (
      .clk_i,
      .rst_ni,
      .timer_scan_due_i(tick_i && now_i[1:0] == 2'd3),
      .qp_limit_i,
      .room_i(room),
      .busy_i(valid_q),
      .busy_slots_i(busy_slots),
      .command_valid_i,
      .command_ready_o,
      .command_slot_i(command_i.index[SlotBits-1:0]),
      .feedback_valid_i,
      .feedback_ready_o,
      .feedback_slot_i(feedback_i.qp[SlotBits-1:0]),
      .feedback_opcode_i(feedback_i.control.opcode),
      .outcome_valid_i,
      .outcome_ready_o,
      .outcome_slot_i(outcome_i.qp[SlotBits-1:0]),
      .post_valid_i,
      .post_ready_o,
      .post_slot_i(post_i.qp[SlotBits-1:0]),
      .window_valid_i,
      .window_ready_o,
      .window_slot_i(window_i.qp[SlotBits-1:0]),
      .list_i(list5),
      .list_slot_i(step5.slot[SlotBits-1:0]),
      .valid_o(valid0),
      .kind_o(kind0),
      .slot_o(slot0)
  );

  mrc_regions #(.Regions(Regions)) u_regions (
      .clk_i,
      .rst_ni,
      .write_i(region_write_i),
      .check_i(post_ready_o),
      .key_i(post_i.lkey),
      .address_i(post_i.local_address),
      .length_i(post_i.length),
      .domain_i(qp1.domain),
      .readable_o(readable2),
      .writable_o(unused_writable)
  );

  mrc_requester_rams #(.Qps(Qps)) u_rams (
      .clk_i,
      .valid0_i(valid0),
      .slot0_i(slot0[SlotBits-1:0]),
      .qp1_o(qp1),
      .valid2_i(valid_q[2]),
      .slot2_i(step2.slot[SlotBits-1:0]),
      .setup3_o(setup3),
      .valid5_i(valid_q[5]),
      .slot5_i(step5.slot[SlotBits-1:0]),
      .qp5_i(new_qp5),
      .store_setup5_i(step5.kind == StepCommand),
      .setup5_i(setup5)
  );

  mrc_requester_records #(.Qps(Qps), .Window(Window), .Sends(Sends), .Records(Records)) u_records (
      .clk_i,
      .rst_ni,
      .valid_i({valid_q, valid0}),
      .kind1_i(step1.kind),
      .slot1_i(step1.slot[SlotBits-1:0]),
      .phase1_i(qp1.phase),
      .next_psn1_i(qp1.next_psn),
      .cack1_i(qp1.cack),
      .recorded1_i(qp1.recorded),
      .resending1_i(qp1.resending),
      .timed_out1_i(qp1.timed_out),
      .pages1_i(qp1.pages),
      .target1_i(target1),
      .offset2_i(offset2),
      .record3_o(record3),
      .page_grant4_o(page_grant4),
      .slot5_i(step5.slot[SlotBits-1:0]),
      .pages5_i(step_result5.qp.pages),
      .opens_page5_i(step_result5.opens_page),
      .store_record5_i(step_result5.store_record),
      .psn5_i(step_result5.packet.psn),
      .record5_i(step_result5.packet.record),
      .pages5_o(pages5)
  );

  mrc_requester_send_queue #(.Qps(Qps), .Sends(Sends)) u_send_queue (
      .clk_i,
      .post1_i(valid_q[1] && step1.kind == StepPost),
      .slot1_i(step1.slot[SlotBits-1:0]),
      .request1_i(step1.post),
      .head1_i(qp1.head),
      .tail1_i(qp1.tail),
      .valid3_i(valid_q[3]),
      .kind3_i(step3.kind),
      .slot3_i(step3.slot[SlotBits-1:0]),
      .head3_i(qp3.head),
      .unsent3_i(qp3.unsent),
      .tail3_i(qp3.tail),
      .ack_retry3_i(qp3.ack_retry),
      .resending3_i(qp3.resending),
      .msn3_i(qp3.msn),
      .rqmsn3_i(qp3.rqmsn),
      .packet_sq_index3_i(record3.sq_index),
      .wqe4_o(wqe4),
      .valid4_i(valid_q[4]),
      .wqe_data5_o(wqe_data5),
      .accept5_i(valid_q[5] && step_result5.push_result &&
                 step_result5.post_status == PostStatusAccepted),
      .wqe5_i(wqe5)
  );

  mrc_requester_sack_bitmap #(.Qps(Qps), .Window(Window)) u_sack_bitmap (
      .clk_i,
      .valid_i(valid_q[3:1]),
      .kind1_i(step1.kind),
      .slot1_i(step1.slot[SlotBits-1:0]),
      .sack_generation1_i(step1.feedback.generation),
      .sack_cack1_i(step1.feedback.control.psn),
      .sack_offset1_i(step1.feedback.control.sack_offset),
      .sack_bitmap1_i(step1.feedback.control.bitmap),
      .sack_pr1_i(step1.feedback.control.pr),
      .phase1_i(qp1.phase),
      .generation1_i(qp1.generation),
      .next_psn1_i(qp1.next_psn),
      .cack1_i(qp1.cack),
      .recorded1_i(qp1.recorded),
      .resending1_i(qp1.resending),
      .target1_i(target1),
      .sacked2_o(sacked2),
      .sack_max_psn4_o(sack_max_psn4)
  );

  mrc_requester_picker #(.Qps(Qps), .Window(Window)) u_picker (
      .clk_i,
      .valid_i(valid_q),
      .kind1_i(step1.kind),
      .slot1_i(step1.slot[SlotBits-1:0]),
      .feedback_psn1_i(step1.feedback.control.psn),
      .ack_psn_offset1_i(step1.feedback.control.ack_psn_offset),
      .outcome_psn1_i(step1.outcome.psn),
      .cack1_i(qp1.cack),
      .next_psn1_i(qp1.next_psn),
      .resending1_i(qp1.resending),
      .resend_from1_i(qp1.resend_from),
      .loss_scan_psn1_i(qp1.loss_scan_psn),
      .target1_o(target1),
      .sacked2_i(sacked2),
      .offset2_o(offset2),
      .cack3_i(qp3.cack),
      .next_psn3_i(qp3.next_psn),
      .recorded3_i(qp3.recorded),
      .page_count3_i(qp3.pages.count),
      .record3_i(record3),
      .packet3_o(packet3),
      .slot5_i(step5.slot[SlotBits-1:0]),
      .psn5_i(step_result5.packet.psn),
      .enqueue5_i(step_result5.enqueue),
      .dequeue5_i(step_result5.dequeue),
      .opens_group5_i(step_result5.opens_group)
  );

  mrc_requester_timer u_timer (
      .clk_i,
      .valid3_i(valid_q[3]),
      .kind3_i(step3.kind),
      .now3_i(step3.now),
      .qp_timer_start3_i(qp3.qp_timer_start),
      .qp_retries3_i(qp3.qp_retries),
      .timeout3_i(setup3.timeout),
      .linear3_i(setup3.linear),
      .exponential3_i(setup3.exponential),
      .fast_loss_age3_i(setup3.fast_loss_age),
      .sent_at3_i(record3.sent_at),
      .retries3_i(record3.retries),
      .timeouts3_i(record3.timeouts),
      .fast_loss_age4_i(setup4.fast_loss_age),
      .timer4_o(timer4)
  );

  mrc_requester_rack u_rack (
      .clk_i,
      .valid_i(valid_q[3:2]),
      .now2_i(step2.now),
      .rack2_i(qp2.rack),
      .now3_i(step3.now),
      .rack3_i(qp3.rack),
      .timeout3_i(setup3.timeout),
      .sent_at3_i(record3.sent_at),
      .now4_i(step4.now),
      .rack4_i(qp4.rack),
      .evidence4_o(evidence4),
      .measured4_o(measured4),
      .widened4_o(widened4)
  );

  mrc_requester_decide #(.Window(Window), .Sends(Sends)) u_decide (
      .clk_i,
      .valid_i(valid_q[4]),
      .step_i(step4),
      .qp_i(qp4),
      .setup_i(setup4),
      .packet_i(packet4),
      .wqe_i(wqe4),
      .timer_i(timer4),
      .evidence_i(evidence4),
      .page_grant_i(page_grant4),
      .measured_i(measured4),
      .widened_i(widened4),
      .sack_max_psn_i(sack_max_psn4),
      .readable_i(readable4),
      .operands_i,
      .step_result5_o(step_result5),
      .setup5_o(setup5),
      .wqe5_o(wqe5)
  );

  mrc_requester_commit #(.Window(Window)) u_commit (
      .valid_i(valid_q[5]),
      .kind_i(step5.kind),
      .now_i(step5.now),
      .step_result_i(step_result5),
      .pages_i(pages5),
      .qp_o(new_qp5),
      .list_o(list5)
  );

  mrc_requester_segmenter u_segmenter (
      .slot_i(step5.slot),
      .pmtu_log2_i(setup5.pmtu_log2),
      .psn_i(step_result5.packet.psn),
      .last_ev_i(step_result5.packet.record.ev),
      .flags_i(step_result5.fetch),
      .domain_i(step_result5.qp.domain),
      .generation_i(step_result5.qp.generation),
      .wqe_i(wqe5),
      .wqe_data_i(wqe_data5),
      .fetch_o(fetch5)
  );

  mrc_requester_sampler u_sampler (
      .clk_i,
      .valid4_i(valid_q[4]),
      .kind4_i(step4.kind),
      .now4_i(step4.now),
      .feedback4_i(step4.feedback.control),
      .prev_rcvd_bytes4_i(qp4.prev_rcvd_bytes),
      .nscc4_i(setup4.nscc),
      .timestamps4_i(setup4.timestamps),
      .peer_service_time4_i(setup4.peer_service_time),
      .recorded4_i(packet4.recorded),
      .record4_i(packet4.record),
      .slot5_i(step5.slot),
      .generation5_i(new_qp5.generation),
      .inflight5_i(new_qp5.inflight),
      .wanted5_i(step_result5.sample),
      .sample_kind5_i(step_result5.sample_kind),
      .sampled5_o(sampled5),
      .sample5_o(sample5)
  );

  mrc_requester_outputs #(.Qps(Qps)) u_outputs (
      .valid_i(valid_q[5]),
      .slot_i(step5.slot),
      .posted_wr_id_i(step5.post.wr_id),
      .probe_id_i(step5.feedback.control.ack_psn_offset[7:0]),
      .probe_entropy_i(step5.feedback.control.entropy),
      .probe_m_i(step5.feedback.control.m),
      .generation_i(new_qp5.generation),
      .cack_i(new_qp5.cack),
      .inflight_i(new_qp5.inflight),
      .step_result_i(step_result5),
      .has_immediate_i(wqe5.has_immediate),
      .wr_id_i(wqe_data5.wr_id),
      .length_i(wqe_data5.length),
      .fetch_i(fetch5),
      .sampled_i(sampled5),
      .sample_i(sample5),
      .room_o(room),
      .*
  );

  mrc_requester_tracer u_tracer (
      .valid_i(valid_q[5]),
      .kind_i(step5.kind),
      .slot_i(step5.slot),
      .now_i(step5.now),
      .qp_i(new_qp5),
      .packet_i(step_result5.packet),
      .store_record_i(step_result5.store_record),
      .enqueue_i(step_result5.enqueue),
      .dequeue_i(step_result5.dequeue),
      .opens_group_i(step_result5.opens_group),
      .*
  );

endmodule
