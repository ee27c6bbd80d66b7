// The step that sends at most one packet: a nudge for a lost ACK, else a retransmission, else a
// new packet.
package mrc_requester_send_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic effect_t send_effect(
      qp_t qp,
      setup_t setup,
      subject_t subject,  // The lowest queued PSN while resending, else `next`.
      work_t work,        // The head for a nudge, else the subject's request.
      packets_t window
  );
    effect_t effect = no_effect(qp, subject);
    psn_t psn, ahead;
    bytes_t last_size, size;
    logic signed [31:0] cwnd;
    logic may_go, fills_cwnd, starves_sacks, is_last, begins_wimm;
    logic unused_fields = ^{setup, work};

    psn = subject.psn;
    ahead = psn - qp.cack;
    cwnd = 32'(qp.cwnd);

    // The oldest packet ignores the congestion window, so a QP can always make progress (REQ-8).
    // So does one that must ask for a SACK, after the window has shrunk (REQ-9).
    may_go = !psn_after(ahead, psn_t'(qp.window)) &&
        (ahead == 24'd1 || qp.unasked || $signed(qp.inflight + 32'(setup.mtu)) <= cwnd);
    // Only asked of a full packet, as a last one always requests an ACK.
    fills_cwnd = $signed(qp.inflight + 32'({setup.mtu, 1'b0})) > cwnd;
    // So small a window would never reach the peer's threshold (CC-19).
    starves_sacks = qp.cwnd < setup.peer_sack_threshold;

    is_last = psn == work.last_psn;
    begins_wimm = work.has_immediate && psn == work.first_psn;
    last_size = ((work.last_bytes + 13'd3) & ~13'd3) + overhead(setup.timestamps) +
        (work.has_immediate ? 13'd4 : 13'd0);
    size = is_last ? last_size : setup.mtu;

    if (qp.phase != PhaseRts || qp.waiting_for_path) begin
      // An outcome or a reset brings the QP back.
    end else if (qp.nudge) begin
      effect.qp.nudge = 1'b0;
      if (qp.head != qp.unsent && psn_after(work.last_psn, qp.acked)) begin
        effect.subject.psn = work.last_psn;
        effect.fetch = '{valid: 1'b1, tracked: 1'b0, rtx: 1'b1, ack_request: 1'b1};
        effect.trace = traced(RequesterActionNudge);
      end
    end else if (qp.resending) begin
      if (subject.found && !subject.delivered && !may_go) begin
        effect.blocked = 1'b1;
      end else begin
        effect.qp.resend_from = psn + 1'b1;
        effect.qp.resending   = psn_after(qp.resend_to, psn);
        if (subject.found) begin
          effect.dequeue = 1'b1;
          effect.qp.inflight = qp.inflight + 32'(subject.record.size);
        end
        if (subject.found && !subject.delivered) begin
          effect.store_record = 1'b1;
          effect.subject.record.staged = 1'b1;
          effect.fetch = '{
              valid: 1'b1,
              tracked: 1'b1,
              rtx: subject.record.sent,
              ack_request: 1'b1
          };
          effect.qp.unasked = 1'b0;
          effect.trace = traced(RequesterActionResend);
        end
      end
    end else if (qp.unsent != qp.tail) begin
      if (work.fault != CompletionStatusSuccess) begin
        effect.blocked = 1'b1;
        if (qp.unsent == qp.head) begin
          effect.failure = work.fault;
          effect.trace   = traced(RequesterActionFailed);
        end
      end else if (!may_go || begins_wimm && qp.immediates >= setup.max_wimm) begin
        effect.blocked = 1'b1;
      end else begin
        effect.store_record = 1'b1;
        effect.subject.record = '{place: qp.unsent, size: size, staged: 1'b1, default: '0};
        effect.opens_group = opens_group(psn[GroupBits-1:0], qp.recorded);
        effect.qp.inflight = qp.inflight + 32'(size);
        effect.qp.next = psn + 1'b1;
        if (qp.recorded != window) effect.qp.recorded = qp.recorded + 1'b1;
        if (begins_wimm) effect.qp.immediates = qp.immediates + 1'b1;
        if (is_last) effect.qp.unsent = qp.unsent + 1'b1;
        effect.fetch = '{
            valid: 1'b1,
            tracked: 1'b1,
            rtx: 1'b0,
            ack_request: is_last || ahead == psn_t'(qp.window) || fills_cwnd || starves_sacks
        };
        effect.qp.unasked = !effect.fetch.ack_request;
        effect.trace = traced(RequesterActionNew);
      end
    end
    return effect;
  endfunction

endpackage
