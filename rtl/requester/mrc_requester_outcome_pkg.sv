// The requester's step that learns from the sprayer what became of a staged packet, or whether its
// QP has a path.
package mrc_requester_outcome_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic step_result_t outcome_step(outcome_t outcome, ticks_t now, qp_t qp,
                                                logic has_fixed_age, packet_state_t packet,
                                                timer_t timer);
    step_result_t result = no_change(qp, packet);
    logic fast_loss_on;
    logic unused_fields = ^{
      outcome.qp, outcome.psn, timer.expired, timer.aged, timer.retries_exhausted
    };

    // A fixed age covers only a first transmission.
    fast_loss_on = has_fixed_age && !packet.record.sent;

    if (qp.phase != PhaseRts || outcome.generation != qp.generation) begin
      // The outcome belongs to a connection that has ended.
    end else if (outcome.kind inside {OutcomeNoPath, OutcomePathFound}) begin
      result.qp.waiting_for_path = outcome.kind == OutcomeNoPath;
    end else if (!outcome.tracked) begin
      // An ACK retry could not be read, so the head request cannot succeed.
      if (psn_after(packet.psn, qp.acked_psn)) begin
        result.failure = CompletionStatusLocProtErr;
        result.trace   = traced(RequesterActionFailed);
      end
    end else if (packet.recorded) begin
      result.store_record = 1'b1;
      result.packet.record.staged = 1'b0;
      case (outcome.kind)
        OutcomeSent: begin
          result.packet.record.ambiguous = packet.record.resent;
          result.packet.record.resent = packet.record.sent;
          result.packet.record.sent = 1'b1;
          result.packet.record.ev = outcome.ev;
          result.packet.record.udp_port = outcome.udp_port;
          result.packet.record.sent_at = now;
          // A packet that is NACKed again and again must not put off every timeout.
          if (!packet.record.resent) result.qp.rack.last_sent_at = now;
          result.arm = 1'b1;
          result.arm_at =
              fast_loss_on ? earlier_of(timer.expiry, timer.fast_loss_at) : timer.expiry;
          result.trace = traced(RequesterActionSent);
        end
        OutcomePutBack: begin
          result.enqueue = packet.outstanding;
          result.qp.waiting_for_path = 1'b1;
          // The QP's timer takes over from the packet's, with the retries that it has left.
          if (packet.record.retries > qp.qp_retries) begin
            result.qp.qp_retries = packet.record.retries;
          end
          result.trace = traced(RequesterActionPutBack);
        end
        default: begin
          if (!packet.delivered) begin
            result.failure = CompletionStatusLocProtErr;
            result.qp.error_has_wqe = 1'b1;
            result.qp.error_sq_index = packet.record.sq_index;
            result.trace = traced(RequesterActionFailed);
          end
        end
      endcase
    end
    return result;
  endfunction

endpackage
