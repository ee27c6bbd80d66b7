// The requester's step that sends at most one packet: an ACK retry (a packet resent to replace a
// lost ACK), else a retransmission, else a new packet.
package mrc_requester_send_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic step_result_t send_step(
      qp_t qp,
      bytes_t mtu,
      logic timestamps,
      logic [7:0] max_wimm,
      logic [23:0] peer_sack_threshold,
      packet_state_t packet,  // The lowest queued PSN while resending, else `next_psn`.
      wqe_ctrl_t wqe,  // The oldest request for an ACK retry, else the packet's.
      page_grant_t page_grant
  );
    step_result_t result = no_change(qp, packet);
    psn_t psn, past_cack;
    bytes_t padded_headers, last_size, size;
    logic signed [31:0] cwnd;
    logic may_send, fills_cwnd, under_threshold, is_last, begins_wimm, needs_page, may_lack_page;
    logic unused_fields = ^{wqe.signalled, wqe.msn, wqe.rqmsn};

    psn = packet.psn;
    past_cack = psn - qp.cack;
    cwnd = 32'(qp.cwnd);

    // The oldest packet ignores the congestion window, so a QP can always make progress (REQ-8).
    // So does one that must ask for a SACK, after the window has shrunk (REQ-9).
    may_send = !psn_after(past_cack, psn_t'(qp.window)) &&
        (past_cack == 24'd1 || qp.sent_without_ar || $signed(qp.inflight + 32'(mtu)) <= cwnd);
    // This matters only for a full packet, as a last one always requests an ACK.
    fills_cwnd = $signed(qp.inflight + 32'({mtu, 1'b0})) > cwnd;
    // So small a window would never reach the peer's threshold (CC-19).
    under_threshold = qp.cwnd < peer_sack_threshold;

    needs_page = qp.recorded == '0 || psn[PageBits-1:0] == '0;
    may_lack_page = page_grant.is_short && psn[PageBits-1:0] == '1;

    is_last = psn == wqe.last_psn;
    begins_wimm = wqe.has_immediate && psn == wqe.first_psn;
    // The headers are whole words, so one sum adds them and rounds the payload up.
    padded_headers = nominal_overhead(timestamps) + 13'd3;
    last_size = (wqe.last_bytes + (wqe.has_immediate ? padded_headers + 13'd4 : padded_headers)) &
        ~13'd3;
    size = is_last ? last_size : mtu;

    if (qp.phase != PhaseRts || qp.waiting_for_path) begin
      // An outcome or a reset brings the QP back.
    end else if (qp.ack_retry) begin
      result.qp.ack_retry = 1'b0;
      result.packet.psn = wqe.last_psn;
      if (qp.head != qp.unsent && psn_after(wqe.last_psn, qp.acked_psn)) begin
        result.fetch = '{valid: 1'b1, tracked: 1'b0, rtx: 1'b1, ack_request: 1'b1};
        result.trace = traced(RequesterActionNudge);
      end
    end else if (qp.resending) begin
      if (packet.found && !packet.delivered && !may_send) begin
        result.blocked = 1'b1;
      end else begin
        result.qp.resend_from = psn + 1'b1;
        result.qp.resending   = psn_after(qp.resend_to, psn);
        result.dequeue = packet.found;
        if (packet.found && !packet.delivered) begin
          result.store_record = 1'b1;
          result.packet.record.staged = 1'b1;
          result.fetch = '{
              valid: 1'b1,
              tracked: 1'b1,
              rtx: packet.record.sent,
              ack_request: 1'b1
          };
          result.qp.sent_without_ar = 1'b0;
          result.trace = traced(RequesterActionResend);
        end
      end
    end else if (qp.unsent != qp.tail) begin
      result.packet.record = '{sq_index: qp.unsent, size: size, staged: 1'b1, default: '0};
      if (wqe.fault != CompletionStatusSuccess) begin
        result.blocked = 1'b1;
        if (qp.unsent == qp.head) begin
          result.failure = wqe.fault;
          result.trace   = traced(RequesterActionFailed);
        end
      end else if (!may_send || needs_page && !page_grant.may_take ||
                   begins_wimm && qp.wimm_inflight >= max_wimm) begin
        result.blocked = 1'b1;
      end else begin
        result.store_record = 1'b1;
        result.issue = 1'b1;
        result.opens_page = needs_page;
        result.opens_group = opens_group(psn[GroupBits-1:0], qp.recorded);
        result.begins_wimm = begins_wimm;
        result.moves_unsent = is_last;
        result.fetch = '{
            valid: 1'b1,
            tracked: 1'b1,
            rtx: 1'b0,
            ack_request: is_last || past_cack == psn_t'(qp.window) || fills_cwnd ||
                under_threshold || may_lack_page
        };
        result.qp.sent_without_ar = !result.fetch.ack_request;
        result.trace = traced(RequesterActionNew);
      end
    end
    return result;
  endfunction

endpackage
