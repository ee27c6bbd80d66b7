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
    parameter int Qps    = 64,   // QP slots.
    parameter int Window = 1024  // The widest PSN window, in packets.
) (
    input logic                   clk_i,
    input logic [3:1]             valid_i,             // A step is in that stage.
    input step_e                  kind1_i,
    input logic [$clog2(Qps)-1:0] slot1_i,
    input generation_t            sack_generation1_i,  // The QP's generation as the SACK came.
    input psn_t                   sack_cack1_i,
    input logic [15:0]            sack_offset1_i,      // From `sack_cack1_i` to the bitmap.
    input logic [63:0]            sack_bitmap1_i,
    input logic                   sack_pr1_i,          // The SACK answers a probe.
    input phase_e                 phase1_i,            // The QP's state, down to `resending1_i`.
    input generation_t            generation1_i,
    input psn_t                   next_psn1_i,
    input psn_t                   cack1_i,
    input packets_t               recorded1_i,
    input logic                   resending1_i,
    input psn_t                   target1_i,           // The step's PSN, or a SACK's trigger.

    output group_t sacked2_o,       // The target's group; not valid for a SACK.
    output psn_t   sack_max_psn4_o  // The highest PSN that a SACK shows delivered.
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

  job_t job1, job2, job3;
  psn_t sack_cack2, new_cack2, next_psn2, base3, base4, bitmap_max4;
  group_t bitmap2, bitmap3, rotated3, triggers2, triggers3;
  group_t words2[2];
  logic triggered2, trigger_counts2, trigger_counts3, unused_bits;
  group_offset_t shift3;

  // ---- Stage 1: find the words ----

  always_comb begin
    job1.merge = kind1_i == StepSack && phase1_i == PhaseRts &&
        sack_generation1_i == generation1_i &&
        sack_is_plausible(sack_cack1_i, next_psn1_i, psn_t'(Window));
    job1.clear = kind1_i == StepSend && !resending1_i &&
        opens_group(next_psn1_i[GroupBits-1:0], recorded1_i);
    job1.slot = slot1_i;
    job1.first = kind1_i == StepSack ? psn_offset(sack_cack1_i, sack_offset1_i) : target1_i;
    job1.target = target1_i;
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[1]) job2 <= job1;
    if (valid_i[1] && kind1_i == StepSack) begin
      sack_cack2 <= sack_cack1_i;
      new_cack2 <= psn_max(cack1_i, sack_cack1_i);
      next_psn2 <= next_psn1_i;
      bitmap2 <= sack_bitmap1_i;
      triggered2 <= !sack_pr1_i;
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

  assign unused_bits = ^job3.target[23:GroupBits+RingBits];

endmodule
