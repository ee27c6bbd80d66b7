// The work requests of every QP, and the choice of the one that a step looks at.
//
// Each request is kept in two halves. `wqe_ctrl_t` is read in stage 3, for the decision, and
// written in stage 5. The wide `wqe_data_t` is written in stage 1 and read in stage 4, so no stage
// has to carry it. The RAMs leave out what follows from the rest: the MSN, the high bits of the RQMSN,
// and the low byte of the length.
module mrc_requester_send_queue
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps   = 64,
    parameter int Sends = 256
) (
    input logic clk_i,

    input logic  post1_i,
    input step_t step1_i,
    input qp_t   qp1_i,

    input  logic      valid3_i,
    input  step_t     step3_i,
    input  qp_t       qp3_i,
    input  sq_index_t packet_sq_index3_i,  // The request of the picked packet.
    output wqe_ctrl_t wqe4_o,

    input  logic      valid4_i,
    output wqe_data_t wqe_data5_o,

    input logic      accept5_i,
    input wqe_ctrl_t wqe5_i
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
  logic unused_fields;

  always_comb begin
    if (step3_i.kind == StepPost) sq_index3 = qp3_i.tail;
    else if (step3_i.kind != StepSend || qp3_i.ack_retry) sq_index3 = qp3_i.head;
    else sq_index3 = qp3_i.resending ? packet_sq_index3_i : qp3_i.unsent;
  end

  assign address3 = {step3_i.slot[SlotBits-1:0], sq_index3[SqIndexBits-1:0]};

  always_ff @(posedge clk_i) begin
    address4 <= address3;
    address5 <= address4;
    if (valid3_i) begin
      newer_requests4 <= SqIndexBits'(qp3_i.tail - sq_index3 - 1'b1);
      next_msn4 <= qp3_i.msn;
      next_rqmsn4 <= qp3_i.rqmsn;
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
          wr_id: step1_i.post.wr_id,
          local_address: step1_i.post.local_address,
          lkey: step1_i.post.lkey,
          remote_address: step1_i.post.remote_address,
          rkey: step1_i.post.rkey,
          length: step1_i.post.length,
          immediate: step1_i.post.immediate,
          solicited: step1_i.post.solicited
      };

  // A post that will be refused may write too, so long as the entry is free.
  mrc_ram #(.Width($bits(wqe_data5)), .Depth(Qps * Sends)) u_wqe_data (
      .clk_i,
      .write_i(post1_i && qp1_i.tail - qp1_i.head != sq_index_t'(Sends)),
      .write_address_i({step1_i.slot[SlotBits-1:0], qp1_i.tail[SqIndexBits-1:0]}),
      .write_data_i(wqe_data1[$bits(wqe_data_t)-1:8]),
      .read_i(valid4_i),
      .read_address_i(address4),
      .read_data_o(wqe_data5)
  );

  assign wqe_data5_o = {wqe_data5, wqe5_i.last_bytes[7:0]};

  assign unused_fields = ^{step1_i, qp1_i, step3_i, qp3_i, sq_index3, wqe5_i.msn, wqe5_i.rqmsn,
                           wqe_data1.length[7:0]};

endmodule
