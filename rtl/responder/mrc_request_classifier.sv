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
    parameter int Regions = 256  // Memory regions.
) (
    input logic          clk_i,
    input logic          rst_ni,
    input region_write_t region_write_i,  // A change to the table of memory regions.

    input  logic     take_i,       // An Accept begins with `request_i`.
    input  request_t request_i,
    input  logic     take_stub_i,  // An Accept begins with `stub_i`.
    input  stub_t    stub_i,
    output request_t request_o,    // Valid from the second cycle.

    input logic       classify_i,       // The Accept's third cycle.
    input context_t   qp_i,
    input psn_t       expected_i,       // cack + 1.
    input logic       seen_i,           // The request's PSN has been received before.
    input logic [5:0] stashed_count_i,  // The immediates that the QP has stashed.

    output request_verdict_e       verdict_o,
    output logic                   failed_o,   // A check failed; `syndrome_o` says which.
    output logic             [7:0] syndrome_o
);

  localparam psn_t HalfPsnSpace = 24'h80_0000;

  logic writable, unused_readable, unused_fields;

  assign unused_fields = ^{
    qp_i.dynamic_mpr, qp_i.mpr, qp_i.sack_gen_threshold, qp_i.trim_nack, qp_i.service_time,
    qp_i.penalty, qp_i.auto_penalty, qp_i.restore_cwnd, qp_i.rx_rcvd_bytes, qp_i.sack_trigger_cnt
  };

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

  psn_t distance;
  logic is_old, is_beyond, is_invalid, is_denied, has_failed, failed_d;
  request_verdict_e verdict_d;

  assign distance = request_o.psn - expected_i;
  assign is_old = distance > HalfPsnSpace;
  assign is_beyond = !is_old && distance[23:7] >= 17'(qp_i.max_mpr);
  assign is_invalid =
      !has_valid_length(request_o.opcode, request_o.length, request_o.dmalen, qp_i.pmtu) ||
      (has_immediate(request_o.opcode) && stashed_count_i >= qp_i.max_wimm_inflight);
  assign is_denied = request_o.length != '0 && !writable;
  assign has_failed = qp_i.failure.valid && qp_i.failure.psn == request_o.psn;

  always_comb begin
    failed_d = 1'b0;
    if (qp_i.state != QpStateRtr || qp_i.generation != request_o.generation) begin
      verdict_d = RequestVerdictNotReady;
    end else if (request_o.opcode == OpProbe) verdict_d = RequestVerdictProbe;
    else if (!pkeys_match(request_o.pkey, qp_i.pkey)) verdict_d = RequestVerdictBadPkey;
    else if (is_beyond) verdict_d = RequestVerdictBeyondWindow;
    else if (request_o.trimmed) verdict_d = RequestVerdictTrimmed;
    else if (is_old || seen_i) verdict_d = RequestVerdictDuplicate;
    else if (has_failed) verdict_d = RequestVerdictRefused;
    else if (qp_i.busy != BusyNo) verdict_d = RequestVerdictBusy;
    else if (request_o.no_buffer) verdict_d = RequestVerdictNoBuffer;
    else if (is_invalid || is_denied) begin
      verdict_d = RequestVerdictRefused;
      failed_d  = 1'b1;
    end else verdict_d = distance == '0 ? RequestVerdictInOrder : RequestVerdictOutOfOrder;
  end

  always_ff @(posedge clk_i) begin
    if (classify_i) begin
      verdict_o  <= verdict_d;
      failed_o   <= failed_d;
      syndrome_o <= is_invalid ? SyndromeInvalidRequest : SyndromeRemoteAccess;
    end
  end

endmodule
