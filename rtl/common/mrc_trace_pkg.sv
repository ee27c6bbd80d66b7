// The events on the trace ports. All are for the bench, and may change in any release.
// An event's other fields mean nothing while `valid` is low.
package mrc_trace_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  typedef struct packed {
    logic valid;
    rx_verdict_e verdict;
    logic [7:0] opcode;
    qpn_t qpn;
    psn_t psn;
    logic icrc_ok;
    logic trimmed;
  } rx_parser_trace_t;

  typedef struct packed {
    logic valid;
    request_verdict_e verdict;
    slot_t qp;
    psn_t psn;
  } responder_trace_t;

  typedef struct packed {
    logic valid;
    reply_action_e action;
    slot_t qp;
    psn_t cack;
    logic [14:0] out_of_order;
    logic [63:0] bitmap;
  } reorder_buffer_trace_t;

  typedef struct packed {
    logic valid;
    stub_reason_e reason;
    slot_t qp;
    psn_t psn;
  } stub_trace_t;

  typedef struct packed {
    logic valid;
    nack_verdict_e verdict;
    slot_t qp;
    psn_t psn;
  } nack_trace_t;

  typedef struct packed {
    logic valid;
    requester_action_e action;
    slot_t qp;
    psn_t psn;
    psn_t cack;
    logic [31:0] inflight;
  } requester_trace_t;

  typedef struct packed {
    logic valid;
    spray_action_e action;
    slot_t qp;
    ev_t ev;
    entropy_t entropy;
  } sprayer_trace_t;

  typedef struct packed {
    logic valid;
    score_action_e action;
    slot_t qp;
    ev_t ev;
    logic [5:0] score;
    ev_state_e state;
  } path_scorer_trace_t;

  typedef struct packed {
    logic valid;
    slot_t qp;
    logic [127:0] destination;
    logic [127:0] segment;
  } srv6_insert_trace_t;

  typedef struct packed {
    logic valid;
    congestion_action_e action;
    slot_t qp;
    logic [23:0] cwnd;
    logic [22:0] average;
  } congestion_trace_t;

  typedef struct packed {
    logic valid;
    endpoint_action_e action;
    slot_t qp;
    logic [15:0] id;
  } endpoint_trace_t;

endpackage
