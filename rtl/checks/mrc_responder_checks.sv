// Checks that a QP's PSNs, counts and stash stay consistent with each other.
module mrc_responder_checks
  import mrc_pkg::*;
#(
    parameter int Window     = 1024,  // The widest PSN window, in packets.
    parameter int Immediates = 32     // Immediates that a QP can stash.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        replies_i,        // A Reply's last cycle.
    input logic        receives_i,       // A packet is received.
    input logic        delivers_i,       // An immediate completes a receive.
    input logic        seen_i,           // The packet's PSN has been received before.
    input logic        busy_i,           // QP_BUSY is set.
    input logic        stashes_i,        // The packet's immediate is stashed.
    input logic [5:0]  stashed_count_i,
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
        ReceivedPsnsLieInTheWindow : assert (span <= 24'(Window))
        else $error("max_rcv_psn is more than a window above cack");
        OutOfOrderCountFitsTheSpan :
        assert (24'(rx_ooo_count_i) <= span && (rx_ooo_count_i == '0) == (span == '0))
        else $error("rx_ooo_count disagrees with the span from cack to max_rcv_psn");
        SackBitmapLiesInTheWindow : assert (sack_offset_i <= 16'(Window - 64))
        else $error("A SACK's bitmap reaches past the window (SACK-6)");
      end
      if (receives_i) begin
        NoPsnIsReceivedTwice : assert (!seen_i)
        else $error("A PSN that had already arrived was received again");
        ABusyQpReceivesNothing : assert (!busy_i)
        else $error("A busy QP received a packet");
      end
      if (stashes_i)
        StashNeverOverflows : assert (stashed_count_i < 6'(Immediates))
        else $error("An immediate was added to a full stash");
      if (delivers_i)
        DeliversOnlyWhatWasStashed : assert (stashed_count_i != '0)
        else $error("An immediate was delivered from an empty stash");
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
