// The requester's half of trim-NACK: turns a NACK into one retransmission (MRC Table 7-17).
//
// A NACK counts only if it reflects the packet's latest transmission, so one that is late or
// doubled costs no second retry. Combinational; it is the NACK step of mrc_requester.
module mrc_trim_nack_requester
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  control_t nack_i,
    input  qp_t      qp_i,
    input  subject_t subject_i,
    input  logic     spent_i,    // The packet has no retry left.
    output effect_t  effect_o
);

  nack_verdict_e verdict;
  logic on_the_wire, is_current, unused_fields;

  assign on_the_wire = subject_i.outstanding && !subject_i.delivered && !subject_i.queued &&
      !subject_i.record.staged;
  assign is_current = on_the_wire && nack_i.entropy == subject_i.record.entropy &&
      nack_i.rtx == subject_i.record.resent;

  function automatic nack_verdict_e retry_as(nack_verdict_e wanted, logic current, logic spent);
    if (!current) return NackVerdictStale;
    return spent ? NackVerdictGaveUp : wanted;
  endfunction

  always_comb begin
    case (nack_i.code)
      NackTrimmed: verdict = retry_as(NackVerdictTrimmed, is_current, spent_i);
      NackTrimmedLasthop: verdict = retry_as(NackVerdictTrimmedLasthop, is_current, spent_i);
      NackNoBitmap, NackNoPktBuffer, NackNoResource, NackPsnOorWindow:
      verdict = retry_as(NackVerdictRetry, is_current, spent_i);
      NackUnexpEvent:
      verdict = psn_between(qp_i.acked, nack_i.psn, qp_i.next) ? NackVerdictFatal :
          NackVerdictStale;
      default: verdict = NackVerdictReserved;
    endcase
  end

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    if (qp_i.phase != PhaseRts) begin
      effect_o.trace = traced(RequesterActionIgnored);
    end else begin
      effect_o.nack_trace = '{valid: 1'b1, verdict: verdict};
      case (verdict)
        NackVerdictFatal:  effect_o.failure = CompletionStatusRemOpErr;
        NackVerdictGaveUp: effect_o.failure = CompletionStatusRetryExcErr;
        NackVerdictTrimmed, NackVerdictTrimmedLasthop, NackVerdictRetry: begin
          effect_o.enqueue = 1'b1;
          effect_o.store_record = 1'b1;
          effect_o.subject.record.retries = one_more(subject_i.record.retries);
          effect_o.subject.record.timeouts = '0;
          // Every path shares the last hop, so only a trim before it says anything of the EV.
          effect_o.score = verdict == NackVerdictTrimmed;
          effect_o.score_kind = ScoreTrimmed;
          effect_o.sample = 1'b1;
          effect_o.sample_kind = verdict == NackVerdictRetry ? SampleNack : SampleTrim;
        end
        default: ;
      endcase
    end
  end

  assign unused_fields = ^nack_i;

endmodule
