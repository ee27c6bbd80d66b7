// The requester's half of trim-NACK: turns a NACK into one retransmission (MRC Table 7-17).
//
// A NACK counts only if it reflects the packet's latest transmission, so one that is late or
// doubled costs no second retry. It is the NACK step of mrc_requester.
package mrc_trim_nack_requester_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic nack_verdict_e retry_as(nack_verdict_e wanted, logic current, logic spent);
    if (!current) return NackVerdictStale;
    return spent ? NackVerdictGaveUp : wanted;
  endfunction

  function automatic effect_t nack_effect(
      control_t nack,
      qp_t qp,
      subject_t subject,
      logic spent         // The packet has no retry left.
  );
    effect_t effect = no_effect(qp, subject);
    nack_verdict_e verdict;
    logic on_the_wire, is_current;
    logic unused_fields = ^nack;

    on_the_wire = subject.outstanding && !subject.delivered && !subject.queued &&
        !subject.record.staged;
    is_current = on_the_wire && answers(subject.record, nack.rtx, nack.entropy);

    case (nack.code)
      NackTrimmed: verdict = retry_as(NackVerdictTrimmed, is_current, spent);
      NackTrimmedLasthop: verdict = retry_as(NackVerdictTrimmedLasthop, is_current, spent);
      NackNoBitmap, NackNoPktBuffer, NackNoResource, NackPsnOorWindow:
      verdict = retry_as(NackVerdictRetry, is_current, spent);
      NackUnexpEvent:
      verdict = psn_between(qp.acked, nack.psn, qp.next) ? NackVerdictFatal : NackVerdictStale;
      default: verdict = NackVerdictReserved;
    endcase

    if (qp.phase != PhaseRts) begin
      effect.trace = traced(RequesterActionIgnored);
    end else begin
      effect.nack_trace = '{valid: 1'b1, verdict: verdict};
      case (verdict)
        NackVerdictFatal:  effect.failure = CompletionStatusRemOpErr;
        NackVerdictGaveUp: effect.failure = CompletionStatusRetryExcErr;
        NackVerdictTrimmed, NackVerdictTrimmedLasthop, NackVerdictRetry: begin
          effect.enqueue = 1'b1;
          effect.store_record = 1'b1;
          effect.subject.record.retries = one_more(subject.record.retries);
          effect.subject.record.timeouts = '0;
          // Every path shares the last hop, so only a trim before it says anything of the EV.
          effect.score = verdict == NackVerdictTrimmed;
          effect.score_kind = ScoreTrimmed;
          effect.sample = 1'b1;
          effect.sample_kind = verdict == NackVerdictRetry ? SampleNack : SampleTrim;
        end
        default: ;
      endcase
    end
    return effect;
  endfunction

endpackage
