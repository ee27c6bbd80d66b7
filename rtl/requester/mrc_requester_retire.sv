// The step that removes the oldest work request, once it is acknowledged or its QP has failed.
// Combinational.
module mrc_requester_retire
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Sends = 256
) (
    input  qp_t      qp_i,
    input  subject_t subject_i,
    input  work_t    work_i,     // The head.
    output effect_t  effect_o
);

  localparam int PlaceBits = $clog2(Sends);

  place_t following;
  logic in_error, issued, succeeded, takes_status, unused_fields;

  assign following = qp_i.head + 1'b1;
  assign in_error = qp_i.phase == PhaseError;
  assign issued = qp_i.head != qp_i.unsent;
  assign succeeded = issued && !psn_after(work_i.last_psn, qp_i.acked);
  assign takes_status = qp_i.kept_status != CompletionStatusSuccess &&
      (!qp_i.blames || qp_i.blamed[PlaceBits-1:0] == qp_i.head[PlaceBits-1:0]);

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    if (qp_i.head != qp_i.tail && (succeeded || in_error)) begin
      effect_o.qp.head = following;
      if (!issued) effect_o.qp.unsent = following;
      effect_o.list_retire = following != qp_i.tail &&
          (in_error || psn_after(qp_i.acked, work_i.last_psn));
      effect_o.completion = !succeeded || work_i.signalled;
      effect_o.trace = traced(RequesterActionCompleted);
      if (succeeded) begin
        effect_o.qp.immediates = qp_i.immediates - 8'(work_i.has_immediate);
        effect_o.completion_status = CompletionStatusSuccess;
      end else if (takes_status) begin
        effect_o.completion_status = qp_i.kept_status;
        effect_o.qp.kept_status = CompletionStatusSuccess;
      end else begin
        effect_o.completion_status = CompletionStatusWrFlushErr;
      end
    end
  end

  assign unused_fields = ^work_i;

endmodule
