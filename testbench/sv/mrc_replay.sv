// Replays one exported vector against the NIC in mrc_harness, and prints its verdict.
//
//   +vector=FOLDER  The vector, as `mrc vectors export` wrote it.
//   +ours           Checks of level `ours` bind too, as they do for this project's NIC.
//
// A failure ends in $fatal. The harness looks at the NIC on each falling edge, and the script
// moves on after that, so the two never race.
module mrc_replay
  import mrc_export_pkg::*;
  import mrc_events_pkg::*;
  import mrc_judge_pkg::*;
#(
    parameter int PRESET = 0,  // Passed on: 0 is asic800, 1 is fpga100.
    parameter int BEAT_BYTES = PRESET == 0 ? 128 : 64,
    parameter int PLANES = PRESET == 0 ? 8 : 4,
    parameter int CYCLE_PS = PRESET == 0 ? 1000 : 4000  // The clock that windows are measured by.
);

  localparam int SetUpCycles = 1_000_000;
  localparam int KeepBits = (BEAT_BYTES + 7) / 8 * 8;

  // A row of rx.memh.
  typedef struct packed {
    logic [3:0]              last;
    logic [7:0]              plane;
    logic [KeepBits-1:0]     keep;
    logic [8*BEAT_BYTES-1:0] lanes;
  } beat_t;

  logic clk = 1'b0, loaded = 1'b0, connected, work_valid = 1'b0, work_taken, rx_valid = 1'b0;
  work_t work = '0;
  beat_t beats[int], beat = '0;

  mrc_harness #(
      .PRESET(PRESET),
      .BEAT_BYTES(BEAT_BYTES),
      .PLANES(PLANES),
      .CYCLE_PS(CYCLE_PS)
  ) harness (
      .clk_i(clk),
      .start_i(loaded),
      .connected_o(connected),
      .work_valid_i(work_valid),
      .work_i(work),
      .work_taken_o(work_taken),
      .rx_valid_i(rx_valid),
      .rx_data_i(beat.lanes),
      .rx_keep_i(beat.keep[BEAT_BYTES-1:0]),
      .rx_last_i(beat.last != 0),
      .rx_plane_i(beat.plane)
  );

  event cycle_end;
  string folder, inconclusive_cause = "";
  logic [63:0] now_ps = 0, last_stimulus = 0;
  int current = 0;  // The row being played.
  step_t step;
  int first_claimable = 0;  // Events before this index came before the end of a Wait step.
  int first_unchecked = 0;  // The next event to compare with the InconclusiveOn steps.
  int checks_made = 0, warnings = 0;
  logic event_missed = 1'b0;  // The last event that was expected did not come.

  function automatic logic running();
    return fault == "" && inconclusive_cause == "";
  endfunction

  // Ends the run if the device has legally left the script.
  function automatic void check_inconclusive();
    for (; first_unchecked < events.size(); first_unchecked++) begin
      for (int s = 0; s < current && steps[s].op == InconclusiveOn; s++) begin
        if (step_matches(s, first_unchecked)) inconclusive_cause = labels[steps[s].label];
      end
    end
  endfunction

  function automatic void record(level_e level, judgement_e judgement, string finding);
    logic applies = level != Ours || $test$plusargs("ours") != 0;
    if (judgement != NotExercised && applies) checks_made++;
    if (judgement != Broken || !running()) return;
    if (applies && level != Should) fail(finding);
    else $display("  %s", finding);
    if (level == Should) warnings++;
  endfunction

  function automatic void check(int e);
    for (int t = step.first; t < step.first + step.count; t = next_test(t)) begin
      if (tests[t].level != Match) begin
        judgement_e judgement = judge(t, e);
        string finding = "";
        if (judgement == Broken) finding = {labels[tests[t].label], ": ", explain(t, e)};
        record(tests[t].level, judgement, finding);
      end
    end
  endfunction

  // False if the step counts from, or compares with, an expected event that did not come.
  function automatic logic is_decidable();
    for (int t = step.first; t < step.first + step.count; t++) begin
      if (tests[t].level == Match && base_is_missing(t)) return 1'b0;
    end
    return step.from == 0 || captures.exists(step.from) != 0;
  endfunction

  function automatic logic [63:0] window_end();
    return (step.from == 0 ? last_stimulus : events[captures[step.from]].ns) + step.ns;
  endfunction

  task automatic run_until(logic [63:0] deadline);
    while (now_ns < deadline && running()) @(cycle_end);
  endtask

  // Takes the oldest unclaimed event that the step looks for. `found` is -1 if none comes in time.
  task automatic claim(logic [63:0] deadline, output int found);
    int index = first_claimable;
    found = -1;
    while (found < 0 && running() && (index < events.size() || now_ns < deadline)) begin
      if (index == events.size()) @(cycle_end);
      else begin
        event_t e = events[index];
        if (!e.claimed && e.ns <= deadline) if (step_matches(current, index)) found = index;
        e.claimed |= found >= 0;
        events[index] = e;
        index++;
      end
    end
  endtask

  task automatic post();
    logic [63:0] deadline = now_ns + 64'(setting[ResponseTimeNs]);
    work = works[step.first];
    posted = step.first + 1;
    work_valid = 1'b1;
    do @(cycle_end); while (!work_taken && now_ns <= deadline);
    work_valid = 1'b0;
    if (!work_taken && running()) fail({labels[step.label], ": it was not taken"});
    @(cycle_end);
    last_stimulus = now_ns;
  endtask

  task automatic inject();
    rx_valid = 1'b1;
    for (int row = step.first; row < step.first + step.count; row++) begin
      beat = beats[row];
      @(cycle_end);
    end
    rx_valid = 1'b0;
    last_stimulus = now_ns;
    if (step.arrival != NoArrival) begin
      arrivals.push_back({step.psn, now_ns, beat.plane, step.arrival == Sound});
    end
    // Only the captured event's time is read: the export has worked out the rest.
    if (step.capture != 0) captures[step.capture] = log_timestamp();
  endtask

  // Plays an Expect, ExpectNone or Inspect step.
  task automatic watch();
    logic [63:0] deadline = window_end();
    int found;
    if (step.op == ExpectNone && deadline < now_ns) deadline = now_ns;
    if (step.op == Inspect) begin
      run_until(deadline);
      found = log_timestamp();
    end else begin
      string finding;
      claim(deadline, found);
      finding = found < 0 ? $sformatf("none by %0d ns", deadline)
                          : $sformatf("one came at %0d ns", events[found].ns);
      record(step.level, (found < 0) == (step.op == ExpectNone) ? Held : Broken,
             {labels[step.label], ": ", finding});
    end
    event_missed = found < 0;
    if (step.op == ExpectNone) run_until(deadline);
    else if (event_missed) captures.delete(step.capture);
    else begin
      check(found);
      captures[step.capture] = found;
    end
  endtask

  task automatic play();
    step = steps[current];
    if (step.again == 0) event_missed = 1'b0;
    if (step.kind > EndpointResponse) fail($sformatf("step %0d has no known event", current));
    case (step.op)
      Post: post();
      Inject: inject();
      Pause: run_until(now_ns + step.ns);
      Wait: begin
        run_until(now_ns + step.ns);
        first_claimable = events.size();
      end
      Expect, ExpectNone, Inspect: if (!event_missed && is_decidable()) watch();
      InconclusiveOn: ;
      default: fail($sformatf("step %0d has no known operation", current));
    endcase
  endtask

  function automatic string load_vector();
    string error;
    if ($value$plusargs("vector=%s", folder) == 0) return "name one with +vector=FOLDER";
    error = load(folder);
    if (error != "") return error;
    if (setting[BeatBytes] != 128'(BEAT_BYTES) || setting[Planes] != 128'(PLANES)) begin
      return $sformatf("export it with --bus-width %0d --planes %0d", 8 * BEAT_BYTES, PLANES);
    end
    $readmemh({folder, "/rx.memh"}, beats);
    return word_count_error("rx", beats.num(), RxWords);
  endfunction

  initial begin
    forever begin
      #1 clk = 1'b1;
      if (connected) now_ps += 64'(CYCLE_PS);
      now_ns = now_ps / 1000;
      #1 clk = 1'b0;
      #1 check_inconclusive();
      ->cycle_end;
    end
  end

  initial begin
    fail(load_vector());
    loaded = running();
    @(cycle_end);
    for (int cycle = 0; !connected && running(); cycle++) begin
      if (cycle == SetUpCycles) fail("set-up did not end");
      @(cycle_end);
    end
    for (current = 0; current < steps.num() && running(); current++) play();

    if (running() && checks_made == 0) begin
      inconclusive_cause = "no check that binds this device was exercised";
    end
    if (fault != "") begin
      $display("fail %s: %s", folder, fault);
      $fatal(0);
    end else if (inconclusive_cause != "") begin
      $display("inconclusive %s: %s", folder, inconclusive_cause);
    end else begin
      $display("%s %s: %0d checks", warnings == 0 ? "pass" : "warn", folder, checks_made);
    end
    $finish;
  end

endmodule
