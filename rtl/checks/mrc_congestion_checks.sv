// Checks the state that NSCC writes back against the state that it read.
module mrc_congestion_checks
  import mrc_codes_pkg::*;
  import mrc_congestion_pkg::*;
(
    input logic               clk_i,
    input logic               rst_ni,
    input logic               sample_ends_i,  // A sample's last step ends.
    input step_e              step_i,
    input congestion_action_e action_i,
    input setup_t             setup_i,
    input state_t             before_i,
    input state_t             after_i
);

  logic unused_fields;

  assign unused_fields = ^{setup_i, before_i, after_i};

  always_ff @(posedge clk_i) begin
    if (rst_ni && sample_ends_i) begin
      CwndHoldsAPacket : assert (after_i.cwnd >= cwnd_t'(setup_i.mtu));
      MaxWndHoldsAPacket : assert (after_i.max_wnd >= cwnd_t'(setup_i.mtu));
      MaxWndNeverRises : assert (after_i.max_wnd <= before_i.max_wnd);
      BaseRttNeverRises : assert (after_i.base_rtt <= before_i.base_rtt);
      CwndNeverRisesPastMaxWnd :
      assert (after_i.cwnd <= before_i.cwnd || after_i.cwnd <= before_i.max_wnd);
      if (step_i == StepAdjust)
        AdjustmentKeepsToMaxWnd : assert (after_i.cwnd <= after_i.max_wnd);
      if (action_i inside {CongestionActionTrim, CongestionActionNack, CongestionActionLoss})
        LossNeverRaisesCwnd : assert (after_i.cwnd <= before_i.cwnd);
    end
  end

endmodule

bind mrc_congestion mrc_congestion_checks u_checks (
    .clk_i,
    .rst_ni,
    .sample_ends_i(sample_ends),
    .step_i(step_q),
    .action_i(action),
    .setup_i(setup),
    .before_i(stored),
    .after_i(state)
);
