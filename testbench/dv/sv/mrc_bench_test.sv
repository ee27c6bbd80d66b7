// Tests the frame class, the stream driver, the rule checker's wrapper and the step loop's refusals.
// The `dpi` example tests the rest of the step loop, on a real design.
//
// +mistake=hang and +mistake=plane must each end the simulation, and say why.
module mrc_bench_test;
`ifdef OWN_TIME_UNIT
  timeunit 100ps; timeprecision 1ps;
`endif
  import mrc_dv_pkg::*;
  import mrc_frame_pkg::*;
  import mrc_bench_pkg::*;

  /* verilator lint_off DECLFILENAME */
  /* verilator lint_off UNUSEDSIGNAL */

  logic clk = 0, rst_n = 1, ready;
  initial forever #1ns clk = !clk;
  always @(posedge clk) ready <= $urandom % 3 != 0;

  // A stream for each of two planes.
  for (genvar i = 0; i < 2; i++) begin : gen_plane
    localparam int Bytes = i == 0 ? 1 : 48;
    logic valid, last, bad;
    logic [8*Bytes-1:0] data;
    logic [Bytes-1:0] keep;
    logic [7:0] plane;

    mrc_dv_driver #(.BYTES(Bytes), .PLANE(i), .IDLE_PERCENT(30 * i)) driver (
        .clk_i(clk), .rst_ni(rst_n), .tvalid_o(valid), .tready_i(ready), .tdata_o(data),
        .tkeep_o(keep), .tlast_o(last), .plane_o(plane), .bad_o(bad)
    );

    bit was_stalled;
    logic [9*Bytes+10:0] held;
    always @(posedge clk) begin
      if (was_stalled) check(held == {valid, data, keep, last, plane, bad}, "a stalled beat stays");
      {was_stalled, held} <= {rst_n && valid && !ready, valid, data, keep, last, plane, bad};
    end
  end

  class keeper extends mrc_listener;
    mrc_record records[$];

    virtual function void observe(mrc_record record);
      mrc_record copy = mrc_copy(record);
      records.push_back(copy);
    endfunction
  endclass

  class quiet_checker extends mrc_rule_checker;
    int violations;

    function new();
      super.new("", 0);
    endfunction

    virtual function void on_violation(string message);
      violations++;
    endfunction
  endclass

  // Its design never finishes setting up a QP.
  class stuck_host extends mrc_host;
    virtual task reset();
    endtask
    virtual task set_up(mrc_record qp);
      #1s;
    endtask
    virtual task register_region(mrc_record region);
    endtask
    virtual task post(mrc_record work);
    endtask
    virtual task fill_memory(longint unsigned address, mrc_bytes_t data);
    endtask
    virtual task read_memory(longint unsigned address, int length, output mrc_bytes_t data);
      data.delete();
    endtask
    virtual task watch();
    endtask
  endclass

  keeper seen = new();

  function automatic void check(bit holds, string what);
    if (!holds) $fatal(1, "check failed: %s", what);
  endfunction

  task automatic send(mrc_frame frame);
    mrc_stream_driver driver = mrc_stream_driver::find("rx", frame.plane);
    mrc_bytes_t data;
    frame.encode(data);
    driver.send(data, frame.plane, frame.bad_fcs);
    @(negedge clk);
  endtask

  task automatic random_frame_arrives_with_its_fields(mrc_opcode_e wanted, mrc_envelope_e wrapping);
    mrc_frame frame = new(), arrived = new(), copy = new();
    mrc_bytes_t data, again;
    mrc_record record;
    frame.envelope = wrapping;
    if (wrapping == MRC_IPV4) {frame.src_ip, frame.dst_ip} = {128'hc000_0202, 128'hc000_0201};
    {frame.outer_dst, frame.segment, frame.dscp, frame.planes} = {128'd7, 128'd9, 6'd26, 32'd2};
    check(frame.randomize() with {opcode == wanted; bad_fcs == psn[0];} == 1, "it randomises");
    check(frame.payload.size() <= 256 && !frame.bad_icrc, {"well formed: ", frame.text()});
    if (wanted == MRC_WRITE_LAST) begin
      check(frame.dmalen > 256 && (frame.dmalen - frame.payload.size()) % 256 == 0, "the rest");
    end

    send(frame);
    check(seen.records.size() == 1, "one frame arrives");
    record = seen.records.pop_front();
    check(record.kind() == "received" && record.get("plane") == 64'(frame.plane) &&
          record.get("bad") == 64'(frame.bad_fcs), record.text());
    record.get_bytes("data", data);
    record.free();

    arrived.decode(data);
    check(arrived.opcode == wanted && arrived.envelope == wrapping && !arrived.bad_icrc &&
          arrived.payload == frame.payload, arrived.text());
    frame.store_values();
    arrived.store_values();
    foreach (frame.values[field]) begin
      if (frame.has_field(field)) check(arrived.values[field] == frame.values[field], field);
    end
    copy.copy_fields(frame);
    copy.encode(again);
    check(again == data, "a copy has the same bytes");
  endtask

  task automatic reset_cuts_only_the_frame_that_has_begun();
    mrc_frame frame = new();
    frame.opcode = MRC_ACK;
    fork
      send(frame);
      send(frame);
      begin
        #20ns @(negedge clk) rst_n = 0;
        #20ns @(negedge clk) rst_n = 1;
      end
    join
    check(seen.records.size() == 1, "the second frame arrives, and the first does not");
  endtask

  task automatic checker_gives(string rule, int frames, bit is_damaged, bit resets_after);
    quiet_checker rules = new();
    mrc_frame frame = new();
    mrc_bytes_t data;
    mrc_record report;
    mrc_listen(rules, "tx");
    frame.opcode = MRC_WRITE_ONLY;
    {frame.udp_sport, frame.dqp} = {16'hC000, 24'd17};
    for (int i = 0; i < frames; i++) begin
      {frame.psn, frame.msn, frame.bad_icrc} = {24'(i), 16'(i + 1), is_damaged && i == 1};
      frame.encode(data);
      mrc_publish("tx", "sent", data, 0, 0);
    end
    if (resets_after) mrc_broadcast("tx", mrc_now("reset"));
    report = rules.finish();
    check(report.get("passed") == 64'(frames != 0 && rule == ""), report.text());
    if (rule != "") check(report.get_text("rule") == rule && rules.violations == 1, report.text());
    report.free();
  endtask

  task automatic make_mistake(string mistake);
    stuck_host host = new();
    mrc_bench bench = new(mrc_plusarg_settings("vectors"), host);
    bench.step_timeout_ns = 20_000;
    if (mistake == "plane") void'(mrc_stream_driver::find("rx", 2));
    bench.run();
  endtask

  initial begin
    string mistake;
    mrc_opcode_e opcode;
    mrc_coverage_collector coverage;
    mrc_record report;
    #1234ns check(mrc_time_ns() == 1234, $sformatf("1234 ns is not %0d", mrc_time_ns()));
    report = mrc_plusarg_settings("network");
    if ($test$plusargs("nic")) check(report.get("seed") == 'h1F0 && report.get("nic") == 190, "numbers");
    if ($value$plusargs("mistake=%s", mistake)) make_mistake(mistake);

    mrc_listen(seen, "rx");
    coverage = new(mrc_new("coverage"));
    mrc_listen(coverage, "tx");
    opcode = opcode.first();
    for (int i = 0; i < 2 * opcode.num(); i++) begin
      random_frame_arrives_with_its_fields(opcode, mrc_envelope_e'(2'(i + i / opcode.num())));
      opcode = opcode.next();
    end
    reset_cuts_only_the_frame_that_has_begun();
    checker_gives(.rule(""), .frames(0), .is_damaged(0), .resets_after(0));
    checker_gives(.rule(""), .frames(2), .is_damaged(0), .resets_after(1));
    checker_gives(.rule("REQ-18"), .frames(2), .is_damaged(1), .resets_after(1));
    report = coverage.component.report();
    check(report.get("checks") >= 3 && report.get("hit") != 0, "coverage counts the sound frames");

    $display("PASSED: frames, the stream driver and the rule checker");
    $finish;
  end

endmodule
