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
    parameter int Qps     = 64,
    parameter int Window  = 1024,
    parameter int Sends   = 256,
    parameter int Records = 16384,
    parameter int Regions = 256
) (
    input logic                 clk_i,
    input logic                 rst_ni,
    input operands_t            operands_i,
    input ticks_t               now_i,
    input logic                 tick_i,
    input logic          [12:0] qp_limit_i,
    input region_write_t        region_write_i,

    input  logic      command_valid_i,
    output logic      command_ready_o,
    input  command_t  command_i,
    input  logic      feedback_valid_i,
    output logic      feedback_ready_o,
    input  feedback_t feedback_i,
    input  logic      outcome_valid_i,
    output logic      outcome_ready_o,
    input  outcome_t  outcome_i,
    input  logic      post_valid_i,
    output logic      post_ready_o,
    input  post_t     post_i,
    input  logic      window_valid_i,
    output logic      window_ready_o,
    input  window_t   window_i,

    output logic        fetch_valid_o,
    input  logic        fetch_ready_i,
    output fetch_t      fetch_o,
    output logic        score_valid_o,
    input  logic        score_ready_i,
    output score_t      score_o,
    output logic        sample_valid_o,
    input  logic        sample_ready_i,
    output sample_t     sample_o,
    output logic        report_valid_o,
    input  logic        report_ready_i,
    output report_t     report_o,
    output logic        result_valid_o,
    input  logic        result_ready_i,
    output result_t     result_o,
    output logic        completion_valid_o,
    input  logic        completion_ready_i,
    output completion_t completion_o,

    output requester_trace_t requester_trace_o,
    output nack_trace_t      nack_trace_o,

    output requester_state_trace_t requester_state_trace_o,
    output packet_state_trace_t    packet_state_trace_o
);

  logic [StepCycles-1:1] valid_q;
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
  logic sampled5, unused_writable;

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

  mrc_requester_arbiter #(.Qps(Qps)) u_arbiter (
      .clk_i,
      .rst_ni,
      .timer_scan_due_i(tick_i && now_i[1:0] == 2'd3),
      .qp_limit_i,
      .room_i(room),
      .busy_i(valid_q),
      .busy_slots_i({step5.slot, step4.slot, step3.slot, step2.slot, step1.slot}),
      .command_valid_i,
      .command_ready_o,
      .command_slot_i(command_i.index),
      .feedback_valid_i,
      .feedback_ready_o,
      .feedback_slot_i(feedback_i.qp),
      .feedback_opcode_i(feedback_i.control.opcode),
      .outcome_valid_i,
      .outcome_ready_o,
      .outcome_slot_i(outcome_i.qp),
      .post_valid_i,
      .post_ready_o,
      .post_slot_i(post_i.qp),
      .window_valid_i,
      .window_ready_o,
      .window_slot_i(window_i.qp),
      .list_i(list5),
      .list_slot_i(step5.slot),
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
      .slot0_i(slot0),
      .qp1_o(qp1),
      .valid2_i(valid_q[2]),
      .slot2_i(step2.slot),
      .setup3_o(setup3),
      .valid5_i(valid_q[5]),
      .slot5_i(step5.slot),
      .qp5_i(new_qp5),
      .store_setup5_i(step5.kind == StepCommand),
      .setup5_i(setup5)
  );

  mrc_requester_records #(.Qps(Qps), .Window(Window), .Sends(Sends), .Records(Records)) u_records (
      .clk_i,
      .rst_ni,
      .valid_i({valid_q, valid0}),
      .kind1_i(step1.kind),
      .slot1_i(step1.slot),
      .qp1_i(qp1),
      .target1_i(target1),
      .offset2_i(offset2),
      .record3_o(record3),
      .page_grant4_o(page_grant4),
      .slot5_i(step5.slot),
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
      .step1_i(step1),
      .qp1_i(qp1),
      .valid3_i(valid_q[3]),
      .step3_i(step3),
      .qp3_i(qp3),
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
      .step1_i(step1),
      .qp1_i(qp1),
      .target1_i(target1),
      .sacked2_o(sacked2),
      .sack_max_psn4_o(sack_max_psn4)
  );

  mrc_requester_picker #(.Qps(Qps), .Window(Window)) u_picker (
      .clk_i,
      .valid_i(valid_q),
      .step1_i(step1),
      .qp1_i(qp1),
      .target1_o(target1),
      .sacked2_i(sacked2),
      .offset2_o(offset2),
      .qp3_i(qp3),
      .record3_i(record3),
      .packet3_o(packet3),
      .slot5_i(step5.slot),
      .step_result5_i(step_result5)
  );

  mrc_requester_timer u_timer (
      .clk_i,
      .valid3_i(valid_q[3]),
      .step3_i(step3),
      .qp3_i(qp3),
      .setup3_i(setup3),
      .record3_i(record3),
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
      .step_result_i(step_result5),
      .wqe_i(wqe5),
      .wqe_data_i(wqe_data5),
      .fetch_o(fetch5)
  );

  mrc_requester_sampler u_sampler (
      .clk_i,
      .valid4_i(valid_q[4]),
      .step4_i(step4),
      .qp4_i(qp4),
      .setup4_i(setup4),
      .packet4_i(packet4),
      .slot5_i(step5.slot),
      .qp5_i(new_qp5),
      .step_result5_i(step_result5),
      .sampled5_o(sampled5),
      .sample5_o(sample5)
  );

  mrc_requester_outputs #(.Qps(Qps)) u_outputs (
      .valid_i(valid_q[5]),
      .step_i(step5),
      .qp_i(new_qp5),
      .step_result_i(step_result5),
      .wqe_i(wqe5),
      .wqe_data_i(wqe_data5),
      .fetch_i(fetch5),
      .sampled_i(sampled5),
      .sample_i(sample5),
      .room_o(room),
      .*
  );

  mrc_requester_tracer u_tracer (
      .valid_i(valid_q[5]),
      .step_i(step5),
      .qp_i(new_qp5),
      .step_result_i(step_result5),
      .*
  );

endmodule
