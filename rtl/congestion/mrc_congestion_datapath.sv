// Works one QP's NSCC state through the cycles of a step (CC-8 to CC-18).
//
// Every product comes from one 24 x 16 multiplier, a cycle before it is used, and both quotients
// from one divider. A sample's cycles are:
//
//      Changes                           Multiplies
//   1  load; count the bytes             penalty x units
//   2  penalty or restore; average       WINDOW_PER_TICK x rtt
//   3  learn                             (TARGET - delay) x units, the *weight*
//   4  quick adapt; choose the action    ALPHA x the weight's low half
//   5  cut, or begin to increase         ALPHA x its high half, FI x units or FI_SCALE x units
//   6  increase
//
// The outputs are final in a step's last cycle.
module mrc_congestion_datapath
  import mrc_codes_pkg::*;
  import mrc_congestion_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
(
    input logic   clk_i,
    input logic   rst_ni,
    input step_e  step_i,  // StepNone in cycle 0 of a command or a sample.
    input cycle_t cycle_i,

    // These inputs hold from cycle 1 of a command or a sample to the end of its last step.
    input operands_t operands_i,
    input ticks_t    now_i,
    input sample_t   sample_i,
    input setup_t    setup_i,
    input state_t    stored_i,

    output state_t             state_o,
    output congestion_action_e action_o,
    output logic               adjust_due_o
);

  localparam cycle_t Load = 1, Penalize = 2, Learn = 3, Choose = 4, Act = 5, Increase = 6;
  // The cycles of the long steps that follow the division.
  localparam cycle_t Divided = 25, Share = 26, Scale = 27, Reduce = 28;

  delay_t delay_q;
  logic [39:0] product_q;
  logic [15:0] factor_q;  // A part of one product that goes into another.
  logic is_sack, is_trim, is_rtt_sack, learns_q, period_over_q, unused_fields;
  cwnd_t bytes, quotient;
  average_t target_average;

  assign is_sack = sample_i.kind == SampleSack;
  assign is_trim = sample_i.kind == SampleTrim;
  assign is_rtt_sack = is_sack && sample_i.rtt != '0;
  assign bytes = is_sack ? {sample_i.amount, 8'd0} : cwnd_t'(sample_i.amount);
  assign target_average = average_t'({setup_i.target_qdelay, 8'd0});
  assign unused_fields = ^{sample_i, setup_i};

  // ---- The divider and the multiplier ----

  mrc_congestion_divider #(.Width($bits(cwnd_t))) u_divider (
      .clk_i,
      .rst_ni,
      .start_i(step_i != StepNone && cycle_i == '0),
      .dividend_i(step_i == StepAdjust ? state_o.inc_bytes :
                                         {9'd0, state_o.avg_delay - target_average, 16'd0}),
      .divisor_i(step_i == StepAdjust ? state_o.cwnd : cwnd_t'(state_o.avg_delay)),
      .quotient_o(quotient)
  );

  always_ff @(posedge clk_i) begin
    if (step_i != StepNone) begin
      automatic logic [23:0] wide = setup_i.alpha;
      automatic logic [15:0] narrow = sample_i.amount;

      case (cycle_i)
        Load: wide = 24'(sample_i.penalty);
        Penalize: {wide, narrow} = {24'(setup_i.window_per_tick), 16'(sample_i.rtt)};
        Learn: wide = 24'(factor_q);
        Choose: narrow = product_q[15:0];
        Act: begin
          if (action_o == CongestionActionFairIncrease) wide = 24'(setup_i.fi);
          else if (action_o == CongestionActionFastIncrease) wide = 24'(setup_i.fi_scale);
          else narrow = factor_q;
        end
        Divided: {wide, narrow} = {quotient, 16'(setup_i.gamma)};
        Scale: {wide, narrow} = {state_o.cwnd, factor_q};
        default: ;
      endcase
      product_q <= 40'(wide) * 40'(narrow);

      case (cycle_i)
        Penalize: factor_q <= 16'(setup_i.target_qdelay) - 16'(delay_q);
        Choose: factor_q <= product_q[31:16];
        Share: begin
          // The excess is at most 2^16 and GAMMA is below 2^8, so the lesser of the two fits.
          automatic logic [16:0] max_share = {9'd256 - 9'(setup_i.max_md_jump), 8'd0};
          factor_q <= 17'(product_q[23:8]) < max_share ? product_q[23:8] : max_share[15:0];
        end
        default: ;
      endcase
    end
  end

  // ---- The penalty's terms, each ready a cycle or more before it is used ----

  logic [25:0] used_cwnd_q;  // The most that the window can have held before this SACK.
  bytes_t packet_q;  // What this SACK reports, up to an `mtu`; 0 if it has a penalty.
  logic [3:0] recovery_left;  // `recovery` once this period has been counted off.
  cwnd_t period_gain_d, period_gain_q;

  assign recovery_left = state_o.recovery - 4'(state_o.recovery != '0);

  always_comb begin
    if (!period_over_q) period_gain_d = '0;
    else if (state_o.recovery == '0) period_gain_d = cwnd_t'(setup_i.eta);
    else period_gain_d = cwnd_t'(packet_q) + (state_o.cwnd >> 1 >> recovery_left[3:2]);
  end

  always_ff @(posedge clk_i) begin
    if (step_i == StepSample) begin
      used_cwnd_q <= 26'(sample_i.inflight) + 26'(bytes) + 26'(setup_i.mtu);
      if (sample_i.penalty != '0) packet_q <= '0;
      else packet_q <= bytes < cwnd_t'(setup_i.mtu) ? bytes_t'(bytes) : setup_i.mtu;
    end
    if (step_i == StepAdjust) period_gain_q <= period_gain_d;
  end

  // ---- The cycles of a sample ----

  task automatic load();
    logic below_base = sample_i.rtt < delay_t'(stored_i.base_rtt);

    learns_q <= below_base && sample_i.rtt != '0;
    if (is_trim) delay_q <= delay_t'(setup_i.base_rtt);
    else delay_q <= below_base ? '0 : sample_i.rtt - delay_t'(stored_i.base_rtt);
    period_over_q <= now_i - stored_i.last_adjust_time >= ticks_t'(setup_i.adjust_period);

    state_o <= stored_i;
    if (sample_i.kind != SampleNack) state_o.bytes_ignored <=
        add_count(stored_i.bytes_ignored, bytes);
    if (is_trim) state_o.trigger_qa <= 1'b1;
    if (is_sack) begin
      state_o.received_bytes <= add_count(stored_i.received_bytes, bytes);
      state_o.achieved_bytes <= add_count(stored_i.achieved_bytes, bytes);
    end
  endtask

  task automatic penalize();
    if (is_sack && sample_i.penalty != '0) begin
      if (!state_o.has_saved_cwnd) state_o.saved_cwnd <= state_o.cwnd;
      state_o.has_saved_cwnd <= 1'b1;
      state_o.recovery <= '1;
      // A unit is 256 bytes, and the penalty is in 1/128.
      state_o.cwnd <= cut(
          state_o.recovery == '0 ? at_most(32'(used_cwnd_q), state_o.cwnd) : state_o.cwnd,
          {product_q[22:0], 1'b0},
          setup_i.mtu
      );
    end else if (is_sack && sample_i.restore && state_o.has_saved_cwnd) begin
      state_o.has_saved_cwnd <= 1'b0;
      state_o.recovery <= '0;
      state_o.cwnd <= at_most(32'(state_o.saved_cwnd), state_o.max_wnd);
    end
    if (is_rtt_sack || is_trim) begin
      state_o.avg_delay <= ewma(state_o.avg_delay, delay_q, setup_i.average_shift);
    end
  endtask

  task automatic update_base_rtt();
    if (learns_q) begin
      state_o.base_rtt <= sample_i.rtt[11:0];
      state_o.max_wnd  <= at_least_mtu(at_most(product_q[31:0], state_o.max_wnd), setup_i.mtu);
    end
  endtask

  task automatic quick_adapt(output logic handled);
    logic ignores =
        (is_trim || sample_i.marked) && state_o.bytes_ignored < count_t'(state_o.bytes_to_ignore);
    logic has_cause = state_o.trigger_qa || delay_q > setup_i.qa_threshold;
    logic is_under_gate =
        state_o.achieved_bytes < count_t'(cwnd_t'(state_o.max_wnd >> setup_i.qa_gate));

    handled = ignores;
    if (!ignores && !(state_o.has_qa_endtime && time_after(state_o.qa_endtime, now_i))) begin
      if (state_o.has_qa_endtime && has_cause && is_under_gate) begin
        state_o.cwnd <= at_least_mtu(cwnd_t'(state_o.achieved_bytes), setup_i.mtu);
        state_o.bytes_to_ignore <= sample_i.inflight;
        state_o.bytes_ignored <= '0;
        state_o.trigger_qa <= 1'b0;
        handled = 1'b1;
      end
      state_o.achieved_bytes <= '0;
      state_o.has_qa_endtime <= 1'b1;
      state_o.qa_endtime <= now_i + ticks_t'(state_o.base_rtt) + ticks_t'(setup_i.target_qdelay);
    end
  endtask

  // The table of marks and delays, for a SACK that has a round trip.
  task automatic choose_by_delay();
    logic is_delayed = delay_q >= delay_t'(setup_i.target_qdelay);
    logic is_undelayed = delay_q < delay_t'(setup_i.fast_delay);
    count_t fi_count = add_count(state_o.fi_count, bytes);
    logic fast_mode = is_undelayed && (state_o.fast_mode || fi_count > count_t'(state_o.cwnd));
    logic may_decrease = state_o.avg_delay > target_average &&
        now_i - state_o.last_dec_time > ticks_t'(state_o.base_rtt);

    if (sample_i.marked && is_delayed) begin
      state_o.fast_mode <= 1'b0;
      state_o.fi_count <= '0;
      action_o <= may_decrease ? CongestionActionDecrease : CongestionActionHold;
    end else if (sample_i.marked || state_o.recovery != '0) begin
      action_o <= CongestionActionHold;
    end else if (is_delayed) begin
      action_o <= CongestionActionFairIncrease;
    end else begin
      state_o.fast_mode <= fast_mode;
      state_o.fi_count <= is_undelayed ? fi_count : '0;
      action_o <= fast_mode ? CongestionActionFastIncrease : CongestionActionProportionalIncrease;
    end
  endtask

  task automatic choose();
    logic handled = 1'b0;

    if (setup_i.qa_enable && (is_rtt_sack || is_trim)) quick_adapt(handled);
    adjust_due_o <= is_rtt_sack && !handled &&
        (period_over_q || state_o.received_bytes > count_t'(setup_i.adjust_bytes));
    if (handled) action_o <= CongestionActionQuickAdapt;
    else if (is_rtt_sack) choose_by_delay();
    else if (is_sack) action_o <= CongestionActionHold;
    else if (is_trim) action_o <= CongestionActionTrim;
    else action_o <= sample_i.kind == SampleNack ? CongestionActionNack : CongestionActionLoss;
  endtask

  task automatic act();
    case (action_o)
      CongestionActionTrim, CongestionActionLoss:
      state_o.cwnd <= cut(state_o.cwnd, bytes, setup_i.mtu);
      CongestionActionQuickAdapt: begin
        state_o.inc_bytes <= '0;
        state_o.received_bytes <= '0;
      end
      CongestionActionProportionalIncrease:
      state_o.inc_bytes <= add_inc_bytes(state_o.inc_bytes, 56'(product_q));
      default: ;
    endcase
  endtask

  task automatic increase();
    case (action_o)
      CongestionActionProportionalIncrease:
      state_o.inc_bytes <= add_inc_bytes(state_o.inc_bytes, {product_q, 16'd0});
      CongestionActionFairIncrease:
      state_o.inc_bytes <= add_inc_bytes(state_o.inc_bytes, 56'({product_q, 8'd0}));
      CongestionActionFastIncrease:
      state_o.cwnd <= at_most(32'(state_o.cwnd) + 32'(product_q[31:4]), state_o.max_wnd);
      default: ;
    endcase
  endtask

  // ---- The ends of the long steps ----

  task automatic decrease();
    state_o.cwnd <= cut(state_o.cwnd, product_q[39:16], setup_i.mtu);
    state_o.last_dec_time <= now_i;
  endtask

  task automatic adjust();
    state_o.cwnd <=
        at_most(32'(state_o.cwnd) + 32'(quotient) + 32'(period_gain_q), state_o.max_wnd);
    if (period_over_q) {state_o.last_adjust_time, state_o.recovery} <= {now_i, recovery_left};
    state_o.inc_bytes <= '0;
    state_o.received_bytes <= '0;
  endtask

  always_ff @(posedge clk_i) begin
    case (step_i)
      StepCommand: state_o <= initial_state(operands_i, now_i);
      StepSample: begin
        case (cycle_i)
          Load: load();
          Penalize: penalize();
          Learn: update_base_rtt();
          Choose: choose();
          Act: act();
          Increase: increase();
          default: ;
        endcase
      end
      StepDecrease: if (cycle_i == Reduce) decrease();
      StepAdjust: if (cycle_i == Divided) adjust();
      default: ;
    endcase
  end

endmodule
