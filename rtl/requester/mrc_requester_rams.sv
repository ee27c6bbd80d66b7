// The RAMs that hold the requester's state and settings for each QP.
//
// The state is read in stage 0 and the settings in stage 2. Both are written in stage 5.
module mrc_requester_rams
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps = 64  // QP slots.
) (
    input logic clk_i,

    input  logic                   valid0_i,  // A step is in stage 0.
    input  logic [$clog2(Qps)-1:0] slot0_i,
    output qp_t                    qp1_o,

    input  logic                   valid2_i,
    input  logic [$clog2(Qps)-1:0] slot2_i,
    output setup_t                 setup3_o,

    input logic                   valid5_i,
    input logic [$clog2(Qps)-1:0] slot5_i,
    input qp_t                    qp5_i,           // The QP after the step.
    input logic                   store_setup5_i,  // The step is a command.
    input setup_t                 setup5_i
);

  mrc_ram #(.Width($bits(qp_t)), .Depth(Qps)) u_qps (
      .clk_i,
      .write_i(valid5_i),
      .write_address_i(slot5_i),
      .write_data_i(qp5_i),
      .read_i(valid0_i),
      .read_address_i(slot0_i),
      .read_data_o(qp1_o)
  );

  mrc_ram #(.Width($bits(setup_t)), .Depth(Qps)) u_setups (
      .clk_i,
      .write_i(valid5_i && store_setup5_i),
      .write_address_i(slot5_i),
      .write_data_i(setup5_i),
      .read_i(valid2_i),
      .read_address_i(slot2_i),
      .read_data_o(setup3_o)
  );

endmodule
