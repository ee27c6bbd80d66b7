// The step for a transport ACK or NAK. Combinational.
module mrc_requester_ack
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  logic     [15:0] pkey_i,
    input  logic     [ 7:0] syndrome_i,
    input  qp_t             qp_i,
    input  setup_t          setup_i,
    input  subject_t        subject_i,
    input  timer_t          timer_i,
    output effect_t         effect_o
);

  completion_status_e refusal;
  logic is_ack, is_news, unused_fields;
  psn_t acked;

  always_comb begin
    case (syndrome_i)
      SyndromeInvalidRequest: refusal = CompletionStatusRemInvReqErr;
      SyndromeRemoteAccess: refusal = CompletionStatusRemAccessErr;
      SyndromeRemoteOperation: refusal = CompletionStatusRemOpErr;
      default: refusal = CompletionStatusSuccess;
    endcase
  end

  assign is_ack = syndrome_i <= SyndromeAck;
  assign is_news = qp_i.phase == PhaseRts && pkeys_match(pkey_i, setup_i.pkey) &&
      psn_between(qp_i.acked, subject_i.psn, qp_i.next);
  // A NAK acknowledges all that came before its PSN.
  assign acked = is_ack ? subject_i.psn : subject_i.psn - 1'b1;

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    effect_o.trace = traced(RequesterActionIgnored);
    if (is_news && (is_ack || refusal != CompletionStatusSuccess)) begin
      effect_o.qp.acked = acked;
      effect_o.advance = 1'b1;
      effect_o.advance_to = acked;
      effect_o.arm_at = timer_i.expiry;
      effect_o.failure = refusal;
      effect_o.trace = traced(is_ack ? RequesterActionAck : RequesterActionNak);
      if (is_ack) begin
        effect_o.qp.awaiting_ack = 1'b0;
        effect_o.qp.ack_retries = '0;
        effect_o.qp.nudge = 1'b0;
        effect_o.list_retire = 1'b1;
      end
    end
  end

  assign unused_fields = ^{setup_i, timer_i};

endmodule
