// The requester's loss scan, a step of which checks the timers of one undelivered packet. It either
// declares the packet lost or arms the QP's deadline for the next time that could happen.
package mrc_requester_loss_scan_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic step_result_t loss_scan_step(ticks_t now, qp_t qp, setup_t setup,
                                                  packet_state_t packet, timer_t timer);
    step_result_t result = no_change(qp, packet);
    psn_t overtaken_by;
    ticks_t rescan_at;
    logic expired, fast_loss_on, aged, overtaken;
    logic unused_fields = ^setup;

    expired = time_after(now, timer.expiry);
    fast_loss_on = setup.fast_loss_age != '0 && !packet.record.resent && !packet.sacked;
    aged = fast_loss_on && time_after(now, timer.fast_loss_at);
    overtaken_by = qp.max_sacked_psn - packet.psn;
    overtaken = $signed(overtaken_by) >= $signed(psn_t'(setup.fast_loss_gap));
    rescan_at = now + ticks_t'(setup.fast_loss_age[23:2]);

    if (qp.phase == PhaseRts) begin
      result.qp.loss_scan_psn = packet.psn + 1'b1;
      result.list_loss_scan = psn_after(qp.loss_scan_end, packet.psn + 1'b1);
      result.score_kind = ScoreLost;
      result.sample_kind = SampleLoss;
      if (!packet.found || packet.record.staged) begin
        // A staged packet's timer starts with its outcome.
      end else if (expired && timer.retries_exhausted) begin
        result.failure = CompletionStatusRetryExcErr;
        result.list_loss_scan = 1'b0;
        result.trace = traced(RequesterActionGaveUp);
      end else if (expired) begin
        result.store_record = 1'b1;
        result.packet.record.retries = saturating_inc(packet.record.retries);
        result.packet.record.timeouts = saturating_inc(packet.record.timeouts);
        result.enqueue = 1'b1;
        result.score = 1'b1;
        result.sample = 1'b1;
        result.trace = traced(RequesterActionTimeout);
      end else if (aged && overtaken) begin
        result.enqueue = 1'b1;
        result.score = 1'b1;
        result.sample = 1'b1;
        result.trace = traced(RequesterActionFastLoss);
      end else begin
        result.arm = 1'b1;
        if (aged) result.arm_at = earlier_of(timer.expiry, rescan_at);
        else if (fast_loss_on) result.arm_at = earlier_of(timer.expiry, timer.fast_loss_at);
        else result.arm_at = timer.expiry;
      end
    end
    return result;
  endfunction

endpackage
