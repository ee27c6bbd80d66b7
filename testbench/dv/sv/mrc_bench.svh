// Sets `name` from +name=VALUE, if that is given. A number may be decimal, or hex as a record's text
// has it. Anything else goes in as text, so that the component refuses it.
function automatic void mrc_set_from_plusarg(mrc_record settings, string name, bit is_number);
  string text;
  bit is_hex;
  bit [127:0] number = 0;
  if (!$value$plusargs({name, "=%s"}, text)) return;
  is_hex = text.len() > 2 && text.substr(0, 1) == "0x";
  if (text.len() == 0 || text.len() > 20) is_number = 0;
  for (int i = is_hex ? 2 : 0; i < text.len(); i++) begin
    string digit = text.substr(i, i);
    int value = digit.atohex();
    if ((value == 0 && digit != "0") || (value > 9 && !is_hex)) is_number = 0;
    number = (is_hex ? 16 : 10) * number + 128'(value);
  end
  if (is_number) settings.set(name, number);
  else settings.set_text(name, text);
endfunction

// Settings for `vectors` or `network`, each from the plusarg of its name, such as +profile=FILE.
function automatic mrc_record mrc_plusarg_settings(string kind);
  mrc_record settings = mrc_new(kind);
  mrc_set_from_plusarg(settings, "profile", 0);
  mrc_set_from_plusarg(settings, "seed", 1);
  if (kind == "vectors") begin
    mrc_set_from_plusarg(settings, "select", 0);
  end else begin
    mrc_set_from_plusarg(settings, "scenario", 0);
    mrc_set_from_plusarg(settings, "set", 0);
    mrc_set_from_plusarg(settings, "nic", 1);
    mrc_set_from_plusarg(settings, "out", 0);
    mrc_set_from_plusarg(settings, "config", 0);
    mrc_set_from_plusarg(settings, "duration_ns", 1);
  end
  return settings;
endfunction

// One run of `vectors` or `network`: pulls each step, has it carried out, and pushes what the
// design does.
class mrc_bench extends mrc_listener;
  mrc_component component;
  // A step that hangs for this long ends the simulation, which would otherwise never end.
  longint unsigned step_timeout_ns = 1_000_000;

  local mrc_host host;
  local string rx_name, step_kind;
  local bit is_running, has_observed;
  local longint unsigned progress_ns;

  // `rx` and `tx` are the NAMEs of the driver, and of the monitor of what the design sends.
  function new(mrc_record settings, mrc_host adapter, string rx = "rx", string tx = "tx");
    component = new(settings);
    host = adapter;
    rx_name = rx;
    if (host == null) $fatal(1, "mrc_dv: the bench was given no host adapter");
    mrc_listen(this, tx);
    mrc_listen(this, host.name);
  endfunction

  // Runs to the end. Then ask `component` to `conclude`, or for its `report`.
  task run();
    mrc_bytes_t unused_frame;
    run_steps(0, unused_frame);
  endtask

  // Runs up to the first frame, and gives that instead of delivering it.
  task run_to_first_frame(output mrc_bytes_t frame);
    run_steps(1, frame);
  endtask

  // Override this to send frames another way, such as through a sequencer.
  virtual task deliver(mrc_bytes_t data, bit [7:0] plane, bit bad);
    mrc_stream_driver driver = mrc_stream_driver::find(rx_name, plane);
    driver.send(data, plane, bad);
  endtask

  // Prints each vector's verdict as it ends, since a whole run takes long.
  virtual function void on_outcome(mrc_record outcome);
    string name = outcome.get_text("name");
    $display("%s: %s", name, outcome.get_text("verdict"));
  endfunction

  virtual function bit is_open();
    return is_running;
  endfunction

  virtual function void observe(mrc_record record);
    string kind = record.kind();
    if (kind == "received") begin
      $fatal(1, "mrc_dv: the monitor of what the design sends must have SENT = 1");
    end
    if (kind == "sent" || kind == "completion" || kind == "qp_event" || kind == "memory_write" ||
        kind == "fault") begin
      has_observed = 1;
      component.observe(record);
    end
  endfunction

  local task run_steps(bit stops_at_frame, output mrc_bytes_t frame);
    mrc_record step = component.pull();
    is_running = 1;
    progress_ns = mrc_time_ns();
    host.start();
    fork
      watchdog();
    join_none
    while (step != null) begin
      step_kind = step.kind();
      progress_ns = mrc_time_ns();
      if (step_kind == "inject") step.get_bytes("data", frame);
      if (step_kind == "inject" && stops_at_frame) break;
      if (step_kind == "outcome") on_outcome(step);
      else execute(step, frame);
      step = component.pull();
    end
    is_running = 0;
  endtask

  local task execute(mrc_record step, mrc_bytes_t frame);
    mrc_record done;
    mrc_bytes_t data;
    if (step_kind == "inject") deliver(frame, 8'(step.get("plane")), 0);
    else if (step_kind == "wait") wait_until(step.get("until_ns"));
    else host.execute(step, component);

    done = mrc_now("done");
    if (step_kind == "set_up") begin
      done.set("qpn", 128'(step.get("qpn")));
    end else if (step_kind == "register") begin
      done.set("address", 128'(step.get("address")));
      done.set("key", 128'(step.get("key")));
    end else if (step_kind == "read_memory") begin
      step.get_bytes("data", data);
      done.set_bytes("data", data);
    end
    component.push(done);
  endtask

  local task wait_until(longint unsigned until_ns);
    mrc_stream_driver driver = mrc_stream_driver::find(rx_name, 0);
    has_observed = 0;
    do begin
      driver.next_cycle();
      progress_ns = mrc_time_ns();
    end while (!has_observed && progress_ns < until_ns);
  endtask

  local task watchdog();
    while (is_running) begin
      if (mrc_time_ns() - progress_ns >= step_timeout_ns) begin
        $fatal(1, "mrc_dv: the step `%s` has hung for %0d ns. %s", step_kind, step_timeout_ns,
               "Check the clock, the reset and its handshake, or raise `step_timeout_ns`.");
      end
      #10us;
    end
  endtask
endclass
