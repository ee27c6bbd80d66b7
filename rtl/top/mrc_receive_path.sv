// Wires up the blocks that follow RX: the receive datapath, the responder and the retirer.
module mrc_receive_path
  import mrc_pkg::*;
  import mrc_queue_trace_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_state_trace_pkg::*;
#(
    parameter int BeatBytes = 128,  // Width of every stream.
    parameter int Qps = 64,         // QP slots.
    parameter int Window = 1024,    // Widest PSN window, in packets.
    parameter int Receives = 64,    // Receive queue depth.
    parameter int Immediates = 32,  // Immediates stashed per QP.
    parameter int Regions = 256,    // Entries in the table of memory regions.
    parameter int Reads = 128,      // Packets being fetched or staged.
    parameter int RxBytes = 131072  // Size of the RAM in which received frames wait.
) (
    input logic                 clk_i,
    input logic                 rst_ni,
    input settings_t            settings_i,      // Constant while the NIC is enabled.
    input operands_t            operands_i,      // The arguments of the present command.
    input ticks_t               now_i,           // The time, in ticks of 128 ns.
    input logic          [12:0] qp_limit_i,      // Slots below this one exist.
    input region_write_t        region_write_i,  // A change to the table of regions.

    // The MACs.
    input logic                   rx_valid_i,
    input logic [8*BeatBytes-1:0] rx_data_i,
    input logic [  BeatBytes-1:0] rx_keep_i,
    input logic                   rx_last_i,
    input plane_t                 rx_plane_i,  // Read on the last beat.
    input logic                   rx_bad_i,    // The frame is bad; read on the last beat.

    // From the control blocks.
    input  logic     command_valid_i,
    output logic     command_ready_o,
    input  command_t command_i,
    input  logic          receive_post_valid_i,
    output logic          receive_post_ready_o,
    input  receive_post_t receive_post_i,  // A receive work request.

    // To the control blocks.
    output logic    responder_report_valid_o,
    input  logic    responder_report_ready_i,
    output report_t responder_report_o,  // A QP's error.
    output logic    retirer_report_valid_o,
    input  logic    retirer_report_ready_i,
    output report_t retirer_report_o,
    output logic    result_valid_o,
    input  logic    result_ready_i,
    output result_t result_o,            // Whether a work request was accepted.
    output logic        completion_valid_o,
    input  logic        completion_ready_i,
    output completion_t completion_o,

    // To the send path.
    output logic      feedback_valid_o,
    input  logic      feedback_ready_i,
    output feedback_t feedback_o,  // A received SACK, NACK or ACK.
    output logic      feedback_backlog_o,
    output logic   reply_valid_o,
    input  logic   reply_ready_i,
    output reply_t reply_o,        // A reply to send, from the responder.
    output logic   ack_valid_o,
    input  logic   ack_ready_i,
    output reply_t ack_o,          // A reply to send, from the retirer.
    output logic      endpoint_valid_o,
    input  logic      endpoint_ready_i,
    output endpoint_t endpoint_o,  // A received endpoint request or response.

    // Host memory.
    output logic                   write_granted_o,  // A write has passed its region's check.
    output logic                   write_request_valid_o,
    input  logic                   write_request_ready_i,
    output memory_request_t        write_request_o,
    output logic                   write_data_valid_o,
    input  logic                   write_data_ready_i,
    output logic [8*BeatBytes-1:0] write_data_o,
    output logic [  BeatBytes-1:0] write_keep_o,
    output logic                   write_last_o,
    input  logic                   write_response_valid_i,
    input  logic                   write_response_error_i,

    output rx_parser_trace_t      rx_parser_trace_o,
    output responder_trace_t      responder_trace_o,
    output reorder_buffer_trace_t reorder_buffer_trace_o,
    output stub_trace_t           stub_trace_o,

    output responder_state_trace_t responder_state_trace_o,
    output reorder_state_trace_t   reorder_state_trace_o,

    output control_head_t   feedback_queue_trace_o,
    output request_head_t   request_queue_trace_o,
    output endpoint_head_t  endpoint_queue_trace_o,
    output control_head_t   reply_queue_trace_o,
    output placement_head_t placement_queue_trace_o,
    output pending_head_t   pending_queue_trace_o,
    output control_head_t   ack_queue_trace_o,
    output receive_pops_t   receive_pops_trace_o
);

  logic request_valid, request_ready;
  logic stub_valid, stub_ready;
  logic placement_valid, placement_ready;
  logic pending_valid, pending_ready;
  request_t request;
  stub_t stub;
  placement_t placement;
  pending_t pending;
  fill_t rx_fill, requests_fill;

  mrc_receive #(
      .BeatBytes(BeatBytes),
      .Qps(Qps),
      .Window(Window),
      .Reads(Reads),
      .RxBytes(RxBytes)
  ) u_receive (
      .clk_i,
      .rst_ni,
      .settings_i,
      .now_i,
      .qp_limit_i,
      .command_taken_i(command_valid_i && command_ready_o),
      .command_i,
      .operands_i,
      .rx_valid_i,
      .rx_data_i,
      .rx_keep_i,
      .rx_last_i,
      .rx_plane_i,
      .rx_bad_i,
      .request_valid_o(request_valid),
      .request_ready_i(request_ready),
      .request_o(request),
      .requests_fill_o(requests_fill),
      .stub_valid_o(stub_valid),
      .stub_ready_i(stub_ready),
      .stub_o(stub),
      .feedback_valid_o,
      .feedback_ready_i,
      .feedback_o,
      .feedback_backlog_o,
      .endpoint_valid_o,
      .endpoint_ready_i,
      .endpoint_o,
      .placement_valid_i(placement_valid),
      .placement_ready_o(placement_ready),
      .placement_i(placement),
      .write_request_valid_o,
      .write_request_ready_i,
      .write_request_o,
      .write_data_valid_o,
      .write_data_ready_i,
      .write_data_o,
      .write_keep_o,
      .write_last_o,
      .rx_fill_o(rx_fill),
      .rx_parser_trace_o
  );

  mrc_responder #(
      .Qps(Qps),
      .Window(Window),
      .Receives(Receives),
      .Immediates(Immediates),
      .Regions(Regions),
      .Reads(Reads)
  ) u_responder (
      .clk_i,
      .rst_ni,
      .nack_beyond_window_i(settings_i.nack_beyond_window),
      .operands_i,
      .region_write_i,
      .rx_fill_i(rx_fill),
      .requests_fill_i(requests_fill),
      .command_valid_i,
      .command_ready_o,
      .command_i,
      .request_valid_i(request_valid),
      .request_ready_o(request_ready),
      .request_i(request),
      .stub_valid_i(stub_valid),
      .stub_ready_o(stub_ready),
      .stub_i(stub),
      .receive_post_valid_i,
      .receive_post_ready_o,
      .receive_post_i,
      .write_granted_o,
      .placement_valid_o(placement_valid),
      .placement_ready_i(placement_ready),
      .placement_o(placement),
      .reply_valid_o,
      .reply_ready_i,
      .reply_o,
      .pending_valid_o(pending_valid),
      .pending_ready_i(pending_ready),
      .pending_o(pending),
      .result_valid_o,
      .result_ready_i,
      .result_o,
      .report_valid_o(responder_report_valid_o),
      .report_ready_i(responder_report_ready_i),
      .report_o(responder_report_o),
      .responder_trace_o,
      .reorder_buffer_trace_o,
      .stub_trace_o,
      .responder_state_trace_o,
      .reorder_state_trace_o
  );

  mrc_retirer #(.Qps(Qps), .Reads(Reads)) u_retirer (
      .clk_i,
      .rst_ni,
      .pending_valid_i(pending_valid),
      .pending_ready_o(pending_ready),
      .pending_i(pending),
      .write_response_valid_i,
      .write_response_error_i,
      .ack_valid_o,
      .ack_ready_i,
      .ack_o,
      .completion_valid_o,
      .completion_ready_i,
      .completion_o,
      .report_valid_o(retirer_report_valid_o),
      .report_ready_i(retirer_report_ready_i),
      .report_o(retirer_report_o)
  );

  mrc_receive_tracer u_tracer (
      .valid_i({
        feedback_valid_o, request_valid, endpoint_valid_o, reply_valid_o, placement_valid,
        pending_valid, ack_valid_o
      }),
      .ready_i({
        feedback_ready_i, request_ready, endpoint_ready_i, reply_ready_i, placement_ready,
        pending_ready, ack_ready_i
      }),
      .feedback_i(feedback_o),
      .request_i(request),
      .endpoint_i(endpoint_o),
      .reply_i(reply_o),
      .placement_i(placement),
      .pending_i(pending),
      .ack_i(ack_o),
      .*
  );

endmodule
