// Makes the samples that NSCC works from, and measures their round trips (CC-6).
//
// It measures in stage 4, beside the step's decision, and has the sample in stage 5.
module mrc_requester_sampler
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input logic          clk_i,
    input logic          valid4_i,
    input step_t         step4_i,
    input qp_t           qp4_i,
    input setup_t        setup4_i,
    input packet_state_t packet4_i,

    input  slot_t        slot5_i,
    input  qp_t          qp5_i,           // The QP after the step.
    input  step_result_t step_result5_i,
    output logic         sampled5_o,      // The step has a sample.
    output sample_t      sample5_o
);

  // The feedback's round trip in ticks, or 0 if it is unknown.
  function automatic logic [14:0] round_trip();
    control_t feedback = step4_i.feedback.control;
    record_t record = packet4_i.record;
    logic unused_parts = ^{feedback, record};
    logic known;
    ticks_t ticks;

    if (setup4_i.timestamps) begin
      // A trimmed packet may have lost its TSETH.
      known = step4_i.kind == StepSack || feedback.timestamp != '0;
      ticks = {16'd0, step4_i.now[15:0] - feedback.timestamp};
    end else begin
      known = packet4_i.recorded && !record.ambiguous &&
          answers_latest(record, feedback.rtx, feedback.entropy);
      ticks = step4_i.now - record.sent_at -
          (setup4_i.peer_service_time ? ticks_t'(feedback.timestamp) : '0);
    end
    return known && ticks[31:15] == '0 ? ticks[14:0] : '0;
  endfunction

  // The fields of the sample that are known before the step has decided.
  sample_t measured5;
  logic nscc5, unused_fields;

  always_ff @(posedge clk_i) begin
    if (valid4_i) begin
      nscc5 <= setup4_i.nscc;
      measured5 <= '{kind: SampleLoss, amount: 16'(packet4_i.record.size), default: '0};
      if (step4_i.kind == StepNack ||
          step4_i.kind == StepSack && !step4_i.feedback.control.pr) begin
        measured5.rtt <= round_trip();
      end
      if (step4_i.kind == StepSack) begin
        automatic logic [23:0] units = step4_i.feedback.control.count - qp4_i.prev_rcvd_bytes;

        measured5.amount <= units[23] ? '0 : units[22:16] != '0 ? '1 : units[15:0];
        measured5.marked <= step4_i.feedback.control.m == 2'd1 && !step4_i.feedback.control.pr;
        measured5.penalty <= step4_i.feedback.control.penalty;
        measured5.restore <= step4_i.feedback.control.restore;
      end
    end
  end

  assign sampled5_o = nscc5 && step_result5_i.sample;

  always_comb begin
    sample5_o = measured5;
    sample5_o.kind = step_result5_i.sample_kind;
    sample5_o.qp = slot5_i;
    sample5_o.generation = qp5_i.generation;
    sample5_o.inflight =
        qp5_i.inflight[31] ? '0 : qp5_i.inflight[30:24] != '0 ? '1 : qp5_i.inflight[23:0];
  end

  assign unused_fields = ^{step4_i, qp4_i, setup4_i, packet4_i, qp5_i, step_result5_i};

endmodule
