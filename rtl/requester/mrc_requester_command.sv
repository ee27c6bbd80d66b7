// The step for QP_RESET, QP_RTS and QP_ERROR. Combinational.
module mrc_requester_command
  import mrc_regs_pkg::operands_t;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  command_t  command_i,
    input  operands_t operands_i,
    input  qp_t       qp_i,
    input  setup_t    setup_i,
    input  subject_t  subject_i,
    output setup_t    setup_o,
    output effect_t   effect_o
);

  logic [3:0] pmtu_log2;
  psn_t before_first;
  logic unused_fields;

  assign pmtu_log2 = 4'd7 + 4'(operands_i.qp_pmtu);
  assign before_first = operands_i.qp_sq_psn - 1'b1;

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    setup_o  = setup_i;
    case (command_i.operation)
      OperationQpReset: begin
        setup_o = '0;
        effect_o.qp = '0;
        effect_o.qp.generation = command_i.generation;
        if (!command_i.is_new) effect_o.qp.listed = qp_i.listed;
      end
      OperationQpRts: begin
        setup_o = '{
            pmtu_log2: pmtu_log2,
            mtu: mtu_of(operands_i.qp_pmtu, operands_i.qp_timestamps),
            timestamps: operands_i.qp_timestamps,
            dynamic_mpr: operands_i.qp_dynamic_mpr,
            pkey: operands_i.qp_pkey,
            max_wimm: operands_i.qp_max_wimm,
            timeout: operands_i.qp_timeout,
            linear: operands_i.qp_linear_retries,
            exponential: operands_i.qp_exponential_retries,
            fast_loss_age: operands_i.qp_fast_loss_age,
            fast_loss_gap: operands_i.qp_fast_loss_gap,
            nscc: operands_i.qp_nscc,
            peer_sack_threshold: operands_i.qp_peer_sack_threshold,
            peer_service_time: operands_i.qp_peer_service_time
        };
        effect_o.qp.phase = PhaseRts;
        effect_o.qp.next = operands_i.qp_sq_psn;
        effect_o.qp.post_psn = operands_i.qp_sq_psn;
        effect_o.qp.msn = operands_i.qp_sq_msn;
        effect_o.qp.rqmsn = operands_i.qp_sq_rqmsn;
        effect_o.qp.cack = before_first;
        effect_o.qp.acked = before_first;
        effect_o.qp.highest = before_first;
        effect_o.qp.cwnd = operands_i.qp_cwnd;
        effect_o.qp.window = packets_t'({operands_i.qp_mpr, 7'd0});
      end
      OperationQpError: begin
        effect_o.qp.phase = PhaseError;
        effect_o.list_retire = qp_i.phase != PhaseError;
      end
      default: ;
    endcase
  end

  assign unused_fields = ^{command_i, operands_i};

endmodule
