// Checks the requester's pipeline, and the state that each step writes back.
module mrc_requester_checks
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024,
    parameter int Sends  = 256
) (
    input logic                     clk_i,
    input logic                     rst_ni,
    input logic    [StepCycles-1:1] valid_i,
    input slot_t   [StepCycles-1:1] slots_i,
    input qp_t                      qp_i,     // As stage 5 writes it.
    input effect_t                  effect_i,
    input logic                     mpr_zero_i  // Under Dynamic MPR, the step's feedback has none.
);

  logic running, unused_fields;
  psn_t outstanding;
  place_t waiting;

  assign running = qp_i.phase == PhaseRts;
  assign outstanding = qp_i.next - qp_i.cack - 1'b1;
  assign waiting = qp_i.tail - qp_i.head;
  assign unused_fields = ^{qp_i, effect_i};

  for (genvar stage = 2; stage < StepCycles; stage++) begin : gen_stage
    always_ff @(posedge clk_i) begin
      if (rst_ni && valid_i[1] && valid_i[stage])
        OneStepForEachQp : assert (slots_i[1] != slots_i[stage]);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_ni && valid_i[5]) begin
      SendQueueIsInOrder :
      assert (qp_i.unsent - qp_i.head <= waiting && waiting <= place_t'(Sends));
      if (running) begin
        OutstandingPsnsAreRecorded :
        assert (outstanding <= psn_t'(qp_i.recorded) && qp_i.recorded <= packets_t'(Window));
        HighestIsFromCackToNext : assert (qp_i.highest - qp_i.cack <= outstanding);
        if (effect_i.enqueue || effect_i.dequeue)
          OnlyRecordedPsnsAreResent : assert (effect_i.subject.recorded);
        if (qp_i.resending)
          ResendRangeIsNotEmpty : assert (!psn_after(qp_i.resend_from, qp_i.resend_to));
      end
      if (effect_i.fetch.valid) OnlyARunningQpSends : assert (running);
      if (effect_i.fetch.valid) NothingIsReadWithoutAPath : assert (!qp_i.waiting_for_path);
      if (effect_i.trace == traced(RequesterActionSack) && mpr_zero_i)
        MprOfZeroIsReported : assert (qp_i.mpr_zero_reported);
      if (effect_i.trace == traced(RequesterActionNak))
        NakVouchesOnlyForWhatArrived : assert (!psn_after(qp_i.acked, qp_i.cack) && !effect_i.advance);
      if (effect_i.sample) OnlyARunningQpIsSampled : assert (running);
      if (effect_i.sample && effect_i.sample_kind != SampleSack)
        TrimsAndLossesAreResent : assert (effect_i.enqueue);
      if (effect_i.store_record && effect_i.subject.record.ambiguous)
        OnlyAResentPacketIsAmbiguous : assert (effect_i.subject.record.resent);
    end
  end

endmodule

bind mrc_requester mrc_requester_checks #(.Window(Window), .Sends(Sends)) u_checks (
    .clk_i,
    .rst_ni,
    .valid_i (valid_q),
    .slots_i ({step5.slot, step4.slot, step3.slot, step2.slot, step1.slot}),
    .qp_i    (new_qp5),
    .effect_i(effect5),
    .mpr_zero_i(setup5.dynamic_mpr && step5.feedback.control.code == '0)
);
