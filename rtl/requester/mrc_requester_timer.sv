// Works out, in stages 3 and 4, the one timer that a requester step looks at or starts (RTO-3).
//
//   Step        Runs from              Backs off by  Retry count
//   loss scan   the last transmission  timeouts      retries
//   outcome     now                    timeouts
//   NACK                                             retries
//   timer scan  qp_timer_start         qp_retries    qp_retries
//   SACK, ACK   now                    0
module mrc_requester_timer
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
(
    input  logic    clk_i,
    input  logic    valid3_i,
    input  step_t   step3_i,
    input  qp_t     qp3_i,
    input  setup_t  setup3_i,
    input  record_t record3_i,
    input  logic [23:0] fast_loss_age4_i,
    output timer_t  timer4_o
);

  localparam logic [4:0] InfiniteRetries = 5'd25;

  ticks_t since, since4, elapsed4, wait4, fast_loss_at4;
  retries_t backoffs, retries, linear;
  logic [6:0] wait_log2;
  logic retries_exhausted4, unused_fields;

  always_comb begin
    since = step3_i.now;
    backoffs = record3_i.timeouts;
    retries = record3_i.retries;
    unique case (step3_i.kind)
      StepLossScan: since = record3_i.sent_at;
      StepTimerScan: begin
        since = qp3_i.qp_timer_start;
        backoffs = qp3_i.qp_retries;
        retries = qp3_i.qp_retries;
      end
      StepSack, StepAck: backoffs = '0;
      default: ;
    endcase

    linear = retries_t'(setup3_i.linear);
    wait_log2 = 7'(setup3_i.timeout) + (backoffs > linear ? 7'(backoffs) - 7'(linear) : '0);
    if (wait_log2 > 7'(MaxWaitLog2)) wait_log2 = 7'(MaxWaitLog2);
  end

  always_ff @(posedge clk_i) begin
    if (valid3_i) begin
      since4 <= since;
      elapsed4 <= step3_i.now - since;
      wait4 <= MinWait << wait_log2[4:0];
      fast_loss_at4 <= since + ticks_t'(setup3_i.fast_loss_age);
      retries_exhausted4 <= setup3_i.exponential != InfiniteRetries &&
          retries >= linear + retries_t'(setup3_i.exponential);
    end
  end

  // Comparing spans, not times, keeps the comparisons beside the sum and not after it.
  assign timer4_o = '{
          expiry: since4 + wait4,
          expired: time_after(elapsed4, wait4),
          fast_loss_at: fast_loss_at4,
          aged: time_after(elapsed4, ticks_t'(fast_loss_age4_i)),
          retries_exhausted: retries_exhausted4
      };

  assign unused_fields = ^{step3_i, qp3_i, setup3_i, record3_i};

endmodule
