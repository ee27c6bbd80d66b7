// Finds the packet that a requester step is about, and gathers what is known of it.
//
// Most steps name their PSN, the *target*. A resend and a loss scan instead search the rest of the
// target's page of 32. The `queued` flags live here, in a ring like that of
// mrc_requester_sack_bitmap; a word is read in stage 1 and written in stage 5.
module mrc_requester_picker
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps    = 64,   // QP slots.
    parameter int Window = 1024  // The widest PSN window, in packets.
) (
    input logic                  clk_i,
    input logic [StepCycles-1:1] valid_i,  // A step is in that stage.

    input  step_e                  kind1_i,
    input  logic [$clog2(Qps)-1:0] slot1_i,
    input  psn_t                   feedback_psn1_i,
    input  logic [15:0]            ack_psn_offset1_i,  // From a SACK's PSN to its trigger.
    input  psn_t                   outcome_psn1_i,
    input  psn_t                   cack1_i,            // From here on, the QP's state.
    input  psn_t                   next_psn1_i,
    input  logic                   resending1_i,
    input  psn_t                   resend_from1_i,
    input  psn_t                   loss_scan_psn1_i,
    output psn_t                   target1_o,

    input  group_t       sacked2_i,  // The SACKed PSNs of the target's group.
    output page_offset_t offset2_o,  // The picked packet's place in its page.

    input  psn_t          cack3_i,
    input  psn_t          next_psn3_i,
    input  packets_t      recorded3_i,    // The PSNs below `next_psn3_i` that have had a record.
    input  page_ring_t    page_count3_i,  // The pages of records that the QP holds.
    input  record_t       record3_i,
    output packet_state_t packet3_o,

    input logic [$clog2(Qps)-1:0] slot5_i,
    input psn_t                   psn5_i,
    input logic                   enqueue5_i,     // The packet must be resent.
    input logic                   dequeue5_i,     // It no longer waits to be resent.
    input logic                   opens_group5_i  // It is the first to be issued in its group.
);

  localparam int RingBits = $clog2(2 * Window) - GroupBits;

  psn_t oldest1, target2, psn3, last_psn3;
  page_ring_t pages_back3;
  group_t queued2, queued3, queued4, queued5, sacked3, flag5, new_queued5;
  logic [2**PageBits-1:0] queued_in_page2, sacked_in_page2, from_target2, oldest2, candidates2;
  group_offset_t offset3;
  logic resend2, loss_scan2, found3, unused_bits;

  // ---- Stage 1: the target PSN ----

  assign oldest1 = cack1_i + 1'b1;

  always_comb begin
    unique case (kind1_i)
      StepSack: target1_o = psn_offset(feedback_psn1_i, ack_psn_offset1_i);
      StepAck, StepNack: target1_o = feedback_psn1_i;
      StepOutcome: target1_o = outcome_psn1_i;
      StepSend: target1_o = resending1_i ? resend_from1_i : next_psn1_i;
      StepLossScan: target1_o = psn_after(loss_scan_psn1_i, cack1_i) ?
          loss_scan_psn1_i : oldest1;
      default: target1_o = '0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[1]) begin
      target2 <= target1_o;
      resend2 <= kind1_i == StepSend && resending1_i;
      loss_scan2 <= kind1_i == StepLossScan;
      from_target2 <= '1 << target1_o[PageBits-1:0];
      oldest2 <= 32'(!psn_after(loss_scan_psn1_i, oldest1)) << oldest1[PageBits-1:0];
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
  assign last_psn3 = next_psn3_i - 1'b1;
  assign pages_back3 = last_psn3[PageBits+:$bits(page_ring_t)] - psn3[PageBits+:$bits(page_ring_t)];
  assign packet3_o = '{
          psn: psn3,
          found: found3,
          recorded: psn_t'(last_psn3 - psn3) < psn_t'(recorded3_i) &&
              pages_back3 < page_count3_i,
          outstanding: psn_between(cack3_i, psn3, next_psn3_i),
          delivered: !psn_after(psn3, cack3_i) || sacked3[offset3] && psn3 != cack3_i + 1'b1,
          queued: queued3[offset3],
          sacked: sacked3[offset3],
          record: record3_i
      };

  // ---- Stage 5: queue or dequeue the packet ----

  assign flag5 = 64'd1 << psn5_i[GroupBits-1:0];
  assign new_queued5 = enqueue5_i ? queued5 | flag5 : queued5 & ~flag5;

  mrc_ram #(.Width(64), .Depth(Qps << RingBits)) u_queued (
      .clk_i,
      .write_i(valid_i[5] && (enqueue5_i || dequeue5_i || opens_group5_i)),
      .write_address_i({slot5_i, psn5_i[GroupBits+:RingBits]}),
      .write_data_i(opens_group5_i ? '0 : new_queued5),
      .read_i(valid_i[1]),
      .read_address_i({slot1_i, target1_o[GroupBits+:RingBits]}),
      .read_data_o(queued2)
  );

  assign unused_bits = ^psn5_i[23:GroupBits+RingBits];

endmodule
