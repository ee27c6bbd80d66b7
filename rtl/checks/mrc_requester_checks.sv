// Checks the requester's pipeline, and the state that each step writes back.
module mrc_requester_checks
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024,
    parameter int Sends  = 256
) (
    input logic                          clk_i,
    input logic                          rst_ni,
    input logic         [StepCycles-1:1] valid_i,
    input slot_t        [StepCycles-1:1] slots_i,
    input qp_t                           qp_i,           // The QP as stage 5 writes it.
    input step_result_t                  step_result_i,
    input logic                          mpr_zero_i      // Dynamic MPR is on, and `mpr` is 0.
);

  logic running, unused_fields;
  psn_t outstanding;
  sq_index_t waiting;

  assign running = qp_i.phase == PhaseRts;
  assign outstanding = qp_i.next_psn - qp_i.cack - 1'b1;
  assign waiting = qp_i.tail - qp_i.head;
  assign unused_fields = ^{qp_i, step_result_i};

  for (genvar stage = 2; stage < StepCycles; stage++) begin : gen_stage
    always_ff @(posedge clk_i) begin
      if (rst_ni && valid_i[1] && valid_i[stage])
        OneStepForEachQp : assert (slots_i[1] != slots_i[stage]);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_ni && valid_i[5]) begin
      SendQueueIsInOrder :
      assert (qp_i.unsent - qp_i.head <= waiting && waiting <= sq_index_t'(Sends));
      PagesFitTheirRing :
      assert (qp_i.pages.count <= page_ring_t'((Window >> PageBits) + 2))
      else $error("A QP holds more pages of records than a window needs");
      if (running) begin
        OutstandingPsnsAreRecorded :
        assert (outstanding <= psn_t'(qp_i.recorded) && qp_i.recorded <= packets_t'(Window));
        MaxSackedPsnIsFromCackToNextPsn : assert (qp_i.max_sacked_psn - qp_i.cack <= outstanding);
        if (step_result_i.enqueue || step_result_i.dequeue)
          OnlyRecordedPsnsAreResent : assert (step_result_i.packet.recorded);
        if (qp_i.resending)
          ResendRangeIsNotEmpty : assert (!psn_after(qp_i.resend_from, qp_i.resend_to));
      end
      if (step_result_i.fetch.valid) OnlyARunningQpSends : assert (running);
      if (step_result_i.fetch.valid) NothingIsReadWithoutAPath : assert (!qp_i.waiting_for_path);
      if (step_result_i.trace == traced(RequesterActionSack) && mpr_zero_i)
        MprOfZeroIsReported : assert (qp_i.mpr_zero_reported);
      if (step_result_i.trace == traced(RequesterActionNak))
        NakAcksOnlyWhatArrived :
        assert (!psn_after(qp_i.acked_psn, qp_i.cack) && !step_result_i.advance);
      if (step_result_i.sample) OnlyARunningQpIsSampled : assert (running);
      if (step_result_i.sample && step_result_i.sample_kind != SampleSack)
        TrimsAndLossesAreResent : assert (step_result_i.enqueue);
      if (step_result_i.store_record && step_result_i.packet.record.ambiguous)
        OnlyAResentPacketIsAmbiguous : assert (step_result_i.packet.record.resent);
    end
  end

endmodule

bind mrc_requester mrc_requester_checks #(.Window(Window), .Sends(Sends)) u_checks (
    .clk_i,
    .rst_ni,
    .valid_i      (valid_q),
    .slots_i      ({step5.slot, step4.slot, step3.slot, step2.slot, step1.slot}),
    .qp_i         (new_qp5),
    .step_result_i(step_result5),
    .mpr_zero_i   (setup5.dynamic_mpr && step5.feedback.control.code == '0)
);
