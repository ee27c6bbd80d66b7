// The step that learns from the sprayer what became of a staged packet, or whether its QP has a
// path.
package mrc_requester_outcome_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t outcome_effect(outcome_t outcome, ticks_t now, qp_t qp, setup_t setup,
                                             subject_t subject, timer_t timer);
    effect_t effect = no_effect(qp, subject);
    logic watched;
    logic unused_fields = ^{outcome, setup, timer};

    // Only a first transmission is watched for fast loss.
    watched = setup.fast_loss_age != '0 && !subject.record.sent;

    if (qp.phase != PhaseRts || outcome.generation != qp.generation) begin
      // It is of a connection that has ended.
    end else if (outcome.kind inside {OutcomeNoPath, OutcomePathFound}) begin
      effect.qp.waiting_for_path = outcome.kind == OutcomeNoPath;
    end else if (!outcome.tracked) begin
      // The packet that asks for a lost ACK could not be read, so the head request cannot succeed.
      if (psn_after(subject.psn, qp.acked)) begin
        effect.failure = CompletionStatusLocProtErr;
        effect.trace   = traced(RequesterActionFailed);
      end
    end else if (subject.recorded) begin
      effect.store_record = 1'b1;
      effect.subject.record.staged = 1'b0;
      case (outcome.kind)
        OutcomeSent: begin
          effect.subject.record.ambiguous = subject.record.resent;
          effect.subject.record.resent = subject.record.sent;
          effect.subject.record.sent = 1'b1;
          effect.subject.record.ev = outcome.ev;
          effect.subject.record.udp_port = outcome.udp_port;
          effect.subject.record.sent_at = now;
          effect.arm = 1'b1;
          effect.arm_at = watched ? sooner(timer.expiry, timer.aged_at) : timer.expiry;
          effect.trace = traced(RequesterActionSent);
        end
        OutcomePutBack: begin
          effect.enqueue = subject.outstanding;
          effect.qp.waiting_for_path = 1'b1;
          // The QP's timer takes over from the packet's, with the retries that it has left.
          if (subject.record.retries > qp.ack_retries) begin
            effect.qp.ack_retries = subject.record.retries;
          end
          effect.trace = traced(RequesterActionPutBack);
        end
        default: begin
          if (!subject.delivered) begin
            effect.failure = CompletionStatusLocProtErr;
            effect.qp.blames = 1'b1;
            effect.qp.blamed = subject.record.place;
            effect.trace = traced(RequesterActionFailed);
          end
        end
      endcase
    end
    return effect;
  endfunction

endpackage
