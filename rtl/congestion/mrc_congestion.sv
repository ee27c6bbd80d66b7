// NSCC: turns the requester's samples into new windows (docs/design/blocks/congestion.md).
//
// One step runs at a time. A command takes 4 cycles. A sample takes 8, and then 30 for a decrease
// and 30 for an adjustment, where those are due. Its QP is read as the first of these steps begins,
// and written back as the last ends.
module mrc_congestion
  import mrc_codes_pkg::*;
  import mrc_congestion_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_state_trace_pkg::congestion_state_trace_t;
  import mrc_trace_pkg::congestion_trace_t;
#(
    parameter int Qps = 64  // QP slots.
) (
    input logic      clk_i,
    input logic      rst_ni,
    input operands_t operands_i,  // The command's arguments.
    input ticks_t    now_i,

    input  logic     command_valid_i,  // Always QP_RTS.
    output logic     command_ready_o,
    input  command_t command_i,
    input  logic     sample_valid_i,
    output logic     sample_ready_o,
    input  sample_t  sample_i,         // From the requester.

    output logic    window_valid_o,
    input  logic    window_ready_i,
    output window_t window_o,        // A QP's new `cwnd`, for the requester.

    output congestion_trace_t       congestion_trace_o,
    output congestion_state_trace_t congestion_state_trace_o
);

  localparam int SlotBits = $clog2(Qps);
  localparam int WindowDepth = 4;
  localparam cycle_t CommandCycles = 4, SampleCycles = 8, LongCycles = 30;

  step_e step_q, step_d, next_step;
  cycle_t cycle_q, cycle_d, cycles;
  sample_t sample_q;
  ticks_t now_q;
  logic [SlotBits-1:0] slot_q;
  setup_t setup;
  state_t stored, state;
  congestion_action_e action;
  logic [$clog2(WindowDepth+1)-1:0] windows_free;
  logic may_begin, begins, ends, is_current, adjust_due, starts_qp, sample_ends, unused_command;

  // ---- The steps ----

  // Only a sample's last step pushes, so the room that its first found serves them all.
  assign may_begin = step_q == StepNone && windows_free != '0;
  assign command_ready_o = may_begin && command_valid_i;
  assign sample_ready_o = may_begin && sample_valid_i && !command_valid_i;
  assign begins = command_ready_o || sample_ready_o;

  assign cycles =
      step_q == StepCommand ? CommandCycles : step_q == StepSample ? SampleCycles : LongCycles;
  assign ends = cycle_q == cycles - 1'b1;
  assign is_current = sample_q.generation == setup.generation;

  always_comb begin
    next_step = StepNone;
    if (step_q == StepDecrease || step_q == StepSample && is_current) begin
      if (step_q == StepSample && action == CongestionActionDecrease) next_step = StepDecrease;
      else if (adjust_due) next_step = StepAdjust;
    end
  end

  assign starts_qp = ends && step_q == StepCommand;
  assign sample_ends = ends && step_q != StepCommand && is_current && next_step == StepNone;
  assign unused_command = ^{command_i.operation, command_i.is_new, command_i.index >> SlotBits};

  always_comb begin
    step_d  = step_q;
    cycle_d = cycle_q;
    if (ends) begin
      step_d  = next_step;
      cycle_d = '0;
    end else if (begins || step_q != StepNone) begin
      if (begins) step_d = command_ready_o ? StepCommand : StepSample;
      cycle_d = cycle_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      step_q  <= StepNone;
      cycle_q <= '0;
    end else begin
      step_q  <= step_d;
      cycle_q <= cycle_d;
    end
    if (begins) begin
      now_q <= now_i;
      slot_q <= command_ready_o ? command_i.index[SlotBits-1:0] : sample_i.qp[SlotBits-1:0];
      sample_q <= sample_i;
    end
  end

  // ---- The state ----

  // A command holds still until its step has ended, as its operands do.
  mrc_ram #(.Width($bits(setup_t)), .Depth(Qps)) u_setups (
      .clk_i,
      .write_i(starts_qp),
      .write_address_i(slot_q),
      .write_data_i(setup_of(operands_i, command_i.generation)),
      .read_i(sample_ready_o),
      .read_address_i(sample_i.qp[SlotBits-1:0]),
      .read_data_o(setup)
  );

  mrc_ram #(.Width($bits(state_t)), .Depth(Qps)) u_states (
      .clk_i,
      .write_i(starts_qp || sample_ends),
      .write_address_i(slot_q),
      .write_data_i(state),
      .read_i(sample_ready_o),
      .read_address_i(sample_i.qp[SlotBits-1:0]),
      .read_data_o(stored)
  );

  mrc_congestion_datapath u_datapath (
      .clk_i,
      .rst_ni,
      .step_i(step_q),
      .cycle_i(cycle_q),
      .operands_i,
      .now_i(now_q),
      .sample_i(sample_q),
      .setup_i(setup),
      .stored_i(stored),
      .state_o(state),
      .action_o(action),
      .adjust_due_o(adjust_due)
  );

  // ---- Pushes ----

  mrc_queue #(.Width($bits(window_t)), .Depth(WindowDepth)) u_windows (
      .clk_i,
      .rst_ni,
      .push_i (sample_ends && state.cwnd != stored.cwnd),
      .data_i (window_t'{qp: slot_t'(slot_q), generation: setup.generation, cwnd: state.cwnd}),
      .free_o (windows_free),
      .valid_o(window_valid_o),
      .ready_i(window_ready_i),
      .data_o (window_o)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      congestion_trace_o <= '0;
    end else if (sample_ends) begin
      congestion_trace_o <= '{
          valid: 1'b1,
          action: action,
          qp: slot_t'(slot_q),
          cwnd: state.cwnd,
          average: state.avg_delay
      };
    end else begin
      congestion_trace_o <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      congestion_state_trace_o.valid <= 1'b0;
    end else if (starts_qp || sample_ends) begin
      congestion_state_trace_o <= '{
          valid: 1'b1,
          qp: slot_t'(slot_q),
          cwnd: state.cwnd,
          max_wnd: state.max_wnd,
          recovery: state.recovery,
          base_rtt: state.base_rtt,
          avg_delay: state.avg_delay,
          inc_bytes: state.inc_bytes,
          received_bytes: state.received_bytes,
          achieved_bytes: state.achieved_bytes,
          bytes_ignored: state.bytes_ignored,
          bytes_to_ignore: count_t'(state.bytes_to_ignore),
          fi_count: state.fi_count,
          last_adjust_time: state.last_adjust_time,
          last_dec_time: state.last_dec_time,
          has_qa_endtime: state.has_qa_endtime,
          qa_endtime: state.qa_endtime,
          has_saved_cwnd: state.has_saved_cwnd,
          saved_cwnd: state.has_saved_cwnd ? state.saved_cwnd : '0,
          fast_mode: state.fast_mode,
          trigger_qa: state.trigger_qa
      };
    end else begin
      congestion_state_trace_o.valid <= 1'b0;
    end
  end

endmodule
