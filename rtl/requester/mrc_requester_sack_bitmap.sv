// Which PSNs have been SACKed: a ring of 2 x `Window` flags for each QP, in words of one group (64
// aligned PSNs).
//
// A SACK's bitmap straddles two groups and its trigger, the packet that caused it, may lie in a
// third. So even groups, odd groups and triggers each have a RAM, and a PSN is SACKed if it is set
// in its bank or among the triggers. Words are read in stage 1 and written in stage 3.
//
// A send step clears the group that `next_psn` would open, whether or not it goes on to issue it.
// That is safe, as the word's last PSNs are two windows old.
module mrc_requester_sack_bitmap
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
    input  psn_t         target1_i,       // The step's PSN, or a SACK's trigger.
    output group_t       sacked2_o,       // The target's group; not valid for a SACK.
    output psn_t         sack_max_psn4_o  // The highest PSN that a SACK shows delivered.
);

  localparam int SlotBits = $clog2(Qps);
  localparam int RingBits = $clog2(2 * Window) - GroupBits;

  typedef struct packed {
    logic merge;
    logic clear;
    logic [SlotBits-1:0] slot;
    psn_t first;  // The bitmap's first PSN; outside a SACK, the target.
    psn_t target;
  } job_t;

  // The group of `first` and the one after it lie in different banks.
  function automatic logic [RingBits-2:0] bank_row(logic [RingBits-1:0] group, logic bank);
    return (RingBits - 1)'((group + RingBits'(!bank)) >> 1);
  endfunction

  control_t sack1;
  job_t job1, job2, job3;
  psn_t sack_cack2, new_cack2, next_psn2, base3, base4, bitmap_max4;
  group_t bitmap2, bitmap3, rotated3, triggers2, triggers3;
  group_t words2[2];
  logic triggered2, trigger_counts2, trigger_counts3, unused_fields;
  group_offset_t shift3;

  // ---- Stage 1: find the words ----

  assign sack1 = step1_i.feedback.control;

  always_comb begin
    job1.merge = step1_i.kind == StepSack && qp1_i.phase == PhaseRts &&
        step1_i.feedback.generation == qp1_i.generation &&
        sack_is_plausible(sack1.psn, qp1_i.next_psn, psn_t'(Window));
    job1.clear = step1_i.kind == StepSend && !qp1_i.resending &&
        opens_group(qp1_i.next_psn[GroupBits-1:0], qp1_i.recorded);
    job1.slot = step1_i.slot[SlotBits-1:0];
    job1.first = step1_i.kind == StepSack ? psn_offset(sack1.psn, sack1.sack_offset) : target1_i;
    job1.target = target1_i;
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[1]) job2 <= job1;
    if (valid_i[1] && step1_i.kind == StepSack) begin
      sack_cack2 <= sack1.psn;
      new_cack2 <= psn_max(qp1_i.cack, sack1.psn);
      next_psn2 <= qp1_i.next_psn;
      bitmap2 <= sack1.bitmap;
      triggered2 <= !sack1.pr;
    end
  end

  // ---- Stage 2: keep only the PSNs that are outstanding ----

  assign sacked2_o = words2[job2.first[GroupBits]] | triggers2;
  assign trigger_counts2 = triggered2 && psn_between(new_cack2, job2.target, next_psn2);

  always_ff @(posedge clk_i) begin
    if (valid_i[2]) job3 <= job2;
    if (valid_i[2] && job2.merge) begin
      bitmap3 <= bitmap2 & mask_below(job2.first, next_psn2) &
          ~mask_below(job2.first, new_cack2 + 1'b1);
      trigger_counts3 <= trigger_counts2;
      base3 <= trigger_counts2 ? job2.target : sack_cack2;
      triggers3 <= triggers2;
    end
  end

  // ---- Stage 3: merge ----

  assign shift3 = job3.first[GroupBits-1:0];
  assign rotated3 = group_t'({bitmap3, bitmap3} << shift3 >> 64);

  always_ff @(posedge clk_i) begin
    if (valid_i[3] && job3.merge) begin
      base4 <= base3;
      bitmap_max4 <= bitmap3 != '0 ? job3.first + psn_t'(highest_set_bit(bitmap3)) : base3;
    end
  end

  assign sack_max_psn4_o = psn_max(base4, bitmap_max4);

  for (genvar bank = 0; bank < 2; bank++) begin : gen_bank
    group_t word3, bank_mask3;
    logic holds_first3;

    always_ff @(posedge clk_i) if (valid_i[2] && job2.merge) word3 <= words2[bank];

    assign holds_first3 = job3.first[GroupBits] == 1'(bank);
    assign bank_mask3 = holds_first3 ? mask_from(shift3) : ~mask_from(shift3);

    mrc_ram #(.Width(64), .Depth(Qps << (RingBits - 1))) u_bank (
        .clk_i,
        .write_i(valid_i[3] && (job3.merge || job3.clear && holds_first3)),
        .write_address_i({job3.slot, bank_row(job3.first[GroupBits+:RingBits], 1'(bank))}),
        .write_data_i(job3.clear ? '0 : word3 | rotated3 & bank_mask3),
        .read_i(valid_i[1]),
        .read_address_i({job1.slot, bank_row(job1.first[GroupBits+:RingBits], 1'(bank))}),
        .read_data_o(words2[bank])
    );
  end

  mrc_ram #(.Width(64), .Depth(Qps << RingBits)) u_triggers (
      .clk_i,
      .write_i(valid_i[3] && (job3.merge && trigger_counts3 || job3.clear)),
      .write_address_i({job3.slot, job3.target[GroupBits+:RingBits]}),
      .write_data_i(job3.clear ? '0 : triggers3 | 64'd1 << job3.target[GroupBits-1:0]),
      .read_i(valid_i[1]),
      .read_address_i({job1.slot, target1_i[GroupBits+:RingBits]}),
      .read_data_o(triggers2)
  );

  assign unused_fields = ^{step1_i, qp1_i, sack1, job3.target};

endmodule
