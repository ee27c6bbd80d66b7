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

  function automatic wqe_ctrl_t posted_wqe(
      logic [31:0] length,
      logic has_immediate,
      logic signalled,
      logic readable,  // The request's region holds its payload.
      psn_t post_psn,  // With `msn` and `rqmsn`, the QP's next numbers.
      logic [15:0] msn,
      logic [15:0] rqmsn,
      logic [3:0] pmtu_log2,
      logic [7:0] max_wimm
  );
    wqe_ctrl_t wqe;
    logic empty = length == '0;
    // A QP that has failed before RTS has no PMTU, yet its completions need the low byte.
    bytes_t in_packet = ~({13{1'b1}} << pmtu_log2) | 13'hff;
    bytes_t last_byte = bytes_t'(length[29:0] - 1'b1) & in_packet;

    wqe.first_psn = post_psn;
    wqe.last_psn = post_psn + extra_packets(length, pmtu_log2);
    wqe.last_bytes = empty ? '0 : last_byte + 1'b1;
    wqe.has_immediate = has_immediate;
    wqe.signalled = signalled;
    wqe.msn = msn;
    wqe.rqmsn = rqmsn;
    if (length > MaxMessageBytes) wqe.fault = CompletionStatusLocLenErr;
    else if (has_immediate && max_wimm == '0) wqe.fault = CompletionStatusLocQpOpErr;
    else if (!empty && !readable) wqe.fault = CompletionStatusLocProtErr;
    else wqe.fault = CompletionStatusSuccess;
    return wqe;
  endfunction

  function automatic step_result_t post_step(logic [31:0] length, logic has_immediate, qp_t qp,
                                             logic [3:0] pmtu_log2, packet_state_t packet,
                                             sq_index_t sq_depth);
    step_result_t result = no_change(qp, packet);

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
      result.qp.post_psn = qp.post_psn + extra_packets(length, pmtu_log2) + 1'b1;
      result.qp.msn = qp.msn + 1'b1;
      result.qp.rqmsn = qp.rqmsn + 16'(has_immediate);
      result.list_retire = qp.phase == PhaseError;
    end
    return result;
  endfunction

endpackage
