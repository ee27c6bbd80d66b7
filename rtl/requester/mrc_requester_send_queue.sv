// The work requests of every QP, and the choice of the one that a step looks at.
//
// Each request is kept in two halves. `wqe_ctrl_t` is read in stage 3, for the decision, and
// written in stage 5. The wide `wqe_data_t` is written in stage 1 and read in stage 4, so no stage
// has to carry it. The RAMs leave out what follows from the rest: the MSN, the high bits of the
// RQMSN, and the low byte of the length.
module mrc_requester_send_queue
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps   = 64,  // QP slots.
    parameter int Sends = 256  // Requests in a send queue.
) (
    input logic clk_i,

    input logic                   post1_i,     // The step in stage 1 posts `request1_i`.
    input logic [$clog2(Qps)-1:0] slot1_i,
    input post_t                  request1_i,
    input sq_index_t              head1_i,     // The QP's oldest request.
    input sq_index_t              tail1_i,     // Where its next request goes.

    input  logic                   valid3_i,
    input  step_e                  kind3_i,
    input  logic [$clog2(Qps)-1:0] slot3_i,
    input  sq_index_t              head3_i,             // The QP's state, down to `rqmsn3_i`.
    input  sq_index_t              unsent3_i,
    input  sq_index_t              tail3_i,
    input  logic                   ack_retry3_i,
    input  logic                   resending3_i,
    input  logic [15:0]            msn3_i,
    input  logic [15:0]            rqmsn3_i,
    input  sq_index_t              packet_sq_index3_i,  // The request of the picked packet.
    output wqe_ctrl_t              wqe4_o,

    input  logic      valid4_i,
    output wqe_data_t wqe_data5_o,

    input logic      accept5_i,  // The post is accepted: store `wqe5_i`.
    input wqe_ctrl_t wqe5_i      // The step's request.
);

  localparam int SlotBits = $clog2(Qps);
  localparam int SqIndexBits = $clog2(Sends);

  // Tells apart the RQMSNs of a full send queue and of the next request.
  localparam int RqmsnBits = SqIndexBits + 1;

  typedef struct packed {
    psn_t first_psn;
    psn_t last_psn;
    bytes_t last_bytes;
    logic has_immediate;
    logic signalled;
    completion_status_e fault;
    logic [RqmsnBits-1:0] rqmsn;
  } stored_ctrl_t;

  sq_index_t sq_index3;
  stored_ctrl_t stored4, stored5;
  logic [SqIndexBits-1:0] newer_requests4;  // The requests posted after the one that is read.
  logic [15:0] next_msn4, next_rqmsn4;
  logic [$bits(wqe_data_t)-9:0] wqe_data5;
  logic [SlotBits+SqIndexBits-1:0] address3, address4, address5;
  wqe_data_t wqe_data1;
  logic unused_bits;

  always_comb begin
    if (kind3_i == StepPost) sq_index3 = tail3_i;
    else if (kind3_i != StepSend || ack_retry3_i) sq_index3 = head3_i;
    else sq_index3 = resending3_i ? packet_sq_index3_i : unsent3_i;
  end

  assign address3 = {slot3_i, sq_index3[SqIndexBits-1:0]};

  always_ff @(posedge clk_i) begin
    address4 <= address3;
    address5 <= address4;
    if (valid3_i) begin
      newer_requests4 <= SqIndexBits'(tail3_i - sq_index3 - 1'b1);
      next_msn4 <= msn3_i;
      next_rqmsn4 <= rqmsn3_i;
    end
  end

  assign stored5 = '{
          first_psn: wqe5_i.first_psn,
          last_psn: wqe5_i.last_psn,
          last_bytes: wqe5_i.last_bytes,
          has_immediate: wqe5_i.has_immediate,
          signalled: wqe5_i.signalled,
          fault: wqe5_i.fault,
          rqmsn: wqe5_i.rqmsn[RqmsnBits-1:0]
      };

  mrc_ram #(.Width($bits(stored_ctrl_t)), .Depth(Qps * Sends)) u_wqe_ctrl (
      .clk_i,
      .write_i(accept5_i),
      .write_address_i(address5),
      .write_data_i(stored5),
      .read_i(valid3_i),
      .read_address_i(address3),
      .read_data_o(stored4)
  );

  assign wqe4_o = '{
          first_psn: stored4.first_psn,
          last_psn: stored4.last_psn,
          last_bytes: stored4.last_bytes,
          has_immediate: stored4.has_immediate,
          signalled: stored4.signalled,
          fault: stored4.fault,
          msn: next_msn4 - 16'(newer_requests4) - 1'b1,
          rqmsn: next_rqmsn4 - 16'(RqmsnBits'(next_rqmsn4[RqmsnBits-1:0] - stored4.rqmsn))
      };

  assign wqe_data1 = '{
          wr_id: request1_i.wr_id,
          local_address: request1_i.local_address,
          lkey: request1_i.lkey,
          remote_address: request1_i.remote_address,
          rkey: request1_i.rkey,
          length: request1_i.length,
          immediate: request1_i.immediate,
          solicited: request1_i.solicited
      };

  // A post that will be refused may write too, so long as the entry is free.
  mrc_ram #(.Width($bits(wqe_data5)), .Depth(Qps * Sends)) u_wqe_data (
      .clk_i,
      .write_i(post1_i && tail1_i - head1_i != sq_index_t'(Sends)),
      .write_address_i({slot1_i, tail1_i[SqIndexBits-1:0]}),
      .write_data_i(wqe_data1[$bits(wqe_data_t)-1:8]),
      .read_i(valid4_i),
      .read_address_i(address4),
      .read_data_o(wqe_data5)
  );

  assign wqe_data5_o = {wqe_data5, wqe5_i.last_bytes[7:0]};

  assign unused_bits = ^{
    request1_i.qp, request1_i.has_immediate, request1_i.signalled, wqe_data1.length[7:0],
    sq_index3[$bits(sq_index_t)-1:SqIndexBits], wqe5_i.msn, wqe5_i.rqmsn[15:RqmsnBits]
  };

endmodule
