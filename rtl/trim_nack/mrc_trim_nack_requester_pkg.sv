// The requester's half of trim-NACK: turns a NACK into one retransmission (MRC Table 7-17).
//
// A NACK counts only if it reflects the packet's latest transmission, so one that is late or
// doubled costs no second retry. This is the NACK step of mrc_requester.
package mrc_trim_nack_requester_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic nack_verdict_e retry_as(nack_verdict_e wanted, logic current,
                                             logic retries_exhausted);
    if (!current) return NackVerdictStale;
    return retries_exhausted ? NackVerdictGaveUp : wanted;
  endfunction

  function automatic step_result_t nack_step(
      control_t nack,
      qp_t qp,
      packet_state_t packet,
      logic retries_exhausted  // The packet has no retry left.
  );
    step_result_t result = no_change(qp, packet);
    nack_verdict_e verdict;
    logic on_the_wire, is_current;
    logic unused_fields = ^{
      nack.opcode, nack.timestamp, nack.m, nack.pr, nack.ack_psn_offset, nack.sack_offset,
      nack.bitmap, nack.ooo_count, nack.penalty, nack.restore, nack.count
    };

    on_the_wire = packet.outstanding && !packet.delivered && !packet.queued &&
        !packet.record.staged;
    is_current = on_the_wire && answers_latest(packet.record, nack.rtx, nack.entropy);

    case (nack.code)
      NackTrimmed: verdict = retry_as(NackVerdictTrimmed, is_current, retries_exhausted);
      NackTrimmedLasthop:
      verdict = retry_as(NackVerdictTrimmedLasthop, is_current, retries_exhausted);
      NackNoBitmap, NackNoPktBuffer, NackNoResource, NackPsnOorWindow:
      verdict = retry_as(NackVerdictRetry, is_current, retries_exhausted);
      NackUnexpEvent:
      verdict =
          psn_between(qp.acked_psn, nack.psn, qp.next_psn) ? NackVerdictFatal : NackVerdictStale;
      default: verdict = NackVerdictReserved;
    endcase

    if (qp.phase != PhaseRts) begin
      result.trace = traced(RequesterActionIgnored);
    end else begin
      result.nack_trace = '{valid: 1'b1, verdict: verdict};
      case (verdict)
        NackVerdictFatal:  result.failure = CompletionStatusRemOpErr;
        NackVerdictGaveUp: result.failure = CompletionStatusRetryExcErr;
        NackVerdictTrimmed, NackVerdictTrimmedLasthop, NackVerdictRetry: begin
          result.enqueue = 1'b1;
          result.store_record = 1'b1;
          result.packet.record.retries = saturating_inc(packet.record.retries);
          result.packet.record.timeouts = '0;
          // Every path shares the last hop, so only a trim before it says anything of the EV.
          result.score = verdict == NackVerdictTrimmed;
          result.score_kind = ScoreTrimmed;
          result.sample = 1'b1;
          if (verdict != NackVerdictRetry) result.sample_kind = SampleTrim;
          else result.sample_kind = nack.code == NackNoPktBuffer ? SampleLoss : SampleNack;
        end
        default: ;
      endcase
    end
    return result;
  endfunction

endpackage
