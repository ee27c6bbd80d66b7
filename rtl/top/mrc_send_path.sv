// Wires up the blocks that lead to TX: requester, congestion, sprayer and the transmit datapath.
module mrc_send_path
  import mrc_pkg::*;
  import mrc_queue_trace_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_state_trace_pkg::*;
#(
    parameter int BeatBytes = 128,       // Width of every stream.
    parameter int Planes = 8,            // Network ports.
    parameter int Qps = 64,              // QP slots.
    parameter int Window = 1024,         // Widest PSN window, in packets.
    parameter int Profiles = 8,          // EV profiles.
    parameter int Evs = 256,             // EVs in a profile.
    parameter int Sends = 256,           // Send queue depth.
    parameter int Records = 16384,       // Packet records that the QPs share.
    parameter int Regions = 256,         // Entries in the table of memory regions.
    parameter int Reads = 128,           // Packets being fetched or staged.
    parameter int StagingBytes = 131072  // Size of the RAM in which payloads wait for TX.
) (
    input logic                 clk_i,
    input logic                 rst_ni,
    input settings_t            settings_i,      // Constant while the NIC is enabled.
    input operands_t            operands_i,      // The arguments of the present command.
    input ticks_t               now_i,           // The time, in ticks of 128 ns.
    input logic                 tick_i,          // The last cycle of a tick.
    input logic          [12:0] qp_limit_i,      // Slots below this one exist.
    input region_write_t        region_write_i,  // A change to the table of regions.

    // From the control blocks.
    input  command_t command_i,
    input  logic     requester_command_valid_i,
    output logic     requester_command_ready_o,
    input  logic     sprayer_command_valid_i,
    output logic     sprayer_command_ready_o,
    input  logic     congestion_command_valid_i,
    output logic     congestion_command_ready_o,
    input  logic  post_valid_i,
    output logic  post_ready_o,
    input  post_t post_i,  // A write work request.

    // To the control blocks.
    output logic      query_valid_o,
    output ev_query_t query_o,  // The answer to EV_QUERY.
    output logic    report_valid_o,
    input  logic    report_ready_i,
    output report_t report_o,   // A QP's error.
    output logic    result_valid_o,
    input  logic    result_ready_i,
    output result_t result_o,   // Whether a work request was accepted.
    output logic        completion_valid_o,
    input  logic        completion_ready_i,
    output completion_t completion_o,
    output logic   event_valid_o,
    input  logic   event_ready_i,
    output event_t event_o,     // An EV's or an endpoint's event.

    // From the receive path.
    input  logic      feedback_valid_i,
    output logic      feedback_ready_o,
    input  feedback_t feedback_i,  // A received SACK, NACK or ACK.
    input  logic      feedback_backlog_i,
    input  logic   reply_valid_i,
    output logic   reply_ready_o,
    input  reply_t reply_i,        // A reply to send, from the responder.
    input  logic   ack_valid_i,
    output logic   ack_ready_o,
    input  reply_t ack_i,          // A reply to send, from the retirer.
    input  logic      endpoint_valid_i,
    output logic      endpoint_ready_o,
    input  endpoint_t endpoint_i,  // A received endpoint request or response.

    // Host memory.
    output logic                   read_granted_o,  // A read has passed its region's check.
    output logic                   read_request_valid_o,
    input  logic                   read_request_ready_i,
    output memory_request_t        read_request_o,
    input  logic                   read_valid_i,
    input  logic [8*BeatBytes-1:0] read_data_i,
    input  logic                   read_last_i,
    input  logic                   read_error_i,    // This beat of the read failed.

    // The MACs.
    output logic                   tx_valid_o,
    input  logic                   tx_ready_i,
    output logic [8*BeatBytes-1:0] tx_data_o,
    output logic [  BeatBytes-1:0] tx_keep_o,
    output logic                   tx_last_o,
    output plane_t                 tx_plane_o,
    input  logic [     Planes-1:0] port_up_i,    // Each plane's link is up.
    input  logic [     Planes-1:0] tx_credit_i,  // A plane's MAC has drained one frame.

    output nack_trace_t        nack_trace_o,
    output requester_trace_t   requester_trace_o,
    output congestion_trace_t  congestion_trace_o,
    output endpoint_trace_t    endpoint_trace_o,
    output path_scorer_trace_t path_scorer_trace_o,
    output sprayer_trace_t     sprayer_trace_o,
    output srv6_insert_trace_t srv6_insert_trace_o,

    output requester_state_trace_t  requester_state_trace_o,
    output packet_state_trace_t     packet_state_trace_o,
    output congestion_state_trace_t congestion_state_trace_o,
    output sprayer_state_trace_t    sprayer_state_trace_o,
    output ev_state_trace_t         ev_state_trace_o,

    output packet_head_t  fetch_queue_trace_o,
    output packet_head_t  staged_queue_trace_o,
    output arrival_head_t arrival_queue_trace_o,
    output frame_head_t   frame_queue_trace_o,
    output outcome_head_t outcome_queue_trace_o,
    output score_head_t   score_queue_trace_o,
    output sample_head_t  sample_queue_trace_o,
    output window_head_t  window_queue_trace_o,
    output control_head_t control_frame_trace_o,
    output send_pops_t    send_pops_trace_o
);

  logic fetch_valid, fetch_ready;
  logic staged_valid, staged_ready;
  logic arrival_valid, arrival_ready;
  logic frame_valid, frame_ready;
  logic outcome_valid, outcome_ready;
  logic score_valid, score_ready;
  logic sample_valid, sample_ready;
  logic window_valid, window_ready;
  fetch_t fetch;
  packet_t staged;
  logic arrival;
  frame_t frame;
  outcome_t outcome;
  score_t score;
  sample_t sample;
  window_t window;

  mrc_requester #(
      .Qps(Qps),
      .Window(Window),
      .Sends(Sends),
      .Records(Records),
      .Regions(Regions)
  ) u_requester (
      .clk_i,
      .rst_ni,
      .operands_i,
      .now_i,
      .tick_i,
      .qp_limit_i,
      .region_write_i,
      .command_valid_i(requester_command_valid_i),
      .command_ready_o(requester_command_ready_o),
      .command_i,
      .feedback_valid_i,
      .feedback_ready_o,
      .feedback_i,
      .outcome_valid_i(outcome_valid),
      .outcome_ready_o(outcome_ready),
      .outcome_i(outcome),
      .post_valid_i,
      .post_ready_o,
      .post_i,
      .window_valid_i(window_valid),
      .window_ready_o(window_ready),
      .window_i(window),
      .fetch_valid_o(fetch_valid),
      .fetch_ready_i(fetch_ready),
      .fetch_o(fetch),
      .score_valid_o(score_valid),
      .score_ready_i(score_ready),
      .score_o(score),
      .sample_valid_o(sample_valid),
      .sample_ready_i(sample_ready),
      .sample_o(sample),
      .report_valid_o,
      .report_ready_i,
      .report_o,
      .result_valid_o,
      .result_ready_i,
      .result_o,
      .completion_valid_o,
      .completion_ready_i,
      .completion_o,
      .requester_trace_o,
      .nack_trace_o,
      .requester_state_trace_o,
      .packet_state_trace_o
  );

  mrc_congestion #(.Qps(Qps)) u_congestion (
      .clk_i,
      .rst_ni,
      .operands_i,
      .now_i,
      .command_valid_i(congestion_command_valid_i),
      .command_ready_o(congestion_command_ready_o),
      .command_i,
      .sample_valid_i(sample_valid),
      .sample_ready_o(sample_ready),
      .sample_i(sample),
      .window_valid_o(window_valid),
      .window_ready_i(window_ready),
      .window_o(window),
      .congestion_trace_o,
      .congestion_state_trace_o
  );

  mrc_sprayer #(.Planes(Planes), .Qps(Qps), .Profiles(Profiles), .Evs(Evs)) u_sprayer (
      .clk_i,
      .rst_ni,
      .settings_i,
      .operands_i,
      .now_i,
      .tick_i,
      .qp_limit_i,
      .port_up_i,
      .tx_credit_i,
      .command_valid_i(sprayer_command_valid_i),
      .command_ready_o(sprayer_command_ready_o),
      .command_i,
      .query_valid_o,
      .query_o,
      .score_valid_i(score_valid),
      .score_ready_o(score_ready),
      .score_i(score),
      .staged_valid_i(staged_valid),
      .staged_ready_o(staged_ready),
      .staged_i(staged),
      .arrival_valid_i(arrival_valid),
      .arrival_ready_o(arrival_ready),
      .arrival_i(arrival),
      .reply_valid_i,
      .reply_ready_o,
      .reply_i,
      .ack_valid_i,
      .ack_ready_o,
      .ack_i,
      .endpoint_valid_i,
      .endpoint_ready_o,
      .endpoint_i,
      .frame_valid_o(frame_valid),
      .frame_ready_i(frame_ready),
      .frame_o(frame),
      .outcome_valid_o(outcome_valid),
      .outcome_ready_i(outcome_ready),
      .outcome_o(outcome),
      .event_valid_o,
      .event_ready_i,
      .event_o,
      .endpoint_trace_o,
      .sprayer_trace_o,
      .path_scorer_trace_o,
      .sprayer_state_trace_o,
      .ev_state_trace_o
  );

  mrc_transmit #(
      .BeatBytes(BeatBytes),
      .Regions(Regions),
      .Reads(Reads),
      .StagingBytes(StagingBytes)
  ) u_transmit (
      .clk_i,
      .rst_ni,
      .settings_i,
      .now_i,
      .region_write_i,
      .feedback_backlog_i,
      .fetch_valid_i(fetch_valid),
      .fetch_ready_o(fetch_ready),
      .fetch_i(fetch),
      .read_granted_o,
      .read_request_valid_o,
      .read_request_ready_i,
      .read_request_o,
      .read_valid_i,
      .read_data_i,
      .read_last_i,
      .read_error_i,
      .staged_valid_o(staged_valid),
      .staged_ready_i(staged_ready),
      .staged_o(staged),
      .arrival_valid_o(arrival_valid),
      .arrival_ready_i(arrival_ready),
      .arrival_o(arrival),
      .frame_valid_i(frame_valid),
      .frame_ready_o(frame_ready),
      .frame_i(frame),
      .tx_valid_o,
      .tx_ready_i,
      .tx_data_o,
      .tx_keep_o,
      .tx_last_o,
      .tx_plane_o,
      .srv6_insert_trace_o
  );

  mrc_send_tracer u_tracer (
      .valid_i({
        fetch_valid, staged_valid, arrival_valid, frame_valid, outcome_valid, score_valid,
        sample_valid, window_valid
      }),
      .ready_i({
        fetch_ready, staged_ready, arrival_ready, frame_ready, outcome_ready, score_ready,
        sample_ready, window_ready
      }),
      .fetch_i(fetch),
      .staged_i(staged),
      .arrival_i(arrival),
      .frame_i(frame),
      .outcome_i(outcome),
      .score_i(score),
      .sample_i(sample),
      .window_i(window),
      .*
  );

endmodule
