class mrc_sequencer extends uvm_sequencer #(mrc_frame_item);
  `uvm_component_utils(mrc_sequencer)

  mrc_config cfg;

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction
endclass

// Sends each item on the AXI4-Stream of an mrc_dv_driver.
class mrc_driver extends uvm_driver #(mrc_frame_item);
  `uvm_component_utils(mrc_driver)

  mrc_config cfg;

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction

  virtual task run_phase(uvm_phase phase);
    mrc_stream_driver stream;
    mrc_bytes_t data;
    forever begin
      seq_item_port.get_next_item(req);
      req.encode(data);
      stream = mrc_stream_driver::find(cfg.rx, req.plane);
      stream.send(data, req.plane, req.bad_fcs);
      seq_item_port.item_done();
    end
  endtask
endclass

typedef class mrc_monitor;

// Hands a monitor what is published, since a class cannot be both a listener and a component.
class mrc_monitor_tap extends mrc_listener;
  mrc_monitor monitor;

  virtual function void observe(mrc_record record);
    monitor.observe(record);
  endfunction
endclass

// Writes what the mrc_dv_monitors and the host adapter see to analysis ports, as it happens.
class mrc_monitor extends uvm_monitor;
  `uvm_component_utils(mrc_monitor)

  mrc_config cfg;
  uvm_analysis_port #(mrc_frame_item) sent, received;
  // The host's steps, completions, QP events and memory writes. To keep one, use mrc_copy.
  uvm_analysis_port #(mrc_record) host_events;

  function new(string name, uvm_component parent);
    super.new(name, parent);
    sent = new("sent", this);
    received = new("received", this);
    host_events = new("host_events", this);
  endfunction

  virtual function void start_of_simulation_phase(uvm_phase phase);
    mrc_monitor_tap tap = new();
    tap.monitor = this;
    mrc_listen(tap, cfg.rx);
    mrc_listen(tap, cfg.tx);
    if (cfg.host != null) mrc_listen(tap, cfg.host.name);
  endfunction

  virtual task run_phase(uvm_phase phase);
    if (cfg.host != null) cfg.host.start();
  endtask

  virtual function void observe(mrc_record record);
    string kind = record.kind();
    mrc_frame_item frame;
    mrc_bytes_t data;
    if (kind != "sent" && kind != "received") begin
      `uvm_info("MRC", record.text(), UVM_HIGH)
      host_events.write(record);
      return;
    end
    frame = mrc_frame_item::type_id::create(kind);
    record.get_bytes("data", data);
    frame.decode(data);
    frame.plane = 8'(record.get("plane"));
    frame.bad_fcs = 1'(record.get("bad"));
    `uvm_info("MRC", {kind, " ", frame.text()}, UVM_HIGH)
    if (kind == "sent") sent.write(frame);
    else received.write(frame);
  endfunction
endclass

class mrc_agent extends uvm_agent;
  `uvm_component_utils(mrc_agent)

  mrc_sequencer sequencer;
  mrc_driver driver;
  mrc_monitor monitor;

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction

  virtual function void build_phase(uvm_phase phase);
    mrc_config cfg = mrc_config::of(this);
    super.build_phase(phase);
    if (cfg.host == null) is_active = UVM_PASSIVE;
    monitor = mrc_monitor::type_id::create("monitor", this);
    monitor.cfg = cfg;
    if (get_is_active() == UVM_ACTIVE) begin
      sequencer = mrc_sequencer::type_id::create("sequencer", this);
      sequencer.cfg = cfg;
      driver = mrc_driver::type_id::create("driver", this);
      driver.cfg = cfg;
    end
  endfunction

  virtual function void connect_phase(uvm_phase phase);
    if (driver != null) driver.seq_item_port.connect(sequencer.seq_item_export);
  endfunction
endclass
