typedef class mrc_sequence;

// The step loop, with its frames going through a sequence and its outcomes to UVM's log.
class mrc_uvm_bench extends mrc_bench;
  mrc_sequence owner;

  function new(mrc_record settings, mrc_config cfg);
    super.new(settings, cfg.host, cfg.rx, cfg.tx);
  endfunction

  virtual task deliver(mrc_bytes_t data, bit [7:0] plane, bit bad);
    owner.send_bytes(data, plane, bad);
  endtask

  virtual function void on_outcome(mrc_record outcome);
    string id = "MRC";
    if (outcome.has("rule")) id = outcome.get_text("rule");
    if (outcome.get_text("verdict") == "fail") owner.uvm_report_error(id, outcome.get_text("text"));
    else owner.uvm_report_info(id, outcome.get_text("text"), UVM_MEDIUM);
  endfunction
endclass

// The base of sequences for an mrc_sequencer.
class mrc_sequence extends uvm_sequence #(mrc_frame_item);
  `uvm_object_utils(mrc_sequence)
  `uvm_declare_p_sequencer(mrc_sequencer)

  function new(string name = "sequence");
    super.new(name);
  endfunction

  task send(mrc_frame_item frame);
    start_item(frame);
    finish_item(frame);
  endtask

  task send_bytes(mrc_bytes_t data, bit [7:0] plane, bit bad_fcs = 0);
    mrc_frame_item frame = mrc_frame_item::type_id::create("frame");
    frame.decode(data);
    frame.plane = plane;
    frame.bad_fcs = bad_fcs;
    send(frame);
  endtask

  // Resets the design, and sets up a QP and a region that suit its profile. `first` is not sent: it
  // is the first packet of a write that the QP would accept, to take addresses and numbers from.
  task bring_up(output mrc_frame_item first);
    mrc_record settings = mrc_new("vectors");
    mrc_uvm_bench bench;
    mrc_bytes_t data;
    settings.set_text("select", "built-in:placement/in-order");
    bench = open_bench(settings);
    bench.run_to_first_frame(data);
    bench.component.close();
    if (data.size() == 0) `uvm_fatal("MRC", "the design could not be set up")
    first = mrc_frame_item::type_id::create("first");
    first.decode(data);
    first.pmtu = first.payload.size();
  endtask

  // Unless `settings` has a seed, it follows the simulator's.
  protected function mrc_uvm_bench open_bench(mrc_record settings);
    mrc_uvm_bench bench;
    if (p_sequencer.cfg.profile != "") settings.set_text("profile", p_sequencer.cfg.profile);
    if (!settings.has("seed")) settings.set("seed", 128'($urandom));
    `uvm_info("MRC", settings.text(), UVM_LOW)
    bench = new(settings, p_sequencer.cfg);
    bench.owner = this;
    bench.step_timeout_ns = p_sequencer.cfg.step_timeout_ns;
    return bench;
  endfunction
endclass

// Runs the conformance vectors, which have the rule checker built in.
class mrc_vectors_sequence extends mrc_sequence;
  `uvm_object_utils(mrc_vectors_sequence)

  // For one run. If null, they come from plusargs, such as +select=NAMES.
  mrc_record settings;
  protected string kind = "vectors";

  function new(string name = "vectors");
    super.new(name);
  endfunction

  virtual task body();
    mrc_uvm_bench bench;
    if (settings == null) settings = mrc_plusarg_settings(kind);
    bench = open_bench(settings);
    settings = null;
    p_sequencer.cfg.is_sequence_checking = 1;
    bench.run();
    p_sequencer.cfg.is_sequence_checking = 0;
    mrc_report_verdict(p_sequencer, bench.component.report());
    bench.component.close();
  endtask
endclass

// Runs traffic over a faulty network, with the rule checker and an end-to-end scoreboard built in.
class mrc_network_sequence extends mrc_vectors_sequence;
  `uvm_object_utils(mrc_network_sequence)

  function new(string name = "network");
    super.new(name);
    kind = "network";
  endfunction
endclass

// Sends one-packet writes with random fields, out of order. Some come first with a bad iCRC, and
// some twice. The scoreboard judges the design's replies.
class mrc_writes_sequence extends mrc_sequence;
  `uvm_object_utils(mrc_writes_sequence)

  int count = 32;  // At most 128, the narrowest window.
  int reply_cycles = 5000;  // How long the design is given after the last write.

  function new(string name = "writes");
    super.new(name);
  endfunction

  virtual task body();
    mrc_stream_driver stream = mrc_stream_driver::find(p_sequencer.cfg.rx, 0);
    mrc_frame_item first, frames[$];
    bring_up(first);
    for (int i = 0; i < count; i++) begin
      mrc_frame_item frame = random_write(first, i);
      frames.push_back(frame);
    end
    frames.shuffle();
    foreach (frames[i]) begin
      if ($urandom_range(7) == 0) send_copy(frames[i], 1);
      if ($urandom_range(7) == 0) send_copy(frames[i], 0);
      send(frames[i]);
    end
    repeat (reply_cycles) stream.next_cycle();
  endtask

  // The write that is `index` packets after `first`, to somewhere within its first packet.
  virtual function mrc_frame_item random_write(mrc_frame_item first, int index);
    mrc_frame_item frame = mrc_frame_item::type_id::create("write");
    frame.address_like(first);
    if (frame.randomize() with {opcode == MRC_WRITE_ONLY; !rtx; ecn != 1;} == 0) begin
      `uvm_fatal("MRC", "a write could not be randomised")
    end
    frame.psn = first.psn + 24'(index);
    frame.msn = first.msn + 16'(index);
    frame.rqmsn = first.rqmsn;
    frame.va = first.va + 64'($urandom_range(first.pmtu - frame.dmalen));
    return frame;
  endfunction

  local task send_copy(mrc_frame_item frame, bit bad_icrc);
    mrc_frame_item copy = mrc_frame_item::type_id::create("copy");
    copy.copy(frame);
    copy.bad_icrc = bad_icrc;
    send(copy);
  endtask
endclass
