// The types of the host's channels, with QP numbers where the blocks have slots.
// mrc_nic has a port for each field, and describes it.
package mrc_host_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  typedef struct packed {
    logic [1:0] opcode;  // Not yet known to be a work_opcode_e.
    qpn_t qpn;
    logic [63:0] wr_id;
    logic signalled;
    logic solicited;
    logic [63:0] local_address;
    logic [31:0] lkey;
    logic [31:0] length;
    logic [63:0] remote_address;
    logic [31:0] rkey;
    logic [31:0] immediate;
  } host_work_t;

  typedef struct packed {
    post_status_e status;
    qpn_t qpn;
    logic [63:0] wr_id;
  } host_result_t;

  typedef struct packed {
    completion_status_e status;
    work_opcode_e opcode;
    qpn_t qpn;
    logic [63:0] wr_id;
    logic [31:0] length;
    logic [31:0] immediate;
    logic solicited;
  } host_completion_t;

  typedef struct packed {
    event_kind_e kind;
    qpn_t qpn;
    ev_t ev;
    logic lost;
    logic [31:0] data;
  } host_event_t;

  // What the host drives on AXI4-Lite.
  typedef struct packed {
    logic awvalid;
    logic [11:0] awaddr;
    logic wvalid;
    logic [31:0] wdata;
    logic [3:0] wstrb;
    logic bready;
    logic arvalid;
    logic [11:0] araddr;
    logic rready;
  } axil_request_t;

  // What the NIC drives on AXI4-Lite.
  typedef struct packed {
    logic awready;
    logic wready;
    logic bvalid;
    logic [1:0] bresp;
    logic arready;
    logic rvalid;
    logic [31:0] rdata;
    logic [1:0] rresp;
  } axil_response_t;

  // The COMMAND register.
  typedef struct packed {
    logic [15:0] index;
    logic [7:0] reserved;
    logic [7:0] operation;  // Not yet known to be an operation_e.
  } command_reg_t;

  // The operand registers whose value can make a command be refused.
  typedef struct packed {
    logic [7:0] qp_profile;
    logic [1:0] qp_spray_mode;
    logic [2:0] qp_envelope;
    logic [2:0] qp_pmtu;
    logic [7:0] qp_mpr_dest;
    logic [7:0] qp_max_wimm_dest;
    logic [1:0] qp_busy;
    logic [1:0] qp_entropy_order;
    logic [1:0] qp_port_numbering;
    logic [7:0] qp_mpr;
    logic [4:0] qp_timeout;
    logic [4:0] qp_exponential_retries;
    logic [8:0] profile_evs;
    logic [8:0] ev_index;
    logic [1:0] field_target;
    logic [1:0] field_source;
    logic [4:0] field_width;
    logic [15:0] field_min;
    logic [15:0] field_max;
    logic [7:0] denied_ports;
  } checked_operands_t;

  // The operand registers of REGION_SET and REGION_CLEAR.
  typedef struct packed {
    logic [31:0] key;
    logic [63:0] base;
    logic [47:0] length;
    logic remote_write;
    domain_t domain;
  } region_operands_t;

  // What happens in one cycle to the accesses of one memory port.
  typedef struct packed {
    logic granted;  // An access has passed its region's check.
    logic answered;  // The host has finished an access.
  } accesses_t;

  // A bit for each engine that takes commands.
  typedef struct packed {
    logic congestion;
    logic sprayer;
    logic responder;
    logic requester;
  } engines_t;

  // The engines that are told when a QP is reset or fails. Congestion needs only QP_RTS.
  localparam engines_t QpEngines = '{congestion: 1'b0, default: 1'b1};

  // What each trace port gives its counters: `valid`, and the code in its first field.
  typedef struct packed {
    logic valid;
    logic [3:0] code;
  } increment_t;

  typedef struct packed {
    increment_t rx_verdict;
    increment_t request_verdict;
    increment_t reply_action;
    increment_t stub_reason;
    increment_t requester_action;
    increment_t nack_verdict;
    increment_t spray_action;
    increment_t score_action;
    increment_t congestion_action;
    increment_t endpoint_action;
  } increments_t;

endpackage
