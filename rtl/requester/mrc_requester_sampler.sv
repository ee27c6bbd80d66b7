// Makes the samples that NSCC works from, and measures their round trips (CC-6).
//
// It measures in stage 4, beside the step's decision, and has the sample in stage 5.
module mrc_requester_sampler
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input logic        clk_i,
    input logic        valid4_i,
    input step_e       kind4_i,
    input ticks_t      now4_i,
    input control_t    feedback4_i,           // The SACK or NACK.
    input logic [23:0] prev_rcvd_bytes4_i,    // The count in the QP's last SACK.
    input logic        nscc4_i,               // QP_NSCC.
    input logic        timestamps4_i,         // QP_TIMESTAMPS.
    input logic        peer_service_time4_i,  // QP_PEER_SERVICE_TIME.
    input logic        recorded4_i,           // `record4_i` is that of the step's packet.
    input record_t     record4_i,

    input  slot_t       slot5_i,
    input  generation_t generation5_i,
    input  logic [31:0] inflight5_i,     // After the step; signed.
    input  logic        wanted5_i,       // The step asks for a sample.
    input  sample_e     sample_kind5_i,
    output logic        sampled5_o,      // The step has a sample.
    output sample_t     sample5_o
);

  ticks_t rtt4;
  logic [23:0] units4;  // Newly received, in units of 256 bytes.
  logic rtt_known4, nscc5, unused_fields;
  // The fields of the sample that are known before the step has decided.
  sample_t measured4, measured5;

  always_comb begin
    if (timestamps4_i) begin
      // A trimmed packet may have lost its TSETH.
      rtt_known4 = kind4_i == StepSack || feedback4_i.timestamp != '0;
      rtt4 = {16'd0, now4_i[15:0] - feedback4_i.timestamp};
    end else begin
      rtt_known4 = recorded4_i && !record4_i.ambiguous &&
          answers_latest(record4_i, feedback4_i.rtx, feedback4_i.entropy);
      rtt4 = now4_i - record4_i.sent_at -
          (peer_service_time4_i ? ticks_t'(feedback4_i.timestamp) : '0);
    end
  end

  assign units4 = feedback4_i.count - prev_rcvd_bytes4_i;

  always_comb begin
    measured4 = '{kind: SampleLoss, amount: 16'(record4_i.size), default: '0};
    if (kind4_i == StepNack || kind4_i == StepSack && !feedback4_i.pr) begin
      measured4.rtt = rtt_known4 && rtt4[31:15] == '0 ? rtt4[14:0] : '0;
    end
    if (kind4_i == StepSack) begin
      measured4.amount = units4[23] ? '0 : units4[22:16] != '0 ? '1 : units4[15:0];
      measured4.marked = feedback4_i.m == 2'd1 && !feedback4_i.pr;
      measured4.penalty = feedback4_i.penalty;
      measured4.restore = feedback4_i.restore;
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid4_i) begin
      nscc5 <= nscc4_i;
      measured5 <= measured4;
    end
  end

  assign sampled5_o = nscc5 && wanted5_i;

  always_comb begin
    sample5_o = measured5;
    sample5_o.kind = sample_kind5_i;
    sample5_o.qp = slot5_i;
    sample5_o.generation = generation5_i;
    sample5_o.inflight = inflight5_i[31] ? '0 : inflight5_i[30:24] != '0 ? '1 : inflight5_i[23:0];
  end

  assign unused_fields = ^{
    feedback4_i.opcode, feedback4_i.psn, feedback4_i.code, feedback4_i.ack_psn_offset,
    feedback4_i.sack_offset, feedback4_i.bitmap, feedback4_i.ooo_count
  };

endmodule
