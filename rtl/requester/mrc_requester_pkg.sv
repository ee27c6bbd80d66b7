// The requester's state, and what its stages hand to each other. The names are those of
// docs/design/blocks/requester.md.
package mrc_requester_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  localparam int StepCycles = 6;
  localparam int GroupBits = 6;

  typedef logic [63:0] group_t;  // One flag for each PSN of a group.
  typedef logic [GroupBits-1:0] member_t;  // A place in a group.
  typedef logic [12:0] place_t;  // In a send queue. It runs free; the low bits address the RAM.
  typedef logic [12:0] packets_t;  // Up to a whole window.
  typedef logic [5:0] tries_t;

  // ---- What is stored ----

  typedef enum logic [1:0] {
    PhaseReset,
    PhaseRts,
    PhaseError
  } phase_e;

  // What QP_RTS fixes.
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
    logic [23:0] fast_loss_age;
    logic [11:0] fast_loss_gap;
    logic nscc;
    logic [23:0] peer_sack_threshold;
    logic peer_service_time;
  } setup_t;

  typedef struct packed {
    logic send;
    logic retire;
    logic walk;
  } lists_t;

  typedef struct packed {
    phase_e phase;
    generation_t generation;
    domain_t domain;
    lists_t listed;
    logic waiting_for_path;
    logic mpr_zero_reported;
    logic unasked;  // The latest packet had no AR.
    place_t head;
    place_t unsent;
    place_t tail;
    psn_t post_psn;
    logic [15:0] msn;
    logic [15:0] rqmsn;
    psn_t next;
    packets_t recorded;  // How many PSNs below `next` have a record.
    packets_t window;
    psn_t cack;
    psn_t acked;
    psn_t highest;
    logic [23:0] cwnd;
    logic [31:0] inflight;  // Signed.
    logic [23:0] rcvd;
    logic [7:0] immediates;
    logic resending;
    psn_t resend_from;
    psn_t resend_to;
    logic armed;  // There is a `deadline`.
    ticks_t deadline;
    psn_t walk_psn;
    psn_t walk_end;
    logic awaiting_ack;  // There is an `ack_since`.
    ticks_t ack_since;
    tries_t ack_retries;
    logic nudge;
    completion_status_e kept_status;  // Success for none.
    logic blames;  // The kept status is for the request at `blamed` alone.
    place_t blamed;
  } qp_t;

  // The part of a work request that steers decisions.
  typedef struct packed {
    psn_t first_psn;
    psn_t last_psn;
    bytes_t last_bytes;  // Payload of the last packet.
    logic has_immediate;
    logic signalled;
    completion_status_e fault;  // Success for none.
    logic [15:0] msn;
    logic [15:0] rqmsn;
  } work_t;

  // The part that is only copied to fetches and completions.
  typedef struct packed {
    logic [63:0] wr_id;
    logic [63:0] local_address;
    logic [31:0] lkey;
    logic [63:0] remote_address;
    logic [31:0] rkey;
    logic [31:0] length;
    logic [31:0] immediate;
    logic solicited;
  } cargo_t;

  // One for each recorded PSN. `place` comes first so that the RAM can drop its spare bits.
  typedef struct packed {
    place_t place;
    bytes_t size;
    logic staged;
    logic sent;
    logic resent;
    logic ambiguous;  // It was resent more than once, so `rtx` names no one transmission.
    tries_t retries;
    tries_t timeouts;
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
    StepWalk,
    StepSweep,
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
    logic found;  // By a search. If not, `psn` is the last of the group searched.
    logic recorded;
    logic outstanding;
    logic delivered;
    logic queued;
    logic marked;
    record_t record;
  } subject_t;

  // The one timer that a step looks at or starts.
  typedef struct packed {
    ticks_t expiry;
    ticks_t aged_at;  // For fast loss detection.
    logic   spent;    // No retry is left.
  } timer_t;

  typedef struct packed {
    logic valid;
    requester_action_e action;
  } action_t;

  typedef struct packed {
    logic valid;
    nack_verdict_e verdict;
  } verdict_t;

  typedef struct packed {
    logic valid;
    logic tracked;
    logic rtx;
    logic ack_request;
  } fetch_order_t;

  // What a step has decided. mrc_requester_commit carries it out.
  typedef struct packed {
    qp_t qp;
    subject_t subject;
    logic store_record;
    logic enqueue;
    logic dequeue;
    logic opens_group;  // The subject is the first PSN issued in its group.
    logic advance;
    psn_t advance_to;
    logic arm;
    ticks_t arm_at;  // Also the deadline of an advance.
    completion_status_e failure;  // Success for none.
    logic report_mpr_zero;
    logic list_retire;
    logic list_walk;
    logic blocked;
    fetch_order_t fetch;
    logic score;
    score_e score_kind;
    logic sample;  // If the QP runs NSCC.
    sample_e sample_kind;
    logic result;
    post_status_e result_status;
    logic completion;
    completion_status_e completion_status;
    action_t trace;
    verdict_t nack_trace;
  } effect_t;

  function automatic effect_t no_effect(qp_t qp, subject_t subject);
    return effect_t'({qp, subject, {($bits(effect_t) - $bits(qp_t) - $bits(subject_t)) {1'b0}}});
  endfunction

  function automatic action_t traced(requester_action_e action);
    return '{valid: 1'b1, action: action};
  endfunction

  // ---- Arithmetic ----

  function automatic psn_t psn_max(psn_t a, psn_t b);
    return psn_after(b, a) ? b : a;
  endfunction

  // low < psn < high.
  function automatic logic psn_between(psn_t low, psn_t psn, psn_t high);
    return psn_after(psn, low) && psn_after(high, psn);
  endfunction

  function automatic psn_t psn_offset(psn_t psn, logic [15:0] offset);
    return psn + {{8{offset[15]}}, offset};
  endfunction

  function automatic ticks_t sooner(ticks_t a, ticks_t b);
    return time_after(a, b) ? b : a;
  endfunction

  function automatic tries_t one_more(tries_t tries);
    return tries == '1 ? tries : tries + 1'b1;
  endfunction

  // Whether feedback is for a packet's latest transmission. Only one lacks `rtx`, so only a
  // retransmission needs its path to tell it from the others.
  function automatic logic answers(record_t record, logic rtx, entropy_t entropy);
    logic unused_fields = ^record;
    return record.sent && rtx == record.resent && (!rtx || reflects_port(entropy, record.udp_port));
  endfunction

  // A SACK counts only if its cumulative PSN is at most two windows behind the last PSN issued.
  function automatic logic sack_is_plausible(psn_t cack, psn_t next, psn_t window);
    return psn_t'(next - cack - 1'b1) <= window << 1;
  endfunction

  // Whether `next` would be the first PSN that the QP issues in its group.
  function automatic logic opens_group(member_t next, packets_t recorded);
    return next == '0 || recorded == '0;
  endfunction

  // ---- Groups ----

  function automatic group_t members_from(member_t first);
    return {64{1'b1}} << first;
  endfunction

  // Of 64 PSNs that start at `first`, those below `limit`.
  function automatic group_t members_below(psn_t first, psn_t limit);
    psn_t count = limit - first;
    if (count[23]) return '0;
    return count[22:GroupBits] != '0 ? '1 : ~members_from(count[GroupBits-1:0]);
  endfunction

  function automatic logic [2:0] lowest_of_eight(logic [7:0] flags);
    logic [2:0] index = '1;
    for (int i = 7; i >= 0; i--) if (flags[i]) index = 3'(i);
    return index;
  endfunction

  // The index of the lowest flag, or 63 with none. Searching the eight rows side by side keeps the
  // logic shallow.
  function automatic member_t lowest_member(group_t flags);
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
  function automatic member_t highest_member(group_t flags);
    group_t reversed = {<<{flags}};
    return ~lowest_member(reversed);
  endfunction

endpackage
