// Gives a request its verdict (RSP-2, RSP-3), and checks a new packet's size and region.
//
// It takes the request in the first cycle of an Accept, its QP's context from the second, and the
// rest in the third. Its outputs hold from the fourth until the next Accept's.
module mrc_request_classifier
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_responder_pkg::*;
  import mrc_rx_pkg::has_immediate;
#(
    parameter int Regions = 256
) (
    input logic          clk_i,
    input logic          rst_ni,
    input region_write_t region_write_i,

    input  logic     take_i,
    input  request_t request_i,
    input  logic     take_stub_i,
    input  stub_t    stub_i,
    output request_t request_o,  // Valid from the second cycle.

    input logic           classify_i,
    input context_t       qp_i,
    input psn_t           expected_i,
    input logic           seen_i,
    input logic     [5:0] stashed_count_i,

    output request_verdict_e       verdict_o,
    output logic                   failed_o,   // A check failed; `syndrome_o` says which.
    output logic             [7:0] syndrome_o
);

  localparam psn_t HalfPsnSpace = 24'h80_0000;

  logic writable, unused_readable, unused_qp;

  assign unused_qp = ^qp_i;

  mrc_regions #(.Regions(Regions)) u_regions (
      .clk_i,
      .rst_ni,
      .write_i(region_write_i),
      .check_i(take_i),
      .key_i(request_i.rkey),
      .address_i(request_i.va),
      .length_i(32'(request_i.length)),
      .domain_i(qp_i.domain),
      .readable_o(unused_readable),
      .writable_o(writable)
  );

  always_ff @(posedge clk_i) begin
    if (take_i) request_o <= request_i;
    if (take_stub_i) request_o <= request_of(stub_i);
  end

  always_ff @(posedge clk_i) begin
    if (classify_i) begin
      automatic psn_t distance = request_o.psn - expected_i;
      automatic logic is_old = distance > HalfPsnSpace;
      automatic logic is_beyond = !is_old && distance[23:7] >= 17'(qp_i.max_mpr);
      automatic logic is_invalid =
          !has_valid_length(request_o.opcode, request_o.length, request_o.dmalen, qp_i.pmtu) ||
          (has_immediate(request_o.opcode) && stashed_count_i >= qp_i.max_wimm_inflight);
      automatic logic is_denied = request_o.length != '0 && !writable;
      automatic logic has_failed = qp_i.failure.valid && qp_i.failure.psn == request_o.psn;

      failed_o   <= 1'b0;
      syndrome_o <= is_invalid ? SyndromeInvalidRequest : SyndromeRemoteAccess;
      if (qp_i.state != QpStateRtr || qp_i.generation != request_o.generation) begin
        verdict_o <= RequestVerdictNotReady;
      end else if (request_o.opcode == OpProbe) verdict_o <= RequestVerdictProbe;
      else if (!pkeys_match(request_o.pkey, qp_i.pkey)) verdict_o <= RequestVerdictBadPkey;
      else if (is_beyond) verdict_o <= RequestVerdictBeyondWindow;
      else if (request_o.trimmed) verdict_o <= RequestVerdictTrimmed;
      else if (is_old || seen_i) verdict_o <= RequestVerdictDuplicate;
      else if (has_failed) verdict_o <= RequestVerdictRefused;
      else if (qp_i.busy != BusyNo) verdict_o <= RequestVerdictBusy;
      else if (request_o.no_buffer) verdict_o <= RequestVerdictNoBuffer;
      else if (is_invalid || is_denied) begin
        verdict_o <= RequestVerdictRefused;
        failed_o  <= 1'b1;
      end else verdict_o <= distance == '0 ? RequestVerdictInOrder : RequestVerdictOutOfOrder;
    end
  end

endmodule
