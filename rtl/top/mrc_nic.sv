// An MRC 1.0 RDMA NIC. docs/design/microarchitecture.md says what it does on every clock.
//
// One clock, and a synchronous reset. No output depends on an input of the same cycle. A channel
// moves one entry in each cycle in which its valid and ready are high; an output holds until then,
// and means nothing while its valid is low. docs/reference/registers.md lists the codes.
module mrc_nic
  import mrc_host_pkg::*;
  import mrc_pkg::*;
  import mrc_queue_trace_pkg::*;
  import mrc_regs_pkg::*;
  import mrc_trace_pkg::*;
  import mrc_state_trace_pkg::*;
#(
    parameter int PRESET = 0,  // Gives the defaults below: 0 is asic800, 1 is fpga100.
    parameter int BEAT_BYTES = PRESET == 0 ? 128 : 64,  // Width of every stream.
    parameter int PLANES = PRESET == 0 ? 8 : 4,  // Network ports.
    parameter int QPS = PRESET == 0 ? 64 : 16,  // QP slots.
    parameter int WINDOW = PRESET == 0 ? 1024 : 512,  // Widest PSN window, in packets.
    parameter int PROFILES = PRESET == 0 ? 8 : 4,  // EV profiles.
    parameter int EVS = PRESET == 0 ? 256 : 64,  // EVs in a profile.
    parameter int SENDS = PRESET == 0 ? 256 : 64,  // Send queue depth.
    parameter int RECEIVES = PRESET == 0 ? 64 : 32,  // Receive queue depth.
    parameter int IMMEDIATES = PRESET == 0 ? 32 : 32,  // Immediates stashed per QP.
    parameter int REGIONS = PRESET == 0 ? 256 : 64,  // Memory regions.
    parameter int READS = PRESET == 0 ? 128 : 32,  // Packets being fetched or staged.
    parameter int STAGING_BYTES = PRESET == 0 ? 131072 : 32768,  // TX staging.
    parameter int RX_BYTES = PRESET == 0 ? 131072 : 32768,  // RX buffer.
    parameter int RECORDS = PRESET == 0 ? 16384 : 4096  // Packet records that the QPs share.
) (
    input logic clk_i,
    input logic rst_ni,

    // Ethernet frames to the MACs, with no FCS and no gaps. Lane 0 is first on the wire.
    output logic                    m_axis_tx_tvalid,
    input  logic                    m_axis_tx_tready,
    output logic [8*BEAT_BYTES-1:0] m_axis_tx_tdata,
    output logic [  BEAT_BYTES-1:0] m_axis_tx_tkeep,
    output logic                    m_axis_tx_tlast,
    output logic [             2:0] m_axis_tx_tdest,   // The plane.
    input  logic [      PLANES-1:0] port_up_i,         // Each plane's link is up.
    input  logic [      PLANES-1:0] tx_credit_i,       // A plane's MAC has drained one frame.

    // Frames from the MACs. A beat is always taken, and there may be gaps between beats.
    input logic                    s_axis_rx_tvalid,
    input logic [8*BEAT_BYTES-1:0] s_axis_rx_tdata,
    input logic [  BEAT_BYTES-1:0] s_axis_rx_tkeep,   // Full, or on a last beat a run from lane 0.
    input logic                    s_axis_rx_tlast,
    input logic [             2:0] s_axis_rx_tid,     // The plane; read on the last beat.
    input logic                    s_axis_rx_tuser,   // The frame is bad; read on the last beat.

    // Work requests. A receive uses only the opcode, the QP and the identifier.
    input  logic        work_valid_i,
    output logic        work_ready_o,
    input  logic [ 1:0] work_opcode_i,          // A work_opcode.
    input  logic [23:0] work_qpn_i,
    input  logic [63:0] work_wr_id_i,           // Comes back in the result and the completion.
    input  logic        work_signalled_i,       // Asks for a completion even on success.
    input  logic        work_solicited_i,       // A WriteIMM asks for a solicited event.
    input  logic [63:0] work_local_address_i,   // Where the payload is read.
    input  logic [31:0] work_lkey_i,            // The key of the payload's region.
    input  logic [31:0] work_length_i,          // Bytes in the message.
    input  logic [63:0] work_remote_address_i,  // Where the peer places the payload.
    input  logic [31:0] work_rkey_i,            // The peer's key for that address.
    input  logic [31:0] work_immediate_i,       // A WriteIMM's immediate.

    // One result for each work request: whether it was taken.
    output logic        result_valid_o,
    input  logic        result_ready_i,
    output logic [ 2:0] result_status_o,  // A post_status.
    output logic [23:0] result_qpn_o,
    output logic [63:0] result_wr_id_o,

    // Completions of work requests.
    output logic        completion_valid_o,
    input  logic        completion_ready_i,
    output logic [ 4:0] completion_status_o,     // A completion_status.
    output logic [ 1:0] completion_opcode_o,     // A work_opcode.
    output logic [23:0] completion_qpn_o,
    output logic [63:0] completion_wr_id_o,
    output logic [31:0] completion_length_o,     // Bytes in the message.
    output logic [31:0] completion_immediate_o,  // For a receive.
    output logic        completion_solicited_o,  // For a receive: the sender asked for an event.

    // A QP failed, one of its EVs changed state, or an endpoint frame arrived.
    output logic        event_valid_o,
    input  logic        event_ready_i,
    output logic [ 5:0] event_kind_o,   // An event_kind.
    output logic [23:0] event_qpn_o,
    output logic [ 7:0] event_ev_o,     // 0 in a QP's event.
    output logic        event_lost_o,   // EV or endpoint events were dropped before this one.
    output logic [31:0] event_data_o,   // Depends on the event's kind.

    // Reads of host memory. Data comes in order, packed from lane 0, and is always taken.
    output logic                    read_request_valid_o,
    input  logic                    read_request_ready_i,
    output logic [            63:0] read_request_address_o,  // At any alignment.
    output logic [            12:0] read_request_length_o,   // 1 to 4096 bytes.
    input  logic                    s_axis_read_tvalid,
    input  logic [8*BEAT_BYTES-1:0] s_axis_read_tdata,
    input  logic                    s_axis_read_tlast,
    input  logic                    s_axis_read_tuser,       // The read failed.

    // Writes to host memory. Data is packed from lane 0, and may come before its request is taken.
    // Each write has one response, in order, after its last beat; that is always taken.
    output logic                    write_request_valid_o,
    input  logic                    write_request_ready_i,
    output logic [            63:0] write_request_address_o,  // At any alignment.
    output logic [            12:0] write_request_length_o,   // 1 to 4096 bytes.
    output logic                    m_axis_write_tvalid,
    input  logic                    m_axis_write_tready,
    output logic [8*BEAT_BYTES-1:0] m_axis_write_tdata,
    output logic [  BEAT_BYTES-1:0] m_axis_write_tkeep,
    output logic                    m_axis_write_tlast,
    input  logic                    write_response_valid_i,
    input  logic                    write_response_error_i,   // The write failed.

    // Registers, on AXI4-Lite.
    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [11:0] s_axil_awaddr,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [ 1:0] s_axil_bresp,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [11:0] s_axil_araddr,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,

    // Each block's trace events. They are for the bench, may change, and may be left open.
    output rx_parser_trace_t      rx_parser_trace_o,
    output responder_trace_t      responder_trace_o,
    output reorder_buffer_trace_t reorder_buffer_trace_o,
    output stub_trace_t           stub_trace_o,
    output nack_trace_t           nack_trace_o,
    output requester_trace_t      requester_trace_o,
    output congestion_trace_t     congestion_trace_o,
    output endpoint_trace_t       endpoint_trace_o,
    output path_scorer_trace_t    path_scorer_trace_o,
    output sprayer_trace_t        sprayer_trace_o,
    output srv6_insert_trace_t    srv6_insert_trace_o,

    // What each step writes. Nothing in the NIC reads these, so left open they cost no logic.
    output responder_state_trace_t  responder_state_trace_o,
    output reorder_state_trace_t    reorder_state_trace_o,
    output requester_state_trace_t  requester_state_trace_o,
    output packet_state_trace_t     packet_state_trace_o,
    output congestion_state_trace_t congestion_state_trace_o,
    output sprayer_state_trace_t    sprayer_state_trace_o,
    output ev_state_trace_t         ev_state_trace_o,

    // What passes between the blocks, likewise.
    output packet_head_t          fetch_queue_trace_o,
    output packet_head_t          staged_queue_trace_o,
    output arrival_head_t         arrival_queue_trace_o,
    output frame_head_t           frame_queue_trace_o,
    output outcome_head_t         outcome_queue_trace_o,
    output score_head_t           score_queue_trace_o,
    output sample_head_t          sample_queue_trace_o,
    output window_head_t          window_queue_trace_o,
    output control_head_t         control_frame_trace_o,
    output send_pops_t            send_pops_trace_o,
    output control_head_t         feedback_queue_trace_o,
    output request_head_t         request_queue_trace_o,
    output endpoint_head_t        endpoint_queue_trace_o,
    output control_head_t         reply_queue_trace_o,
    output placement_head_t       placement_queue_trace_o,
    output pending_head_t         pending_queue_trace_o,
    output control_head_t         ack_queue_trace_o,
    output receive_pops_t         receive_pops_trace_o,
    output register_write_trace_t register_write_trace_o,
    output tick_trace_t           tick_trace_o,
    output command_trace_t        command_trace_o,
    output post_head_t            post_queue_trace_o,
    output receive_post_head_t    receive_post_queue_trace_o,
    output report_head_t          requester_report_queue_trace_o,
    output report_head_t          responder_report_queue_trace_o,
    output report_head_t          retirer_report_queue_trace_o,
    output result_head_t          requester_result_queue_trace_o,
    output result_head_t          responder_result_queue_trace_o,
    output completion_head_t      requester_completion_queue_trace_o,
    output completion_head_t      retirer_completion_queue_trace_o,
    output event_head_t           qp_event_queue_trace_o,
    output event_head_t           ev_event_queue_trace_o,
    output control_pops_t         control_pops_trace_o
);

  // ---- Sizes ----

  mrc_size_rules #(
      .Preset(PRESET),
      .BeatBytes(BEAT_BYTES),
      .Planes(PLANES),
      .Qps(QPS),
      .Window(WINDOW),
      .Profiles(PROFILES),
      .Evs(EVS),
      .Sends(SENDS),
      .Receives(RECEIVES),
      .Immediates(IMMEDIATES),
      .Regions(REGIONS),
      .Reads(READS),
      .StagingBytes(STAGING_BYTES),
      .RxBytes(RX_BYTES),
      .Records(RECORDS)
  ) u_size_rules ();

  // The inner casts are for Verilator 5.006, which takes a 32-bit parameter for unsized.
  localparam sizes_t Sizes = '{
      beat_bytes: 16'(BEAT_BYTES),
      planes: 16'(PLANES),
      qps: 16'(QPS),
      window: 16'(WINDOW),
      profiles: 16'(PROFILES),
      evs: 16'(EVS),
      sends: 16'(SENDS),
      receives: 16'(RECEIVES),
      immediates: 16'(IMMEDIATES),
      regions: 16'(REGIONS),
      reads: 16'(READS),
      staging_bytes: 32'(21'(STAGING_BYTES)),
      rx_bytes: 32'(21'(RX_BYTES)),
      records: 32'(21'(RECORDS))
  };

  // ---- The ports, as structs ----

  axil_request_t axil_request;
  axil_response_t axil_response;
  host_work_t work;
  host_result_t result;
  host_completion_t completion;
  host_event_t host_event;
  memory_request_t read_request, write_request;
  increments_t increments;

  assign axil_request = {
    s_axil_awvalid, s_axil_awaddr, s_axil_wvalid, s_axil_wdata, s_axil_wstrb, s_axil_bready,
    s_axil_arvalid, s_axil_araddr, s_axil_rready
  };
  assign {
    s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_bresp,
    s_axil_arready, s_axil_rvalid, s_axil_rdata, s_axil_rresp
  } = axil_response;
  assign work = {
    work_opcode_i, work_qpn_i, work_wr_id_i, work_signalled_i, work_solicited_i,
    work_local_address_i, work_lkey_i, work_length_i, work_remote_address_i, work_rkey_i,
    work_immediate_i
  };
  assign {result_status_o, result_qpn_o, result_wr_id_o} = result;
  assign {
    completion_status_o, completion_opcode_o, completion_qpn_o, completion_wr_id_o,
    completion_length_o, completion_immediate_o, completion_solicited_o
  } = completion;
  assign {event_kind_o, event_qpn_o, event_ev_o, event_lost_o, event_data_o} = host_event;
  assign {read_request_address_o, read_request_length_o} = read_request;
  assign {write_request_address_o, write_request_length_o} = write_request;
  assign increments = '{
          rx_verdict: {rx_parser_trace_o.valid, 4'(rx_parser_trace_o.verdict)},
          request_verdict: {responder_trace_o.valid, 4'(responder_trace_o.verdict)},
          reply_action: {reorder_buffer_trace_o.valid, 4'(reorder_buffer_trace_o.action)},
          stub_reason: {stub_trace_o.valid, 4'(stub_trace_o.reason)},
          requester_action: {requester_trace_o.valid, 4'(requester_trace_o.action)},
          nack_verdict: {nack_trace_o.valid, 4'(nack_trace_o.verdict)},
          spray_action: {sprayer_trace_o.valid, 4'(sprayer_trace_o.action)},
          score_action: {path_scorer_trace_o.valid, 4'(path_scorer_trace_o.action)},
          congestion_action: {congestion_trace_o.valid, 4'(congestion_trace_o.action)},
          endpoint_action: {endpoint_trace_o.valid, 4'(endpoint_trace_o.action)}
      };

  // ---- The blocks ----

  settings_t settings;
  operands_t operands;
  ticks_t now;
  logic [12:0] qp_limit;
  region_write_t region_write;
  accesses_t reads, writes;
  engines_t command_valid, command_ready;
  command_t command;
  ev_query_t query;
  post_t post;
  receive_post_t receive_post;
  event_t ev_event;
  feedback_t feedback;
  reply_t reply, ack;
  endpoint_t endpoint;
  report_t [2:0] reports;
  result_t [1:0] results;
  completion_t [1:0] completions;
  logic [2:0] reports_valid, reports_ready;
  logic [1:0] results_valid, results_ready, completions_valid, completions_ready;
  logic tick, query_valid, post_valid, post_ready, receive_post_valid, receive_post_ready;
  logic ev_event_valid, ev_event_ready, feedback_valid, feedback_ready, feedback_backlog;
  logic reply_valid, reply_ready, ack_valid, ack_ready, endpoint_valid, endpoint_ready;

  assign reads.answered = s_axis_read_tvalid && s_axis_read_tlast;
  assign writes.answered = write_response_valid_i;

  mrc_control #(.Sizes(Sizes)) u_control (
      .clk_i,
      .rst_ni,
      .axil_i(axil_request),
      .axil_o(axil_response),
      .increments_i(increments),
      .reads_i(reads),
      .writes_i(writes),
      .settings_o(settings),
      .operands_o(operands),
      .now_o(now),
      .tick_o(tick),
      .qp_limit_o(qp_limit),
      .region_write_o(region_write),
      .command_valid_o(command_valid),
      .command_ready_i(command_ready),
      .command_o(command),
      .query_valid_i(query_valid),
      .query_i(query),
      .report_valid_i(reports_valid),
      .report_ready_o(reports_ready),
      .report_i(reports),
      .work_valid_i,
      .work_ready_o,
      .work_i(work),
      .post_valid_o(post_valid),
      .post_ready_i(post_ready),
      .post_o(post),
      .receive_post_valid_o(receive_post_valid),
      .receive_post_ready_i(receive_post_ready),
      .receive_post_o(receive_post),
      .result_valid_i(results_valid),
      .result_ready_o(results_ready),
      .result_i(results),
      .result_valid_o,
      .result_ready_i,
      .result_o(result),
      .completion_valid_i(completions_valid),
      .completion_ready_o(completions_ready),
      .completion_i(completions),
      .completion_valid_o,
      .completion_ready_i,
      .completion_o(completion),
      .event_valid_i(ev_event_valid),
      .event_ready_o(ev_event_ready),
      .event_i(ev_event),
      .event_valid_o,
      .event_ready_i,
      .event_o(host_event),
      .*
  );

  mrc_send_path #(
      .BeatBytes(BEAT_BYTES),
      .Planes(PLANES),
      .Qps(QPS),
      .Window(WINDOW),
      .Profiles(PROFILES),
      .Evs(EVS),
      .Sends(SENDS),
      .Records(RECORDS),
      .Regions(REGIONS),
      .Reads(READS),
      .StagingBytes(STAGING_BYTES)
  ) u_send_path (
      .clk_i,
      .rst_ni,
      .settings_i(settings),
      .operands_i(operands),
      .now_i(now),
      .tick_i(tick),
      .qp_limit_i(qp_limit),
      .region_write_i(region_write),
      .command_i(command),
      .requester_command_valid_i(command_valid.requester),
      .requester_command_ready_o(command_ready.requester),
      .sprayer_command_valid_i(command_valid.sprayer),
      .sprayer_command_ready_o(command_ready.sprayer),
      .congestion_command_valid_i(command_valid.congestion),
      .congestion_command_ready_o(command_ready.congestion),
      .post_valid_i(post_valid),
      .post_ready_o(post_ready),
      .post_i(post),
      .query_valid_o(query_valid),
      .query_o(query),
      .report_valid_o(reports_valid[0]),
      .report_ready_i(reports_ready[0]),
      .report_o(reports[0]),
      .result_valid_o(results_valid[0]),
      .result_ready_i(results_ready[0]),
      .result_o(results[0]),
      .completion_valid_o(completions_valid[0]),
      .completion_ready_i(completions_ready[0]),
      .completion_o(completions[0]),
      .event_valid_o(ev_event_valid),
      .event_ready_i(ev_event_ready),
      .event_o(ev_event),
      .feedback_valid_i(feedback_valid),
      .feedback_ready_o(feedback_ready),
      .feedback_i(feedback),
      .feedback_backlog_i(feedback_backlog),
      .reply_valid_i(reply_valid),
      .reply_ready_o(reply_ready),
      .reply_i(reply),
      .ack_valid_i(ack_valid),
      .ack_ready_o(ack_ready),
      .ack_i(ack),
      .endpoint_valid_i(endpoint_valid),
      .endpoint_ready_o(endpoint_ready),
      .endpoint_i(endpoint),
      .read_granted_o(reads.granted),
      .read_request_valid_o,
      .read_request_ready_i,
      .read_request_o(read_request),
      .read_valid_i(s_axis_read_tvalid),
      .read_data_i(s_axis_read_tdata),
      .read_last_i(s_axis_read_tlast),
      .read_error_i(s_axis_read_tuser),
      .tx_valid_o(m_axis_tx_tvalid),
      .tx_ready_i(m_axis_tx_tready),
      .tx_data_o(m_axis_tx_tdata),
      .tx_keep_o(m_axis_tx_tkeep),
      .tx_last_o(m_axis_tx_tlast),
      .tx_plane_o(m_axis_tx_tdest),
      .port_up_i,
      .tx_credit_i,
      .*
  );

  mrc_receive_path #(
      .BeatBytes(BEAT_BYTES),
      .Qps(QPS),
      .Window(WINDOW),
      .Receives(RECEIVES),
      .Immediates(IMMEDIATES),
      .Regions(REGIONS),
      .Reads(READS),
      .RxBytes(RX_BYTES)
  ) u_receive_path (
      .clk_i,
      .rst_ni,
      .settings_i(settings),
      .operands_i(operands),
      .now_i(now),
      .qp_limit_i(qp_limit),
      .region_write_i(region_write),
      .rx_valid_i(s_axis_rx_tvalid),
      .rx_data_i(s_axis_rx_tdata),
      .rx_keep_i(s_axis_rx_tkeep),
      .rx_last_i(s_axis_rx_tlast),
      .rx_plane_i(s_axis_rx_tid),
      .rx_bad_i(s_axis_rx_tuser),
      .command_valid_i(command_valid.responder),
      .command_ready_o(command_ready.responder),
      .command_i(command),
      .receive_post_valid_i(receive_post_valid),
      .receive_post_ready_o(receive_post_ready),
      .receive_post_i(receive_post),
      .responder_report_valid_o(reports_valid[1]),
      .responder_report_ready_i(reports_ready[1]),
      .responder_report_o(reports[1]),
      .retirer_report_valid_o(reports_valid[2]),
      .retirer_report_ready_i(reports_ready[2]),
      .retirer_report_o(reports[2]),
      .result_valid_o(results_valid[1]),
      .result_ready_i(results_ready[1]),
      .result_o(results[1]),
      .completion_valid_o(completions_valid[1]),
      .completion_ready_i(completions_ready[1]),
      .completion_o(completions[1]),
      .feedback_valid_o(feedback_valid),
      .feedback_ready_i(feedback_ready),
      .feedback_o(feedback),
      .feedback_backlog_o(feedback_backlog),
      .reply_valid_o(reply_valid),
      .reply_ready_i(reply_ready),
      .reply_o(reply),
      .ack_valid_o(ack_valid),
      .ack_ready_i(ack_ready),
      .ack_o(ack),
      .endpoint_valid_o(endpoint_valid),
      .endpoint_ready_i(endpoint_ready),
      .endpoint_o(endpoint),
      .write_granted_o(writes.granted),
      .write_request_valid_o,
      .write_request_ready_i,
      .write_request_o(write_request),
      .write_data_valid_o(m_axis_write_tvalid),
      .write_data_ready_i(m_axis_write_tready),
      .write_data_o(m_axis_write_tdata),
      .write_keep_o(m_axis_write_tkeep),
      .write_last_o(m_axis_write_tlast),
      .write_response_valid_i,
      .write_response_error_i,
      .*
  );

endmodule
