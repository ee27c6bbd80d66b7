// Chooses the next frame and its entropy value, and keeps the health of every path (MRC 9.3).
module mrc_sprayer
  import mrc_codes_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
#(
    parameter int Planes = 8,
    parameter int Qps = 64,
    parameter int Profiles = 8,
    parameter int Evs = 256
) (
    input logic              clk_i,
    input logic              rst_ni,
    input settings_t         settings_i,
    input operands_t         operands_i,
    input ticks_t            now_i,
    input logic              tick_i,
    input logic [      12:0] qp_limit_i,
    input logic [Planes-1:0] port_up_i,
    input logic [Planes-1:0] tx_credit_i,

    input  logic      command_valid_i,
    output logic      command_ready_o,
    input  command_t  command_i,
    output logic      query_valid_o,
    output ev_query_t query_o,

    input  logic   score_valid_i,
    output logic   score_ready_o,
    input  score_t score_i,

    input  logic    staged_valid_i,
    output logic    staged_ready_o,
    input  packet_t staged_i,
    input  logic    arrival_valid_i,
    output logic    arrival_ready_o,
    input  logic    arrival_i,        // The read failed.

    input  logic   reply_valid_i,
    output logic   reply_ready_o,
    input  reply_t reply_i,
    input  logic   ack_valid_i,
    output logic   ack_ready_o,
    input  reply_t ack_i,

    output logic     frame_valid_o,
    input  logic     frame_ready_i,
    output frame_t   frame_o,
    output logic     outcome_valid_o,
    input  logic     outcome_ready_i,
    output outcome_t outcome_o,
    output logic     event_valid_o,
    input  logic     event_ready_i,
    output event_t   event_o,

    output sprayer_trace_t     sprayer_trace_o,
    output path_scorer_trace_t path_scorer_trace_o
);

endmodule
