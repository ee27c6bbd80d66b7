// NSCC's steps and per-QP state, and its rules that need no clock. The names are those of
// docs/design/blocks/congestion.md.
package mrc_congestion_pkg;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;

  typedef logic [23:0] cwnd_t;
  typedef logic [24:0] count_t;  // A saturating count of bytes.
  typedef logic [14:0] delay_t;  // In ticks.
  typedef logic [22:0] average_t;  // In 1/256 ticks.
  typedef logic [4:0] cycle_t;  // The cycle within a step, from 0.

  typedef enum logic [2:0] {
    StepNone,
    StepCommand,
    StepSample,
    StepDecrease,
    StepAdjust
  } step_e;

  // A QP's settings, which QP_RTS fixes.
  typedef struct packed {
    generation_t generation;
    bytes_t mtu;
    logic [11:0] base_rtt;
    logic [11:0] target_qdelay;
    logic [19:0] window_per_tick;
    logic [23:0] alpha;
    logic [19:0] fi;
    logic [15:0] fi_scale;
    logic [7:0] fast_delay;
    logic [15:0] eta;
    logic [7:0] gamma;
    logic [7:0] max_md_jump;
    logic [2:0] average_shift;
    logic [23:0] adjust_bytes;
    logic [11:0] adjust_period;
    logic qa_enable;
    logic [2:0] qa_gate;
    delay_t qa_threshold;
  } setup_t;

  typedef struct packed {
    cwnd_t cwnd;
    cwnd_t max_wnd;
    logic [3:0] recovery;  // The adjustment periods of slow growth that are left after a penalty.
    logic [11:0] base_rtt;
    average_t avg_delay;
    logic [47:0] inc_bytes;
    count_t received_bytes;
    count_t achieved_bytes;
    count_t bytes_ignored;
    cwnd_t bytes_to_ignore;
    count_t fi_count;
    ticks_t last_adjust_time;
    ticks_t last_dec_time;
    logic has_qa_endtime;
    ticks_t qa_endtime;
    logic has_saved_cwnd;
    cwnd_t saved_cwnd;
    logic fast_mode;
    logic trigger_qa;
  } state_t;

  function automatic cwnd_t at_least_mtu(cwnd_t bytes, bytes_t mtu);
    return bytes < cwnd_t'(mtu) ? cwnd_t'(mtu) : bytes;
  endfunction

  function automatic cwnd_t at_most(logic [31:0] bytes, cwnd_t limit);
    return bytes > 32'(limit) ? limit : cwnd_t'(bytes);
  endfunction

  function automatic cwnd_t cut(cwnd_t cwnd, cwnd_t bytes, bytes_t mtu);
    return bytes > cwnd ? cwnd_t'(mtu) : at_least_mtu(cwnd - bytes, mtu);
  endfunction

  function automatic count_t add_count(count_t count, cwnd_t bytes);
    logic [25:0] sum = 26'(count) + 26'(bytes);
    return sum[25] ? '1 : sum[24:0];
  endfunction

  function automatic logic [47:0] add_inc_bytes(logic [47:0] inc_bytes, logic [55:0] bytes);
    logic [56:0] sum = 57'(inc_bytes) + 57'(bytes);
    return sum[56:48] != '0 ? '1 : sum[47:0];
  endfunction

  function automatic average_t ewma(average_t avg_delay, delay_t delay, logic [2:0] shift);
    logic signed [23:0] error = 24'({delay, 8'd0}) - 24'(avg_delay);
    return avg_delay + average_t'(error >>> shift);
  endfunction

  function automatic setup_t setup_of(operands_t operands, generation_t generation);
    logic unused_operands = ^operands;  // Most are for other blocks.
    return '{
        generation: generation,
        mtu: mtu_of(operands.qp_pmtu, operands.qp_timestamps),
        base_rtt: operands.cc_base_rtt,
        target_qdelay: operands.cc_target,
        window_per_tick: operands.cc_window_per_tick,
        alpha: operands.cc_alpha,
        fi: operands.cc_fi,
        fi_scale: operands.cc_fi_scale,
        fast_delay: operands.cc_fast_delay,
        eta: operands.cc_eta,
        gamma: operands.cc_gamma,
        max_md_jump: operands.cc_max_md_jump,
        average_shift: operands.cc_average_shift,
        adjust_bytes: operands.cc_adjust_bytes,
        adjust_period: operands.cc_adjust_period,
        qa_enable: operands.cc_qa_enable,
        qa_gate: operands.cc_qa_gate,
        qa_threshold: operands.cc_qa_threshold
    };
  endfunction

  function automatic state_t initial_state(operands_t operands, ticks_t now);
    state_t state = '0;
    logic unused_operands = ^operands;  // Most are for other blocks.
    state.cwnd = at_least_mtu(operands.qp_cwnd, mtu_of(operands.qp_pmtu, operands.qp_timestamps));
    state.max_wnd = operands.cc_max_wnd > state.cwnd ? operands.cc_max_wnd : state.cwnd;
    state.base_rtt = operands.cc_base_rtt;
    state.last_adjust_time = now;
    state.last_dec_time = now;
    return state;
  endfunction

endpackage
