// The responder's half of trim-NACK: which requests get a NACK, and why (MRC 7.5.3).
//
// A trimmed packet, or *stub*, has only its headers. Its NACK lets the requester send it again a
// round trip later, without waiting for a timer. Packets that the NIC itself could not take are
// NACKed too.
//
// The NACK is combinational from the verdict; its trace event shows in the next cycle.
module mrc_trim_nack_responder
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::stub_trace_t;
(
    input logic  clk_i,
    input logic  rst_ni,
    input logic  trim_nack_i,           // QP_TRIM_NACK.
    input busy_e busy_i,                // QP_BUSY.
    input logic  nack_beyond_window_i,  // NACK_BEYOND_WINDOW.

    input logic             valid_i,     // A request has its verdict.
    input request_verdict_e verdict_i,
    input slot_t            qp_i,
    input psn_t             psn_i,
    input logic             trimmed_i,
    input logic             last_hop_i,  // The last hop trimmed it.

    output logic         nack_o,       // The request gets a NACK.
    output nack_reason_e reason_o,
    output stub_trace_t  stub_trace_o
);

  logic wanted;
  stub_reason_e stub_reason;
  stub_trace_t stub_trace_d;

  always_comb begin
    case (verdict_i)
      RequestVerdictTrimmed: begin
        wanted = trim_nack_i;
        reason_o = last_hop_i ? NackTrimmedLasthop : NackTrimmed;
        stub_reason = last_hop_i ? StubReasonTrimmedLasthop : StubReasonTrimmed;
      end
      RequestVerdictBeyondWindow: begin
        // No iCRC protects the PSN of a trimmed packet.
        wanted = nack_beyond_window_i && !trimmed_i;
        reason_o = NackPsnOorWindow;
        stub_reason = StubReasonPsnOorWindow;
      end
      RequestVerdictBusy: begin
        wanted = 1'b1;
        reason_o = busy_i == BusyNoBitmap ? NackNoBitmap : NackNoResource;
        stub_reason = busy_i == BusyNoBitmap ? StubReasonNoBitmap : StubReasonNoResource;
      end
      default: begin
        wanted = verdict_i == RequestVerdictNoBuffer;
        reason_o = NackNoPktBuffer;
        stub_reason = StubReasonNoPktBuffer;
      end
    endcase
  end

  assign nack_o = valid_i && wanted;

  always_comb begin
    stub_trace_d = '0;
    if (nack_o) stub_trace_d = '{valid: 1'b1, reason: stub_reason, qp: qp_i, psn: psn_i};
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) stub_trace_o <= '0;
    else stub_trace_o <= stub_trace_d;
  end

endmodule
