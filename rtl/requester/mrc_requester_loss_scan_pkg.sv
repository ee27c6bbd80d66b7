// The requester's loss scan, a step of which checks the timers of one undelivered packet. It either
// declares the packet lost or arms the QP's deadline for the next time that could happen.
package mrc_requester_loss_scan_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  // The state of a packet's timer.
  typedef struct packed {
    logic   expired;
    logic   overtaken;  // SACKs show that the packet is lost.
    ticks_t next_at;    // If neither, when to look again.
  } verdict_t;

  // Judges a packet by its age, and by the PSNs that have overtaken it.
  function automatic verdict_t fixed_verdict(ticks_t now, logic [23:0] fast_loss_age,
                                             logic fast_loss_on, logic beyond_gap, timer_t timer);
    verdict_t verdict;
    ticks_t rescan_at = now + ticks_t'(fast_loss_age[23:2]);
    logic aged = fast_loss_on && timer.aged;
    logic unused_bits = ^{fast_loss_age[1:0], timer.retries_exhausted};

    verdict.expired = timer.expired;
    verdict.overtaken = !verdict.expired && aged && beyond_gap;
    if (aged) verdict.next_at = earlier_of(timer.expiry, rescan_at);
    else if (fast_loss_on) verdict.next_at = earlier_of(timer.expiry, timer.fast_loss_at);
    else verdict.next_at = timer.expiry;
    return verdict;
  endfunction

  // Judges a packet by evidence. While its QP is active, a packet that nothing has passed is only
  // queued, so the ACK timeout is then the QP's.
  function automatic verdict_t learnt_verdict(ticks_t now, logic is_hole, logic sent_without_ar,
                                              ticks_t expiry, logic is_past_expiry,
                                              evidence_t evidence);
    verdict_t verdict;
    ticks_t timeout_at = is_past_expiry ? evidence.qp_expiry : expiry;
    // Once the last packet's SACK is overdue, no more evidence will come.
    logic is_tail = is_hole && !sent_without_ar && evidence.has_rtt;

    verdict.overtaken =
        is_hole && evidence.passed || is_tail && time_after(now, evidence.tail_overdue_at);
    verdict.expired =
        !verdict.overtaken && is_past_expiry && (evidence.passed || !evidence.qp_is_active);
    verdict.next_at = is_tail ? earlier_of(timeout_at, evidence.tail_overdue_at) : timeout_at;
    return verdict;
  endfunction

  function automatic step_result_t loss_scan_step(
      ticks_t now,
      qp_t qp,
      logic learns,  // The QP finds losses by evidence, not by the next two.
      logic [23:0] fast_loss_age,
      logic [11:0] fast_loss_gap,
      packet_state_t packet,
      timer_t timer,
      evidence_t evidence
  );
    step_result_t result = no_change(qp, packet);
    verdict_t verdict;
    // The search may have run past the scan's end.
    logic found = packet.found && psn_after(qp.loss_scan_end, packet.psn);
    psn_t checked = found ? packet.psn : packet.psn | psn_t'(2 ** PageBits - 1);
    logic signed [23:0] overtaken_by = qp.max_sacked_psn - packet.psn;
    // SACKs may cause only one resend of a packet (RTO-9).
    logic is_first_try = !packet.record.resent && !packet.sacked;

    if (learns) begin
      verdict = learnt_verdict(now, is_first_try && overtaken_by > 0, qp.sent_without_ar,
                               timer.expiry, timer.expired, evidence);
    end else begin
      verdict = fixed_verdict(now, fast_loss_age, is_first_try && fast_loss_age != '0,
                              overtaken_by >= $signed(psn_t'(fast_loss_gap)), timer);
    end

    if (qp.phase == PhaseRts) begin
      result.qp.loss_scan_psn = checked + 1'b1;
      result.list_loss_scan =
          found == packet.found && psn_after(qp.loss_scan_end, packet.psn + 1'b1);
      result.score_kind = ScoreLost;
      result.sample_kind = SampleLoss;
      if (!found || packet.record.staged) begin
        // A staged packet's timer starts with its outcome.
      end else if (verdict.expired && timer.retries_exhausted) begin
        result.failure = CompletionStatusRetryExcErr;
        result.list_loss_scan = 1'b0;
        result.trace = traced(RequesterActionGaveUp);
      end else if (verdict.expired) begin
        result.store_record = 1'b1;
        result.packet.record.retries = saturating_inc(packet.record.retries);
        result.packet.record.timeouts = saturating_inc(packet.record.timeouts);
        result.qp.timed_out = 1'b1;
        result.enqueue = 1'b1;
        result.score = 1'b1;
        result.sample = 1'b1;
        result.trace = traced(RequesterActionTimeout);
      end else if (verdict.overtaken) begin
        result.enqueue = 1'b1;
        result.score = 1'b1;
        result.sample = 1'b1;
        result.trace = traced(RequesterActionFastLoss);
      end else begin
        result.arm = 1'b1;
        result.arm_at = verdict.next_at;
        // Every later packet left after this one, so none can be lost yet.
        if (is_first_try) begin
          result.qp.loss_scan_psn = qp.loss_scan_end;
          result.list_loss_scan   = 1'b0;
        end
      end
    end
    return result;
  endfunction

endpackage
