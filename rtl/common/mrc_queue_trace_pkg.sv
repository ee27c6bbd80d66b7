// The events on the state trace ports that watch what passes between blocks: the entry that has
// reached a queue's head, and the queues that were popped. All are for the bench, and may change in
// any release.
//
// An entry means nothing while `valid` is low. A field that its kind does not use is 0.
package mrc_queue_trace_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  // ---- Entries that are not shown as they are queued ----

  typedef struct packed {
    slot_t qp;
    generation_t generation;
    plane_t plane;
    logic [15:0] pkey;
    logic stamped;
    logic [15:0] trimmed_udp_length;
    control_t control;
  } control_entry_t;

  typedef struct packed {
    frame_e kind;
    logic [12:0] length;
    logic [2:0] plane;
    logic [47:0] source_mac;
    logic [47:0] destination_mac;
    envelope_e envelope;
    logic [127:0] destination;
    logic [127:0] outer_destination;
    logic [127:0] segment;
    logic [15:0] flow_label;
    logic [15:0] udp_port;
    logic [15:0] destination_port;
    logic [15:0] control_pkey;
    slot_t qp;
    logic [23:0] peer_qpn;
    logic [15:0] pkey;
    logic timestamps;
    logic peer_trim_nack;
  } frame_entry_t;

  typedef struct packed {
    logic is_response;
    logic is_ev_probe;
    logic [15:0] id;
    logic [15:0] timestamp;
    logic [2:0] plane;
    logic [31:0] port_mask;
    logic tsr;
    logic [15:0] arrival_time;
    logic [47:0] source_mac;
    logic is_ipv4;
    logic [127:0] source;
    logic [15:0] udp_port;
    logic [15:0] destination_port;
    logic [15:0] flow_label;
    logic [15:0] pkey;
  } endpoint_entry_t;

  typedef struct packed {
    logic discard;
    logic [6:0] words;
    logic [63:0] address;
    logic [12:0] length;
  } placement_entry_t;

  // A request_t without its last field, `offset`.
  typedef logic [$bits(request_t)-$bits(bytes_t)-1:0] request_entry_t;

  // ---- Heads ----

  typedef struct packed {
    logic valid;
    fetch_t entry;
  } packet_head_t;

  typedef struct packed {
    logic valid;
    logic entry;
  } arrival_head_t;

  typedef struct packed {
    logic valid;
    frame_entry_t entry;
  } frame_head_t;

  typedef struct packed {
    logic valid;
    outcome_t entry;
  } outcome_head_t;

  typedef struct packed {
    logic valid;
    score_t entry;
  } score_head_t;

  typedef struct packed {
    logic valid;
    sample_t entry;
  } sample_head_t;

  typedef struct packed {
    logic valid;
    window_t entry;
  } window_head_t;

  typedef struct packed {
    logic valid;
    control_entry_t entry;
  } control_head_t;

  typedef struct packed {
    logic valid;
    request_entry_t entry;
  } request_head_t;

  typedef struct packed {
    logic valid;
    endpoint_entry_t entry;
  } endpoint_head_t;

  typedef struct packed {
    logic valid;
    placement_entry_t entry;
  } placement_head_t;

  typedef struct packed {
    logic valid;
    pending_t entry;
  } pending_head_t;

  typedef struct packed {
    logic valid;
    post_t entry;
  } post_head_t;

  typedef struct packed {
    logic valid;
    receive_post_t entry;
  } receive_post_head_t;

  typedef struct packed {
    logic valid;
    report_t entry;
  } report_head_t;

  typedef struct packed {
    logic valid;
    result_t entry;
  } result_head_t;

  typedef struct packed {
    logic valid;
    completion_t entry;
  } completion_head_t;

  typedef struct packed {
    logic valid;
    event_t entry;
  } event_head_t;

  // ---- A flag for each queue, and the pops of one cycle ----

  typedef struct packed {
    logic fetch_queue;
    logic staged_queue;
    logic arrival_queue;
    logic frame_queue;
    logic outcome_queue;
    logic score_queue;
    logic sample_queue;
    logic window_queue;
  } send_queues_t;

  typedef struct packed {
    logic valid;
    send_queues_t popped;
  } send_pops_t;

  typedef struct packed {
    logic feedback_queue;
    logic request_queue;
    logic endpoint_queue;
    logic reply_queue;
    logic placement_queue;
    logic pending_queue;
    logic ack_queue;
  } receive_queues_t;

  typedef struct packed {
    logic valid;
    receive_queues_t popped;
  } receive_pops_t;

  typedef struct packed {
    logic post_queue;
    logic receive_post_queue;
    logic requester_report_queue;
    logic responder_report_queue;
    logic retirer_report_queue;
    logic requester_result_queue;
    logic responder_result_queue;
    logic requester_completion_queue;
    logic retirer_completion_queue;
    logic qp_event_queue;
    logic ev_event_queue;
    logic congestion_command;
    logic sprayer_command;
    logic responder_command;
    logic requester_command;
  } control_queues_t;

  typedef struct packed {
    logic valid;
    control_queues_t popped;
  } control_pops_t;

  // ---- What the control blocks tell every engine ----

  typedef struct packed {
    logic valid;
    logic [11:0] address;
    logic [31:0] data;
  } register_write_trace_t;

  typedef struct packed {
    logic valid;
    ticks_t now;
    logic [12:0] qp_limit;
  } tick_trace_t;

  typedef struct packed {
    logic valid;
    operation_e operation;
    slot_t index;
    logic is_new;
    generation_t generation;
    logic to_congestion;
    logic to_sprayer;
    logic to_responder;
    logic to_requester;
  } command_trace_t;

endpackage
