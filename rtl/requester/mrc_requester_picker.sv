// Finds the packet that a requester step is about, and gathers what is known of it.
//
// Most steps name their PSN, the *target*. A resend and a loss scan instead search the rest of the
// target's page of 32. The `queued` flags live here, in a ring like that of
// mrc_requester_sack_bitmap; a word is read in stage 1 and written in stage 5.
module mrc_requester_picker
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps    = 64,
    parameter int Window = 1024
) (
    input  logic                           clk_i,
    input  logic          [StepCycles-1:1] valid_i,
    input  step_t                          step1_i,
    input  qp_t                            qp1_i,
    output psn_t                           target1_o,
    input  group_t                         sacked2_i,
    output page_offset_t                   offset2_o,
    input  qp_t                            qp3_i,
    input  record_t                        record3_i,
    output packet_state_t                  packet3_o,
    input  slot_t                          slot5_i,
    input  step_result_t                   step_result5_i
);

  localparam int SlotBits = $clog2(Qps);
  localparam int RingBits = $clog2(2 * Window) - GroupBits;

  control_t control1;
  psn_t oldest1, target2, psn3, last_psn3;
  page_ring_t pages_back3;
  group_t queued2, queued3, queued4, queued5, sacked3, flag5, new_queued5;
  logic [2**PageBits-1:0] queued_in_page2, sacked_in_page2, from_target2, oldest2, candidates2;
  group_offset_t offset3;
  logic resend2, loss_scan2, found3, unused_fields;

  // ---- Stage 1: the target PSN ----

  assign control1 = step1_i.feedback.control;
  assign oldest1  = qp1_i.cack + 1'b1;

  always_comb begin
    unique case (step1_i.kind)
      StepSack: target1_o = psn_offset(control1.psn, control1.ack_psn_offset);
      StepAck, StepNack: target1_o = control1.psn;
      StepOutcome: target1_o = step1_i.outcome.psn;
      StepSend: target1_o = qp1_i.resending ? qp1_i.resend_from : qp1_i.next_psn;
      StepLossScan: target1_o = psn_after(qp1_i.loss_scan_psn, qp1_i.cack) ?
          qp1_i.loss_scan_psn : oldest1;
      default: target1_o = '0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[1]) begin
      target2 <= target1_o;
      resend2 <= step1_i.kind == StepSend && qp1_i.resending;
      loss_scan2 <= step1_i.kind == StepLossScan;
      from_target2 <= '1 << target1_o[PageBits-1:0];
      oldest2 <= 32'(!psn_after(qp1_i.loss_scan_psn, oldest1)) << oldest1[PageBits-1:0];
    end
  end

  // ---- Stage 2: the search ----

  always_comb begin
    queued_in_page2 = target2[PageBits] ? queued2[63:32] : queued2[31:0];
    sacked_in_page2 = target2[PageBits] ? sacked2_i[63:32] : sacked2_i[31:0];

    candidates2 = '0;
    offset2_o = target2[PageBits-1:0];
    if (resend2 || loss_scan2) begin
      // The oldest outstanding packet is never taken for delivered.
      candidates2 = resend2 ? queued_in_page2 :
          ~queued_in_page2 & (~sacked_in_page2 | oldest2);
      candidates2 &= from_target2;
      offset2_o = page_offset_t'(lowest_set_bit({32'd0, candidates2}));
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[2]) begin
      psn3 <= {target2[23:PageBits], offset2_o};
      found3 <= candidates2 != '0;
      sacked3 <= sacked2_i;
      queued3 <= queued2;
    end
    if (valid_i[3]) queued4 <= queued3;
    if (valid_i[4]) queued5 <= queued4;
  end

  // ---- Stage 3: the packet's state ----

  assign offset3 = psn3[GroupBits-1:0];
  assign last_psn3 = qp3_i.next_psn - 1'b1;
  assign pages_back3 = last_psn3[PageBits+:$bits(page_ring_t)] - psn3[PageBits+:$bits(page_ring_t)];
  assign packet3_o = '{
          psn: psn3,
          found: found3,
          recorded: psn_t'(last_psn3 - psn3) < psn_t'(qp3_i.recorded) &&
              pages_back3 < qp3_i.pages.count,
          outstanding: psn_between(qp3_i.cack, psn3, qp3_i.next_psn),
          delivered: !psn_after(psn3, qp3_i.cack) || sacked3[offset3] && psn3 != qp3_i.cack + 1'b1,
          queued: queued3[offset3],
          sacked: sacked3[offset3],
          record: record3_i
      };

  // ---- Stage 5: queue or dequeue the packet ----

  assign flag5 = 64'd1 << step_result5_i.packet.psn[GroupBits-1:0];
  assign new_queued5 = step_result5_i.enqueue ? queued5 | flag5 : queued5 & ~flag5;

  mrc_ram #(.Width(64), .Depth(Qps << RingBits)) u_queued (
      .clk_i,
      .write_i(valid_i[5] &&
               (step_result5_i.enqueue || step_result5_i.dequeue || step_result5_i.opens_group)),
      .write_address_i({slot5_i[SlotBits-1:0], step_result5_i.packet.psn[GroupBits+:RingBits]}),
      .write_data_i(step_result5_i.opens_group ? '0 : new_queued5),
      .read_i(valid_i[1]),
      .read_address_i({step1_i.slot[SlotBits-1:0], target1_o[GroupBits+:RingBits]}),
      .read_data_o(queued2)
  );

  assign unused_fields = ^{step1_i, qp1_i, control1, qp3_i, slot5_i, step_result5_i};

endmodule
