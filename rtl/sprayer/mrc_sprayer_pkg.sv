// The sprayer's state, and the arithmetic of its choices. As in mrc_pkg, sets and indices have the
// width of the largest NIC; members that a smaller one lacks are 0.
package mrc_sprayer_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  typedef logic [7:0] planes_t;  // A set of planes.
  typedef logic [31:0] rows_t;  // A set of one plane's EVs.
  typedef rows_t [7:0] plane_rows_t;  // A set of EVs, by plane.
  typedef logic [4:0] row_t;  // An EV's index within its plane.
  typedef logic [8:0] ev_count_t;

  // The last three cycles of a step. At most one bit is set.
  typedef struct packed {
    logic plane;
    logic row;
    logic commit;
  } phase_t;

  // A QP's verdicts on its planes.
  typedef struct packed {
    planes_t suspect;  // Their loss score is above 0.
    planes_t quarantined;
    planes_t awaited;  // Quarantined, and not heard from since the last round of probes began.
  } plane_sets_t;

  // What the sprayer keeps for a QP, apart from its route and its EVs.
  typedef struct packed {
    qp_state_e state;
    generation_t generation;
    logic [7:0] profile;
    spray_mode_e mode;
    ev_count_t min_active;
    logic [27:0] probe_period;
    logic ev_events;
    logic [5:0] active_rows;
    logic [19:0] reverse_probe_period;
    logic [31:0] random;
    planes_t planes_visited;
    planes_t planes_written;  // Valid in mrc_ev_health. The contract calls them `used`.
    plane_sets_t plane_sets;
    logic waiting_for_path;  // The requester has been told of no path.
    ev_count_t bad_count;
    ticks_t probe_due;
    logic [7:0] serial;  // Counts probe rounds, for the probes' ids.
    planes_t peer_down;  // The planes that the peer reports down.
    ticks_t peer_down_until;
    planes_t has_reverse;  // The planes whose reverse row in mrc_ev_health is valid.
    planes_t reverse_probe_pending;
    logic replied;  // A reply was sent since the last reverse-path probe.
    ticks_t reverse_probe_due;
    plane_t reverse_probe_plane;
  } spray_context_t;

  // What a QP has learnt about one EV.
  typedef struct packed {
    logic bad;
    logic [5:0] score;
    logic [3:0] credit;
    logic [1:0] skip;
    logic [5:0] strikes;  // Rises with a loss, and falls with each packet sent.
  } health_t;

  // What a QP has learnt about one plane.
  typedef struct packed {
    logic [7:0] loss_score;  // Rises with a loss, and falls with each packet sent.
    logic [1:0] quarantines;  // Those that are not yet forgotten.
    logic [9:0] countdown;  // In quarantine, answers still needed; else packets of probation.
  } plane_health_t;

  // The operands of PROFILE_FIELD.
  typedef struct packed {
    logic [1:0] target;
    logic [1:0] source;
    logic [6:0] shift;
    logic [4:0] width;
    logic [15:0] min;
    logic [15:0] max;
  } field_t;

  // An endpoint frame that borrows a QP's route. An EV probe request has a fixed EV, which is at
  // `plane` and `row`; for the others `plane` is the one to prefer.
  typedef struct packed {
    slot_t qp;
    generation_t generation;
    plane_t plane;
    row_t row;
    planes_t excluded;  // The planes that the frame may not use.
    logic is_response;
    logic is_ev_probe;
    logic [15:0] id;
    logic [8:0] port_mask;
    logic [15:0] timestamp;
    logic stamped;
  } endpoint_frame_t;

  function automatic reply_t reply_of(endpoint_frame_t endpoint_frame);
    reply_t reply = '0;
    logic unused_fields = ^{endpoint_frame.row, endpoint_frame.excluded};
    reply.qp = endpoint_frame.qp;
    reply.generation = endpoint_frame.generation;
    reply.plane = endpoint_frame.plane;
    reply.stamped = endpoint_frame.stamped;
    reply.control.opcode = endpoint_frame.is_response ? OpEndpointResponse : OpEndpointRequest;
    reply.control.psn = psn_t'(endpoint_frame.id);
    reply.control.code = 8'(endpoint_frame.is_ev_probe);
    reply.control.entropy = entropy_t'(endpoint_frame.port_mask);
    reply.control.timestamp = endpoint_frame.timestamp;
    return reply;
  endfunction

  // An EV's state as the specification names it (EV-11).
  function automatic ev_state_e ev_state_of(logic denied, logic bad, logic [1:0] skip);
    if (denied) return EvStateDenied;
    if (bad) return EvStateAssumedBad;
    return skip != '0 ? EvStateSkip : EvStateGood;
  endfunction

  function automatic plane_t plane_of(ev_t ev, int planes);
    return plane_t'(ev & ev_t'(planes - 1));
  endfunction

  function automatic row_t row_of(ev_t ev, int planes);
    return row_t'(ev >> $clog2(planes));
  endfunction

  function automatic logic [31:0] xorshift(logic [31:0] seed);
    logic [31:0] x = seed;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return x;
  endfunction

  function automatic row_t row_key_of(logic [31:0] drawn, int rows);
    return row_t'((drawn >> 8) & 32'(rows - 1));
  endfunction

  // The member i with the least i ^ key, by a tournament. Round n merges neighbouring groups of
  // 2^n rows: the one that the key prefers wins, unless it is empty. A group's result is kept at
  // its first row, so a round plays all its matches in a few word operations.
  function automatic row_t choose(rows_t members, row_t key);
    rows_t winner_bits[$bits(row_t)];
    rows_t occupied = members;
    rows_t upper_wins;
    row_t  chosen;
    for (int n = 0; n < $bits(row_t); n++) begin
      upper_wins = key[n] ? occupied >> (1 << n) : ~occupied;
      for (int b = 0; b < n; b++) begin
        winner_bits[b] = upper_wins & winner_bits[b] >> (1 << n) | ~upper_wins & winner_bits[b];
      end
      winner_bits[n] = upper_wins;
      occupied |= occupied >> (1 << n);
    end
    for (int b = 0; b < $bits(row_t); b++) chosen[b] = winner_bits[b][0];
    return chosen;
  endfunction

endpackage
