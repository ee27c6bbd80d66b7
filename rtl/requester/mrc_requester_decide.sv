// Stage 4: each kind of step has a module that says what it would do. The effect of the kind that
// is in the stage is registered for stage 5.
module mrc_requester_decide
  import mrc_regs_pkg::operands_t;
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
    output work_t     posted_o,    // The request that a post would store.
    output setup_t    setup_o,     // The settings that a command would store.
    output effect_t   effect5_o
);

  effect_t command, sack, ack, nack, outcome, post, send, retire, walk, sweep, window;
  logic unused_fields;

  mrc_requester_command u_command (.command_i(step_i.command), .effect_o(command), .*);

  mrc_requester_sack #(.Window(Window)) u_sack (
      .sack_i  (step_i.feedback.control),
      .effect_o(sack),
      .*
  );

  mrc_requester_ack u_ack (
      .pkey_i(step_i.feedback.pkey),
      .syndrome_i(step_i.feedback.control.code),
      .effect_o(ack),
      .*
  );

  mrc_trim_nack_requester u_trim_nack (
      .nack_i  (step_i.feedback.control),
      .spent_i (timer_i.spent),
      .effect_o(nack),
      .*
  );

  mrc_requester_outcome u_outcome (
      .outcome_i(step_i.outcome),
      .now_i(step_i.now),
      .effect_o(outcome),
      .*
  );

  mrc_requester_post #(.Sends(Sends)) u_post (
      .post_i  (step_i.post),
      .work_o  (posted_o),
      .effect_o(post),
      .*
  );

  mrc_requester_send #(.Window(Window)) u_send (.effect_o(send), .*);

  mrc_requester_retire #(.Sends(Sends)) u_retire (.effect_o(retire), .*);

  mrc_requester_walk u_walk (.now_i(step_i.now), .effect_o(walk), .*);

  mrc_requester_sweep u_sweep (
      .now_i(step_i.now),
      .head_last_psn_i(work_i.last_psn),
      .effect_o(sweep),
      .*
  );

  always_comb begin
    window = no_effect(qp_i, subject_i);
    if (qp_i.phase == PhaseRts && step_i.window.generation == qp_i.generation) begin
      window.qp.cwnd = step_i.window.cwnd;
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      unique case (step_i.kind)
        StepCommand: effect5_o <= command;
        StepSack: effect5_o <= sack;
        StepAck: effect5_o <= ack;
        StepNack: effect5_o <= nack;
        StepOutcome: effect5_o <= outcome;
        StepPost: effect5_o <= post;
        StepSend: effect5_o <= send;
        StepRetire: effect5_o <= retire;
        StepWalk: effect5_o <= walk;
        StepWindow: effect5_o <= window;
        default: effect5_o <= sweep;
      endcase
    end
  end

  assign unused_fields = ^step_i;

endmodule
