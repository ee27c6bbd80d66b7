// The requester's step for QP_RESET, QP_INIT, QP_RTS and QP_ERROR.
package mrc_requester_command_pkg;
  import mrc_regs_pkg::operands_t;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  // The settings that QP_RTS stores.
  function automatic setup_t setup_of(operands_t operands);
    logic learns = operands.qp_fast_loss_age == '1;
    logic unused_operands = ^operands;  // Most are for other blocks.
    return '{
        pmtu_log2: 4'd7 + 4'(operands.qp_pmtu),
        mtu: mtu_of(operands.qp_pmtu, operands.qp_timestamps),
        timestamps: operands.qp_timestamps,
        dynamic_mpr: operands.qp_dynamic_mpr,
        pkey: operands.qp_pkey,
        max_wimm: operands.qp_max_wimm,
        timeout: operands.qp_timeout,
        linear: operands.qp_linear_retries,
        exponential: operands.qp_exponential_retries,
        learns: learns,
        fast_loss_age: learns ? '0 : operands.qp_fast_loss_age,
        fast_loss_gap: operands.qp_fast_loss_gap,
        nscc: operands.qp_nscc,
        peer_sack_threshold: operands.qp_peer_sack_threshold,
        peer_service_time: operands.qp_peer_service_time
    };
  endfunction

  function automatic step_result_t command_step(command_t command, operands_t operands, qp_t qp,
                                                packet_state_t packet);
    step_result_t result = no_change(qp, packet);
    psn_t before_first = operands.qp_sq_psn - 1'b1;
    logic unused_slot = ^command.index;
    logic unused_operands = ^operands;  // Most are for other blocks.

    case (command.operation)
      OperationQpReset: begin
        result.qp = '0;
        result.qp.generation = command.generation;
        if (!command.is_new) {result.qp.listed, result.qp.pages} = {qp.listed, qp.pages};
      end
      OperationQpInit: result.qp.domain = operands.qp_domain;
      OperationQpRts: begin
        result.qp.phase = PhaseRts;
        result.qp.next_psn = operands.qp_sq_psn;
        result.qp.post_psn = operands.qp_sq_psn;
        result.qp.msn = operands.qp_sq_msn;
        result.qp.rqmsn = operands.qp_sq_rqmsn;
        result.qp.cack = before_first;
        result.qp.acked_psn = before_first;
        result.qp.max_sacked_psn = before_first;
        result.qp.cwnd = operands.qp_cwnd;
        result.qp.window = packets_t'({operands.qp_mpr, 7'd0});
        // An eighth of the ACK timeout, which software has set for the network.
        result.qp.rack.spread =
            as_spread(operands.qp_timeout[4] ? '1 : rtt_t'(1) << operands.qp_timeout[3:0]);
      end
      OperationQpError: begin
        result.qp.phase = PhaseError;
        result.list_retire = qp.phase != PhaseError;
      end
      default: ;
    endcase
    return result;
  endfunction

endpackage
