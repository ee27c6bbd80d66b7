// The requester's step that takes a work request and gives it its PSNs (REQ-2, REQ-5).
//
// A faulty request is accepted all the same. It fails when its turn comes, so that the requests
// before it can still succeed.
package mrc_requester_post_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  localparam logic [31:0] MaxMessageBytes = 32'd1 << 30;

  // How many packets a message needs after its first.
  function automatic psn_t extra_packets(logic [31:0] length, logic [3:0] pmtu_log2);
    logic [29:0] last_byte = length[29:0] - 1'b1;
    return length > MaxMessageBytes || length == '0 ? '0 : psn_t'(last_byte >> pmtu_log2);
  endfunction

  // `readable` says that the request's region holds its payload.
  function automatic wqe_ctrl_t posted_wqe(post_t post, logic readable, qp_t qp, setup_t setup);
    wqe_ctrl_t wqe;
    logic empty = post.length == '0;
    // A QP that has failed before RTS has no PMTU, yet its completions need the low byte.
    bytes_t in_packet = ~({13{1'b1}} << setup.pmtu_log2) | 13'hff;
    bytes_t last_byte = bytes_t'(post.length[29:0] - 1'b1) & in_packet;
    logic unused_fields = ^{post, qp, setup};

    wqe.first_psn = qp.post_psn;
    wqe.last_psn = qp.post_psn + extra_packets(post.length, setup.pmtu_log2);
    wqe.last_bytes = empty ? '0 : last_byte + 1'b1;
    wqe.has_immediate = post.has_immediate;
    wqe.signalled = post.signalled;
    wqe.msn = qp.msn;
    wqe.rqmsn = qp.rqmsn;
    if (post.length > MaxMessageBytes) wqe.fault = CompletionStatusLocLenErr;
    else if (post.has_immediate && setup.max_wimm == '0) wqe.fault = CompletionStatusLocQpOpErr;
    else if (!empty && !readable) wqe.fault = CompletionStatusLocProtErr;
    else wqe.fault = CompletionStatusSuccess;
    return wqe;
  endfunction

  function automatic step_result_t post_step(post_t post, qp_t qp, setup_t setup,
                                             packet_state_t packet, sq_index_t sq_depth);
    step_result_t result = no_change(qp, packet);
    logic unused_fields = ^{post, setup};

    result.push_result = 1'b1;
    result.trace = traced(RequesterActionRefused);
    if (qp.phase == PhaseReset) begin
      result.post_status = PostStatusBadState;
    end else if (qp.tail - qp.head == sq_depth) begin
      result.post_status = PostStatusFull;
    end else begin
      result.post_status = PostStatusAccepted;
      result.trace = traced(RequesterActionPosted);
      result.qp.tail = qp.tail + 1'b1;
      result.qp.post_psn = qp.post_psn + extra_packets(post.length, setup.pmtu_log2) + 1'b1;
      result.qp.msn = qp.msn + 1'b1;
      result.qp.rqmsn = qp.rqmsn + 16'(post.has_immediate);
      result.list_retire = qp.phase == PhaseError;
    end
    return result;
  endfunction

endpackage
