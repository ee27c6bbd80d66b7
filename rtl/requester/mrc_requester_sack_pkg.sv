// The requester's step for a SACK, whose bitmap mrc_requester_sack_bitmap has already merged.
package mrc_requester_sack_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_requester_pkg::*;

  function automatic step_result_t sack_step(
      control_t sack,
      psn_t sack_max_psn,  // The highest PSN that the SACK shows delivered.
      ticks_t now,
      qp_t qp,
      logic learns,  // The QP finds losses by evidence.
      logic dynamic_mpr,
      packet_state_t packet,  // The packet that triggered the SACK.
      ticks_t expiry,  // Of a timer that starts now.
      rack_t measured,  // `qp.rack`, had the trigger's round trip been measured.
      rack_t widened,  // `qp.rack`, had the trigger been resent needlessly.
      packets_t window
  );
    step_result_t result = no_change(qp, packet);
    logic [14:0] offered_window;
    logic [23:0] newly_received;  // In units of 256 bytes.
    logic is_for_latest, has_hole;
    logic unused_fields = ^{
      sack.opcode, sack.timestamp, sack.ack_psn_offset, sack.sack_offset, sack.bitmap,
      sack.ooo_count, sack.penalty, sack.restore
    };

    offered_window = {sack.code, 7'd0};
    newly_received = sack.count - qp.prev_rcvd_bytes;
    is_for_latest = packet.recorded && answers_latest(packet.record, sack.rtx, sack.entropy);
    has_hole = psn_after(qp.max_sacked_psn, qp.cack) && psn_after(qp.max_sacked_psn, sack.psn) ||
        psn_after(sack_max_psn, qp.cack) && psn_after(sack_max_psn, sack.psn);

    result.packet.psn = sack.psn;
    result.trace = traced(RequesterActionIgnored);
    if (qp.phase == PhaseRts && sack_is_plausible(sack.psn, qp.next_psn, psn_t'(window))) begin
      result.trace = traced(RequesterActionSack);
      result.advance = 1'b1;
      result.advance_to = sack.psn;
      result.arm_at = expiry;
      result.qp.max_sacked_psn = psn_max(qp.max_sacked_psn, sack_max_psn);

      if (learns && !sack.pr && packet.recorded) begin
        if (is_for_latest && !packet.record.ambiguous) result.qp.rack = measured;
        else if (packet.record.resent && !sack.rtx) result.qp.rack = widened;
      end

      // This SACK may be the evidence that a hole is a loss.
      if (learns && has_hole) begin
        result.arm = 1'b1;
        result.arm_at = now;
      end

      if (psn_after(sack.psn, qp.cack) && dynamic_mpr && offered_window != '0) begin
        result.qp.window = offered_window > 15'(window) ? window : packets_t'(offered_window);
      end

      if (dynamic_mpr && offered_window == '0) begin
        result.report_mpr_zero = !qp.mpr_zero_reported;  // SACK-22.
        result.qp.mpr_zero_reported = 1'b1;
      end

      // A count that has gone backwards is from an older SACK.
      if (!newly_received[23]) begin
        result.qp.inflight = qp.inflight - {newly_received, 8'd0};
        result.qp.prev_rcvd_bytes = sack.count;
      end

      result.sample = 1'b1;
      result.sample_kind = SampleSack;
      result.score = sack.pr || is_for_latest && sack.m != 2'd3;
      if (sack.pr) result.score_kind = ScoreProbeReply;
      else if (sack.m == 2'd0) result.score_kind = ScoreClean;
      else if (sack.m == 2'd1) result.score_kind = ScoreMarked;
      else result.score_kind = ScoreLost;
    end
    return result;
  endfunction

endpackage
