// The step for a transport ACK or NAK.
package mrc_requester_ack_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t ack_effect(logic [15:0] pkey, logic [7:0] syndrome, qp_t qp,
                                         setup_t setup, subject_t subject, timer_t timer);
    effect_t effect = no_effect(qp, subject);
    completion_status_e refusal;
    logic is_ours, is_news, names_acked, is_above_hole;
    logic unused_fields = ^{setup, timer};

    case (syndrome)
      SyndromeInvalidRequest: refusal = CompletionStatusRemInvReqErr;
      SyndromeRemoteAccess: refusal = CompletionStatusRemAccessErr;
      SyndromeRemoteOperation: refusal = CompletionStatusRemOpErr;
      default: refusal = CompletionStatusSuccess;
    endcase

    is_ours = qp.phase == PhaseRts && pkeys_match(pkey, setup.pkey);
    is_news = psn_between(qp.acked, subject.psn, qp.next);
    // A NAK may carry the peer's cumulative PSN, not the bad packet's (MRC Table 7-6).
    names_acked = subject.psn == qp.acked && subject.psn + 1'b1 != qp.next;
    is_above_hole = psn_after(subject.psn - 1'b1, qp.cack);

    effect.trace = traced(RequesterActionIgnored);
    if (is_ours && syndrome <= SyndromeAck && is_news) begin
      effect.qp.acked = subject.psn;
      effect.advance = 1'b1;
      effect.advance_to = subject.psn;
      effect.arm_at = timer.expiry;
      effect.qp.awaiting_ack = 1'b0;
      effect.qp.ack_retries = '0;
      effect.qp.nudge = 1'b0;
      effect.list_retire = 1'b1;
      effect.trace = traced(RequesterActionAck);
    end else if (is_ours && refusal != CompletionStatusSuccess && (is_news || names_acked)) begin
      effect.failure = refusal;
      effect.trace   = traced(RequesterActionNak);
      // A peer may NAK at once, so the packets before a NAK need proof that they arrived (A-10).
      if (is_above_hole) begin
        effect.qp.blames = 1'b1;
        effect.qp.blamed = subject.record.place;
      end else if (is_news) begin
        effect.qp.acked = subject.psn - 1'b1;
      end
    end
    return effect;
  endfunction

endpackage
