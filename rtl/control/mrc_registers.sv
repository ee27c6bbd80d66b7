// The AXI4-Lite port and the registers behind it (docs/reference/registers.md).
//
// Each channel is a queue of depth 1. An access is answered in the cycle after it is taken from its
// queues, but a write to COMMAND only when the command ends. No other write happens until then, so
// the operands hold still under a command.
module mrc_registers
  import mrc_codes_pkg::*;
  import mrc_host_pkg::*;
  import mrc_regs_access_pkg::*;
  import mrc_regs_pkg::*;
#(
    parameter sizes_t Sizes = '0  // mrc_nic's parameters.
) (
    input  logic           clk_i,
    input  logic           rst_ni,
    input  axil_request_t  axil_i,
    output axil_response_t axil_o,
    input  status_t        status_i,      // The values of the read-only registers.
    input  increments_t    increments_i,  // The counters that rise in this cycle.
    output settings_t      settings_o,    // Constant while the NIC is enabled.
    output operands_t      operands_o,    // The arguments of the present command.

    output logic     written_o,         // The last cycle wrote a setting or an operand.
    output address_t written_address_o,

    output logic         command_busy_o,    // A command is in progress.
    output command_reg_t command_reg_o,     // What the host last wrote to COMMAND.
    input  logic         command_done_i,    // The command ends in this cycle.
    input  logic         command_refused_i  // The ending command's status is not OK.
);

  localparam logic [1:0] Okay = 2'b00, SlaveError = 2'b10;

  logic awready, wready, bvalid, arready, rvalid;
  logic [1:0] bresp, rresp;
  logic [31:0] rdata;

  assign axil_o = {awready, wready, bvalid, bresp, arready, rvalid, rdata, rresp};

  // ---- Reads ----

  address_t read_address;
  logic read_queued, read_data_room, read, is_counter;
  logic [31:0] count;
  word_t word;

  mrc_queue #(.Width($bits(address_t)), .Depth(1)) u_ar (
      .clk_i,
      .rst_ni,
      .push_i (axil_i.arvalid && arready),
      .data_i (axil_i.araddr),
      .free_o (arready),
      .valid_o(read_queued),
      .ready_i(read),
      .data_o (read_address)
  );

  mrc_counters u_counters (
      .clk_i,
      .rst_ni,
      .increments_i,
      .read_i(read),
      .address_i(read_address),
      .hit_o(is_counter),
      .value_o(count)
  );

  assign read = read_queued && read_data_room;

  always_comb begin
    word = '0;
    if (read) begin
      word = read_sizes(Sizes, read_address) | read_status(status_i, read_address) |
          read_settings(settings_o, read_address) | read_operands(operands_o, read_address);
      word.value |= count;
      if (is_counter || read_address == CommandAddress) word.mask = '1;
    end
  end

  mrc_queue #(.Width(34), .Depth(1)) u_r (
      .clk_i,
      .rst_ni,
      .push_i (read),
      .data_i ({word.value, word.mask != '0 ? Okay : SlaveError}),
      .free_o (read_data_room),
      .valid_o(rvalid),
      .ready_i(axil_i.rready),
      .data_o ({rdata, rresp})
  );

  // ---- Writes ----

  address_t address;
  logic [31:0] value;
  logic [3:0] strobes;
  logic address_queued, value_queued, response_room, write;
  logic write_setting, write_operand, start_command, refused;

  mrc_queue #(.Width($bits(address_t)), .Depth(1)) u_aw (
      .clk_i,
      .rst_ni,
      .push_i (axil_i.awvalid && awready),
      .data_i (axil_i.awaddr),
      .free_o (awready),
      .valid_o(address_queued),
      .ready_i(write),
      .data_o (address)
  );

  mrc_queue #(.Width(36), .Depth(1)) u_w (
      .clk_i,
      .rst_ni,
      .push_i (axil_i.wvalid && wready),
      .data_i ({axil_i.wdata, axil_i.wstrb}),
      .free_o (wready),
      .valid_o(value_queued),
      .ready_i(write),
      .data_o ({value, strobes})
  );

  // Whether the register word exists, and has every bit that `bits` sets.
  function automatic logic is_writable(word_t target, logic [31:0] bits);
    logic unused_value = ^target.value;
    return target.mask != '0 && (bits & ~target.mask) == '0;
  endfunction

  assign write = address_queued && value_queued && response_room && !command_busy_o;

  always_comb begin
    write_setting = 1'b0;
    write_operand = 1'b0;
    start_command = 1'b0;
    if (write && strobes == '1) begin
      write_setting = !settings_o.enable && is_writable(read_settings('0, address), value);
      write_operand = is_writable(read_operands('0, address), value);
      start_command = address == CommandAddress;
    end
  end

  settings_t settings_d;
  operands_t operands_d;
  logic command_busy_d;

  always_comb begin
    settings_d = settings_o;
    operands_d = operands_o;
    command_busy_d = command_busy_o;
    if (write_setting) settings_d = write_settings(settings_o, address, value);
    if (write_operand) operands_d = write_operands(operands_o, address, value);
    if (start_command || command_done_i) command_busy_d = start_command;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      settings_o <= SettingsReset;
      operands_o <= OperandsReset;
      command_busy_o <= 1'b0;
      written_o <= 1'b0;
    end else begin
      settings_o <= settings_d;
      operands_o <= operands_d;
      command_busy_o <= command_busy_d;
      written_o <= write_setting || write_operand;
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_command) command_reg_o <= value;
    written_address_o <= address;
  end

  assign refused = command_busy_o ? command_refused_i : !write_setting && !write_operand;

  mrc_queue #(.Width(2), .Depth(1)) u_b (
      .clk_i,
      .rst_ni,
      .push_i (write && !start_command || command_done_i),
      .data_i (refused ? SlaveError : Okay),
      .free_o (response_room),
      .valid_o(bvalid),
      .ready_i(axil_i.bready),
      .data_o (bresp)
  );

endmodule
