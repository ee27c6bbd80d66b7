// Cuts the packet with a given PSN out of its work request (REQ-2 to REQ-7). Combinational.
module mrc_requester_segmenter
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  slot_t         slot_i,
    input  logic    [3:0] pmtu_log2_i,
    input  effect_t       effect_i,
    input  work_t         work_i,
    input  cargo_t        cargo_i,
    output fetch_t        fetch_o
);

  psn_t psn;
  logic [29:0] offset;
  opcode_e opcode;
  logic is_first, is_last, with_immediate, avoids, unused_fields;

  assign psn = effect_i.subject.psn;
  assign offset = 30'(psn_t'(psn - work_i.first_psn)) << pmtu_log2_i;
  assign is_first = psn == work_i.first_psn;
  assign is_last = psn == work_i.last_psn;
  assign with_immediate = is_last && work_i.has_immediate;
  assign avoids = effect_i.fetch.tracked && effect_i.fetch.rtx;

  always_comb begin
    if (!is_last) opcode = is_first ? OpWriteFirst : OpWriteMiddle;
    else if (is_first) opcode = with_immediate ? OpWriteOnlyImm : OpWriteOnly;
    else opcode = with_immediate ? OpWriteLastImm : OpWriteLast;
  end

  always_comb begin
    fetch_o.local_address = cargo_i.local_address + 64'(offset);
    fetch_o.lkey = cargo_i.lkey;
    fetch_o.domain = effect_i.qp.domain;
    fetch_o.packet.qp = slot_i;
    fetch_o.packet.generation = effect_i.qp.generation;
    fetch_o.packet.tracked = effect_i.fetch.tracked;
    fetch_o.packet.refused = 1'b0;
    fetch_o.packet.avoids = avoids;
    fetch_o.packet.avoided_ev = avoids ? effect_i.subject.record.ev : '0;
    fetch_o.packet.write = '{
        opcode: opcode,
        psn: psn,
        ack_request: effect_i.fetch.ack_request,
        rtx: effect_i.fetch.rtx,
        solicited: with_immediate && cargo_i.solicited,
        msn: work_i.msn,
        rqmsn: work_i.rqmsn,
        va: cargo_i.remote_address + 64'(offset),
        rkey: cargo_i.rkey,
        dmalen: cargo_i.length,
        immediate: with_immediate ? cargo_i.immediate : '0,
        length: is_last ? work_i.last_bytes : bytes_t'(1) << pmtu_log2_i
    };
  end

  assign unused_fields = ^{effect_i, work_i, cargo_i};

endmodule
