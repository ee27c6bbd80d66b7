// The step that removes the oldest work request, once it is acknowledged or its QP has failed.
package mrc_requester_retire_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t retire_effect(
      qp_t qp,
      subject_t subject,
      work_t work,        // The head.
      place_t sends
  );
    effect_t effect = no_effect(qp, subject);
    place_t following;
    logic in_error, issued, succeeded, takes_status;
    logic unused_fields = ^work;

    following = qp.head + 1'b1;
    in_error = qp.phase == PhaseError;
    issued = qp.head != qp.unsent;
    succeeded = issued && !psn_after(work.last_psn, qp.acked);
    takes_status = qp.kept_status != CompletionStatusSuccess &&
        (!qp.blames || ((qp.blamed ^ qp.head) & (sends - 1'b1)) == '0);

    if (qp.head != qp.tail && (succeeded || in_error)) begin
      effect.qp.head = following;
      if (!issued) effect.qp.unsent = following;
      effect.list_retire = following != qp.tail &&
          (in_error || psn_after(qp.acked, work.last_psn));
      effect.completion = !succeeded || work.signalled;
      effect.trace = traced(RequesterActionCompleted);
      if (succeeded) begin
        effect.qp.immediates = qp.immediates - 8'(work.has_immediate);
        effect.completion_status = CompletionStatusSuccess;
      end else if (takes_status) begin
        effect.completion_status = qp.kept_status;
        effect.qp.kept_status = CompletionStatusSuccess;
      end else begin
        effect.completion_status = CompletionStatusWrFlushErr;
      end
    end
    return effect;
  endfunction

endpackage
