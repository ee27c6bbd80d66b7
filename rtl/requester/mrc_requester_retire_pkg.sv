// The requester's step that removes the oldest work request, once it is acknowledged or its QP has
// failed.
package mrc_requester_retire_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic step_result_t retire_step(
      qp_t qp,
      packet_state_t packet,
      wqe_ctrl_t wqe,  // The oldest request.
      sq_index_t sq_depth
  );
    step_result_t result = no_change(qp, packet);
    sq_index_t next_head;
    logic in_error, issued, succeeded, takes_error;
    logic unused_fields = ^{wqe.first_psn, wqe.last_bytes, wqe.fault, wqe.msn, wqe.rqmsn};

    next_head = qp.head + 1'b1;
    in_error = qp.phase == PhaseError;
    issued = qp.head != qp.unsent;
    succeeded = issued && !psn_after(wqe.last_psn, qp.acked_psn);
    takes_error = qp.error_status != CompletionStatusSuccess &&
        (!qp.error_has_wqe || ((qp.error_sq_index ^ qp.head) & (sq_depth - 1'b1)) == '0);

    if (qp.head != qp.tail && (succeeded || in_error)) begin
      result.moves_head = 1'b1;
      result.moves_unsent = !issued;
      result.list_retire = next_head != qp.tail &&
          (in_error || psn_after(qp.acked_psn, wqe.last_psn));
      result.completion = !succeeded || wqe.signalled;
      result.trace = traced(RequesterActionCompleted);
      if (succeeded) begin
        result.ends_wimm = wqe.has_immediate;
        result.completion_status = CompletionStatusSuccess;
      end else if (takes_error) begin
        result.completion_status = qp.error_status;
        result.qp.error_status = CompletionStatusSuccess;
      end else begin
        result.completion_status = CompletionStatusWrFlushErr;
      end
    end
    return result;
  endfunction

endpackage
