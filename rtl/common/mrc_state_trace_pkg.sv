// The events on the state trace ports, which show what each step writes. All are for the bench, and
// may change in any release. The contracts in docs/design/blocks/ say what each field means.
//
// An event's other fields mean nothing while `valid` is low. An optional value is a flag and a
// field, which is 0 while the flag is clear.
package mrc_state_trace_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  typedef struct packed {
    logic valid;
    logic [3:0] step;  // A step_e of mrc_requester_pkg.
    slot_t qp;
    ticks_t now;
    qp_state_e state;
    logic on_send_list;
    logic on_retire_list;
    logic on_loss_scan_list;
    logic [12:0] posted;
    logic [12:0] unsent;
    logic [7:0] pages;
    completion_status_e error_status;
    psn_t post_psn;
    logic [15:0] msn;
    logic [15:0] rqmsn;
    psn_t next_psn;
    psn_t cack;
    psn_t acked_psn;
    psn_t max_sacked_psn;
    logic [12:0] window;
    logic [23:0] cwnd;
    logic [31:0] inflight;
    logic [23:0] prev_rcvd_bytes;
    logic [7:0] wimm_inflight;
    logic sent_without_ar;
    logic waiting_for_path;
    logic mpr_zero_reported;
    logic resending;
    psn_t resend_from;
    psn_t resend_to;
    logic armed;
    ticks_t deadline;
    logic [15:0] min_rtt;
    logic [23:0] spread;
    ticks_t heard_at;
    ticks_t last_sent_at;
    psn_t loss_scan_psn;
    psn_t loss_scan_end;
    logic qp_timer_running;
    ticks_t qp_timer_start;
    logic [5:0] qp_retries;
    logic timed_out;
    logic ack_retry;
  } requester_state_trace_t;

  typedef struct packed {
    logic valid;
    slot_t qp;
    psn_t psn;
    bytes_t size;
    logic sacked;
    logic queued;
    logic staged;
    logic sent;
    logic resent;
    logic ambiguous;
    logic [5:0] retries;
    logic [5:0] timeouts;
    ev_t ev;
    logic [15:0] udp_port;
    ticks_t sent_at;
  } packet_state_trace_t;

  typedef struct packed {
    logic valid;
    slot_t qp;
    logic [23:0] cwnd;
    logic [23:0] max_wnd;
    logic [3:0] recovery;
    logic [11:0] base_rtt;
    logic [22:0] avg_delay;
    logic [47:0] inc_bytes;
    logic [24:0] received_bytes;
    logic [24:0] achieved_bytes;
    logic [24:0] bytes_ignored;
    logic [24:0] bytes_to_ignore;
    logic [24:0] fi_count;
    ticks_t last_adjust_time;
    ticks_t last_dec_time;
    logic has_qa_endtime;
    ticks_t qa_endtime;
    logic has_saved_cwnd;
    logic [23:0] saved_cwnd;
    logic fast_mode;
    logic trigger_qa;
  } congestion_state_trace_t;

  typedef struct packed {
    logic valid;
    logic [2:0] step;  // The source's place in the round robin.
    slot_t qp;
    ticks_t now;
    qp_state_e state;
    logic [31:0] random;
    logic [7:0] planes_visited;
    logic waiting_for_path;
    logic [8:0] bad_count;
    ticks_t probe_due;
    logic [7:0] serial;
    logic [7:0] peer_down;
    ticks_t peer_down_until;
    logic [7:0] used;
    logic [7:0] suspect;
    logic [7:0] quarantined;
    logic [7:0] awaited;
    logic [7:0] reverse_planes;
    logic [7:0] reverse_probe_pending;
    logic replied;
    ticks_t reverse_probe_due;
    plane_t reverse_probe_plane;
  } sprayer_state_trace_t;

  typedef struct packed {
    logic valid;
    logic [2:0] step;  // The source's place in the round robin.
    slot_t qp;
    ev_t ev;
    logic bad;
    logic [5:0] score;
    logic [3:0] credit;
    logic [1:0] skip;
    logic [5:0] strikes;
    logic [7:0] loss_score;
    logic [1:0] quarantines;
    logic [9:0] countdown;
    logic [31:0] rows_visited;
    logic [4:0] reverse;
  } ev_state_trace_t;

  typedef struct packed {
    logic valid;
    logic [2:0] step;  // A step_e of mrc_responder_pkg.
    slot_t qp;
    qp_state_e state;
    logic [5:0] mpr;
    logic [12:0] window;
    logic [31:0] rx_rcvd_bytes;
    logic [23:0] sack_trigger_cnt;
    logic has_failure;
    psn_t failure_psn;
    logic [7:0] failure_syndrome;
  } responder_state_trace_t;

  typedef struct packed {
    logic valid;
    slot_t qp;
    psn_t cack;
    psn_t max_rcv_psn;
    psn_t lowest_unsacked_psn;
    logic [14:0] rx_ooo_count;
    logic [23:0] msn;
  } reorder_state_trace_t;

endpackage
