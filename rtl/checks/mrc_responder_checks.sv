// Checks that a QP's PSNs, counts and stash stay consistent with each other.
module mrc_responder_checks
  import mrc_pkg::*;
#(
    parameter int Window     = 1024,
    parameter int Immediates = 32
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        replies_i,
    input logic        receives_i,
    input logic        delivers_i,
    input logic        seen_i,
    input logic        busy_i,
    input logic        stashes_i,
    input logic [ 5:0] stashed_count_i,
    input psn_t        cack_i,
    input psn_t        max_rcv_psn_i,
    input logic [14:0] rx_ooo_count_i,
    input logic [15:0] sack_offset_i
);

  psn_t span;

  assign span = max_rcv_psn_i - cack_i;

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      if (replies_i) begin
        ReceivedPsnsLieInTheWindow : assert (span <= 24'(Window));
        OutOfOrderCountFitsTheSpan :
        assert (24'(rx_ooo_count_i) <= span && (rx_ooo_count_i == '0) == (span == '0));
        SackBitmapLiesInTheWindow : assert (sack_offset_i <= 16'(Window - 64));  // SACK-6.
      end
      if (receives_i) begin
        NoPsnIsReceivedTwice : assert (!seen_i);
        ABusyQpReceivesNothing : assert (!busy_i);
      end
      if (stashes_i) StashNeverOverflows : assert (stashed_count_i < 6'(Immediates));
      if (delivers_i) DeliversOnlyWhatWasStashed : assert (stashed_count_i != '0);
    end
  end

endmodule

bind mrc_responder mrc_responder_checks #(.Window(Window), .Immediates(Immediates)) u_checks (
    .clk_i,
    .rst_ni,
    .replies_i(last == StepReply),
    .receives_i(receives),
    .delivers_i(delivers),
    .seen_i(seen),
    .busy_i(qp.busy != mrc_codes_pkg::BusyNo),
    .stashes_i(receives && mrc_rx_pkg::has_immediate(request.opcode)),
    .stashed_count_i(stashed_count),
    .cack_i(sack_state.cack),
    .max_rcv_psn_i(u_reorder_buffer.state_q.max_rcv_psn),
    .rx_ooo_count_i(sack_state.rx_ooo_count),
    .sack_offset_i(sack_state.sack_offset)
);
