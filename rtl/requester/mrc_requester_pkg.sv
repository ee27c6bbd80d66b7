// The requester's state, and what its stages hand to each other. The names are those of
// docs/design/blocks/requester.md.
package mrc_requester_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  localparam int StepCycles = 6;
  localparam int GroupBits = 6;
  localparam int PageBits = 5;
  localparam int SpreadFractionBits = 8;
  localparam ticks_t MinWait = 32'd8;  // The ACK timeout for a QP_TIMEOUT of 0.
  localparam logic [4:0] MaxWaitLog2 = 5'd24;

  typedef logic [63:0] group_t;  // One flag for each of 64 aligned PSNs, a *group*.
  typedef logic [GroupBits-1:0] group_offset_t;  // A PSN's position in its group.
  typedef logic [PageBits-1:0] page_offset_t;  // A PSN's position in its page of records.
  typedef logic [7:0] page_ring_t;  // A count of a QP's pages, or a place in their ring.
  typedef logic [12:0] sq_index_t;  // Runs free; the low bits address a send queue.
  typedef logic [12:0] packets_t;  // A count of packets, up to a whole window.
  typedef logic [5:0] retries_t;
  typedef logic [15:0] rtt_t;  // In ticks.
  typedef logic [$bits(rtt_t)+SpreadFractionBits-1:0] spread_t;  // In 1/256 ticks.

  // ---- What is stored ----

  typedef enum logic [1:0] {
    PhaseReset,
    PhaseRts,
    PhaseError
  } phase_e;

  // A QP's settings, which QP_RTS fixes.
  typedef struct packed {
    logic [3:0] pmtu_log2;
    bytes_t mtu;
    logic timestamps;
    logic dynamic_mpr;
    logic [15:0] pkey;
    logic [7:0] max_wimm;
    logic [4:0] timeout;
    logic [2:0] linear;
    logic [4:0] exponential;
    logic learns;  // Losses are found by evidence, not by a fixed age.
    logic [23:0] fast_loss_age;  // 0 if there is no fixed age.
    logic [11:0] fast_loss_gap;
    logic nscc;
    logic [23:0] peer_sack_threshold;
    logic peer_service_time;
  } setup_t;

  // One bit for each of the arbiter's lists of QPs.
  typedef struct packed {
    logic send;
    logic retire;
    logic loss_scan;
  } lists_t;

  // What a QP has learnt of its paths' delays.
  typedef struct packed {
    rtt_t    min_rtt;       // 0 before the first is measured.
    spread_t spread;        // By how much recent round trips have exceeded `min_rtt`.
    ticks_t  heard_at;      // When the last round trip was measured.
    ticks_t  last_sent_at;  // When a packet last left for the first or second time.
  } rack_t;

  // The pages of records that a QP holds. They outlast a reset.
  typedef struct packed {
    page_ring_t  count;
    page_ring_t  head;    // The oldest page's place in the ring.
    page_ring_t  offset;  // From a PSN's page number to its place in the ring.
    logic [15:0] newest;  // The page that takes the records of new packets.
  } pages_t;

  // A QP's state.
  typedef struct packed {
    phase_e phase;
    generation_t generation;
    domain_t domain;
    lists_t listed;
    logic waiting_for_path;
    logic mpr_zero_reported;
    logic sent_without_ar;  // The latest packet did not request an ACK.
    sq_index_t head;
    sq_index_t unsent;
    sq_index_t tail;
    psn_t post_psn;
    logic [15:0] msn;
    logic [15:0] rqmsn;
    psn_t next_psn;
    packets_t recorded;  // How many PSNs below `next_psn` have had a record, up to `Window`.
    pages_t pages;
    logic timed_out;  // A packet has timed out since `cack` last moved.
    packets_t window;
    psn_t cack;
    psn_t acked_psn;
    psn_t max_sacked_psn;
    logic [23:0] cwnd;
    logic [31:0] inflight;  // Signed.
    logic [23:0] prev_rcvd_bytes;
    logic [7:0] wimm_inflight;
    logic resending;
    psn_t resend_from;
    psn_t resend_to;
    logic armed;  // `deadline` is valid.
    ticks_t deadline;
    rack_t rack;
    psn_t loss_scan_psn;
    psn_t loss_scan_end;
    logic qp_timer_running;  // `qp_timer_start` is valid.
    ticks_t qp_timer_start;
    retries_t qp_retries;
    logic ack_retry;  // A packet must be resent, to replace a lost ACK.
    completion_status_e error_status;  // Why the QP failed; Success once reported.
    logic error_has_wqe;  // `error_status` is for `error_sq_index` alone.
    sq_index_t error_sq_index;
  } qp_t;

  // The part of a work request that steers decisions.
  typedef struct packed {
    psn_t first_psn;
    psn_t last_psn;
    bytes_t last_bytes;  // Payload of the last packet.
    logic has_immediate;
    logic signalled;
    completion_status_e fault;  // Found when it was posted; else Success.
    logic [15:0] msn;
    logic [15:0] rqmsn;
  } wqe_ctrl_t;

  // The part of a work request that is only copied to fetches and completions.
  typedef struct packed {
    logic [63:0] wr_id;
    logic [63:0] local_address;
    logic [31:0] lkey;
    logic [63:0] remote_address;
    logic [31:0] rkey;
    logic [31:0] immediate;
    logic solicited;
    logic [31:0] length;  // Last, so that the RAM can drop its low byte.
  } wqe_data_t;

  // What is kept for each recently issued PSN. `sq_index` comes first so that the RAM can drop its
  // spare bits.
  typedef struct packed {
    sq_index_t sq_index;
    bytes_t size;
    logic staged;
    logic sent;
    logic resent;
    logic ambiguous;  // Resent more than once, so `rtx` names no one transmission.
    retries_t retries;
    retries_t timeouts;
    ev_t ev;
    logic [15:0] udp_port;
    ticks_t sent_at;
  } record_t;

  // ---- What moves down the pipeline ----

  typedef enum logic [3:0] {
    StepCommand,
    StepSack,
    StepAck,
    StepNack,
    StepOutcome,
    StepPost,
    StepSend,
    StepRetire,
    StepLossScan,
    StepTimerScan,
    StepWindow
  } step_e;

  // The output queues that could take a push from every step under way, and from one more.
  typedef struct packed {
    logic fetches;
    logic scores;
    logic samples;
    logic reports;
    logic results;
    logic completions;
    logic spare;  // Scores and samples each have a place beyond that.
  } room_t;

  // What a step samples as it begins. Only the message of its own kind means anything.
  typedef struct packed {
    step_e kind;
    slot_t slot;
    ticks_t now;
    command_t command;
    feedback_t feedback;
    outcome_t outcome;
    post_t post;
    window_t window;
  } step_t;

  // The one packet that a step is about.
  typedef struct packed {
    psn_t psn;
    logic found;  // A search found it. If not, `psn` ends the page searched.
    logic recorded;
    logic outstanding;
    logic delivered;
    logic queued;
    logic sacked;
    record_t record;
  } packet_state_t;

  // The one timer that a step looks at or starts.
  typedef struct packed {
    ticks_t expiry;
    logic   expired;            // `now` is after `expiry`.
    ticks_t fast_loss_at;       // When the packet reaches `fast_loss_age`.
    logic   aged;               // `now` is after `fast_loss_at`.
    logic   retries_exhausted;  // No retry is left.
  } timer_t;

  // What a QP's recent history says of the packet that a loss scan looks at.
  typedef struct packed {
    logic   has_rtt;          // A round trip has been measured.
    logic   passed;           // The packet was overdue when the SACK for a later one came.
    ticks_t tail_overdue_at;  // When the QP's last packet is overdue.
    logic   qp_is_active;     // The QP has sent, or measured a round trip, within an ACK timeout.
    ticks_t qp_expiry;        // When that will no longer be so.
  } evidence_t;

  // What the pool of records allows a step's QP.
  typedef struct packed {
    logic may_take;  // The QP may take a page.
    logic is_short;  // QPs should hold no more than they need.
  } page_grant_t;

  // An optional event for the requester's trace port.
  typedef struct packed {
    logic valid;
    requester_action_e action;
  } action_trace_t;

  // An optional event for the nack trace port.
  typedef struct packed {
    logic valid;
    nack_verdict_e verdict;
  } verdict_trace_t;

  // Whether a step sends its packet, and how.
  typedef struct packed {
    logic valid;
    logic tracked;
    logic rtx;
    logic ack_request;
  } fetch_flags_t;

  // What a step has decided. mrc_requester_commit carries it out. The work request comes late from
  // its RAM, so a decision that rests on it sets only flags.
  typedef struct packed {
    qp_t qp;
    packet_state_t packet;
    logic store_record;
    logic enqueue;
    logic dequeue;
    logic issue;  // The packet is new.
    logic begins_wimm;  // The packet is the first of a WriteIMM.
    logic ends_wimm;  // A WriteIMM has succeeded.
    logic moves_unsent;  // The request at `unsent` has no more packets to issue.
    logic moves_head;  // The oldest request is removed.
    logic starts_qp_timer;
    logic counts_qp_retry;
    logic clears_qp_retries;
    logic opens_page;  // The packet's record needs a new page.
    logic opens_group;  // The packet has the first PSN issued in its group.
    logic advance;
    psn_t advance_to;
    logic arm;
    ticks_t arm_at;  // Also the deadline of an advance.
    completion_status_e failure;  // Fails the QP, unless Success.
    logic report_mpr_zero;
    logic list_retire;
    logic list_loss_scan;
    logic blocked;  // A send step could not send.
    fetch_flags_t fetch;
    logic score;
    score_e score_kind;
    logic sample;  // If the QP runs NSCC.
    sample_e sample_kind;
    logic push_result;
    post_status_e post_status;
    logic completion;
    completion_status_e completion_status;
    action_trace_t trace;
    verdict_trace_t nack_trace;
  } step_result_t;

  function automatic step_result_t no_change(qp_t qp, packet_state_t packet);
    return step_result_t'({
      qp, packet, {($bits(step_result_t) - $bits(qp_t) - $bits(packet_state_t)) {1'b0}}
    });
  endfunction

  function automatic action_trace_t traced(requester_action_e action);
    return '{valid: 1'b1, action: action};
  endfunction

  // ---- Arithmetic ----

  function automatic psn_t psn_max(psn_t a, psn_t b);
    return psn_after(b, a) ? b : a;
  endfunction

  // Whether low < psn < high, with wrap-around.
  function automatic logic psn_between(psn_t low, psn_t psn, psn_t high);
    return psn_after(psn, low) && psn_after(high, psn);
  endfunction

  function automatic psn_t psn_offset(psn_t psn, logic [15:0] offset);
    return psn + {{8{offset[15]}}, offset};
  endfunction

  function automatic ticks_t earlier_of(ticks_t a, ticks_t b);
    return time_after(a, b) ? b : a;
  endfunction

  function automatic spread_t as_spread(rtt_t ticks);
    return spread_t'(ticks) << SpreadFractionBits;
  endfunction

  function automatic retries_t saturating_inc(retries_t retries);
    return retries == '1 ? retries : retries + 1'b1;
  endfunction

  // Whether feedback is for a packet's latest transmission. Only the first lacks `rtx`, so only a
  // retransmission needs its path to tell it from the others.
  function automatic logic answers_latest(record_t record, logic rtx, entropy_t entropy);
    logic unused_fields = ^{
      record.sq_index, record.size, record.staged, record.ambiguous, record.retries,
      record.timeouts, record.ev, record.sent_at
    };
    return record.sent && rtx == record.resent && (!rtx || reflects_port(entropy, record.udp_port));
  endfunction

  // A SACK counts only if its cumulative PSN is at most two windows behind the last PSN issued.
  function automatic logic sack_is_plausible(psn_t cack, psn_t next_psn, psn_t window);
    return psn_t'(next_psn - cack - 1'b1) <= window << 1;
  endfunction

  // Whether `next_psn` would be the first PSN that the QP issues in its group.
  function automatic logic opens_group(group_offset_t next_psn, packets_t recorded);
    return next_psn == '0 || recorded == '0;
  endfunction

  // ---- Groups ----

  function automatic group_t mask_from(group_offset_t first);
    return {64{1'b1}} << first;
  endfunction

  // A mask of the PSNs below `limit`, among the 64 that start at `first`.
  function automatic group_t mask_below(psn_t first, psn_t limit);
    psn_t count = limit - first;
    if (count[23]) return '0;
    return count[22:GroupBits] != '0 ? '1 : ~mask_from(count[GroupBits-1:0]);
  endfunction

  function automatic logic [2:0] lowest_of_eight(logic [7:0] flags);
    logic [2:0] index = '1;
    for (int i = 7; i >= 0; i--) if (flags[i]) index = 3'(i);
    return index;
  endfunction

  // The index of the lowest flag, or 63 with none. Searching the eight rows side by side keeps the
  // logic shallow.
  function automatic group_offset_t lowest_set_bit(group_t flags);
    logic [7:0] occupied;
    logic [7:0][2:0] columns;
    logic [2:0] row;
    for (int i = 0; i < 8; i++) begin
      occupied[i] = flags[8*i+:8] != '0;
      columns[i]  = lowest_of_eight(flags[8*i+:8]);
    end
    row = lowest_of_eight(occupied);
    return {row, columns[row]};
  endfunction

  // The index of the highest flag, or 0 with none.
  function automatic group_offset_t highest_set_bit(group_t flags);
    group_t reversed = {<<{flags}};
    return ~lowest_set_bit(reversed);
  endfunction

endpackage
