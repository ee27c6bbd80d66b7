// The step that learns from the sprayer what became of a staged packet. Combinational.
module mrc_requester_outcome
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  outcome_t outcome_i,
    input  ticks_t   now_i,
    input  qp_t      qp_i,
    input  setup_t   setup_i,
    input  subject_t subject_i,
    input  timer_t   timer_i,
    output effect_t  effect_o
);

  logic watched, unused_fields;

  // Only a first transmission is watched for fast loss.
  assign watched = setup_i.fast_loss_age != '0 && !subject_i.record.sent;

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    if (qp_i.phase == PhaseRts && outcome_i.generation == qp_i.generation &&
        subject_i.recorded) begin
      effect_o.store_record = 1'b1;
      effect_o.subject.record.staged = 1'b0;
      case (outcome_i.kind)
        OutcomeSent: begin
          effect_o.subject.record.ambiguous = subject_i.record.resent;
          effect_o.subject.record.resent = subject_i.record.sent;
          effect_o.subject.record.sent = 1'b1;
          effect_o.subject.record.ev = outcome_i.ev;
          effect_o.subject.record.entropy = outcome_i.entropy;
          effect_o.subject.record.sent_at = now_i;
          effect_o.arm = 1'b1;
          effect_o.arm_at = watched ? sooner(timer_i.expiry, timer_i.aged_at) : timer_i.expiry;
          effect_o.trace = traced(RequesterActionSent);
        end
        OutcomePutBack: begin
          effect_o.enqueue = subject_i.outstanding;
          effect_o.qp.parked = 1'b1;
          effect_o.trace = traced(RequesterActionPutBack);
        end
        default: begin
          if (!subject_i.delivered) begin
            effect_o.failure = CompletionStatusLocProtErr;
            effect_o.qp.blames = 1'b1;
            effect_o.qp.blamed = subject_i.record.place;
            effect_o.trace = traced(RequesterActionFailed);
          end
        end
      endcase
    end
  end

  assign unused_fields = ^{outcome_i, setup_i, timer_i};

endmodule
