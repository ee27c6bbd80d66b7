// Tells a lost packet from a late one by what was sent after it, as RACK does (RFC 8985).
//
// From the round trips that a QP has measured, it works out the age at which a packet is overdue.
// Stages 2 and 3 do the sums. In stage 4, a loss scan gets the evidence against its packet, and a
// SACK gets the QP's next `rack`.
module mrc_requester_rack
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  logic       clk_i,
    input  logic [3:2] valid_i,      // A step is in that stage.
    input  ticks_t     now2_i,
    input  rack_t      rack2_i,      // What the QP has learnt of its delays.
    input  ticks_t     now3_i,
    input  rack_t      rack3_i,
    input  logic [4:0] timeout3_i,   // QP_TIMEOUT.
    input  ticks_t     sent_at3_i,   // When the step's packet left.
    input  ticks_t     now4_i,
    input  rack_t      rack4_i,
    output evidence_t  evidence4_o,  // For a loss scan.
    output rack_t      measured4_o,  // After a round trip of the packet's age.
    output rack_t      widened4_o    // After a needless resend.
);

  // ---- Stage 2: the age at which a packet is overdue ----

  rtt_t spread2;
  logic [16:0] max_rtt2;
  logic [17:0] overdue_age2, overdue_age3;
  ticks_t since_heard2, since_sent2, since_heard3, since_active3, active_at3;
  logic is_calm2, heard_last2;

  always_comb begin
    spread2 = rack2_i.spread[SpreadFractionBits+:$bits(rtt_t)];
    max_rtt2 = 17'(rack2_i.min_rtt) + 17'(spread2);
    // A wide spread may come from queues that are still growing, so it gets a wide reorder window.
    is_calm2 = spread2 <= rack2_i.min_rtt >> 2;
    overdue_age2 = 18'(max_rtt2) + (is_calm2 ? 18'(max_rtt2[16:4]) : 18'(max_rtt2[16:1]));

    since_heard2 = now2_i - rack2_i.heard_at;
    since_sent2 = now2_i - rack2_i.last_sent_at;
    heard_last2 = rack2_i.min_rtt != '0 && since_heard2 < since_sent2;
  end

  always_ff @(posedge clk_i) begin
    if (valid_i[2]) begin
      overdue_age3 <= overdue_age2;
      since_heard3 <= since_heard2;
      since_active3 <= heard_last2 ? since_heard2 : since_sent2;
      active_at3 <= heard_last2 ? rack2_i.heard_at : rack2_i.last_sent_at;
    end
  end

  // ---- Stage 3: the packet's age, and the QP's deadlines ----

  ticks_t first_wait3, age4, tail_overdue_at4, qp_expiry4;
  logic [32:0] passed_age4;  // An older packet was overdue when the last SACK came.
  logic qp_is_active4, unused_fields;

  assign first_wait3 = MinWait << (timeout3_i > MaxWaitLog2 ? MaxWaitLog2 : timeout3_i);
  assign unused_fields = ^{rack3_i.min_rtt, rack3_i.spread, rack3_i.heard_at};

  always_ff @(posedge clk_i) begin
    if (valid_i[3]) begin
      age4 <= now3_i - sent_at3_i;
      passed_age4 <= 33'(since_heard3) + 33'(overdue_age3);
      tail_overdue_at4 <= rack3_i.last_sent_at + ticks_t'(overdue_age3);
      qp_expiry4 <= active_at3 + first_wait3;
      qp_is_active4 <= since_active3 <= first_wait3;
    end
  end

  // ---- Stage 4: the evidence, and what a SACK teaches ----

  rtt_t rtt4, excess4;
  spread_t decayed4;
  logic [$bits(spread_t):0] wider4;
  logic has_rtt4, is_shortest4;

  assign has_rtt4 = rack4_i.min_rtt != '0;
  assign evidence4_o = '{
          has_rtt: has_rtt4,
          passed: has_rtt4 && 33'(age4) > passed_age4,
          tail_overdue_at: tail_overdue_at4,
          qp_is_active: qp_is_active4,
          qp_expiry: qp_expiry4
      };

  always_comb begin
    rtt4 = rtt_t'(age4);
    is_shortest4 = !has_rtt4 || rtt4 < rack4_i.min_rtt;
    excess4 = is_shortest4 ? '0 : rtt4 - rack4_i.min_rtt;
    decayed4 = rack4_i.spread - (rack4_i.spread >> 8);

    measured4_o = rack4_i;
    if (age4 != '0 && age4[31:$bits(rtt_t)] == '0) begin
      measured4_o.spread = as_spread(excess4) > decayed4 ? as_spread(excess4) : decayed4;
      if (is_shortest4) measured4_o.min_rtt = rtt4;
      measured4_o.heard_at = now4_i;
    end
  end

  always_comb begin
    wider4 = {1'b0, rack4_i.spread} + {1'b0, rack4_i.spread >> 2} +
        {1'b0, as_spread(rack4_i.min_rtt) >> 3};

    widened4_o = rack4_i;
    widened4_o.spread = wider4 > {1'b0, as_spread('1)} ? as_spread('1) : spread_t'(wider4);
  end

endmodule
