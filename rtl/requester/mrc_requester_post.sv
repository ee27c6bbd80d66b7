// The step that takes a work request and gives it its PSNs (REQ-2, REQ-5). Combinational.
//
// A faulty request is accepted all the same. It fails when its turn comes, so that the requests
// before it can still succeed.
module mrc_requester_post
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Sends = 256
) (
    input  post_t    post_i,
    input  logic     readable_i,  // Its region holds its payload.
    input  qp_t      qp_i,
    input  setup_t   setup_i,
    input  subject_t subject_i,
    output work_t    work_o,
    output effect_t  effect_o
);

  localparam logic [31:0] LongestMessage = 32'd1 << 30;

  logic too_long, empty, unused_fields;
  logic [29:0] last_byte;
  psn_t further_packets;
  bytes_t last_byte_in_packet;

  assign too_long = post_i.length > LongestMessage;
  assign empty = post_i.length == '0;
  assign last_byte = post_i.length[29:0] - 1'b1;
  assign further_packets = too_long || empty ? '0 : psn_t'(last_byte >> setup_i.pmtu_log2);
  assign last_byte_in_packet = bytes_t'(last_byte) & ~({13{1'b1}} << setup_i.pmtu_log2);

  always_comb begin
    work_o.first_psn = qp_i.post_psn;
    work_o.last_psn = qp_i.post_psn + further_packets;
    work_o.last_bytes = empty ? '0 : last_byte_in_packet + 1'b1;
    work_o.has_immediate = post_i.has_immediate;
    work_o.signalled = post_i.signalled;
    work_o.msn = qp_i.msn;
    work_o.rqmsn = qp_i.rqmsn;
    if (too_long) work_o.fault = CompletionStatusLocLenErr;
    else if (post_i.has_immediate && setup_i.max_wimm == '0)
      work_o.fault = CompletionStatusLocQpOpErr;
    else if (!empty && !readable_i) work_o.fault = CompletionStatusLocProtErr;
    else work_o.fault = CompletionStatusSuccess;
  end

  always_comb begin
    effect_o = no_effect(qp_i, subject_i);
    effect_o.result = 1'b1;
    effect_o.trace = traced(RequesterActionRefused);
    if (qp_i.phase == PhaseReset) begin
      effect_o.result_status = PostStatusBadState;
    end else if (qp_i.tail - qp_i.head == place_t'(Sends)) begin
      effect_o.result_status = PostStatusFull;
    end else begin
      effect_o.result_status = PostStatusAccepted;
      effect_o.trace = traced(RequesterActionPosted);
      effect_o.qp.tail = qp_i.tail + 1'b1;
      effect_o.qp.post_psn = qp_i.post_psn + further_packets + 1'b1;
      effect_o.qp.msn = qp_i.msn + 1'b1;
      effect_o.qp.rqmsn = qp_i.rqmsn + 16'(post_i.has_immediate);
      effect_o.list_retire = qp_i.phase == PhaseError;
    end
  end

  assign unused_fields = ^{post_i, setup_i};

endmodule
