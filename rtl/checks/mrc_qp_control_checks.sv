// Checks that qp_control does one job at a time, and that engines take only what it offers.
module mrc_qp_control_checks #(
    parameter int Qps = 64  // QP slots.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        command_busy_i,
    input logic        command_done_o,
    input logic [ 2:0] report_ready_o,
    input logic [ 3:0] command_valid_o,
    input logic [ 3:0] command_ready_i,
    input logic [12:0] qp_limit_o
);

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      if (command_done_o)
        OnlyACommandInProgressEnds : assert (command_busy_i)
        else $error("a command ended while none was in progress");
      if (command_valid_o != '0)
        NoJobBeginsOrEndsDuringAnOffer : assert (!command_done_o && report_ready_o == '0)
        else $error("a job began or ended while an engine had yet to take a command");
      EnginesBeginOnlyOfferedCommands : assert ((command_ready_i & ~command_valid_o) == '0)
      else $error("an engine took a command that it was not offered");
      QpLimitStaysWithinTheSlots : assert (int'(qp_limit_o) <= Qps)
      else $error("QP_LIMIT is above the number of slots");
    end
  end

endmodule

bind mrc_qp_control mrc_qp_control_checks #(.Qps(Qps)) u_checks (.*);
