// The receive datapath: the parser, the RX buffer, and the placer that empties it into memory.
//
// A payload waits in the buffer while the responder checks its request, so no byte reaches memory
// before its frame's iCRC, source, key and bounds have passed.
module mrc_receive
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_regs_pkg::settings_t;
  import mrc_trace_pkg::rx_parser_trace_t;
#(
    parameter int BeatBytes = 128,    // Bytes in a beat.
    parameter int Qps       = 64,     // QP slots.
    parameter int Window    = 1024,   // The widest PSN window, in packets.
    parameter int Reads     = 128,    // Packets being fetched or staged; sizes the queues.
    parameter int RxBytes   = 131072  // Bytes in the RX buffer.
) (
    input logic        clk_i,
    input logic        rst_ni,
    input settings_t   settings_i,
    input ticks_t      now_i,
    input logic [12:0] qp_limit_i,  // The slots below this have been used.

    input logic      command_taken_i,  // The responder takes `command_i`.
    input command_t  command_i,
    input operands_t operands_i,

    input logic                   rx_valid_i,
    input logic [8*BeatBytes-1:0] rx_data_i,
    input logic [BeatBytes-1:0]   rx_keep_i,
    input logic                   rx_last_i,
    input plane_t                 rx_plane_i,
    input logic                   rx_bad_i,    // With a last beat: the MAC found an error.

    output logic     request_valid_o,
    input  logic     request_ready_i,
    output request_t request_o,        // A write or a probe, for the responder.
    output fill_t    requests_fill_o,  // How full the queue of requests is.

    output logic  stub_valid_o,
    input  logic  stub_ready_i,
    output stub_t stub_o,        // A write that has no payload to place.

    output logic      feedback_valid_o,
    input  logic      feedback_ready_i,
    output feedback_t feedback_o,          // A SACK, NACK or ACK, for the requester.
    output logic      feedback_backlog_o,  // The feedback queue is at least a quarter full.

    output logic      endpoint_valid_o,
    input  logic      endpoint_ready_i,
    output endpoint_t endpoint_o,        // An endpoint request or response.

    input  logic       placement_valid_i,
    output logic       placement_ready_o,
    input  placement_t placement_i,        // What to do with the RX buffer's oldest frame.

    output logic            write_request_valid_o,
    input  logic            write_request_ready_i,
    output memory_request_t write_request_o,

    output logic                   write_data_valid_o,
    input  logic                   write_data_ready_i,
    output logic [8*BeatBytes-1:0] write_data_o,
    output logic [  BeatBytes-1:0] write_keep_o,
    output logic                   write_last_o,

    output fill_t            rx_fill_o,         // How full the RX buffer is.
    output rx_parser_trace_t rx_parser_trace_o
);

  logic store, store_last, keep, has_buffer, read;
  logic [8*BeatBytes-1:0] store_data, read_data;
  words_t read_word, freed_words;

  mrc_rx_parser #(.BeatBytes(BeatBytes), .Qps(Qps), .Window(Window), .Reads(Reads)) u_rx_parser (
      .store_o(store),
      .store_data_o(store_data),
      .store_last_o(store_last),
      .keep_o(keep),
      .has_buffer_i(has_buffer),
      .*
  );

  mrc_rx_buffer #(.BeatBytes(BeatBytes), .RxBytes(RxBytes)) u_rx_buffer (
      .clk_i,
      .rst_ni,
      .store_i(store),
      .store_data_i(store_data),
      .store_last_i(store_last),
      .keep_i(keep),
      .has_buffer_o(has_buffer),
      .fill_o(rx_fill_o),
      .read_i(read),
      .read_word_i(read_word),
      .read_data_o(read_data),
      .freed_words_i(freed_words)
  );

  mrc_placer #(.BeatBytes(BeatBytes)) u_placer (
      .read_o(read),
      .read_word_o(read_word),
      .read_data_i(read_data),
      .freed_words_o(freed_words),
      .*
  );

endmodule
