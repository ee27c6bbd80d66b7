// The replay's record of a run: the time, host memory, and a log of the device's parsed events.
//
// A harness calls the `log_` functions and `store`, and may `fail`. Nothing here knows a NIC.
package mrc_events_pkg;
  import mrc_export_pkg::*;

  localparam int Parts = int'(Payload) + 1;

  typedef struct packed {
    event_e                 kind;
    logic                   claimed;
    logic [63:0]            ns;
    // Of a frame:
    logic [7:0]             plane;
    logic [Parts-1:0]       has;
    logic [Parts-1:0][31:0] start;         // Where each part that it has lies in `frames`.
    logic [Parts-1:0][15:0] size;
    logic                   icrc_ok;
    int                     transmission;
    int                     evs_used;
    // Of the other kinds:
    logic [63:0]            id;            // A completion's wr_id, or a memory write's address.
    logic [31:0]            length;
    logic [7:0]             code;          // A completion's status, or a QP event's kind.
    logic                   is_receive;
    logic [31:0]            immediate;
  } event_t;

  logic [63:0] now_ns = 0;  // From the end of set-up.
  string fault = "";  // Why the vector fails, if it does.
  event_t events[$];  // Functions name one by its index here, `e`.
  logic [7:0] frames[$];  // The bytes of every frame, end to end.
  logic [7:0] written[logic [63:0]];

  int frame_start = 0;
  int transmissions[logic [23:0]];
  ev_t paths_used[$];

  // Fails the vector, unless `cause` is empty. The first cause is kept.
  function automatic void fail(string cause);
    if (fault == "") fault = cause;
  endfunction

  // A byte of host memory at the start of the run. Memory that the export leaves out is 0.
  function automatic logic [7:0] initial_byte(logic [63:0] address);
    return first_memory.exists(address) != 0 ? first_memory[address] : '0;
  endfunction

  function automatic logic [7:0] fetch(logic [63:0] address);
    return written.exists(address) != 0 ? written[address] : initial_byte(address);
  endfunction

  function automatic void store(logic [63:0] address, logic [7:0] value);
    written[address] = value;
  endfunction

  // Up to 16 bytes of `frames`, most significant first.
  function automatic logic [127:0] big_endian(int start, int size);
    logic [127:0] word = '0;
    for (int at = start; at < start + size; at++) word = {word[119:0], frames[at]};
    return word;
  endfunction

  function automatic int number_at(int start, int size);
    return int'(big_endian(start, size));
  endfunction

  function automatic logic has(int e, source_e part);
    return 1'(events[e].has >> part);
  endfunction

  function automatic logic [127:0] word_of(int e, source_e part, int offset, int size);
    return has(e, part) ? big_endian(events[e].start[5'(part)] + offset, size) : '0;
  endfunction

  // The plane and the entropy fields of frame `e`.
  function automatic ev_t path_of(int e);
    ev_t path = '0;
    path.plane = events[e].plane;
    path.udp_sport = 16'(word_of(e, Udp, 0, 2));
    path.flow_label = 16'(word_of(e, Ipv6, 2, 2));
    path.outer_dst = word_of(e, Outer, 24, 16);
    path.segment = word_of(e, Segments, 0, 16);
    return path;
  endfunction

  // RoCEv2's invariant CRC (MRC 6.2.2.1), which reads as ones whatever may change in flight.
  function automatic logic icrc_is_valid(int ip, int udp, int icrc);
    logic [31:0] crc = '1;
    for (int at = ip - 8; at < icrc + 4; at++) begin
      logic [7:0] value = frames[at];
      if (at < ip || (at - udp) inside {6, 7, 12}) value = '1;
      else if (udp - ip == 20) value |= {8{(at - ip) inside {1, 8, 10, 11}}};
      else if (at == ip) value[3:0] = '1;
      else value |= {8{(at - ip) inside {1, 2, 3, 7}}};
      crc[7:0] ^= value;
      for (int i = 0; i < 8; i++) crc = (crc >> 1) ^ (crc[0] ? 32'hedb88320 : '0);
    end
    return crc == 32'hdebb20e3;  // What any message leaves, with its own CRC after it.
  endfunction

  // The frame being parsed, the next byte of it, and where its IP length says that it ends.
  event_t parsed;
  int cursor, packet_end;

  // Records the next header or the payload in `parsed`, if the packet holds all of it.
  function automatic void parse_part(source_e part, int size);
    if (cursor + size <= packet_end && cursor + size <= frames.size()) begin
      parsed.has |= Parts'(1) << part;
      parsed.start[5'(part)] = cursor;
      parsed.size[5'(part)] = 16'(size);
    end
    cursor += size;
  endfunction

  // Returns the protocol that follows the inner IP header, or -1 if there is no such header.
  function automatic int parse_envelope();
    int ether_type = number_at(cursor + 12, 2);
    int next = ether_type == 'h0800 ? 4 : ether_type == 'h86dd ? 41 : -1;
    parse_part(Eth, 14);
    if (next == 41 && frames[cursor+6] inside {4, 41, 43}) begin
      if (frames[cursor] >> 4 != 6) return -1;
      next = number_at(cursor + 6, 1);
      parse_part(Outer, 40);
    end
    if (next == 43) begin
      int after = cursor + 8 + 8 * number_at(cursor + 1, 1);
      int segments = 1 + number_at(cursor + 4, 1);
      if (frames[cursor+2] != 4 || cursor + 8 + 16 * segments > after) return -1;
      next = number_at(cursor, 1);
      parse_part(Srh, 8);
      parse_part(Segments, 16 * segments);
      cursor = after;
    end
    if (next == 4 && frames[cursor] == 'h45 && number_at(cursor + 6, 2) % 'h4000 == 0) begin
      packet_end = cursor + number_at(cursor + 2, 2);
      parse_part(Ipv4, 20);
      return number_at(cursor - 11, 1);
    end
    if (next != 41 || frames[cursor] >> 4 != 6) return -1;
    packet_end = cursor + 40 + number_at(cursor + 4, 2);
    parse_part(Ipv6, 40);
    return number_at(cursor - 34, 1);
  endfunction

  // Parses the headers that follow the BTH at offset `bth`, and returns the kind of packet.
  function automatic event_e parse_transport(int bth);
    case (frames[bth])
      'hc6, 'hc7, 'hc8, 'hc9, 'hca, 'hcb: begin
        parse_part(Meth, 4);
        if ((frames[bth+8] & 'h10) != 0) parse_part(Tseth, 4);
        parse_part(Reth, 16);
        if (frames[bth] inside {'hc9, 'hcb}) parse_part(ImmDt, 4);
        return Write;
      end
      'hd1: begin
        parse_part(Aeth, 4);
        return !parsed.has[5'(Aeth)] ? Frame : frames[bth+12] < 'h20 ? Ack : Nak;
      end
      'hdc: begin
        parse_part(Seth, 28);
        parse_part(CcState, 8);
        return Sack;
      end
      'hdd: begin
        parse_part(Neth, 20);
        return Nack;
      end
      'hde: begin
        parse_part(Peth, 16);
        return Probe;
      end
      'hd8: begin
        parse_part(Erth, 16);
        return EndpointRequest;
      end
      'hd9: begin
        parse_part(Eeth, 36);
        return EndpointResponse;
      end
      default: return Frame;
    endcase
  endfunction

  function automatic void parse_frame();
    int udp, pad;
    if (parse_envelope() != 17) return;
    udp = cursor;
    parse_part(Udp, 8);
    parse_part(Bth, 12);
    if (!parsed.has[5'(Bth)]) return;
    parsed.kind = parse_transport(udp + 8);
    if (packet_end > frames.size() || packet_end - 4 < udp + 20) return;
    parsed.icrc_ok = icrc_is_valid(udp - (parsed.has[5'(Ipv4)] ? 20 : 40), udp, packet_end - 4);
    pad = parsed.kind == Write ? (number_at(udp + 9, 1) >> 4) % 4 : 0;
    if (cursor + pad + 4 <= packet_end) parse_part(Payload, packet_end - 4 - pad - cursor);
  endfunction

  function automatic void count_write(int e);
    logic [23:0] psn = 24'(word_of(e, Bth, 9, 3));
    ev_t path = path_of(e);
    logic is_new = 1'b1;
    foreach (paths_used[i]) if (paths_used[i] == path) is_new = 1'b0;
    if (is_new) paths_used.push_back(path);
    parsed.evs_used = paths_used.size();
    parsed.transmission = transmissions.exists(psn) != 0 ? transmissions[psn] + 1 : 1;
    transmissions[psn] = parsed.transmission;
    events[e] = parsed;
  endfunction

  function automatic event_t new_event(event_e kind);
    event_t e = '0;
    e.kind = kind;
    e.ns = now_ns;
    return e;
  endfunction

  // Logs the time as an event that matches no step, and returns the event's index.
  function automatic int log_timestamp();
    events.push_back(new_event(Foreign));
    return events.size() - 1;
  endfunction

  // The device sent a byte of an Ethernet frame, which has no FCS.
  function automatic void log_frame_byte(logic [7:0] value);
    frames.push_back(value);
  endfunction

  // Ends the frame whose bytes were given to `log_frame_byte`.
  function automatic void log_frame(logic [7:0] plane);
    parsed = new_event(Foreign);
    parsed.plane = plane;
    cursor = frame_start;
    packet_end = frames.size();
    frame_start = frames.size();
    parse_frame();
    events.push_back(parsed);
    if (parsed.kind == Write) count_write(events.size() - 1);
  endfunction

  // `status` is a value of verbs' ibv_wc_status.
  function automatic void log_completion(logic is_receive, logic [63:0] wr_id, logic [7:0] status,
                                         logic [31:0] length, logic [31:0] immediate);
    event_t e = new_event(Completion);
    e.is_receive = is_receive;
    e.id = wr_id;
    e.code = status;
    e.length = length;
    e.immediate = immediate;
    events.push_back(e);
  endfunction

  // `kind` is a value of verbs' ibv_event_type.
  function automatic void log_qp_event(logic [7:0] kind);
    event_t e = new_event(QpEvent);
    e.code = kind;
    events.push_back(e);
  endfunction

  // The host can now read bytes that were given to `store`.
  function automatic void log_memory_write(logic [63:0] address, logic [31:0] length);
    event_t e = new_event(MemoryWrite);
    e.id = address;
    e.length = length;
    events.push_back(e);
  endfunction

endpackage
