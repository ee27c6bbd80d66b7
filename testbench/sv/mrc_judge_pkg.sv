// Reads the fields of events, and decides the rows of tests.memh.
package mrc_judge_pkg;
  import mrc_export_pkg::*;
  import mrc_events_pkg::*;

  // In rising order, so that a test is the greatest of its alternatives.
  typedef enum logic [1:0] {Broken, NotExercised, Held} judgement_e;

  typedef struct packed {
    logic         present;
    logic [127:0] number;
  } value_t;

  // A write that reached the device whole, and inside its window.
  typedef struct packed {
    logic [23:0] psn;
    logic [63:0] ns;
    logic [7:0]  plane;
    logic        is_valid;
  } arrival_t;

  int captures[int];
  arrival_t arrivals[$];
  int posted = 0;  // Rows of work.memh that the device has been given.

  function automatic value_t value_if(logic present, logic [127:0] number);
    return {present, present ? number : 128'b0};
  endfunction

  function automatic logic [23:0] cack_psn(int e);
    return 24'(word_of(e, Seth, 13, 3));
  endfunction

  // `cack_psn` plus the signed offset at this place in the SETH.
  function automatic logic [23:0] from_cack(int e, int place);
    return cack_psn(e) + 24'(signed'(16'(word_of(e, Seth, place, 2))));
  endfunction

  function automatic value_t ack_psn(int e);
    logic answers_probe = 1'(word_of(e, Seth, 1, 1) >> 1);
    return value_if(has(e, Seth) && !answers_probe, 128'(from_cack(e, 2)));
  endfunction

  function automatic value_t ev_of(int e);
    ev_t path = path_of(e);
    for (int index = 0; index < evs.num(); index++) begin
      ev_t ev = evs[index];
      ev.denied = '0;
      if (has(e, Ipv4)) ev.flow_label = '0;
      if (ev == path) return value_if(1'b1, 128'(index));
    end
    return '0;
  endfunction

  function automatic logic [31:0] entropy_of(int e);
    logic [15:0] port = 16'(word_of(e, Udp, 0, 2)), label = 16'(word_of(e, Ipv6, 2, 2));
    return setting[PortInUpperHalf] != 0 ? {port, label} : {label, port};
  endfunction

  // DSCP and ECN, of the header that switches see.
  function automatic logic [7:0] traffic_class(int e);
    if (!has(e, Outer) && has(e, Ipv4)) return 8'(word_of(e, Ipv4, 1, 1));
    return 8'(word_of(e, has(e, Outer) ? Outer : Ipv6, 0, 2) >> 4);
  endfunction

  function automatic int changed_bytes();
    int count = 0;
    foreach (written[address]) if (written[address] != initial_byte(address)) count++;
    return count;
  endfunction

  // The field that test `t` looks at, still in its place under the mask.
  function automatic value_t read(int t, int e);
    source_e source = tests[t].source;
    logic [127:0] number = '0;
    case (source)
      Time: number = 128'(events[e].ns);
      Plane: number = 128'(events[e].plane);
      Entropy: number = 128'(entropy_of(e));
      Dscp: number = 128'(traffic_class(e)) >> 2;
      Ecn: number = 128'(traffic_class(e)) & 3;
      IcrcOk: number = 128'(events[e].icrc_ok);
      AckPsn: return ack_psn(e);
      Ev: return ev_of(e);
      EvsUsed: number = 128'(events[e].evs_used);
      Transmission: number = 128'(events[e].transmission);
      PayloadLen: return value_if(has(e, Payload), 128'(events[e].size[5'(Payload)]));
      Queue: number = 128'(events[e].is_receive);
      WrId, Address: number = 128'(events[e].id);
      Status, EventKind: number = 128'(events[e].code);
      ByteLen, Length: number = 128'(events[e].length);
      Immediate:
      return value_if(events[e].is_receive && events[e].code == 0, 128'(events[e].immediate));
      ChangedBytes: number = 128'(changed_bytes());
      Placed: ;
      default: begin
        if (source > Payload) fail($sformatf("row %0d of tests.memh has no known source", t));
        number = word_of(e, source, int'(tests[t].offset), int'(tests[t].size));
        return value_if(has(e, source), number & tests[t].mask);
      end
    endcase
    return value_if(1'b1, number);
  endfunction

  // Brings the bits under the mask of test `t` down to bit 0.
  function automatic logic [127:0] aligned(int t, logic [127:0] word);
    logic [127:0] mask = tests[t].mask;
    return word >> $clog2(mask & -mask);
  endfunction

  // The range wraps at the field's width. A field that is absent equals one that is absent too.
  function automatic logic in_range(int t, value_t seen, value_t base);
    logic [127:0] top = aligned(t, tests[t].mask), low = tests[t].low, high = tests[t].high;
    if (!seen.present || !base.present) return seen == base && low == high;
    return ((aligned(t, seen.number - base.number) - low) & top) <= ((high - low) & top);
  endfunction

  // Whether write `e` carries the bytes that were posted for its PSN (REQ-2, REQ-3).
  function automatic logic carries_posted_payload(int e);
    logic [63:0] pmtu = 64'(setting[Pmtu]);
    for (int w = 0; w < posted; w++) begin
      logic [23:0] index = 24'(word_of(e, Bth, 9, 3)) - works[w].first_psn;
      logic [63:0] offset = 64'(index) * pmtu, length = 64'(works[w].length);
      if (works[w].opcode != PostReceive && (index == 0 || offset < length)) begin
        int size = int'(length - offset < pmtu ? length - offset : pmtu);
        if (size != int'(events[e].size[5'(Payload)])) return 1'b0;
        for (int i = 0; i < size; i++) begin
          logic [63:0] address = works[w].local_address + offset + 64'(i);
          if (frames[events[e].start[5'(Payload)]+i] != initial_byte(address)) return 1'b0;
        end
        return 1'b1;
      end
    end
    return 1'b0;
  endfunction

  // SACK-7. The bit of a packet that may still be inside the device can be either set or clear.
  function automatic judgement_e judge_bitmap_against_arrivals(int e);
    judgement_e judgement = NotExercised;
    logic [63:0] bits = 64'(word_of(e, Seth, 20, 8));
    logic [23:0] first_psn = from_cack(e, 18);
    value_t trigger_psn = ack_psn(e);
    int trigger = -1;
    foreach (arrivals[a]) begin
      if (trigger < 0 && trigger_psn == {1'b1, 128'(arrivals[a].psn)}) trigger = a;
    end
    for (logic [23:0] psn = first_psn; psn != first_psn + 24'd64; psn++) begin
      logic has_arrived = 1'b0, must_be_set = 1'b0;
      foreach (arrivals[a]) begin
        logic is_behind_trigger = a <= trigger && arrivals[a].plane == arrivals[trigger].plane;
        logic is_old = arrivals[a].ns + 64'(setting[ResponseTimeNs]) <= events[e].ns;
        if (arrivals[a].psn == psn && arrivals[a].ns <= events[e].ns) begin
          has_arrived = 1'b1;
          must_be_set |= arrivals[a].is_valid && (is_old || is_behind_trigger);
        end
      end
      if (signed'(psn - 24'(setting[RqPsn])) >= 0) begin
        if (bits[6'(psn-first_psn)] ? !has_arrived : must_be_set) return Broken;
        if (must_be_set) judgement = Held;
      end
    end
    return judgement;
  endfunction

  function automatic logic bitmap_matches(int t, int e);
    logic [23:0] place = 24'(tests[t].low) - from_cack(e, 18);
    return (place < 64 || tests[t].high == 0) && word_of(e, Seth, 20, 8) == tests[t].high << place;
  endfunction

  // Decides Bytes, SameBytes and Stored. `high` holds the first row of data.memh, and a count.
  function automatic logic has_bytes(int t, int e, int base);
    logic [4:0] part = 5'(tests[t].source);
    int first = int'(tests[t].high >> 32), size = int'(tests[t].high);
    if (tests[t].demand == SameBytes) size = int'(events[base].size[part]);
    if (tests[t].demand != Stored && size != int'(events[e].size[part])) return 1'b0;
    for (int i = 0; i < size; i++) begin
      logic [7:0] seen = frames[events[e].start[part]+i], wanted = data[first+i];
      if (tests[t].demand == Stored) seen = fetch(64'(tests[t].low) + 64'(i));
      if (tests[t].demand == SameBytes) wanted = frames[events[base].start[part]+i];
      if (seen != wanted) return 1'b0;
    end
    return 1'b1;
  endfunction

  function automatic logic base_is_missing(int t);
    return tests[t].base != 0 && captures.exists(tests[t].base) == 0;
  endfunction

  function automatic judgement_e judge_row(int t, int e);
    int base = e;
    value_t seen = read(t, e), base_value = value_if(1'b1, '0);
    logic holds = 1'b0;
    if (base_is_missing(t)) return NotExercised;
    if (tests[t].base != 0) begin
      base = captures[tests[t].base];
      base_value = read(t, base);
    end
    case (tests[t].demand)
      InRange: holds = in_range(t, seen, base_value);
      Present: holds = seen.present;
      Absent: holds = !seen.present;
      Bytes, SameBytes, Stored: holds = seen.present == base_value.present && has_bytes(t, e, base);
      PostedPayload: holds = seen.present && carries_posted_payload(e);
      TruthfulBitmap: if (seen.present) return judge_bitmap_against_arrivals(e);
      Bitmap: holds = seen.present && bitmap_matches(t, e);
      default: fail($sformatf("row %0d of tests.memh has no known demand", t));
    endcase
    return holds ? Held : Broken;
  endfunction

  // The row after the test that starts at row `t`.
  function automatic int next_test(int t);
    while (tests[t].or_next != 0) t++;
    return t + 1;
  endfunction

  function automatic judgement_e judge(int first, int e);
    judgement_e best = Broken;
    for (int t = first; t < next_test(first); t++) begin
      judgement_e judgement = judge_row(t, e);
      if (judgement > best) best = judgement;
    end
    return best;
  endfunction

  // Whether `e` is the event that step `s` looks for.
  function automatic logic step_matches(int s, int e);
    logic is_frame = events[e].kind inside {[Write : Frame], EndpointRequest, EndpointResponse};
    if (steps[s].kind == Frame ? !is_frame : steps[s].kind != events[e].kind) return 1'b0;
    for (int t = steps[s].first; t < steps[s].first + steps[s].count; t = next_test(t)) begin
      if (tests[t].level == Match) if (judge(t, e) == Broken) return 1'b0;
    end
    return 1'b1;
  endfunction

  // What test `t` wanted and what it saw, where those are numbers.
  function automatic string explain(int t, int e);
    value_t seen = read(t, e);
    string saw = seen.present ? $sformatf("0x%0h", aligned(t, seen.number)) : "no such field";
    case (tests[t].demand)
      InRange: begin
        string wanted = $sformatf("0x%0h..0x%0h", tests[t].low, tests[t].high);
        if (tests[t].base != 0) wanted = {wanted, " past the captured value"};
        if (tests[t].or_next != 0) wanted = {wanted, " or another listed value"};
        return {"expected ", wanted, "; saw ", saw};
      end
      Present, Absent, TruthfulBitmap, Bitmap: return {"saw ", saw};
      default: return "saw other bytes";
    endcase
  endfunction

endpackage
