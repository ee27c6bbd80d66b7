// Checks the requester's pipeline, and the state that each step writes back.
module mrc_requester_checks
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
    input effect_t                  effect_i
);

  logic writes, running, resends, unused_fields;
  psn_t outstanding;

  assign writes = rst_ni && valid_i[5];
  assign running = writes && qp_i.phase == PhaseRts;
  assign resends = running && (effect_i.enqueue || effect_i.dequeue);
  assign outstanding = qp_i.next - qp_i.cack - 1'b1;
  assign unused_fields = ^{qp_i, effect_i};

  for (genvar stage = 2; stage < StepCycles; stage++) begin : gen_stage
    OneStepForEachQp :
    assert property (@(posedge clk_i)
        !(rst_ni && valid_i[1] && valid_i[stage] && slots_i[1] == slots_i[stage]));
  end

  SendQueueIsInOrder :
  assert property (@(posedge clk_i) !writes ||
      qp_i.unsent - qp_i.head <= qp_i.tail - qp_i.head && qp_i.tail - qp_i.head <= place_t'(Sends));

  OutstandingPsnsAreRecorded :
  assert property (@(posedge clk_i) !running ||
      outstanding <= psn_t'(qp_i.recorded) && qp_i.recorded <= packets_t'(Window));

  HighestIsFromCackToNext :
  assert property (@(posedge clk_i) !running || qp_i.highest - qp_i.cack <= outstanding);

  OnlyRecordedPsnsAreResent :
  assert property (@(posedge clk_i) !resends || effect_i.subject.recorded);

  ResendRangeIsNotEmpty :
  assert property (@(posedge clk_i)
      !(running && qp_i.resending && psn_after(qp_i.resend_from, qp_i.resend_to)));

  OnlyARunningQpSends :
  assert property (@(posedge clk_i) !(writes && effect_i.fetch.valid) || running);

  OnlyARunningQpIsSampled :
  assert property (@(posedge clk_i) !(writes && effect_i.sample) || running);

  TrimsAndLossesAreResent :
  assert property (@(posedge clk_i)
      !(writes && effect_i.sample && effect_i.sample_kind != SampleSack) || effect_i.enqueue);

  OnlyAResentPacketIsAmbiguous :
  assert property (@(posedge clk_i) !(writes && effect_i.store_record &&
      effect_i.subject.record.ambiguous && !effect_i.subject.record.resent));

endmodule

bind mrc_requester mrc_requester_checks #(.Window(Window), .Sends(Sends)) u_checks (
    .clk_i,
    .rst_ni,
    .valid_i (valid_q),
    .slots_i ({step5.slot, step4.slot, step3.slot, step2.slot, step1.slot}),
    .qp_i    (new_qp5),
    .effect_i(effect5)
);
