// Which PSNs have been SACKed: a ring of 2 x `Window` flags for each QP, in words of one group.
//
// A SACK's bitmap straddles two groups and its trigger may lie in a third. So even groups, odd
// groups and triggers each have a RAM, and a PSN is marked if it is set in its bank or among the
// triggers. Words are read in stage 1 and written in stage 3.
//
// A send step clears the group that `next` would open, whether or not it goes on to issue it. That
// is safe, as the word's last PSNs are two windows old.
module mrc_requester_marks
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps    = 64,
    parameter int Window = 1024
) (
    input  logic         clk_i,
    input  logic   [3:1] valid_i,
    input  step_t        step1_i,
    input  qp_t          qp1_i,
    input  psn_t         focus1_i,   // For a SACK, its trigger.
    output group_t       marked2_o,  // The group of the focus, in any step but a SACK.
    output psn_t         sacked4_o   // The highest of a SACK's cumulative PSN and those it marks.
);

  localparam int SlotBits = $clog2(Qps);
  localparam int RingBits = $clog2(2 * Window) - GroupBits;

  typedef struct packed {
    logic merge;
    logic clear;
    logic [SlotBits-1:0] slot;
    psn_t first;  // Of the bitmap; outside a SACK, the focus.
    psn_t focus;
  } job_t;

  // The group of `first` and the one after it lie in different banks.
  function automatic logic [RingBits-2:0] bank_row(logic [RingBits-1:0] group, logic bank);
    return (RingBits - 1)'((group + RingBits'(!bank)) >> 1);
  endfunction

  control_t sack1;
  job_t job1, job2, job3;
  psn_t sack_cack2, floor2, next2, base3, base4, top4;
  group_t bitmap2, bitmap3, rotated3, triggers2, triggers3;
  group_t words2[2];
  logic triggered2, trigger_counts2, trigger_counts3, unused_fields;
  member_t shift3;

  // ---- Stage 1: find the words ----

  assign sack1 = step1_i.feedback.control;

  always_comb begin
    job1.merge = step1_i.kind == StepSack && qp1_i.phase == PhaseRts &&
        step1_i.feedback.generation == qp1_i.generation &&
        sack_is_plausible(sack1.psn, qp1_i.next, psn_t'(Window));
    job1.clear = step1_i.kind == StepSend && !qp1_i.resending &&
        opens_group(qp1_i.next[GroupBits-1:0], qp1_i.recorded);
    job1.slot = step1_i.slot[SlotBits-1:0];
    job1.first = step1_i.kind == StepSack ? psn_offset(sack1.psn, sack1.sack_offset) : focus1_i;
    job1.focus = focus1_i;
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[1]) job2 <= job1;
    if (valid_i[1] && step1_i.kind == StepSack) begin
      sack_cack2 <= sack1.psn;
      floor2 <= psn_max(qp1_i.cack, sack1.psn);
      next2 <= qp1_i.next;
      bitmap2 <= sack1.bitmap;
      triggered2 <= !sack1.pr;
    end
  end

  // ---- Stage 2: keep only the PSNs that are outstanding ----

  assign marked2_o = words2[job2.first[GroupBits]] | triggers2;
  assign trigger_counts2 = triggered2 && psn_between(floor2, job2.focus, next2);

  always_ff @(posedge clk_i) begin
    if (valid_i[2]) job3 <= job2;
    if (valid_i[2] && job2.merge) begin
      bitmap3 <= bitmap2 & members_below(job2.first, next2) &
          ~members_below(job2.first, floor2 + 1'b1);
      trigger_counts3 <= trigger_counts2;
      base3 <= trigger_counts2 ? job2.focus : sack_cack2;
      triggers3 <= triggers2;
    end
  end

  // ---- Stage 3: merge ----

  assign shift3 = job3.first[GroupBits-1:0];
  assign rotated3 = group_t'({bitmap3, bitmap3} << shift3 >> 64);

  always_ff @(posedge clk_i) begin
    if (valid_i[3] && job3.merge) begin
      base4 <= base3;
      top4  <= bitmap3 != '0 ? job3.first + psn_t'(highest_member(bitmap3)) : base3;
    end
  end

  assign sacked4_o = psn_max(base4, top4);

  for (genvar bank = 0; bank < 2; bank++) begin : gen_bank
    group_t word3, share3;
    logic holds_first3;

    always_ff @(posedge clk_i) if (valid_i[2] && job2.merge) word3 <= words2[bank];

    assign holds_first3 = job3.first[GroupBits] == 1'(bank);
    assign share3 = holds_first3 ? members_from(shift3) : ~members_from(shift3);

    mrc_ram #(.Width(64), .Depth(Qps << (RingBits - 1))) u_bank (
        .clk_i,
        .write_i(valid_i[3] && (job3.merge || job3.clear && holds_first3)),
        .write_address_i({job3.slot, bank_row(job3.first[GroupBits+:RingBits], 1'(bank))}),
        .write_data_i(job3.clear ? '0 : word3 | rotated3 & share3),
        .read_i(valid_i[1]),
        .read_address_i({job1.slot, bank_row(job1.first[GroupBits+:RingBits], 1'(bank))}),
        .read_data_o(words2[bank])
    );
  end

  mrc_ram #(.Width(64), .Depth(Qps << RingBits)) u_triggers (
      .clk_i,
      .write_i(valid_i[3] && (job3.merge && trigger_counts3 || job3.clear)),
      .write_address_i({job3.slot, job3.focus[GroupBits+:RingBits]}),
      .write_data_i(job3.clear ? '0 : triggers3 | 64'd1 << job3.focus[GroupBits-1:0]),
      .read_i(valid_i[1]),
      .read_address_i({job1.slot, focus1_i[GroupBits+:RingBits]}),
      .read_data_o(triggers2)
  );

  assign unused_fields = ^{step1_i, qp1_i, sack1, job3.focus};

endmodule
