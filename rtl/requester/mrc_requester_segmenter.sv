// Cuts the packet with a given PSN out of its work request (REQ-2 to REQ-7). Combinational.
module mrc_requester_segmenter
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  slot_t              slot_i,
    input  logic         [3:0] pmtu_log2_i,
    input  step_result_t       step_result_i,
    input  wqe_ctrl_t          wqe_i,
    input  wqe_data_t          wqe_data_i,
    output fetch_t             fetch_o
);

  psn_t psn;
  logic [29:0] offset;
  opcode_e opcode;
  logic is_first, is_last, with_immediate, avoids, unused_fields;

  assign psn = step_result_i.packet.psn;
  assign offset = 30'(psn_t'(psn - wqe_i.first_psn)) << pmtu_log2_i;
  assign is_first = psn == wqe_i.first_psn;
  assign is_last = psn == wqe_i.last_psn;
  assign with_immediate = is_last && wqe_i.has_immediate;
  assign avoids = step_result_i.fetch.tracked && step_result_i.fetch.rtx;

  always_comb begin
    if (!is_last) opcode = is_first ? OpWriteFirst : OpWriteMiddle;
    else if (is_first) opcode = with_immediate ? OpWriteOnlyImm : OpWriteOnly;
    else opcode = with_immediate ? OpWriteLastImm : OpWriteLast;
  end

  always_comb begin
    fetch_o.local_address = wqe_data_i.local_address + 64'(offset);
    fetch_o.lkey = wqe_data_i.lkey;
    fetch_o.domain = step_result_i.qp.domain;
    fetch_o.packet.qp = slot_i;
    fetch_o.packet.generation = step_result_i.qp.generation;
    fetch_o.packet.tracked = step_result_i.fetch.tracked;
    fetch_o.packet.refused = 1'b0;
    fetch_o.packet.avoids = avoids;
    fetch_o.packet.avoided_ev = avoids ? step_result_i.packet.record.ev : '0;
    fetch_o.packet.write = '{
        opcode: opcode,
        psn: psn,
        ack_request: step_result_i.fetch.ack_request,
        rtx: step_result_i.fetch.rtx,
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

  assign unused_fields = ^{step_result_i, wqe_i, wqe_data_i};

endmodule
