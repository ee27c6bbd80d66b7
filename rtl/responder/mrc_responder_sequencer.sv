// Says which of the responder's steps runs in each cycle.
//
// A command, request, stub or post starts a chain of steps on one QP. In a step's last cycle
// `next_step_i` names the next of the chain. Every step waits to begin until `room_i` is high.
module mrc_responder_sequencer
  import mrc_responder_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,
    input logic room_i,            // The output queues have room for a step.
    input logic placement_room_i,  // Only a request needs room in the placements queue.

    input  logic command_valid_i,
    output logic command_ready_o,
    input  logic request_valid_i,
    output logic request_ready_o,
    input  logic stub_valid_i,
    output logic stub_ready_o,
    input  logic receive_post_valid_i,
    output logic receive_post_ready_o,

    input step_e next_step_i,

    // The step that is in each of these cycles, or StepNone.
    output step_e first_o,
    output step_e second_o,
    output step_e third_o,
    output step_e last_o
);

  step_e step_q, step_d;  // The step in progress, or waiting to begin.
  logic [1:0] cycle_q, cycle_d, last_cycle;
  logic [3:0] waiting;  // The sources that have work, and room for it.
  logic may_start;

  assign may_start = room_i && step_q == StepNone;
  assign waiting =
      {receive_post_valid_i, stub_valid_i, request_valid_i && placement_room_i, command_valid_i};

  mrc_round_robin #(.Sources(4)) u_sources (
      .clk_i,
      .rst_ni,
      .eligible_i(may_start ? waiting : '0),
      .grant_o({receive_post_ready_o, stub_ready_o, request_ready_o, command_ready_o})
  );

  always_comb begin
    if (command_ready_o) first_o = StepCommand;
    else if (request_ready_o || stub_ready_o) first_o = StepAccept;
    else if (receive_post_ready_o) first_o = StepPost;
    else if (room_i && cycle_q == 2'd0) first_o = step_q;
    else first_o = StepNone;
  end

  always_comb begin
    case (step_q)
      StepAdvance: last_cycle = 2'd1;
      StepDeliver, StepReply, StepFlush: last_cycle = 2'd2;
      default: last_cycle = 2'd3;
    endcase
  end

  assign second_o = cycle_q == 2'd1 ? step_q : StepNone;
  assign third_o  = cycle_q == 2'd2 ? step_q : StepNone;
  assign last_o   = cycle_q == last_cycle ? step_q : StepNone;

  always_comb begin
    step_d  = step_q;
    cycle_d = cycle_q;
    if (first_o != StepNone) begin
      step_d  = first_o;
      cycle_d = 2'd1;
    end else if (last_o != StepNone) begin
      step_d  = next_step_i;
      cycle_d = 2'd0;
    end else if (cycle_q != 2'd0) begin
      cycle_d = cycle_q + 2'd1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      step_q  <= StepNone;
      cycle_q <= 2'd0;
    end else begin
      step_q  <= step_d;
      cycle_q <= cycle_d;
    end
  end

endmodule
