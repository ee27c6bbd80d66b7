// The types that the blocks pass to each other. Indices have the width of the largest NIC that can
// be built; synthesis drops the bits that a smaller one leaves unused.
package mrc_pkg;
  import mrc_codes_pkg::*;

  typedef logic [23:0] psn_t;
  typedef logic [23:0] qpn_t;
  typedef logic [11:0] slot_t;  // The index of a QP: its number less QPN_BASE.
  typedef logic [7:0] generation_t;  // Rises each time that a slot is reset.
  typedef logic [15:0] domain_t;  // A protection domain.
  typedef logic [7:0] ev_t;
  typedef logic [2:0] plane_t;
  typedef logic [31:0] entropy_t;
  typedef logic [31:0] ticks_t;  // A time, in ticks of 128 ns.
  typedef logic [12:0] bytes_t;  // The length of one payload or frame.
  typedef logic [6:0] words_t;  // Buffer words (beats) of one payload or frame.
  typedef logic [8:0] fill_t;  // How much of a buffer is in use, in 1/256, rounded down.

  // MRC Table 6-2.
  typedef enum logic [7:0] {
    OpWriteFirst = 8'hC6,
    OpWriteMiddle = 8'hC7,
    OpWriteLast = 8'hC8,
    OpWriteLastImm = 8'hC9,
    OpWriteOnly = 8'hCA,
    OpWriteOnlyImm = 8'hCB,
    OpAck = 8'hD1,
    OpEndpointRequest = 8'hD8,
    OpEndpointResponse = 8'hD9,
    OpSack = 8'hDC,
    OpNack = 8'hDD,
    OpProbe = 8'hDE
  } opcode_e;

  // MRC Table 7-17.
  typedef enum logic [7:0] {
    NackTrimmed = 8'h01,
    NackTrimmedLasthop = 8'h02,
    NackNoBitmap = 8'h06,
    NackNoPktBuffer = 8'h07,
    NackNoResource = 8'h0A,
    NackPsnOorWindow = 8'h0B,
    NackUnexpEvent = 8'h19
  } nack_reason_e;

  typedef enum logic [7:0] {
    SyndromeAck = 8'h1F,
    SyndromeInvalidRequest = 8'h61,
    SyndromeRemoteAccess = 8'h62,
    SyndromeRemoteOperation = 8'h63
  } syndrome_e;

  // ---- Host channels ----

  // A posted write, whose QP number host_port has turned into a slot.
  typedef struct packed {
    slot_t qp;
    logic [63:0] wr_id;
    logic has_immediate;
    logic signalled;
    logic solicited;
    logic [63:0] local_address;
    logic [31:0] lkey;
    logic [31:0] length;
    logic [63:0] remote_address;
    logic [31:0] rkey;
    logic [31:0] immediate;
  } post_t;

  typedef struct packed {
    slot_t qp;
    logic [63:0] wr_id;
  } receive_post_t;

  // Whether a work request was accepted.
  typedef struct packed {
    slot_t qp;
    logic [63:0] wr_id;
    post_status_e status;
  } result_t;

  typedef struct packed {
    slot_t qp;
    logic [63:0] wr_id;
    work_opcode_e opcode;
    completion_status_e status;
    logic [31:0] length;
    logic [31:0] immediate;
    logic solicited;  // Receives only.
  } completion_t;

  typedef struct packed {
    event_kind_e kind;
    slot_t qp;
    ev_t ev;
    logic lost;
    logic [31:0] data;
  } event_t;

  typedef struct packed {
    logic [63:0] address;
    bytes_t length;
  } memory_request_t;

  // ---- Control ----

  // A command that qp_control offers to an engine. The operand registers hold its arguments.
  typedef struct packed {
    operation_e operation;
    slot_t index;  // A slot or a profile.
    logic is_new;  // The slot's RAM has never been written.
    generation_t generation;
  } command_t;

  // An engine's report of a QP's error to qp_control.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    event_kind_e kind;
  } report_t;

  // A change to the table of memory regions.
  typedef struct packed {
    logic write;
    logic present;  // Clear to empty the index of `key`.
    logic [31:0] key;
    logic [63:0] base;
    logic [64:0] limit;  // One past the last byte.
    logic remote_write;
    domain_t domain;
  } region_write_t;

  typedef struct packed {
    ev_state_e state;
    logic [5:0] score;
  } ev_query_t;

  // ---- Sending ----

  // The transport fields of one write packet.
  typedef struct packed {
    logic [7:0] opcode;
    psn_t psn;
    logic ack_request;
    logic rtx;
    logic solicited;
    logic [15:0] msn;
    logic [15:0] rqmsn;
    logic [63:0] va;
    logic [31:0] rkey;
    logic [31:0] dmalen;
    logic [31:0] immediate;
    bytes_t length;
  } write_t;

  // A data packet on its way from the requester to the sprayer.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    logic tracked;  // The requester wants an outcome.
    logic refused;  // The payload was outside its region, and was not read.
    logic avoids;  // A retransmission should keep off `avoided_ev`.
    ev_t avoided_ev;
    write_t write;
  } packet_t;

  // A data packet, and where in host memory its payload is.
  typedef struct packed {
    packet_t packet;
    logic [63:0] local_address;
    logic [31:0] lkey;
    domain_t domain;
  } fetch_t;

  // What became of a staged packet. NoPath and PathFound concern the QP, and name no packet.
  typedef enum logic [2:0] {
    OutcomeSent,
    OutcomePutBack,
    OutcomeReadError,
    OutcomeNoPath,
    OutcomePathFound
  } outcome_e;

  typedef struct packed {
    outcome_e kind;
    logic tracked;
    slot_t qp;
    generation_t generation;
    psn_t psn;
    ev_t ev;
    logic [15:0] udp_port;
  } outcome_t;

  typedef enum logic [2:0] {
    ScoreClean,
    ScoreMarked,
    ScoreTrimmed,
    ScoreLost,  // Also a SACK that calls the path bad.
    ScoreProbeReply
  } score_e;

  // Feedback about one EV, from the requester to the path scorer.
  typedef struct packed {
    score_e kind;
    slot_t qp;
    generation_t generation;
    ev_t ev;  // For a probe reply, the low half of its id.
    entropy_t entropy;  // `entropy` and `m` are for a probe reply.
    logic [1:0] m;
  } score_t;

  typedef enum logic [1:0] {
    SampleSack,
    SampleTrim,
    SampleNack,
    SampleLoss
  } sample_e;

  // One input to NSCC, from the requester.
  typedef struct packed {
    sample_e kind;
    slot_t qp;
    generation_t generation;
    logic [14:0] rtt;  // In ticks; 0 if unknown.
    logic [23:0] inflight;
    logic [15:0] amount;  // A SACK's units, or a packet's size.
    logic marked;  // By ECN.
    logic [6:0] penalty;
    logic restore;
  } sample_t;

  // A new congestion window, from NSCC to the requester.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    logic [23:0] cwnd;
  } window_t;

  // The transport fields of a SACK, NACK or ACK, sent or received, or of a probe or an endpoint
  // frame being sent. An endpoint frame keeps its id in `psn`, its op in `code` and its mask in
  // `entropy`.
  typedef struct packed {
    logic [7:0] opcode;
    psn_t psn;  // seth.cack_psn, neth.nack_psn, or an ACK's bth.psn.
    logic rtx;
    logic [7:0] code;  // aeth.syndrome, neth.nack_reason or seth.mpr.
    entropy_t entropy;
    logic [15:0] timestamp;
    logic [1:0] m;
    logic pr;
    logic [15:0] ack_psn_offset;  // Also a probe's id.
    logic [15:0] sack_offset;
    logic [63:0] bitmap;
    logic [14:0] ooo_count;
    logic [6:0] penalty;
    logic restore;
    logic [23:0] count;  // cc_state.rcvd_bytes or aeth.msn.
  } control_t;

  // A SACK, NACK, ACK or endpoint frame that waits for an EV.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    plane_t plane;  // The plane on which the request arrived.
    logic stamped;  // The framer adds the time of sending to the timestamp.
    logic [15:0] trimmed_udp_length;  // Used by the two trim NACKs.
    control_t control;
  } reply_t;

  // How a QP's frames are addressed.
  typedef struct packed {
    qpn_t peer_qpn;
    logic [47:0] peer_mac;
    logic [127:0] peer_ip;
    envelope_e envelope;
    logic [127:0] usid_template;
    logic [127:0] segment_template;
    logic [15:0] pkey;
    logic timestamps;
    logic peer_trim_nack;
    logic [15:0] destination_port;
    logic [15:0] control_pkey;
    logic entropy_swap;  // The UDP port is the lower half of an entropy word.
    logic ports_from_zero;  // Plane 0 is bit 0 of a port mask.
  } route_t;

  // One entry of an EV profile.
  typedef struct packed {
    logic [15:0] udp_port;
    logic [15:0] flow_label;
    logic [127:0] usid;
    logic [127:0] segment;
  } path_t;

  typedef enum logic [1:0] {
    FrameData,
    FrameControl,  // A reply or a probe.
    FrameDiscard  // Only write.length is used.
  } frame_e;

  // All that the framer needs to build one frame.
  typedef struct packed {
    frame_e kind;
    slot_t qp;
    plane_t plane;
    logic [47:0] source_mac;
    route_t route;  // Its `peer_mac` is the frame's next hop.
    path_t path;
    write_t write;
    control_t control;
    logic stamped;  // `stamped` and the next field are for a control frame.
    logic [15:0] trimmed_udp_length;
  } frame_t;

  // ---- Receiving ----

  // A received SACK, NACK or ACK, for the requester.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    logic [15:0] pkey;
    control_t control;
  } feedback_t;

  // A received write packet or probe, for the responder.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    plane_t plane;
    logic [7:0] opcode;
    psn_t psn;
    logic [15:0] pkey;
    logic ack_request;
    logic rtx;
    logic solicited;
    logic trimmed;
    logic last_hop;
    logic marked;
    entropy_t entropy;
    logic [15:0] udp_length;
    logic [15:0] timestamp;  // 0 if the frame has none.
    logic tsr;  // 0 if the frame has no timestamp.
    logic [15:0] arrival_time;
    logic [15:0] probe_id;
    logic [63:0] va;  // The fields from here on are for an untrimmed write.
    logic [31:0] rkey;
    logic [31:0] dmalen;
    logic [31:0] immediate;
    bytes_t length;
    logic no_buffer;  // Set only in a request that is made from a stub.
    words_t words;  // The words kept in the RX buffer; 0 if none.
    bytes_t offset;  // Where the payload starts in the frame.
  } request_t;

  // A write that was trimmed, or that the NIC had no room for: the fields of `request_t` that its
  // reply needs.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    plane_t plane;
    psn_t psn;
    logic [15:0] pkey;
    logic rtx;
    logic trimmed;
    logic last_hop;
    logic marked;
    entropy_t entropy;
    logic [15:0] udp_length;
    logic [15:0] timestamp;
    logic tsr;
    logic [15:0] arrival_time;
  } stub_t;

  // A received endpoint request or response.
  typedef struct packed {
    logic is_response;
    logic is_ev_probe;
    logic [15:0] id;
    logic [31:0] port_mask;
    logic [15:0] timestamp;  // 0 if the frame has none.
    logic tsr;  // 0 if the frame has no timestamp.
    logic [15:0] arrival_time;
    plane_t plane;
    logic [47:0] source_mac;
    logic is_ipv4;
    logic [127:0] source_ip;  // IPv4 in the low 32 bits, with 0 above.
    logic [15:0] udp_port;
    logic [15:0] destination_port;
    logic [15:0] flow_label;
    logic [15:0] pkey;
  } endpoint_t;

  // Tells the placer to write a buffered frame's payload to memory, or to discard it.
  typedef struct packed {
    logic discard;
    words_t words;
    bytes_t offset;
    memory_request_t target;
  } placement_t;

  typedef enum logic [1:0] {
    PendingReset,
    PendingWrite,
    PendingAck,
    PendingCompletion
  } pending_e;

  // An entry that the retirer holds until the memory writes before it are done.
  typedef struct packed {
    pending_e kind;
    slot_t qp;
    generation_t generation;
    plane_t plane;  // For writes and ACKs.
    psn_t psn;
    logic rtx;  // For writes, down to `stamped`.
    entropy_t entropy;
    logic [15:0] timestamp;
    logic stamped;
    logic [7:0] syndrome;  // For ACKs, with `msn`.
    logic [23:0] msn;
    logic flushed;  // For completions, from here on.
    logic [63:0] wr_id;
    logic [31:0] length;
    logic [31:0] immediate;
    logic solicited;
  } pending_t;

  // ---- Nominal sizes ----

  // What a packet's nominal size counts besides its padded payload and an immediate: 40 bytes for
  // IP, and the UDP, BTH, METH, TSETH, RETH and iCRC (MRC 8.3.1).
  function automatic bytes_t nominal_overhead(logic timestamps);
    return timestamps ? 13'd88 : 13'd84;
  endfunction

  // The nominal size of a full packet in bytes, given a pmtu_e.
  function automatic bytes_t mtu_of(logic [2:0] pmtu, logic timestamps);
    return (13'd128 << pmtu) + nominal_overhead(timestamps);
  endfunction

  // ---- Arithmetic that wraps ----

  function automatic logic psn_after(psn_t a, psn_t b);
    return a != b && $signed(a - b) >= 24'sd0;
  endfunction

  function automatic logic time_after(ticks_t a, ticks_t b);
    return a != b && $signed(a - b) >= 32'sd0;
  endfunction

  function automatic logic pkeys_match(logic [15:0] a, logic [15:0] b);
    return a[14:0] == b[14:0] && a[14:0] != '0 && (a[15] || b[15]);
  endfunction

  // The P_Key of control frames, given CONTROL_PKEY and the P_Key of the traffic that they serve.
  function automatic logic [15:0] control_pkey_of(logic [16:0] setting, logic [15:0] pkey);
    return setting[16] ? pkey : setting[15:0];
  endfunction

  // Whether a QP swaps the halves of an entropy word, given QP_ENTROPY_ORDER and ENTROPY_SWAP.
  function automatic logic swaps_entropy(logic [1:0] order, logic nic_swaps);
    return order == QpEntropyOrderAsNic ? nic_swaps : order == QpEntropyOrderPortLow;
  endfunction

  function automatic entropy_t entropy_of(logic [15:0] udp_port, logic [15:0] flow_label,
                                          logic swap);
    return swap ? {flow_label, udp_port} : {udp_port, flow_label};
  endfunction

  // Whether either half of `entropy` is `udp_port`. Peers differ in the order of the halves, and a
  // switch may rewrite a flow label (A-16).
  function automatic logic reflects_port(entropy_t entropy, logic [15:0] udp_port);
    return entropy[31:16] == udp_port || entropy[15:0] == udp_port;
  endfunction

endpackage
