// Judges each request and answers it (MRC 6.3, 7.5).
module mrc_responder
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_regs_pkg::settings_t;
  import mrc_trace_pkg::*;
#(
    parameter int Qps        = 64,
    parameter int Window     = 1024,
    parameter int Receives   = 64,
    parameter int Immediates = 32,
    parameter int Regions    = 256,
    parameter int Reads      = 128
) (
    input logic          clk_i,
    input logic          rst_ni,
    input settings_t     settings_i,
    input operands_t     operands_i,
    input region_write_t region_write_i,

    input  logic     command_valid_i,
    output logic     command_ready_o,
    input  command_t command_i,

    input  logic     request_valid_i,
    output logic     request_ready_o,
    input  request_t request_i,

    input  logic          receive_post_valid_i,
    output logic          receive_post_ready_o,
    input  receive_post_t receive_post_i,

    output logic       placement_valid_o,
    input  logic       placement_ready_i,
    output placement_t placement_o,

    output logic   reply_valid_o,
    input  logic   reply_ready_i,
    output reply_t reply_o,

    output logic     pending_valid_o,
    input  logic     pending_ready_i,
    output pending_t pending_o,

    output logic    result_valid_o,
    input  logic    result_ready_i,
    output result_t result_o,

    output logic    report_valid_o,
    input  logic    report_ready_i,
    output report_t report_o,

    output responder_trace_t      responder_trace_o,
    output reorder_buffer_trace_t reorder_buffer_trace_o,
    output stub_trace_t           stub_trace_o
);

endmodule
