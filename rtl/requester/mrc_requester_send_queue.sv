// The work requests of every QP, and the choice of the one that a step looks at.
//
// Each request is kept in two halves. `wqe_ctrl_t` is read in stage 3, for the decision, and
// written in stage 5. The wide `wqe_data_t` is written in stage 1 and read in stage 4, so no stage
// has to carry it.
module mrc_requester_send_queue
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

  sq_index_t sq_index3;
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
  end

  mrc_ram #(.Width($bits(wqe_ctrl_t)), .Depth(Qps * Sends)) u_wqe_ctrl (
      .clk_i,
      .write_i(accept5_i),
      .write_address_i(address5),
      .write_data_i(wqe5_i),
      .read_i(valid3_i),
      .read_address_i(address3),
      .read_data_o(wqe4_o)
  );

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
  mrc_ram #(.Width($bits(wqe_data_t)), .Depth(Qps * Sends)) u_wqe_data (
      .clk_i,
      .write_i(post1_i && qp1_i.tail - qp1_i.head != sq_index_t'(Sends)),
      .write_address_i({step1_i.slot[SlotBits-1:0], qp1_i.tail[SqIndexBits-1:0]}),
      .write_data_i(wqe_data1),
      .read_i(valid4_i),
      .read_address_i(address4),
      .read_data_o(wqe_data5_o)
  );

  assign unused_fields = ^{step1_i, qp1_i, step3_i, qp3_i, sq_index3};

endmodule
