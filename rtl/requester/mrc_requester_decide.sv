// Stage 4: each kind of step has a function that says what it would do. The effect of the kind that
// is in the stage is registered for stage 5.
module mrc_requester_decide
  import mrc_regs_pkg::operands_t;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024,
    parameter int Sends  = 256
) (
    input  logic      clk_i,
    input  logic      valid_i,
    input  step_t     step_i,
    input  qp_t       qp_i,
    input  setup_t    setup_i,
    input  subject_t  subject_i,
    input  work_t     work_i,
    input  timer_t    timer_i,
    input  psn_t      sacked_i,
    input  logic      readable_i,
    input  operands_t operands_i,
    output effect_t   effect5_o,
    output setup_t    setup5_o,    // As a command leaves it.
    output work_t     work5_o      // For a post, the request to store.
);

  import mrc_requester_ack_pkg::ack_effect;
  import mrc_requester_command_pkg::command_effect;
  import mrc_requester_command_pkg::commanded_setup;
  import mrc_requester_outcome_pkg::outcome_effect;
  import mrc_requester_post_pkg::post_effect;
  import mrc_requester_post_pkg::posted_work;
  import mrc_requester_retire_pkg::retire_effect;
  import mrc_requester_sack_pkg::sack_effect;
  import mrc_requester_send_pkg::send_effect;
  import mrc_requester_sweep_pkg::sweep_effect;
  import mrc_requester_walk_pkg::walk_effect;
  import mrc_trim_nack_requester_pkg::nack_effect;

  localparam packets_t Widest = packets_t'(Window);
  localparam place_t Places = place_t'(Sends);

  function automatic effect_t window_effect(window_t window, qp_t qp, subject_t subject);
    effect_t effect = no_effect(qp, subject);
    logic unused_slot = ^window.qp;

    if (qp.phase == PhaseRts && window.generation == qp.generation) effect.qp.cwnd = window.cwnd;
    return effect;
  endfunction

  // For feedback that arrived before the QP's last reset.
  function automatic effect_t stale_effect(psn_t psn, qp_t qp, subject_t subject);
    effect_t effect = no_effect(qp, subject);

    effect.subject.psn = psn;
    effect.trace = traced(RequesterActionIgnored);
    return effect;
  endfunction

  logic unused_fields;

  assign unused_fields = ^step_i;

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      automatic control_t control = step_i.feedback.control;

      unique case (step_i.kind)
        StepCommand: effect5_o <= command_effect(step_i.command, operands_i, qp_i, subject_i);
        StepSack:
        effect5_o <= sack_effect(control, sacked_i, qp_i, setup_i, subject_i, timer_i, Widest);
        StepAck:
        effect5_o <=
            ack_effect(step_i.feedback.pkey, control.code, qp_i, setup_i, subject_i, timer_i);
        StepNack: effect5_o <= nack_effect(control, qp_i, subject_i, timer_i.spent);
        StepOutcome:
        effect5_o <= outcome_effect(step_i.outcome, step_i.now, qp_i, setup_i, subject_i, timer_i);
        StepPost: effect5_o <= post_effect(step_i.post, qp_i, setup_i, subject_i, Places);
        StepSend: effect5_o <= send_effect(qp_i, setup_i, subject_i, work_i, Widest);
        StepRetire: effect5_o <= retire_effect(qp_i, subject_i, work_i, Places);
        StepWalk: effect5_o <= walk_effect(step_i.now, qp_i, setup_i, subject_i, timer_i);
        StepWindow: effect5_o <= window_effect(step_i.window, qp_i, subject_i);
        default: effect5_o <= sweep_effect(step_i.now, qp_i, subject_i, work_i.last_psn, timer_i);
      endcase
      if (step_i.kind inside {StepSack, StepAck, StepNack} &&
          step_i.feedback.generation != qp_i.generation) begin
        effect5_o <= stale_effect(control.psn, qp_i, subject_i);
      end

      setup5_o <= setup_i;
      if (step_i.kind == StepCommand) begin
        if (step_i.command.operation == OperationQpReset) setup5_o <= '0;
        if (step_i.command.operation == OperationQpRts) setup5_o <= commanded_setup(operands_i);
      end

      if (step_i.kind == StepPost) work5_o <= posted_work(step_i.post, readable_i, qp_i, setup_i);
      else work5_o <= work_i;
    end
  end

endmodule
