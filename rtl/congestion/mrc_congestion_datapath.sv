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
    input state_t    stored_i,    // The QP's state before the sample.

    output state_t             state_o,
    output congestion_action_e action_o,
    output logic               adjust_due_o  // An adjustment must follow the sample.
);

  localparam cycle_t Load = 1, Penalize = 2, Learn = 3, Choose = 4, Act = 5, Increase = 6;
  // The cycles of the long steps that follow the division.
  localparam cycle_t Divided = 25, Scale = 27, Reduce = 28;

  state_t state_d;
  congestion_action_e action_d;
  delay_t delay_d, delay_q;
  logic is_sack, is_trim, is_rtt_sack, is_below_base, learns_q, period_over_q, unused_fields;
  cwnd_t bytes, quotient;
  average_t target_average;

  assign is_sack = sample_i.kind == SampleSack;
  assign is_trim = sample_i.kind == SampleTrim;
  assign is_rtt_sack = is_sack && sample_i.rtt != '0;
  assign bytes = is_sack ? {sample_i.amount, 8'd0} : cwnd_t'(sample_i.amount);
  assign target_average = average_t'({setup_i.target_qdelay, 8'd0});
  assign unused_fields = ^{sample_i.qp, sample_i.generation, setup_i.generation};

  // ---- The sample's queueing delay ----

  assign is_below_base = sample_i.rtt < delay_t'(stored_i.base_rtt);
  assign delay_d = is_trim ? delay_t'(setup_i.base_rtt) :
      is_below_base ? '0 : sample_i.rtt - delay_t'(stored_i.base_rtt);

  always_ff @(posedge clk_i) begin
    if (step_i == StepSample && cycle_i == Load) begin
      delay_q <= delay_d;
      learns_q <= is_below_base && sample_i.rtt != '0;
      period_over_q <= now_i - stored_i.last_adjust_time >= ticks_t'(setup_i.adjust_period);
    end
  end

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

  // The multiplier has a whole cycle, so each factor is chosen in the cycle before.
  logic [23:0] wide_d, wide_q, wide;
  logic [15:0] narrow_d, narrow_q, narrow;
  logic [16:0] max_share;
  logic [39:0] product_q;
  logic is_first_q, takes_weight_q, takes_quotient_q;

  // The excess is at most 2^16 and GAMMA is below 2^8, so the lesser of the two fits 16 bits.
  assign max_share = {9'd256 - 9'(setup_i.max_md_jump), 8'd0};

  always_comb begin
    {wide_d, narrow_d} = {setup_i.alpha, sample_i.amount};
    case (cycle_i + 1'b1)
      Penalize: {wide_d, narrow_d} = {24'(setup_i.window_per_tick), 16'(sample_i.rtt)};
      Learn: wide_d = {8'd0, 16'(setup_i.target_qdelay) - 16'(delay_q)};
      Act: begin
        if (action_d == CongestionActionFairIncrease) wide_d = 24'(setup_i.fi);
        else if (action_d == CongestionActionFastIncrease) wide_d = 24'(setup_i.fi_scale);
        else narrow_d = product_q[31:16];
      end
      Divided: narrow_d = 16'(setup_i.gamma);
      Scale: begin
        wide_d   = state_o.cwnd;
        narrow_d = 17'(product_q[23:8]) < max_share ? product_q[23:8] : max_share[15:0];
      end
      default: ;
    endcase

    // These factors exist only in the cycle of their product.
    wide   = is_first_q ? 24'(sample_i.penalty) : takes_quotient_q ? quotient : wide_q;
    narrow = is_first_q ? sample_i.amount : takes_weight_q ? product_q[15:0] : narrow_q;
  end

  always_ff @(posedge clk_i) begin
    is_first_q <= cycle_i == Load - 1'b1;
    takes_weight_q <= cycle_i == Choose - 1'b1;
    takes_quotient_q <= cycle_i == Divided - 1'b1;
    if (step_i != StepNone) begin
      {wide_q, narrow_q} <= {wide_d, narrow_d};
      product_q <= 40'(wide) * 40'(narrow);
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

  // ---- The choice of action. Its comparisons are made a cycle ahead ----

  logic runs_qa, qa_ignores, qa_period_ends, qa_resets, is_handled, by_delay, adjust_due_d;
  logic is_delayed_q, is_undelayed_q, fills_cwnd_q, fast_mode, may_decrease;
  count_t fi_count;

  assign fi_count = add_count(state_o.fi_count, bytes);

  always_ff @(posedge clk_i) begin
    if (step_i == StepSample && cycle_i == Learn) begin
      is_delayed_q   <= delay_q >= delay_t'(setup_i.target_qdelay);
      is_undelayed_q <= delay_q < delay_t'(setup_i.fast_delay);
      fills_cwnd_q   <= fi_count > count_t'(state_o.cwnd);
    end
  end

  always_comb begin
    runs_qa = setup_i.qa_enable && (is_rtt_sack || is_trim);
    qa_ignores = runs_qa && (is_trim || sample_i.marked) &&
        state_o.bytes_ignored < count_t'(state_o.bytes_to_ignore);
    qa_period_ends = runs_qa && !qa_ignores &&
        !(state_o.has_qa_endtime && time_after(state_o.qa_endtime, now_i));
    qa_resets = qa_period_ends && state_o.has_qa_endtime &&
        (state_o.trigger_qa || delay_q > setup_i.qa_threshold) &&
        state_o.achieved_bytes < count_t'(cwnd_t'(state_o.max_wnd >> setup_i.qa_gate));
    is_handled = qa_ignores || qa_resets;
    by_delay = is_rtt_sack && !is_handled;

    fast_mode = is_undelayed_q && (state_o.fast_mode || fills_cwnd_q);
    may_decrease = state_o.avg_delay > target_average &&
        now_i - state_o.last_dec_time > ticks_t'(state_o.base_rtt);
    adjust_due_d =
        by_delay && (period_over_q || state_o.received_bytes > count_t'(setup_i.adjust_bytes));

    if (is_handled) action_d = CongestionActionQuickAdapt;
    else if (is_trim) action_d = CongestionActionTrim;
    else if (sample_i.kind == SampleNack) action_d = CongestionActionNack;
    else if (!is_sack) action_d = CongestionActionLoss;
    else if (!is_rtt_sack) action_d = CongestionActionHold;
    else if (sample_i.marked && is_delayed_q && may_decrease) action_d = CongestionActionDecrease;
    else if (sample_i.marked || state_o.recovery != '0) action_d = CongestionActionHold;
    else if (is_delayed_q) action_d = CongestionActionFairIncrease;
    else if (fast_mode) action_d = CongestionActionFastIncrease;
    else action_d = CongestionActionProportionalIncrease;
  end

  always_ff @(posedge clk_i) begin
    if (step_i == StepSample && cycle_i == Choose) begin
      action_o <= action_d;
      adjust_due_o <= adjust_due_d;
    end
  end

  // ---- The state ----

  always_comb begin
    state_d = state_o;
    if (step_i == StepCommand) state_d = initial_state(operands_i, now_i);

    if (step_i == StepSample) begin
      case (cycle_i)
        Load: begin
          state_d = stored_i;
          if (sample_i.kind != SampleNack) begin
            state_d.bytes_ignored = add_count(stored_i.bytes_ignored, bytes);
          end
          if (is_trim) state_d.trigger_qa = 1'b1;
          if (is_sack) begin
            state_d.received_bytes = add_count(stored_i.received_bytes, bytes);
            state_d.achieved_bytes = add_count(stored_i.achieved_bytes, bytes);
          end
        end

        Penalize: begin
          if (is_sack && sample_i.penalty != '0) begin
            if (!state_o.has_saved_cwnd) state_d.saved_cwnd = state_o.cwnd;
            state_d.has_saved_cwnd = 1'b1;
            state_d.recovery = '1;
            // A unit is 256 bytes, and the penalty is in 1/128.
            state_d.cwnd = cut(
                state_o.recovery == '0 ? at_most(32'(used_cwnd_q), state_o.cwnd) : state_o.cwnd,
                {product_q[22:0], 1'b0},
                setup_i.mtu
            );
          end else if (is_sack && sample_i.restore && state_o.has_saved_cwnd) begin
            state_d.has_saved_cwnd = 1'b0;
            state_d.recovery = '0;
            state_d.cwnd = at_most(32'(state_o.saved_cwnd), state_o.max_wnd);
          end
          if (is_rtt_sack || is_trim) begin
            state_d.avg_delay = ewma(state_o.avg_delay, delay_q, setup_i.average_shift);
          end
        end

        Learn: begin
          if (learns_q) begin
            state_d.base_rtt = sample_i.rtt[11:0];
            state_d.max_wnd = at_least_mtu(at_most(product_q[31:0], state_o.max_wnd), setup_i.mtu);
          end
        end

        Choose: begin
          if (qa_resets) begin
            state_d.cwnd = at_least_mtu(cwnd_t'(state_o.achieved_bytes), setup_i.mtu);
            state_d.bytes_to_ignore = sample_i.inflight;
            state_d.bytes_ignored = '0;
            state_d.trigger_qa = 1'b0;
          end
          if (qa_period_ends) begin
            state_d.achieved_bytes = '0;
            state_d.has_qa_endtime = 1'b1;
            state_d.qa_endtime =
                now_i + ticks_t'(state_o.base_rtt) + ticks_t'(setup_i.target_qdelay);
          end
          if (by_delay && sample_i.marked && is_delayed_q) begin
            state_d.fast_mode = 1'b0;
            state_d.fi_count  = '0;
          end
          if (action_d inside {CongestionActionFastIncrease, CongestionActionProportionalIncrease})
          begin
            state_d.fast_mode = fast_mode;
            state_d.fi_count  = is_undelayed_q ? fi_count : '0;
          end
        end

        Act: begin
          case (action_o)
            CongestionActionTrim, CongestionActionLoss:
            state_d.cwnd = cut(state_o.cwnd, bytes, setup_i.mtu);
            CongestionActionQuickAdapt: {state_d.inc_bytes, state_d.received_bytes} = '0;
            CongestionActionProportionalIncrease:
            state_d.inc_bytes = add_inc_bytes(state_o.inc_bytes, 56'(product_q));
            default: ;
          endcase
        end

        Increase: begin
          case (action_o)
            CongestionActionProportionalIncrease:
            state_d.inc_bytes = add_inc_bytes(state_o.inc_bytes, {product_q, 16'd0});
            CongestionActionFairIncrease:
            state_d.inc_bytes = add_inc_bytes(state_o.inc_bytes, 56'({product_q, 8'd0}));
            CongestionActionFastIncrease:
            state_d.cwnd = at_most(32'(state_o.cwnd) + 32'(product_q[31:4]), state_o.max_wnd);
            default: ;
          endcase
        end

        default: ;
      endcase
    end

    if (step_i == StepDecrease && cycle_i == Reduce) begin
      state_d.cwnd = cut(state_o.cwnd, product_q[39:16], setup_i.mtu);
      state_d.last_dec_time = now_i;
    end

    if (step_i == StepAdjust && cycle_i == Divided) begin
      state_d.cwnd =
          at_most(32'(state_o.cwnd) + 32'(quotient) + 32'(period_gain_q), state_o.max_wnd);
      if (period_over_q) {state_d.last_adjust_time, state_d.recovery} = {now_i, recovery_left};
      {state_d.inc_bytes, state_d.received_bytes} = '0;
    end
  end

  always_ff @(posedge clk_i) if (step_i != StepNone) state_o <= state_d;

endmodule
