// The transmit datapath: fetches payloads into staging, and turns the sprayer's frames into beats.
module mrc_transmit
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
#(
    parameter int BeatBytes = 128,
    parameter int Reads = 128,
    parameter int StagingBytes = 131072
) (
    input logic      clk_i,
    input logic      rst_ni,
    input settings_t settings_i,
    input ticks_t    now_i,

    input  logic   fetch_valid_i,
    output logic   fetch_ready_o,
    input  fetch_t fetch_i,

    output logic                   read_request_valid_o,
    input  logic                   read_request_ready_i,
    output memory_request_t        read_request_o,
    input  logic                   read_valid_i,          // Read data is always accepted.
    input  logic [8*BeatBytes-1:0] read_data_i,
    input  logic                   read_last_i,
    input  logic                   read_error_i,

    output logic    staged_valid_o,
    input  logic    staged_ready_i,
    output packet_t staged_o,
    output logic    arrival_valid_o,
    input  logic    arrival_ready_i,
    output logic    arrival_o,        // The read failed.

    input  logic   frame_valid_i,
    output logic   frame_ready_o,
    input  frame_t frame_i,

    output logic                   tx_valid_o,
    input  logic                   tx_ready_i,
    output logic [8*BeatBytes-1:0] tx_data_o,   // Lanes that are not kept are 0.
    output logic [  BeatBytes-1:0] tx_keep_o,
    output logic                   tx_last_o,
    output plane_t                 tx_plane_o,

    output srv6_insert_trace_t srv6_insert_trace_o
);

endmodule
