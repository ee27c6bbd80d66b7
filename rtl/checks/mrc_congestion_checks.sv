// Checks the state that NSCC writes back against the state that it read.
module mrc_congestion_checks
  import mrc_codes_pkg::*;
  import mrc_congestion_pkg::*;
  import mrc_pkg::bytes_t;
(
    input logic               clk_i,
    input logic               rst_ni,
    input logic               sample_ends_i,  // A sample's last step ends.
    input step_e              step_i,
    input congestion_action_e action_i,
    input bytes_t             mtu_i,

    // The state that was read.
    input cwnd_t       old_cwnd_i,
    input cwnd_t       old_max_wnd_i,
    input logic [11:0] old_base_rtt_i,

    // The state that is written back.
    input cwnd_t       new_cwnd_i,
    input cwnd_t       new_max_wnd_i,
    input logic [11:0] new_base_rtt_i
);

  always_ff @(posedge clk_i) begin
    if (rst_ni && sample_ends_i) begin
      CwndHoldsAPacket : assert (new_cwnd_i >= cwnd_t'(mtu_i))
      else $error("cwnd fell below the MTU");
      MaxWndHoldsAPacket : assert (new_max_wnd_i >= cwnd_t'(mtu_i))
      else $error("max_wnd fell below the MTU");
      MaxWndNeverRises : assert (new_max_wnd_i <= old_max_wnd_i)
      else $error("A sample raised max_wnd");
      BaseRttNeverRises : assert (new_base_rtt_i <= old_base_rtt_i)
      else $error("A sample raised base_rtt");
      CwndNeverRisesPastMaxWnd : assert (new_cwnd_i <= old_cwnd_i || new_cwnd_i <= old_max_wnd_i)
      else $error("cwnd rose past max_wnd");
      if (step_i == StepAdjust)
        AdjustmentKeepsToMaxWnd : assert (new_cwnd_i <= new_max_wnd_i)
        else $error("An adjustment left cwnd above max_wnd");
      if (action_i inside {CongestionActionTrim, CongestionActionNack, CongestionActionLoss})
        LossNeverRaisesCwnd : assert (new_cwnd_i <= old_cwnd_i)
        else $error("A trim, NACK or loss raised cwnd");
    end
  end

endmodule

bind mrc_congestion mrc_congestion_checks u_checks (
    .clk_i,
    .rst_ni,
    .sample_ends_i(sample_ends),
    .step_i(step_q),
    .action_i(action),
    .mtu_i(setup.mtu),
    .old_cwnd_i(stored.cwnd),
    .old_max_wnd_i(stored.max_wnd),
    .old_base_rtt_i(stored.base_rtt),
    .new_cwnd_i(state.cwnd),
    .new_max_wnd_i(state.max_wnd),
    .new_base_rtt_i(state.base_rtt)
);
