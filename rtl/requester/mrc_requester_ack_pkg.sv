// The step for a transport ACK or NAK.
package mrc_requester_ack_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t ack_effect(logic [15:0] pkey, logic [7:0] syndrome, qp_t qp,
                                         setup_t setup, subject_t subject, timer_t timer);
    effect_t effect = no_effect(qp, subject);
    completion_status_e refusal;
    logic is_ack, is_news;
    psn_t acked;
    logic unused_fields = ^{setup, timer};

    case (syndrome)
      SyndromeInvalidRequest: refusal = CompletionStatusRemInvReqErr;
      SyndromeRemoteAccess: refusal = CompletionStatusRemAccessErr;
      SyndromeRemoteOperation: refusal = CompletionStatusRemOpErr;
      default: refusal = CompletionStatusSuccess;
    endcase

    is_ack = syndrome <= SyndromeAck;
    is_news = qp.phase == PhaseRts && pkeys_match(pkey, setup.pkey) &&
        psn_between(qp.acked, subject.psn, qp.next);
    // A NAK acknowledges all that came before its PSN.
    acked = is_ack ? subject.psn : subject.psn - 1'b1;

    effect.trace = traced(RequesterActionIgnored);
    if (is_news && (is_ack || refusal != CompletionStatusSuccess)) begin
      effect.qp.acked = acked;
      effect.advance = 1'b1;
      effect.advance_to = acked;
      effect.arm_at = timer.expiry;
      effect.failure = refusal;
      effect.trace = traced(is_ack ? RequesterActionAck : RequesterActionNak);
      if (is_ack) begin
        effect.qp.awaiting_ack = 1'b0;
        effect.qp.ack_retries = '0;
        effect.qp.nudge = 1'b0;
        effect.list_retire = 1'b1;
      end
    end
    return effect;
  endfunction

endpackage
