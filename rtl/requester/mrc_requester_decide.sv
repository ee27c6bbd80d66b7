// Requester stage 4: each kind of step has a function that says what it would do. The result of the
// kind that is in the stage is registered for stage 5.
module mrc_requester_decide
  import mrc_regs_pkg::operands_t;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Window = 1024,  // The widest PSN window, in packets.
    parameter int Sends  = 256    // Requests in a send queue.
) (
    input  logic          clk_i,
    input  logic          valid_i,         // A step is in stage 4.
    input  step_t         step_i,
    input  qp_t           qp_i,
    input  setup_t        setup_i,
    input  packet_state_t packet_i,        // The packet that the step is about.
    input  wqe_ctrl_t     wqe_i,           // The request that the step is about.
    input  timer_t        timer_i,
    input  evidence_t     evidence_i,      // For a loss scan.
    input  page_grant_t   page_grant_i,    // What the pool of records allows the QP.
    input  rack_t         measured_i,      // The QP's `rack` after a round trip.
    input  rack_t         widened_i,       // The QP's `rack` after a needless resend.
    input  psn_t          sack_max_psn_i,  // The highest PSN that a SACK shows delivered.
    input  logic          readable_i,      // A post's region holds its payload.
    input  operands_t     operands_i,      // A command's arguments.
    output step_result_t  step_result5_o,
    output setup_t        setup5_o,        // The settings, after any command.
    output wqe_ctrl_t     wqe5_o           // For a post, the request to store.
);

  import mrc_requester_ack_pkg::ack_step;
  import mrc_requester_command_pkg::command_step;
  import mrc_requester_command_pkg::setup_of;
  import mrc_requester_outcome_pkg::outcome_step;
  import mrc_requester_post_pkg::post_step;
  import mrc_requester_post_pkg::posted_wqe;
  import mrc_requester_retire_pkg::retire_step;
  import mrc_requester_sack_pkg::sack_step;
  import mrc_requester_send_pkg::send_step;
  import mrc_requester_timer_scan_pkg::timer_scan_step;
  import mrc_requester_loss_scan_pkg::loss_scan_step;
  import mrc_trim_nack_requester_pkg::nack_step;

  localparam packets_t MaxWindow = packets_t'(Window);
  localparam sq_index_t SqDepth = sq_index_t'(Sends);

  function automatic step_result_t window_step(window_t window, qp_t qp, packet_state_t packet);
    step_result_t result = no_change(qp, packet);
    logic unused_slot = ^window.qp;

    if (qp.phase == PhaseRts && window.generation == qp.generation) result.qp.cwnd = window.cwnd;
    return result;
  endfunction

  // The step for feedback that arrived before the QP's last reset.
  function automatic step_result_t stale_step(psn_t psn, qp_t qp, packet_state_t packet);
    step_result_t result = no_change(qp, packet);

    result.packet.psn = psn;
    result.trace = traced(RequesterActionIgnored);
    return result;
  endfunction

  control_t control;
  step_result_t result_d;
  setup_t setup_d;
  wqe_ctrl_t wqe_d;
  logic is_stale, unused_fields;

  assign unused_fields = ^step_i.slot;
  assign control = step_i.feedback.control;
  assign is_stale = step_i.kind inside {StepSack, StepAck, StepNack} &&
      step_i.feedback.generation != qp_i.generation;

  always_comb begin
    unique case (step_i.kind)
      StepCommand: result_d = command_step(step_i.command, operands_i, qp_i, packet_i);
      StepSack:
      result_d = sack_step(control, sack_max_psn_i, step_i.now, qp_i, setup_i.learns,
                           setup_i.dynamic_mpr, packet_i, timer_i.expiry, measured_i, widened_i,
                           MaxWindow);
      StepAck:
      result_d = ack_step(step_i.feedback.pkey, control.code, qp_i, setup_i.pkey, packet_i,
                          timer_i.expiry);
      StepNack: result_d = nack_step(control, qp_i, packet_i, timer_i.retries_exhausted);
      StepOutcome:
      result_d = outcome_step(step_i.outcome, step_i.now, qp_i, setup_i.fast_loss_age != '0,
                              packet_i, timer_i);
      StepPost:
      result_d = post_step(step_i.post.length, step_i.post.has_immediate, qp_i, setup_i.pmtu_log2,
                           packet_i, SqDepth);
      StepSend:
      result_d = send_step(qp_i, setup_i.mtu, setup_i.timestamps, setup_i.max_wimm,
                           setup_i.peer_sack_threshold, packet_i, wqe_i, page_grant_i);
      StepRetire: result_d = retire_step(qp_i, packet_i, wqe_i, SqDepth);
      StepLossScan:
      result_d = loss_scan_step(step_i.now, qp_i, setup_i.learns, setup_i.fast_loss_age,
                                setup_i.fast_loss_gap, packet_i, timer_i, evidence_i);
      StepWindow: result_d = window_step(step_i.window, qp_i, packet_i);
      default: result_d = timer_scan_step(step_i.now, qp_i, packet_i, wqe_i.last_psn, timer_i);
    endcase
    if (is_stale) result_d = stale_step(control.psn, qp_i, packet_i);
  end

  always_comb begin
    setup_d = setup_i;
    if (step_i.kind == StepCommand) begin
      if (step_i.command.operation == OperationQpReset) setup_d = '0;
      if (step_i.command.operation == OperationQpRts) setup_d = setup_of(operands_i);
    end

    wqe_d = wqe_i;
    if (step_i.kind == StepPost) begin
      wqe_d = posted_wqe(step_i.post.length, step_i.post.has_immediate, step_i.post.signalled,
                         readable_i, qp_i.post_psn, qp_i.msn, qp_i.rqmsn, setup_i.pmtu_log2,
                         setup_i.max_wimm);
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      step_result5_o <= result_d;
      setup5_o <= setup_d;
      wqe5_o <= wqe_d;
    end
  end

endmodule
