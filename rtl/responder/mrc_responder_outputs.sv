// Turns what a responder step has decided into queue entries and trace events.
//
// Its inputs are those of a step's last cycle. A step begins only when the queues have room.
module mrc_responder_outputs
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_responder_pkg::*;
  import mrc_trace_pkg::*;
#(
    parameter int Qps   = 64,  // QP slots.
    parameter int Reads = 128  // Packets being fetched or staged; sizes the queues.
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic room_o,            // In every queue but that of placements.
    output logic placement_room_o,

    input step_e            last_i,          // The step that is in its last cycle.
    input slot_t            slot_i,
    input context_t         qp_i,            // The QP before the step.
    input request_t         request_i,
    input request_verdict_e verdict_i,
    input sack_state_t      sack_state_i,
    input logic [5:0]       auto_penalty_i,

    input logic         receives_i,      // The request is new, and is received.
    input logic         nacks_i,         // It gets a NACK.
    input nack_reason_e nack_reason_i,
    input logic         sacks_i,         // A SACK is sent.
    input logic         acks_i,          // A transport ACK is sent.
    input logic         naks_i,          // The QP's failure gets its NAK.
    input logic         delivers_i,      // `stashed_i` completes the oldest receive.
    input stashed_t     stashed_i,
    input logic [63:0]  oldest_wr_id_i,
    input logic         resets_i,        // The QP is reset.
    input logic         posts_i,         // A posted receive is accepted.
    input logic [63:0]  posted_wr_id_i,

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
    output reorder_buffer_trace_t reorder_buffer_trace_o
);

  // Short, so that SACKs leave no faster than memory takes payloads, and so pace the senders.
  localparam int PlacementDepth = 4;
  localparam int PendingDepth = 4 * Reads;
  localparam int ReportDepth = 2 * Qps + 8;

  placement_t placement;
  reply_t reply;
  pending_t pending;
  result_t result;
  report_t report;
  logic is_probe, writes, completes, unused_fields;

  assign is_probe = request_i.opcode == OpProbe;
  assign writes = receives_i && request_i.length != '0;
  assign completes = delivers_i || last_i == StepFlush;
  assign unused_fields = ^{
    qp_i.domain, qp_i.pkey, qp_i.pmtu, qp_i.max_mpr, qp_i.max_wimm_inflight,
    qp_i.sack_gen_threshold, qp_i.trim_nack, qp_i.busy, qp_i.sack_trigger_cnt, request_i.qp,
    request_i.generation, request_i.pkey, request_i.ack_request, request_i.solicited,
    request_i.last_hop, request_i.rkey, request_i.dmalen, request_i.immediate, request_i.no_buffer
  };

  assign placement = '{
          discard: !receives_i,
          words: request_i.words,
          offset: request_i.offset,
          target: '{address: request_i.va, length: request_i.length}
      };

  assign result = '{
          qp: slot_i,
          wr_id: posted_wr_id_i,
          status: posts_i ? PostStatusAccepted :
              qp_i.state == QpStateReset ? PostStatusBadState : PostStatusFull
      };

  assign report = '{qp: slot_i, generation: qp_i.generation, kind: event_of(qp_i.failure.syndrome)};

  always_comb begin
    reply = '0;
    reply.qp = slot_i;
    reply.generation = qp_i.generation;
    reply.plane = request_i.plane;
    // The framer adds the time of sending, which leaves the time spent in the NIC (CC-21).
    reply.stamped = qp_i.service_time && !request_i.tsr;
    reply.control.timestamp = request_i.timestamp - (reply.stamped ? request_i.arrival_time : '0);
    reply.control.entropy = request_i.entropy;
    reply.control.rtx = request_i.rtx;
    if (last_i == StepReply) begin
      reply.control.opcode = OpSack;
      reply.control.psn = sack_state_i.cack;
      reply.control.code = qp_i.dynamic_mpr ? 8'(qp_i.mpr) : '0;
      reply.control.m = 2'(request_i.marked);
      reply.control.pr = is_probe;
      reply.control.ack_psn_offset =
          is_probe ? request_i.probe_id : request_i.psn[15:0] - sack_state_i.cack[15:0];
      reply.control.sack_offset = sack_state_i.sack_offset;
      reply.control.bitmap = sack_state_i.bitmap;
      reply.control.ooo_count = sack_state_i.rx_ooo_count;
      reply.control.penalty = qp_i.auto_penalty && 7'(auto_penalty_i) > qp_i.penalty ?
          7'(auto_penalty_i) : qp_i.penalty;
      reply.control.restore = qp_i.restore_cwnd;
      reply.control.count = qp_i.rx_rcvd_bytes[31:8] + 24'(qp_i.rx_rcvd_bytes[7:0] != '0);
    end else begin
      reply.control.opcode = OpNack;
      reply.control.psn = request_i.psn;
      reply.control.code = nack_reason_i;
      if (request_i.trimmed) reply.trimmed_udp_length = request_i.udp_length;
    end
  end

  always_comb begin
    pending = '0;
    pending.qp = slot_i;
    pending.generation = qp_i.generation;
    case (last_i)
      StepAccept: begin
        pending.kind = PendingWrite;
        pending.plane = request_i.plane;
        pending.psn = request_i.psn;
        pending.rtx = request_i.rtx;
        pending.entropy = request_i.entropy;
        pending.timestamp = reply.control.timestamp;
        pending.stamped = reply.stamped;
      end
      StepReply: begin
        pending.kind = PendingAck;
        pending.plane = request_i.plane;
        pending.psn = naks_i ? qp_i.failure.psn : sack_state_i.cack;
        pending.syndrome = naks_i ? qp_i.failure.syndrome : SyndromeAck;
        pending.msn = sack_state_i.msn;
      end
      StepDeliver: begin
        pending.kind = PendingCompletion;
        pending.wr_id = oldest_wr_id_i;
        pending.length = stashed_i.length;
        pending.immediate = stashed_i.immediate;
        pending.solicited = stashed_i.solicited;
      end
      StepFlush: begin
        pending.kind = PendingCompletion;
        pending.wr_id = oldest_wr_id_i;
        pending.flushed = 1'b1;
      end
      default: begin
        // A new slot has no generation yet, and the retirer needs none.
        pending.kind = PendingReset;
        pending.generation = '0;
      end
    endcase
  end

  // ---- Trace ----

  responder_trace_t responder_trace_d;
  reorder_buffer_trace_t reorder_buffer_trace_d;

  always_comb begin
    responder_trace_d = '0;
    reorder_buffer_trace_d = '0;
    if (last_i == StepAccept) begin
      responder_trace_d = '{
          valid: 1'b1,
          verdict: verdict_i,
          qp: slot_i,
          psn: is_probe ? '0 : request_i.psn
      };
    end
    if (last_i == StepReply) begin
      reorder_buffer_trace_d = '{
          valid: 1'b1,
          action: naks_i ? ReplyActionNak : sacks_i ? ReplyActionSack : ReplyActionQuiet,
          qp: slot_i,
          cack: sack_state_i.cack,
          out_of_order: sack_state_i.rx_ooo_count,
          bitmap: sacks_i ? sack_state_i.bitmap : '0
      };
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      responder_trace_o <= '0;
      reorder_buffer_trace_o <= '0;
    end else begin
      responder_trace_o <= responder_trace_d;
      reorder_buffer_trace_o <= reorder_buffer_trace_d;
    end
  end

  // ---- Queues ----

  logic [$clog2(PlacementDepth+1)-1:0] placements_free;
  logic [5:0] replies_free;
  logic [$clog2(PendingDepth+1)-1:0] pending_free;
  logic [4:0] results_free;
  logic [$clog2(ReportDepth+1)-1:0] reports_free;

  assign room_o =
      replies_free != '0 && pending_free != '0 && results_free != '0 && reports_free != '0;
  assign placement_room_o = placements_free != '0;

  mrc_queue #(.Width($bits(placement_t)), .Depth(PlacementDepth)) u_placements (
      .clk_i,
      .rst_ni,
      .push_i (last_i == StepAccept && request_i.words != '0),
      .data_i (placement),
      .free_o (placements_free),
      .valid_o(placement_valid_o),
      .ready_i(placement_ready_i),
      .data_o (placement_o)
  );

  mrc_queue #(.Width($bits(reply_t)), .Depth(32)) u_replies (
      .clk_i,
      .rst_ni,
      .push_i (nacks_i || sacks_i),
      .data_i (reply),
      .free_o (replies_free),
      .valid_o(reply_valid_o),
      .ready_i(reply_ready_i),
      .data_o (reply_o)
  );

  mrc_queue #(.Width($bits(pending_t)), .Depth(PendingDepth)) u_pending (
      .clk_i,
      .rst_ni,
      .push_i (writes || acks_i || naks_i || completes || resets_i),
      .data_i (pending),
      .free_o (pending_free),
      .valid_o(pending_valid_o),
      .ready_i(pending_ready_i),
      .data_o (pending_o)
  );

  mrc_queue #(.Width($bits(result_t)), .Depth(16)) u_results (
      .clk_i,
      .rst_ni,
      .push_i (last_i == StepPost),
      .data_i (result),
      .free_o (results_free),
      .valid_o(result_valid_o),
      .ready_i(result_ready_i),
      .data_o (result_o)
  );

  mrc_queue #(.Width($bits(report_t)), .Depth(ReportDepth)) u_reports (
      .clk_i,
      .rst_ni,
      .push_i (naks_i),
      .data_i (report),
      .free_o (reports_free),
      .valid_o(report_valid_o),
      .ready_i(report_ready_i),
      .data_o (report_o)
  );

endmodule
