// Requester stage 5: makes a step's pushes, to the six output queues and the two trace ports.
module mrc_requester_outputs
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps = 64  // QP slots.
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         valid_i,          // A step is in stage 5.
    input  slot_t        slot_i,
    input  logic [63:0]  posted_wr_id_i,
    input  ev_t          probe_id_i,       // The low half of a probe reply's id.
    input  entropy_t     probe_entropy_i,
    input  logic [1:0]   probe_m_i,        // A probe reply's `seth.m`.
    input  generation_t  generation_i,
    input  psn_t         cack_i,           // After the step, as is `inflight_i`.
    input  logic [31:0]  inflight_i,
    input  step_result_t step_result_i,
    input  logic         has_immediate_i,  // Of the request that completes, down to `length_i`.
    input  logic [63:0]  wr_id_i,
    input  logic [31:0]  length_i,
    input  fetch_t       fetch_i,
    input  logic         sampled_i,        // The step pushes `sample_i`.
    input  sample_t      sample_i,
    output room_t        room_o,           // The queues that allow another step.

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
    output nack_trace_t      nack_trace_o
);

  localparam int FetchDepth = 8;
  localparam int ScoreDepth = 16;
  localparam int SampleDepth = 16;
  localparam int ReportDepth = 2 * Qps + 8;
  localparam int ResultDepth = 16;
  localparam int CompletionDepth = 16;

  logic [$clog2(FetchDepth+1)-1:0] fetches_free;
  logic [$clog2(ScoreDepth+1)-1:0] scores_free;
  logic [$clog2(SampleDepth+1)-1:0] samples_free;
  logic [$clog2(ReportDepth+1)-1:0] reports_free;
  logic [$clog2(ResultDepth+1)-1:0] results_free;
  logic [$clog2(CompletionDepth+1)-1:0] completions_free;
  score_t score;
  report_t report;
  result_t result;
  completion_t completion;
  logic unused_fields;

  assign room_o = '{
          fetches: int'(fetches_free) >= StepCycles,
          scores: int'(scores_free) >= StepCycles,
          samples: int'(samples_free) >= StepCycles,
          reports: int'(reports_free) >= StepCycles,
          results: int'(results_free) >= StepCycles,
          completions: int'(completions_free) >= StepCycles,
          spare: int'(scores_free) > StepCycles && int'(samples_free) > StepCycles
      };

  always_comb begin
    score = '0;
    score.kind = step_result_i.score_kind;
    score.qp = slot_i;
    score.generation = generation_i;
    score.ev = step_result_i.packet.record.ev;
    if (step_result_i.score_kind == ScoreProbeReply) begin
      score.ev = probe_id_i;
      score.entropy = probe_entropy_i;
      score.m = probe_m_i;
    end
  end

  assign report = '{
          qp: slot_i,
          generation: generation_i,
          kind: step_result_i.report_mpr_zero ? EventKindPeerMprZero : EventKindQpFatal
      };
  assign result = '{qp: slot_i, wr_id: posted_wr_id_i, status: step_result_i.post_status};
  assign completion = '{
          qp: slot_i,
          wr_id: wr_id_i,
          opcode: has_immediate_i ? WorkOpcodeWriteImm : WorkOpcodeWrite,
          status: step_result_i.completion_status,
          length: length_i,
          immediate: '0,
          solicited: 1'b0
      };

  mrc_queue #(.Width($bits(fetch_t)), .Depth(FetchDepth)) u_fetches (
      .clk_i,
      .rst_ni,
      .push_i (valid_i && step_result_i.fetch.valid),
      .data_i (fetch_i),
      .free_o (fetches_free),
      .valid_o(fetch_valid_o),
      .ready_i(fetch_ready_i),
      .data_o (fetch_o)
  );

  mrc_queue #(.Width($bits(score_t)), .Depth(ScoreDepth)) u_scores (
      .clk_i,
      .rst_ni,
      .push_i (valid_i && step_result_i.score),
      .data_i (score),
      .free_o (scores_free),
      .valid_o(score_valid_o),
      .ready_i(score_ready_i),
      .data_o (score_o)
  );

  mrc_queue #(.Width($bits(sample_t)), .Depth(SampleDepth)) u_samples (
      .clk_i,
      .rst_ni,
      .push_i (valid_i && sampled_i),
      .data_i (sample_i),
      .free_o (samples_free),
      .valid_o(sample_valid_o),
      .ready_i(sample_ready_i),
      .data_o (sample_o)
  );

  mrc_queue #(.Width($bits(report_t)), .Depth(ReportDepth)) u_reports (
      .clk_i,
      .rst_ni,
      .push_i (valid_i &&
               (step_result_i.failure != CompletionStatusSuccess || step_result_i.report_mpr_zero)),
      .data_i (report),
      .free_o (reports_free),
      .valid_o(report_valid_o),
      .ready_i(report_ready_i),
      .data_o (report_o)
  );

  mrc_queue #(.Width($bits(result_t)), .Depth(ResultDepth)) u_results (
      .clk_i,
      .rst_ni,
      .push_i (valid_i && step_result_i.push_result),
      .data_i (result),
      .free_o (results_free),
      .valid_o(result_valid_o),
      .ready_i(result_ready_i),
      .data_o (result_o)
  );

  mrc_queue #(.Width($bits(completion_t)), .Depth(CompletionDepth)) u_completions (
      .clk_i,
      .rst_ni,
      .push_i (valid_i && step_result_i.completion),
      .data_i (completion),
      .free_o (completions_free),
      .valid_o(completion_valid_o),
      .ready_i(completion_ready_i),
      .data_o (completion_o)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      requester_trace_o.valid <= 1'b0;
      nack_trace_o.valid <= 1'b0;
    end else begin
      requester_trace_o.valid <= valid_i && step_result_i.trace.valid;
      nack_trace_o.valid <= valid_i && step_result_i.nack_trace.valid;
    end
    if (valid_i) begin
      requester_trace_o.action <= step_result_i.trace.action;
      requester_trace_o.qp <= slot_i;
      requester_trace_o.psn <= step_result_i.packet.psn;
      requester_trace_o.cack <= cack_i;
      requester_trace_o.inflight <= inflight_i;
      nack_trace_o.verdict <= step_result_i.nack_trace.verdict;
      nack_trace_o.qp <= slot_i;
      nack_trace_o.psn <= step_result_i.packet.psn;
    end
  end

  assign unused_fields = ^{
    step_result_i.qp, step_result_i.store_record, step_result_i.enqueue, step_result_i.dequeue,
    step_result_i.issue, step_result_i.begins_wimm, step_result_i.ends_wimm,
    step_result_i.moves_unsent, step_result_i.moves_head, step_result_i.starts_qp_timer,
    step_result_i.counts_qp_retry, step_result_i.clears_qp_retries, step_result_i.opens_page,
    step_result_i.opens_group, step_result_i.advance, step_result_i.advance_to, step_result_i.arm,
    step_result_i.arm_at, step_result_i.list_retire, step_result_i.list_loss_scan,
    step_result_i.blocked, step_result_i.sample, step_result_i.sample_kind
  };

endmodule
