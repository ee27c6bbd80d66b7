// Checks the requester's pipeline, and the state that each step writes back.
module mrc_requester_checks
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024,  // The widest PSN window, in packets.
    parameter int Sends  = 256    // Requests in a send queue.
) (
    input logic                   clk_i,
    input logic                   rst_ni,
    input logic [StepCycles-1:1]  valid_i,  // A step is in that stage.
    input slot_t [StepCycles-1:1] slots_i,  // The QP in each stage.

    // The fields of `qp_t`, as stage 5 writes them.
    input phase_e     phase_i,
    input sq_index_t  head_i,
    input sq_index_t  unsent_i,
    input sq_index_t  tail_i,
    input psn_t       next_psn_i,
    input psn_t       cack_i,
    input psn_t       acked_psn_i,
    input psn_t       max_sacked_psn_i,
    input packets_t   recorded_i,
    input page_ring_t page_count_i,
    input logic       resending_i,
    input psn_t       resend_from_i,
    input psn_t       resend_to_i,
    input logic       waiting_for_path_i,
    input logic       mpr_zero_reported_i,

    // What the step in stage 5 has decided.
    input action_trace_t trace_i,
    input logic          enqueue_i,
    input logic          dequeue_i,
    input logic          advance_i,
    input logic          fetch_i,
    input logic          sample_i,
    input sample_e       sample_kind_i,
    input logic          store_record_i,
    input logic          packet_recorded_i,
    input logic          packet_resent_i,
    input logic          packet_ambiguous_i,

    input logic mpr_zero_i  // Dynamic MPR is on, and `mpr` is 0.
);

  logic running;
  psn_t outstanding;
  sq_index_t waiting;

  assign running = phase_i == PhaseRts;
  assign outstanding = next_psn_i - cack_i - 1'b1;
  assign waiting = tail_i - head_i;

  for (genvar stage = 2; stage < StepCycles; stage++) begin : gen_stage
    always_ff @(posedge clk_i) begin
      if (rst_ni && valid_i[1] && valid_i[stage])
        OneStepForEachQp : assert (slots_i[1] != slots_i[stage])
        else $error("Two stages hold steps of the same QP");
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_ni && valid_i[5]) begin
      SendQueueIsInOrder : assert (unsent_i - head_i <= waiting && waiting <= sq_index_t'(Sends))
      else $error("A send queue is overfull, or `unsent` has left it");
      PagesFitTheirRing : assert (page_count_i <= page_ring_t'((Window >> PageBits) + 2))
      else $error("A QP holds more pages of records than a window needs");
      if (running) begin
        OutstandingPsnsAreRecorded :
        assert (outstanding <= psn_t'(recorded_i) && recorded_i <= packets_t'(Window))
        else $error("An outstanding PSN has no record, or records exceed the window");
        MaxSackedPsnIsFromCackToNextPsn : assert (max_sacked_psn_i - cack_i <= outstanding)
        else $error("The highest SACKed PSN is below cack, or was never issued");
        if (enqueue_i || dequeue_i)
          OnlyRecordedPsnsAreResent : assert (packet_recorded_i)
          else $error("A PSN with no record joined or left the resend queue");
        if (resending_i)
          ResendRangeIsNotEmpty : assert (!psn_after(resend_from_i, resend_to_i))
          else $error("A QP is resending, but its range ends before it starts");
      end
      if (fetch_i)
        OnlyARunningQpSends : assert (running)
        else $error("A QP that is not in RTS sent a packet");
      if (fetch_i)
        NothingIsReadWithoutAPath : assert (!waiting_for_path_i)
        else $error("A QP that waits for a path fetched a packet");
      if (trace_i == traced(RequesterActionSack) && mpr_zero_i)
        MprOfZeroIsReported : assert (mpr_zero_reported_i)
        else $error("A SACK with an MPR of 0 went unreported");
      if (trace_i == traced(RequesterActionNak))
        NakAcksOnlyWhatArrived : assert (!psn_after(acked_psn_i, cack_i) && !advance_i)
        else $error("A NAK moved cack, or acknowledged a PSN above it");
      if (sample_i)
        OnlyARunningQpIsSampled : assert (running)
        else $error("A QP that is not in RTS gave NSCC a sample");
      if (sample_i && sample_kind_i != SampleSack)
        TrimsAndLossesAreResent : assert (enqueue_i)
        else $error("NSCC was told of a lost packet that was not queued for resending");
      if (store_record_i && packet_ambiguous_i)
        OnlyAResentPacketIsAmbiguous : assert (packet_resent_i)
        else $error("A packet that was never resent is marked ambiguous");
    end
  end

endmodule

bind mrc_requester mrc_requester_checks #(.Window(Window), .Sends(Sends)) u_checks (
    .clk_i,
    .rst_ni,
    .valid_i(valid_q),
    .slots_i({step5.slot, step4.slot, step3.slot, step2.slot, step1.slot}),
    .phase_i(new_qp5.phase),
    .head_i(new_qp5.head),
    .unsent_i(new_qp5.unsent),
    .tail_i(new_qp5.tail),
    .next_psn_i(new_qp5.next_psn),
    .cack_i(new_qp5.cack),
    .acked_psn_i(new_qp5.acked_psn),
    .max_sacked_psn_i(new_qp5.max_sacked_psn),
    .recorded_i(new_qp5.recorded),
    .page_count_i(new_qp5.pages.count),
    .resending_i(new_qp5.resending),
    .resend_from_i(new_qp5.resend_from),
    .resend_to_i(new_qp5.resend_to),
    .waiting_for_path_i(new_qp5.waiting_for_path),
    .mpr_zero_reported_i(new_qp5.mpr_zero_reported),
    .trace_i(step_result5.trace),
    .enqueue_i(step_result5.enqueue),
    .dequeue_i(step_result5.dequeue),
    .advance_i(step_result5.advance),
    .fetch_i(step_result5.fetch.valid),
    .sample_i(step_result5.sample),
    .sample_kind_i(step_result5.sample_kind),
    .store_record_i(step_result5.store_record),
    .packet_recorded_i(step_result5.packet.recorded),
    .packet_resent_i(step_result5.packet.record.resent),
    .packet_ambiguous_i(step_result5.packet.record.ambiguous),
    .mpr_zero_i(setup5.dynamic_mpr && step5.feedback.control.code == '0)
);
