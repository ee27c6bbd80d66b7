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
    input  logic        clk_i,
    input  logic        valid3_i,
    input  step_e       kind3_i,
    input  ticks_t      now3_i,
    input  ticks_t      qp_timer_start3_i,
    input  retries_t    qp_retries3_i,
    input  logic [4:0]  timeout3_i,         // QP_TIMEOUT.
    input  logic [2:0]  linear3_i,          // QP_LINEAR_RETRIES.
    input  logic [4:0]  exponential3_i,     // QP_EXPONENTIAL_RETRIES.
    input  logic [23:0] fast_loss_age3_i,   // In ticks; 0 if there is no fixed age.
    input  ticks_t      sent_at3_i,         // When the step's packet last left.
    input  retries_t    retries3_i,         // The retries that it has used.
    input  retries_t    timeouts3_i,        // Its timeouts since its last NACK.
    input  logic [23:0] fast_loss_age4_i,
    output timer_t      timer4_o
);

  localparam logic [4:0] InfiniteRetries = 5'd25;

  ticks_t since, since4, elapsed4, wait4, fast_loss_at4;
  retries_t backoffs, retries, linear;
  logic [6:0] wait_log2;
  logic retries_exhausted4;

  always_comb begin
    since = now3_i;
    backoffs = timeouts3_i;
    retries = retries3_i;
    unique case (kind3_i)
      StepLossScan: since = sent_at3_i;
      StepTimerScan: begin
        since = qp_timer_start3_i;
        backoffs = qp_retries3_i;
        retries = qp_retries3_i;
      end
      StepSack, StepAck: backoffs = '0;
      default: ;
    endcase

    linear = retries_t'(linear3_i);
    wait_log2 = 7'(timeout3_i) + (backoffs > linear ? 7'(backoffs) - 7'(linear) : '0);
    if (wait_log2 > 7'(MaxWaitLog2)) wait_log2 = 7'(MaxWaitLog2);
  end

  always_ff @(posedge clk_i) begin
    if (valid3_i) begin
      since4 <= since;
      elapsed4 <= now3_i - since;
      wait4 <= MinWait << wait_log2[4:0];
      fast_loss_at4 <= since + ticks_t'(fast_loss_age3_i);
      retries_exhausted4 <= exponential3_i != InfiniteRetries &&
          retries >= linear + retries_t'(exponential3_i);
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

endmodule
