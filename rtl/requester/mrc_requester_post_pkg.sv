// The step that takes a work request and gives it its PSNs (REQ-2, REQ-5).
//
// A faulty request is accepted all the same. It fails when its turn comes, so that the requests
// before it can still succeed.
package mrc_requester_post_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  localparam logic [31:0] LongestMessage = 32'd1 << 30;

  // The packets after the first.
  function automatic psn_t further_packets(logic [31:0] length, logic [3:0] pmtu_log2);
    logic [29:0] last_byte = length[29:0] - 1'b1;
    return length > LongestMessage || length == '0 ? '0 : psn_t'(last_byte >> pmtu_log2);
  endfunction

  // `readable` says that the request's region holds its payload.
  function automatic work_t posted_work(post_t post, logic readable, qp_t qp, setup_t setup);
    work_t work;
    logic empty = post.length == '0;
    bytes_t last_byte = bytes_t'(post.length[29:0] - 1'b1) & ~({13{1'b1}} << setup.pmtu_log2);
    logic unused_fields = ^{post, qp, setup};

    work.first_psn = qp.post_psn;
    work.last_psn = qp.post_psn + further_packets(post.length, setup.pmtu_log2);
    work.last_bytes = empty ? '0 : last_byte + 1'b1;
    work.has_immediate = post.has_immediate;
    work.signalled = post.signalled;
    work.msn = qp.msn;
    work.rqmsn = qp.rqmsn;
    if (post.length > LongestMessage) work.fault = CompletionStatusLocLenErr;
    else if (post.has_immediate && setup.max_wimm == '0) work.fault = CompletionStatusLocQpOpErr;
    else if (!empty && !readable) work.fault = CompletionStatusLocProtErr;
    else work.fault = CompletionStatusSuccess;
    return work;
  endfunction

  function automatic effect_t post_effect(post_t post, qp_t qp, setup_t setup, subject_t subject,
                                          place_t sends);
    effect_t effect = no_effect(qp, subject);
    logic unused_fields = ^{post, setup};

    effect.result = 1'b1;
    effect.trace = traced(RequesterActionRefused);
    if (qp.phase == PhaseReset) begin
      effect.result_status = PostStatusBadState;
    end else if (qp.tail - qp.head == sends) begin
      effect.result_status = PostStatusFull;
    end else begin
      effect.result_status = PostStatusAccepted;
      effect.trace = traced(RequesterActionPosted);
      effect.qp.tail = qp.tail + 1'b1;
      effect.qp.post_psn = qp.post_psn + further_packets(post.length, setup.pmtu_log2) + 1'b1;
      effect.qp.msn = qp.msn + 1'b1;
      effect.qp.rqmsn = qp.rqmsn + 16'(post.has_immediate);
      effect.list_retire = qp.phase == PhaseError;
    end
    return effect;
  endfunction

endpackage
