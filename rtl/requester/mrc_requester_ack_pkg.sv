// The requester's step for a transport ACK or NAK.
package mrc_requester_ack_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic step_result_t ack_step(
      logic [15:0] pkey,
      logic [7:0] syndrome,
      qp_t qp,
      logic [15:0] qp_pkey,
      packet_state_t packet,
      ticks_t expiry  // Of a timer that starts now.
  );
    step_result_t result = no_change(qp, packet);
    completion_status_e nak_status;
    logic qp_accepts, is_new, repeats_acked, is_above_hole;

    case (syndrome)
      SyndromeInvalidRequest: nak_status = CompletionStatusRemInvReqErr;
      SyndromeRemoteAccess: nak_status = CompletionStatusRemAccessErr;
      SyndromeRemoteOperation: nak_status = CompletionStatusRemOpErr;
      default: nak_status = CompletionStatusSuccess;
    endcase

    qp_accepts = qp.phase == PhaseRts && pkeys_match(pkey, qp_pkey);
    is_new = psn_between(qp.acked_psn, packet.psn, qp.next_psn);
    // A NAK may carry the peer's cumulative PSN, not the bad packet's (MRC Table 7-6).
    repeats_acked = packet.psn == qp.acked_psn && packet.psn + 1'b1 != qp.next_psn;
    is_above_hole = psn_after(packet.psn - 1'b1, qp.cack);

    result.trace = traced(RequesterActionIgnored);
    if (qp_accepts && syndrome <= SyndromeAck && is_new) begin
      result.qp.acked_psn = packet.psn;
      result.advance = 1'b1;
      result.advance_to = packet.psn;
      result.arm_at = expiry;
      result.qp.qp_timer_running = 1'b0;
      result.qp.qp_retries = '0;
      result.qp.ack_retry = 1'b0;
      result.list_retire = 1'b1;
      result.trace = traced(RequesterActionAck);
    end else if (qp_accepts && nak_status != CompletionStatusSuccess &&
                 (is_new || repeats_acked)) begin
      result.failure = nak_status;
      result.trace   = traced(RequesterActionNak);
      // A peer may NAK at once, so the packets before a NAK need proof that they arrived (A-10).
      if (is_above_hole) begin
        result.qp.error_has_wqe = 1'b1;
        result.qp.error_sq_index = packet.record.sq_index;
      end else if (is_new) begin
        result.qp.acked_psn = packet.psn - 1'b1;
      end
    end
    return result;
  endfunction

endpackage
