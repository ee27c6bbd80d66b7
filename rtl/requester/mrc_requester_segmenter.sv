// Cuts the packet with a given PSN out of its work request (REQ-2 to REQ-7). Combinational.
module mrc_requester_segmenter
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  slot_t        slot_i,
    input  logic [3:0]   pmtu_log2_i,
    input  psn_t         psn_i,
    input  ev_t          last_ev_i,     // The EV of the packet's last transmission.
    input  fetch_flags_t flags_i,
    input  domain_t      domain_i,      // The QP's protection domain.
    input  generation_t  generation_i,
    input  wqe_ctrl_t    wqe_i,         // The packet's request, with `wqe_data_i`.
    input  wqe_data_t    wqe_data_i,
    output fetch_t       fetch_o
);

  logic [29:0] offset;
  opcode_e opcode;
  logic is_first, is_last, with_immediate, avoids, unused_fields;

  assign offset = 30'(psn_t'(psn_i - wqe_i.first_psn)) << pmtu_log2_i;
  assign is_first = psn_i == wqe_i.first_psn;
  assign is_last = psn_i == wqe_i.last_psn;
  assign with_immediate = is_last && wqe_i.has_immediate;
  assign avoids = flags_i.tracked && flags_i.rtx;

  always_comb begin
    if (!is_last) opcode = is_first ? OpWriteFirst : OpWriteMiddle;
    else if (is_first) opcode = with_immediate ? OpWriteOnlyImm : OpWriteOnly;
    else opcode = with_immediate ? OpWriteLastImm : OpWriteLast;
  end

  always_comb begin
    fetch_o.local_address = wqe_data_i.local_address + 64'(offset);
    fetch_o.lkey = wqe_data_i.lkey;
    fetch_o.domain = domain_i;
    fetch_o.packet.qp = slot_i;
    fetch_o.packet.generation = generation_i;
    fetch_o.packet.tracked = flags_i.tracked;
    fetch_o.packet.refused = 1'b0;
    fetch_o.packet.avoids = avoids;
    fetch_o.packet.avoided_ev = avoids ? last_ev_i : '0;
    fetch_o.packet.write = '{
        opcode: opcode,
        psn: psn_i,
        ack_request: flags_i.ack_request,
        rtx: flags_i.rtx,
        solicited: with_immediate && wqe_data_i.solicited,
        msn: wqe_i.msn,
        rqmsn: wqe_i.rqmsn,
        va: wqe_data_i.remote_address + 64'(offset),
        rkey: wqe_data_i.rkey,
        dmalen: wqe_data_i.length,
        immediate: with_immediate ? wqe_data_i.immediate : '0,
        length: is_last ? wqe_i.last_bytes : bytes_t'(1) << pmtu_log2_i
    };
  end

  assign unused_fields = ^{flags_i.valid, wqe_i.signalled, wqe_i.fault, wqe_data_i.wr_id};

endmodule
