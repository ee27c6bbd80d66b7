// The responder's steps and per-QP state, and its rules that need no clock.
package mrc_responder_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_regs_pkg::operands_t;
  import mrc_rx_pkg::has_immediate;

  typedef enum logic [2:0] {
    StepNone,
    StepAccept,
    StepAdvance,
    StepDeliver,
    StepReply,
    StepCommand,
    StepPost,
    StepFlush
  } step_e;

  // What the bitmap knows of a received PSN.
  typedef struct packed {
    logic ack_request;
    logic ends_message;
    logic has_immediate;
  } psn_flags_t;

  // What a receive's completion takes from a WriteIMM.
  typedef struct packed {
    logic [31:0] immediate;
    logic [31:0] length;
    logic solicited;
  } stashed_t;

  // The reorder buffer's fields of a SACK or an ACK.
  typedef struct packed {
    psn_t cack;
    logic [23:0] msn;
    logic [14:0] rx_ooo_count;
    logic [15:0] sack_offset;
    logic [63:0] bitmap;
  } sack_state_t;

  // The lowest PSN that failed a check. Its NAK waits until all before it have arrived (RSP-20).
  typedef struct packed {
    logic valid;
    psn_t psn;
    logic [7:0] syndrome;
  } failure_t;

  // A QP's state, apart from its reorder buffer and receive queue.
  typedef struct packed {
    qp_state_e state;
    generation_t generation;
    domain_t domain;
    logic [15:0] pkey;
    logic [2:0] pmtu;
    logic dynamic_mpr;
    logic [5:0] mpr;
    logic [5:0] max_mpr;  // The widest window yet, in units of 128 PSNs.
    logic [5:0] max_wimm_inflight;
    logic [23:0] sack_gen_threshold;
    logic trim_nack;
    logic service_time;
    logic [6:0] penalty;
    logic auto_penalty;
    logic restore_cwnd;
    busy_e busy;
    logic [31:0] rx_rcvd_bytes;
    logic [23:0] sack_trigger_cnt;
    failure_t failure;
  } context_t;

  localparam logic [31:0] NominalHeaderBytes = 32'd40;  // CC-1.
  localparam bytes_t MinAckPacketBytes = 13'd1024;  // SACK-2.
  localparam fill_t FreeFill = 9'd96;  // A backlog up to this draws no automatic penalty.
  localparam logic [31:0] MaxMessageBytes = 32'h8000_0000;

  // A stub as a write with no payload. It is never received, so which write it was does not matter.
  function automatic request_t request_of(stub_t stub);
    request_t request = '0;
    request.qp = stub.qp;
    request.generation = stub.generation;
    request.plane = stub.plane;
    request.opcode = OpWriteOnly;
    request.psn = stub.psn;
    request.pkey = stub.pkey;
    request.rtx = stub.rtx;
    request.trimmed = stub.trimmed;
    request.last_hop = stub.last_hop;
    request.marked = stub.marked;
    request.entropy = stub.entropy;
    request.udp_length = stub.udp_length;
    request.timestamp = stub.timestamp;
    request.tsr = stub.tsr;
    request.arrival_time = stub.arrival_time;
    request.no_buffer = !stub.trimmed;
    return request;
  endfunction

  function automatic psn_flags_t flags_of(logic [7:0] opcode, logic ack_request);
    return '{
        ack_request: ack_request,
        ends_message: opcode != OpWriteFirst && opcode != OpWriteMiddle,
        has_immediate: has_immediate(opcode)
    };
  endfunction

  // Whether a packet is a write whose payload suits its position in its message (REQ-2, RSP-8).
  function automatic logic has_valid_length(logic [7:0] opcode, bytes_t length,
                                            logic [31:0] dmalen, logic [2:0] pmtu_code);
    bytes_t pmtu = 13'd128 << pmtu_code;
    bytes_t remainder = dmalen[12:0] & ~(13'h1f80 << pmtu_code);
    if (dmalen > MaxMessageBytes) return 1'b0;
    case (opcode)
      OpWriteFirst: return length == pmtu && dmalen > 32'(pmtu);
      OpWriteMiddle: return length == pmtu && dmalen > 32'({pmtu, 1'b0});
      OpWriteLast, OpWriteLastImm:
      return length == (remainder == '0 ? pmtu : remainder) && dmalen > 32'(pmtu);
      OpWriteOnly, OpWriteOnlyImm: return length <= pmtu && dmalen == 32'(length);
      default: return 1'b0;
    endcase
  endfunction

  function automatic logic [23:0] add_trigger_cnt(logic [23:0] trigger_cnt, bytes_t length);
    bytes_t counted = length < MinAckPacketBytes ? MinAckPacketBytes : length;
    logic [24:0] sum = 25'(trigger_cnt) + 25'(counted);
    return sum[24] ? '1 : sum[23:0];
  endfunction

  // The automatic penalty, which rises from 0 at three eighths full to 40 at full (SACK-13).
  function automatic logic [5:0] penalty_at(fill_t fill);
    return fill > FreeFill ? 6'((fill - FreeFill) >> 2) : '0;
  endfunction

  function automatic event_kind_e event_of(logic [7:0] syndrome);
    case (syndrome)
      SyndromeInvalidRequest: return EventKindQpReqErr;
      SyndromeRemoteAccess: return EventKindQpAccessErr;
      default: return EventKindQpFatal;
    endcase
  endfunction

  function automatic context_t after_command(context_t old, operation_e operation,
                                             generation_t generation, operands_t operands);
    context_t qp = old;
    logic unused_operands = ^operands;  // Most are for other blocks.
    case (operation)
      OperationQpReset: begin
        qp = '0;
        qp.generation = generation;
      end
      OperationQpInit: begin
        qp.state  = QpStateInit;
        qp.domain = operands.qp_domain;
      end
      OperationQpRtr: begin
        qp.state = QpStateRtr;
        qp.pkey = operands.qp_pkey;
        qp.pmtu = operands.qp_pmtu;
        qp.dynamic_mpr = operands.qp_dynamic_mpr;
        qp.mpr = operands.qp_mpr_dest[5:0];
        qp.max_mpr = qp.mpr;
        qp.max_wimm_inflight = operands.qp_max_wimm_dest[5:0];
        qp.sack_gen_threshold = operands.qp_sack_threshold;
        qp.trim_nack = operands.qp_trim_nack;
        qp.service_time = operands.qp_service_time;
        qp.auto_penalty = operands.qp_auto_penalty;
      end
      OperationQpUpdate: begin
        qp.mpr = operands.qp_mpr_dest[5:0];
        // Packets sent under a wider window are still on their way.
        if (qp.mpr > old.max_mpr) qp.max_mpr = qp.mpr;
      end
      OperationQpError: qp.state = QpStateError;
      default: ;
    endcase
    if (operation == OperationQpRtr || operation == OperationQpUpdate) begin
      qp.penalty = operands.qp_penalty;
      qp.restore_cwnd = operands.qp_restore_cwnd;
      qp.busy = busy_e'(operands.qp_busy);
    end
    return qp;
  endfunction

endpackage
