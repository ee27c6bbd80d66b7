// Holds back each ACK and receive completion until the memory writes before it are done (RSP-12).
//
// A write that fails poisons its QP until that is reset: the peer gets a NACK and no more ACKs, and
// the QP's receives are flushed.
//
// A step takes 2 cycles. Write responses are always accepted: each has an entry in the pending
// queue, which is as deep as the response queue.
module mrc_retirer
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
#(
    parameter int Qps   = 64,  // QP slots.
    parameter int Reads = 128  // Packets being fetched or staged; sizes the queues.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic     pending_valid_i,
    output logic     pending_ready_o,
    input  pending_t pending_i,        // From the responder, in the order of its writes.

    input logic write_response_valid_i,
    input logic write_response_error_i,

    output logic   ack_valid_o,
    input  logic   ack_ready_i,
    output reply_t ack_o,        // An ACK, a NAK, or the NACK for a failed write.

    output logic        completion_valid_o,
    input  logic        completion_ready_i,
    output completion_t completion_o,

    output logic    report_valid_o,
    input  logic    report_ready_i,
    output report_t report_o         // A QP's error, for mrc_qp_control.
);

  localparam int SlotBits = $clog2(Qps);
  localparam int ResponseDepth = 4 * Reads;
  localparam int ReportDepth = 2 * Qps + 8;

  logic [4:0] acks_free, completions_free;
  logic [$clog2(ReportDepth+1)-1:0] reports_free;
  logic [$clog2(ResponseDepth+1)-1:0] unused_responses_free;
  logic response_valid, response_error, is_write;

  // ---- First cycle: pop ----

  logic busy_q, failed_q;
  pending_t entry_q;

  assign is_write = pending_i.kind == PendingWrite;
  assign pending_ready_o = pending_valid_i && !busy_q && (!is_write || response_valid) &&
      acks_free != '0 && completions_free != '0 && reports_free != '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) busy_q <= 1'b0;
    else busy_q <= pending_ready_o;
    if (pending_ready_o) begin
      entry_q  <= pending_i;
      failed_q <= is_write && response_error;
    end
  end

  // ---- Second cycle: push ----

  logic poisoned, poisons;
  reply_t ack;
  completion_t completion;
  report_t report;

  assign poisons = busy_q && failed_q && !poisoned;
  assign report  = '{qp: entry_q.qp, generation: entry_q.generation, kind: EventKindQpFatal};

  always_comb begin
    ack = '0;
    ack.qp = entry_q.qp;
    ack.generation = entry_q.generation;
    ack.plane = entry_q.plane;
    ack.control.psn = entry_q.psn;
    if (failed_q) begin
      ack.control.opcode = OpNack;
      ack.control.code = NackUnexpEvent;
      ack.control.entropy = entry_q.entropy;
      ack.control.rtx = entry_q.rtx;
      ack.control.timestamp = entry_q.timestamp;
      ack.stamped = entry_q.stamped;
    end else begin
      ack.control.opcode = OpAck;
      ack.control.code = entry_q.syndrome;
      ack.control.count = entry_q.msn;
    end
  end

  always_comb begin
    completion = '0;
    completion.qp = entry_q.qp;
    completion.wr_id = entry_q.wr_id;
    completion.opcode = WorkOpcodeReceive;
    if (entry_q.flushed || poisoned) begin
      completion.status = CompletionStatusWrFlushErr;
    end else begin
      completion.status = CompletionStatusSuccess;
      completion.length = entry_q.length;
      completion.immediate = entry_q.immediate;
      completion.solicited = entry_q.solicited;
    end
  end

  mrc_ram #(.Width(1), .Depth(Qps)) u_poisoned (
      .clk_i,
      .write_i(poisons || (busy_q && entry_q.kind == PendingReset)),
      .write_address_i(entry_q.qp[SlotBits-1:0]),
      .write_data_i(failed_q),
      .read_i(pending_ready_o),
      .read_address_i(pending_i.qp[SlotBits-1:0]),
      .read_data_o(poisoned)
  );

  mrc_queue #(.Width(1), .Depth(ResponseDepth)) u_responses (
      .clk_i,
      .rst_ni,
      .push_i (write_response_valid_i),
      .data_i (write_response_error_i),
      .free_o (unused_responses_free),
      .valid_o(response_valid),
      .ready_i(pending_ready_o && is_write),
      .data_o (response_error)
  );

  mrc_queue #(.Width($bits(reply_t)), .Depth(16)) u_acks (
      .clk_i,
      .rst_ni,
      .push_i (poisons || (busy_q && entry_q.kind == PendingAck && !poisoned)),
      .data_i (ack),
      .free_o (acks_free),
      .valid_o(ack_valid_o),
      .ready_i(ack_ready_i),
      .data_o (ack_o)
  );

  mrc_queue #(.Width($bits(completion_t)), .Depth(16)) u_completions (
      .clk_i,
      .rst_ni,
      .push_i (busy_q && entry_q.kind == PendingCompletion),
      .data_i (completion),
      .free_o (completions_free),
      .valid_o(completion_valid_o),
      .ready_i(completion_ready_i),
      .data_o (completion_o)
  );

  mrc_queue #(.Width($bits(report_t)), .Depth(ReportDepth)) u_reports (
      .clk_i,
      .rst_ni,
      .push_i (poisons),
      .data_i (report),
      .free_o (reports_free),
      .valid_o(report_valid_o),
      .ready_i(report_ready_i),
      .data_o (report_o)
  );

endmodule
