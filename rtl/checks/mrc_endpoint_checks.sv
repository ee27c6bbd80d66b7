// Checks that each endpoint request is dealt with exactly once, and only through QPs that exist.
module mrc_endpoint_checks
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
(
    input logic             clk_i,
    input logic             rst_ni,
    input logic             valid_i,
    input logic             pop_i,
    input logic             is_response_i,
    input logic             resolved_i,     // The request is answered, or given up.
    input logic             borrowed_i,
    input slot_t            qp_i,
    input qp_state_e        state_i,
    input logic      [12:0] qp_limit_i
);

  logic resolved_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || pop_i) resolved_q <= 1'b0;
    else if (resolved_i) resolved_q <= 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      if (pop_i || resolved_i) begin
        JobIsStillQueued :
        assert (valid_i)
        else $error("an endpoint job outlived its entry in the queue");
      end
      if (resolved_i) begin
        AnswersAtMostOnce :
        assert (!resolved_q)
        else $error("an endpoint request was answered twice");
      end
      if (pop_i) begin
        AnswersRequestsAndOnlyThose :
        assert (is_response_i != (resolved_i || resolved_q))
        else $error("an endpoint request was popped unanswered, or a response was answered");
      end
      if (borrowed_i) begin
        BorrowsOnlyFromConnectedQps :
        assert (13'(qp_i) < qp_limit_i && state_i inside {QpStateRtr, QpStateRts})
        else $error("a route was borrowed from a QP that is not connected, or is past QP_LIMIT");
      end
    end
  end

endmodule

bind mrc_endpoint mrc_endpoint_checks u_checks (
    .clk_i,
    .rst_ni,
    .valid_i(endpoint_valid_i),
    .pop_i(endpoint_ready_o),
    .is_response_i(endpoint_i.is_response),
    .resolved_i(answer || direct_step),
    .borrowed_i(announce || matched),
    .qp_i,
    .state_i(context_i.state),
    .qp_limit_i
);
