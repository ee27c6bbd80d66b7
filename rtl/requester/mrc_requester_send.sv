// The step that sends at most one packet: a nudge for a lost ACK, else a retransmission, else a
// new packet. Combinational.
module mrc_requester_send
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024
) (
    input  qp_t      qp_i,
    input  setup_t   setup_i,
    input  subject_t subject_i,  // The lowest queued PSN while resending, else `next`.
    input  work_t    work_i,     // The head for a nudge, else the subject's request.
    output effect_t  effect_o
);

  psn_t psn, ahead;
  bytes_t last_size, size;
  logic signed [31:0] cwnd;
  logic may_go, fills_cwnd, starves_sacks, is_last, begins_wimm, unused_fields;

  assign psn = subject_i.psn;
  assign ahead = psn - qp_i.cack;
  assign cwnd = 32'(qp_i.cwnd);

  // The oldest packet ignores the congestion window, so a QP can always make progress (REQ-8).
  // So does one that must ask for a SACK, after the window has shrunk (REQ-9).
  assign may_go = !psn_after(ahead, psn_t'(qp_i.window)) &&
      (ahead == 24'd1 || qp_i.unasked || $signed(qp_i.inflight + 32'(setup_i.mtu)) <= cwnd);
  // Only asked of a full packet, as a last one always requests an ACK.
  assign fills_cwnd = $signed(qp_i.inflight + 32'({setup_i.mtu, 1'b0})) > cwnd;
  // So small a window would never reach the peer's threshold (CC-19).
  assign starves_sacks = qp_i.cwnd < setup_i.peer_sack_threshold;

  assign is_last = psn == work_i.last_psn;
  assign begins_wimm = work_i.has_immediate && psn == work_i.first_psn;
  assign last_size = ((work_i.last_bytes + 13'd3) & ~13'd3) + overhead(setup_i.timestamps) +
      (work_i.has_immediate ? 13'd4 : 13'd0);
  assign size = is_last ? last_size : setup_i.mtu;

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    if (qp_i.phase != PhaseRts || qp_i.parked) begin
      // The sweep or a reset brings the QP back.
    end else if (qp_i.nudge) begin
      effect_o.qp.nudge = 1'b0;
      if (qp_i.head != qp_i.unsent && psn_after(work_i.last_psn, qp_i.acked)) begin
        effect_o.subject.psn = work_i.last_psn;
        effect_o.fetch = '{valid: 1'b1, tracked: 1'b0, rtx: 1'b1, ack_request: 1'b1};
        effect_o.trace = traced(RequesterActionNudge);
      end
    end else if (qp_i.resending) begin
      if (subject_i.found && !subject_i.delivered && !may_go) begin
        effect_o.blocked = 1'b1;
      end else begin
        effect_o.qp.resend_from = psn + 1'b1;
        effect_o.qp.resending   = psn_after(qp_i.resend_to, psn);
        if (subject_i.found) begin
          effect_o.dequeue = 1'b1;
          effect_o.qp.inflight = qp_i.inflight + 32'(subject_i.record.size);
        end
        if (subject_i.found && !subject_i.delivered) begin
          effect_o.store_record = 1'b1;
          effect_o.subject.record.staged = 1'b1;
          effect_o.fetch = '{
              valid: 1'b1,
              tracked: 1'b1,
              rtx: subject_i.record.sent,
              ack_request: 1'b1
          };
          effect_o.qp.unasked = 1'b0;
          effect_o.trace = traced(RequesterActionResend);
        end
      end
    end else if (qp_i.unsent != qp_i.tail) begin
      if (work_i.fault != CompletionStatusSuccess) begin
        effect_o.blocked = 1'b1;
        if (qp_i.unsent == qp_i.head) begin
          effect_o.failure = work_i.fault;
          effect_o.trace   = traced(RequesterActionFailed);
        end
      end else if (!may_go || begins_wimm && qp_i.immediates >= setup_i.max_wimm) begin
        effect_o.blocked = 1'b1;
      end else begin
        effect_o.store_record = 1'b1;
        effect_o.subject.record = '{place: qp_i.unsent, size: size, staged: 1'b1, default: '0};
        effect_o.opens_group = opens_group(psn[GroupBits-1:0], qp_i.recorded);
        effect_o.qp.inflight = qp_i.inflight + 32'(size);
        effect_o.qp.next = psn + 1'b1;
        if (qp_i.recorded != packets_t'(Window)) effect_o.qp.recorded = qp_i.recorded + 1'b1;
        if (begins_wimm) effect_o.qp.immediates = qp_i.immediates + 1'b1;
        if (is_last) effect_o.qp.unsent = qp_i.unsent + 1'b1;
        effect_o.fetch = '{
            valid: 1'b1,
            tracked: 1'b1,
            rtx: 1'b0,
            ack_request: is_last || ahead == psn_t'(qp_i.window) || fills_cwnd || starves_sacks
        };
        effect_o.qp.unasked = !effect_o.fetch.ack_request;
        effect_o.trace = traced(RequesterActionNew);
      end
    end
  end

  assign unused_fields = ^{setup_i, work_i};

endmodule
