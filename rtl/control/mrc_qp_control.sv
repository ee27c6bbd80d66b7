// Owns the state and generation of every slot, and carries out commands and reports of errors.
//
// One job at a time. A job reads the slot in its first cycle and is decided in its second, where it
// ends unless it involves engines. Then it offers each a command, and ends 6 cycles after the last
// has taken it. One that revokes a region ends once the host has answered all earlier accesses.
module mrc_qp_control
  import mrc_codes_pkg::*;
  import mrc_host_pkg::*;
  import mrc_pkg::*;
#(
    parameter int Planes = 8,       // Network ports.
    parameter int Qps = 64,         // QP slots.
    parameter int Window = 1024,    // Widest PSN window, in packets.
    parameter int Profiles = 8,     // EV profiles.
    parameter int Evs = 256,        // EVs in a profile.
    parameter int Immediates = 32,  // Immediates stashed per QP.
    parameter int Regions = 256,    // Entries in the table of memory regions.
    parameter int Reads = 128       // Packets being fetched or staged.
) (
    input logic              clk_i,
    input logic              rst_ni,
    input logic              enable_i,    // While low, every command is refused.
    input checked_operands_t operands_i,  // For the table of commands.
    input region_operands_t  region_i,    // For REGION_SET and REGION_CLEAR.

    input  logic         command_busy_i,     // A command is in progress.
    input  command_reg_t command_reg_i,      // What the host last wrote to COMMAND.
    output logic         command_done_o,     // The command ends in this cycle.
    output logic         command_refused_o,  // The ending command's status is not OK.

    // From the requester, the responder and the retirer, in that order.
    input  logic    [2:0] report_valid_i,
    output logic    [2:0] report_ready_o,
    input  report_t [2:0] report_i,

    output engines_t      command_valid_o,
    input  engines_t      command_ready_i,
    output command_t      command_o,       // Holds until the next job is decided.
    output region_write_t region_write_o,  // A change to the table of regions.
    input  accesses_t     reads_i,         // Reads of host memory, granted and answered.
    input  accesses_t     writes_i,        // Writes to host memory, granted and answered.

    output logic   event_valid_o,
    input  logic   event_ready_i,
    output event_t event_o,  // A QP's event, for the host.

    output logic            [12:0] qp_limit_o,        // Slots below this one exist.
    output command_status_e        command_status_o,  // How the last command ended.
    output qp_state_e              qp_state_o         // The state that QP_QUERY last read.
);

  localparam int SlotBits = $clog2(Qps);
  localparam logic [2:0] MaxStepCycles = 3'd6;

  typedef enum logic [2:0] {
    Idle,
    Decide,
    Offer,
    Settle,
    Drain
  } phase_e;

  typedef struct packed {
    qp_state_e state;
    generation_t generation;
  } record_t;

  phase_e phase_q, phase_d;
  logic [2:0] waited_q, waited_d;  // Cycles in Settle, the present one included.

  // ---- Beginning ----

  logic [4:0] events_free;
  logic begin_report, begin_job, is_report_q;
  report_t report, report_q;
  slot_t index, index_q;

  mrc_round_robin #(.Sources(3)) u_reporters (
      .clk_i,
      .rst_ni,
      .eligible_i(phase_q == Idle && events_free != '0 ? report_valid_i : '0),
      .grant_o(report_ready_o)
  );

  assign begin_report = report_ready_o != '0;
  assign begin_job = begin_report || phase_q == Idle && command_busy_i;
  assign report = report_ready_o[0] ? report_i[0] : report_ready_o[1] ? report_i[1] : report_i[2];
  assign index = begin_report ? report.qp : slot_t'(command_reg_i.index);

  always_ff @(posedge clk_i) begin
    if (begin_job) begin
      is_report_q <= begin_report;
      report_q <= report;
      index_q <= index;
    end
  end

  // ---- Deciding ----

  record_t record, updated;
  command_t command;
  command_status_e status;
  engines_t command_engines, engines;
  qp_state_e command_state;
  logic [64:0] region_limit;
  logic command_sets_state, raises_event, fails_qp, executes, resets, exists, creates;
  logic key_held, key_collides, sets_region, revokes;

  mrc_ram #(.Width($bits(record_t)), .Depth(Qps)) u_slots (
      .clk_i,
      .write_i(fails_qp || executes && command_sets_state),
      .write_address_i(index_q[SlotBits-1:0]),
      .write_data_i(updated),
      .read_i(begin_job),
      .read_address_i(index[SlotBits-1:0]),
      .read_data_o(record)
  );

  assign region_limit = 65'(region_i.base) + 65'(region_i.length);

  mrc_region_keys #(.Regions(Regions)) u_keys (
      .clk_i,
      .rst_ni,
      .key_i(region_i.key),
      .look_up_i(begin_job),
      .write_i(region_write_o.write),
      .present_i(sets_region),
      .held_o(key_held),
      .collides_o(key_collides)
  );

  mrc_command_rules #(
      .Planes(Planes),
      .Qps(Qps),
      .Window(Window),
      .Profiles(Profiles),
      .Evs(Evs),
      .Immediates(Immediates)
  ) u_rules (
      .enable_i,
      .command_reg_i,
      .operands_i,
      .qp_limit_i(qp_limit_o),
      .region_limit_i(region_limit),
      .key_collides_i(key_collides),
      .state_i(record.state),
      .status_o(status),
      .engines_o(command_engines),
      .sets_state_o(command_sets_state),
      .state_o(command_state)
  );

  assign raises_event = phase_q == Decide && is_report_q &&
      report_q.generation == record.generation &&
      !(record.state inside {QpStateReset, QpStateError});
  assign fails_qp = raises_event && report_q.kind != EventKindPeerMprZero;
  assign executes = phase_q == Decide && !is_report_q && status == CommandStatusOk;
  assign engines = fails_qp ? QpEngines : executes ? command_engines : '0;

  assign resets = !is_report_q && command_reg_i.operation == OperationQpReset;
  assign exists = 13'(index_q) < qp_limit_o;
  assign creates = resets && !exists;
  assign updated = '{
          state: is_report_q ? QpStateError : command_state,
          generation: exists ? record.generation + generation_t'(resets) : '0
      };

  assign sets_region = command_reg_i.operation == OperationRegionSet;
  assign revokes =
      executes && key_held && (sets_region || command_reg_i.operation == OperationRegionClear);
  assign region_write_o = '{
          write: executes && sets_region || revokes,
          present: sets_region,
          key: region_i.key,
          base: region_i.base,
          limit: region_limit,
          remote_write: region_i.remote_write,
          domain: region_i.domain
      };

  mrc_queue #(.Width($bits(event_t)), .Depth(16)) u_events (
      .clk_i,
      .rst_ni,
      .push_i (raises_event),
      .data_i (event_t'{kind: report_q.kind, qp: report_q.qp, default: '0}),
      .free_o (events_free),
      .valid_o(event_valid_o),
      .ready_i(event_ready_i),
      .data_o (event_o)
  );

  assign command = '{
          operation: is_report_q ? OperationQpError : operation_e'(command_reg_i.operation),
          index: index_q,
          is_new: creates,
          generation: updated.generation
      };

  always_ff @(posedge clk_i) if (phase_q == Decide) command_o <= command;

  // ---- Draining ----

  logic reads_drained, writes_drained, drained;

  // Each read keeps an entry in the staged queue, and each write one in the pending queue.
  mrc_fence #(.Latency(2), .Accesses(Reads)) u_read_fence (
      .clk_i,
      .rst_ni,
      .granted_i(reads_i.granted),
      .answered_i(reads_i.answered),
      .fence_i(revokes),
      .drained_o(reads_drained)
  );

  mrc_fence #(.Latency(3), .Accesses(4 * Reads)) u_write_fence (
      .clk_i,
      .rst_ni,
      .granted_i(writes_i.granted),
      .answered_i(writes_i.answered),
      .fence_i(revokes),
      .drained_o(writes_drained)
  );

  assign drained = phase_q == Drain && reads_drained && writes_drained;

  // ---- Offering, and ending ----

  engines_t still_offered, command_valid_d;
  logic settled;
  logic [12:0] qp_limit_d;
  command_status_e command_status_d;
  qp_state_e qp_state_d;

  assign still_offered = command_valid_o & ~command_ready_i;
  assign settled = phase_q == Settle && waited_q == MaxStepCycles;

  always_comb begin
    phase_d = phase_q;
    unique case (phase_q)
      Idle: if (begin_job) phase_d = Decide;
      Decide: phase_d = revokes ? Drain : engines != '0 ? Offer : Idle;
      Offer: if (still_offered == '0) phase_d = Settle;
      Settle: if (settled) phase_d = Idle;
      default: if (drained) phase_d = Idle;
    endcase
  end

  assign command_done_o = !is_report_q &&
      (settled || drained || phase_q == Decide && engines == '0 && !revokes);
  assign command_refused_o = phase_q == Decide && !executes;

  always_comb begin
    waited_d = phase_q == Settle ? waited_q + 1'b1 : 3'd1;
    command_valid_d = still_offered | engines;
    qp_limit_d = qp_limit_o;
    command_status_d = command_status_o;
    qp_state_d = qp_state_o;
    if (settled && command_o.is_new) qp_limit_d = qp_limit_o + 1'b1;
    if (command_done_o) command_status_d = command_refused_o ? status : CommandStatusOk;
    if (executes && command_reg_i.operation == OperationQpQuery) qp_state_d = record.state;
  end

  always_ff @(posedge clk_i) waited_q <= waited_d;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      phase_q <= Idle;
      command_valid_o <= '0;
      qp_limit_o <= '0;
      command_status_o <= CommandStatusOk;
      qp_state_o <= QpStateReset;
    end else begin
      phase_q <= phase_d;
      command_valid_o <= command_valid_d;
      qp_limit_o <= qp_limit_d;
      command_status_o <= command_status_d;
      qp_state_o <= qp_state_d;
    end
  end

endmodule
