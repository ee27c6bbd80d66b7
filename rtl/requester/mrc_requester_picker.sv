// Finds the packet that a step is about, and gathers what is known of it.
//
// Most steps name their PSN, the *focus*. A resend and a walk instead search the rest of the
// focus's group. The `queued` flags live here, in a ring like that of mrc_requester_marks; a word
// is read in stage 1 and written in stage 5.
module mrc_requester_picker
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps    = 64,
    parameter int Window = 1024
) (
    input  logic                     clk_i,
    input  logic    [StepCycles-1:1] valid_i,
    input  step_t                    step1_i,
    input  qp_t                      qp1_i,
    output psn_t                     focus1_o,
    input  group_t                   marked2_i,
    output psn_t                     psn2_o,
    input  qp_t                      qp3_i,
    input  record_t                  record3_i,
    output subject_t                 subject3_o,
    input  slot_t                    slot5_i,
    input  effect_t                  effect5_i
);

  localparam int SlotBits = $clog2(Qps);
  localparam int RingBits = $clog2(2 * Window) - GroupBits;

  control_t control1;
  psn_t oldest1, focus2, walk_end2, psn3;
  group_t queued2, queued3, queued4, queued5, marked3, candidates2, flag5, new_queued5;
  member_t member2, member3;
  logic resend2, walk2, from_oldest2, found3, unused_fields;

  // ---- Stage 1: the focus ----

  assign control1 = step1_i.feedback.control;
  assign oldest1  = qp1_i.cack + 1'b1;

  always_comb begin
    unique case (step1_i.kind)
      StepSack: focus1_o = psn_offset(control1.psn, control1.ack_psn_offset);
      StepAck, StepNack: focus1_o = control1.psn;
      StepOutcome: focus1_o = step1_i.outcome.psn;
      StepSend: focus1_o = qp1_i.resending ? qp1_i.resend_from : qp1_i.next;
      StepWalk: focus1_o = psn_max(qp1_i.walk_psn, oldest1);
      default: focus1_o = '0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[1]) begin
      focus2 <= focus1_o;
      resend2 <= step1_i.kind == StepSend && qp1_i.resending;
      walk2 <= step1_i.kind == StepWalk;
      from_oldest2 <= !psn_after(qp1_i.walk_psn, oldest1);
      walk_end2 <= qp1_i.walk_end;
    end
  end

  // ---- Stage 2: the search ----

  always_comb begin
    candidates2 = '0;
    member2 = focus2[GroupBits-1:0];
    if (resend2 || walk2) begin
      // The oldest outstanding packet is never taken for delivered.
      candidates2 = resend2 ? queued2 : ~queued2 & (~marked2_i | 64'(from_oldest2) << member2) &
          members_below({focus2[23:GroupBits], member_t'(0)}, walk_end2);
      candidates2 &= members_from(member2);
      member2 = lowest_member(candidates2);
    end
  end

  assign psn2_o = {focus2[23:GroupBits], member2};

  always_ff @(posedge clk_i) begin
    if (valid_i[2]) begin
      psn3 <= psn2_o;
      found3 <= candidates2 != '0;
      marked3 <= marked2_i;
      queued3 <= queued2;
    end
    if (valid_i[3]) queued4 <= queued3;
    if (valid_i[4]) queued5 <= queued4;
  end

  // ---- Stage 3: what is known ----

  assign member3 = psn3[GroupBits-1:0];
  assign subject3_o = '{
          psn: psn3,
          found: found3,
          recorded: psn_t'(qp3_i.next - psn3 - 1'b1) < psn_t'(qp3_i.recorded),
          outstanding: psn_between(qp3_i.cack, psn3, qp3_i.next),
          delivered: !psn_after(psn3, qp3_i.cack) || marked3[member3] && psn3 != qp3_i.cack + 1'b1,
          queued: queued3[member3],
          marked: marked3[member3],
          record: record3_i
      };

  // ---- Stage 5: queue or dequeue the subject ----

  assign flag5 = 64'd1 << effect5_i.subject.psn[GroupBits-1:0];
  assign new_queued5 = effect5_i.enqueue ? queued5 | flag5 : queued5 & ~flag5;

  mrc_ram #(.Width(64), .Depth(Qps << RingBits)) u_queued (
      .clk_i,
      .write_i(valid_i[5] && (effect5_i.enqueue || effect5_i.dequeue || effect5_i.opens_group)),
      .write_address_i({slot5_i[SlotBits-1:0], effect5_i.subject.psn[GroupBits+:RingBits]}),
      .write_data_i(effect5_i.opens_group ? '0 : new_queued5),
      .read_i(valid_i[1]),
      .read_address_i({step1_i.slot[SlotBits-1:0], focus1_o[GroupBits+:RingBits]}),
      .read_data_o(queued2)
  );

  assign unused_fields = ^{step1_i, qp1_i, control1, qp3_i, slot5_i, effect5_i};

endmodule
