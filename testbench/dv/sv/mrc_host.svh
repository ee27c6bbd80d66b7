// The adapter that you write. Each task carries out the step of its name, whose fields are in
// docs/reference/library.md, and may begin at any point of a clock cycle.
virtual class mrc_host;
  // Steps, completions, QP events and memory writes are published under this name.
  string name = "host";

  local bit is_watching;
  local int qpns[$];  // Of the QPs that have been set up since the last reset.
  local mrc_component path_taker;

  /* verilator lint_off UNUSEDSIGNAL */
  pure virtual task reset();
  // Brings a QP to RTS, and may call `add_path` for each EV. It may change `qpn` in `qp`.
  pure virtual task set_up(mrc_record qp);
  // It may change `address` and `key` in `region`.
  pure virtual task register_region(mrc_record region);
  // Posts a `post_write` or a `post_receive`, and waits until the design has taken it.
  pure virtual task post(mrc_record work);
  pure virtual task fill_memory(longint unsigned address, mrc_bytes_t data);
  pure virtual task read_memory(longint unsigned address, int length, output mrc_bytes_t data);
  // Runs for ever, and calls `completed`, `qp_failed` and `memory_written` as those happen.
  pure virtual task watch();
  /* verilator lint_on UNUSEDSIGNAL */

  // Carries out a host action, which comes only if the profile lists its capability.
  virtual task act(mrc_record action);
    $fatal(1, "mrc_dv: override `act` for `%s`, or take its capability out of the profile",
           action.kind());
  endtask

  // `length` and `immediate` matter only for a receive that succeeded, and `qpn` with several QPs.
  function void completed(logic receive, logic [63:0] wr_id, logic [7:0] status,
                          logic [31:0] length = 0, logic [31:0] immediate = 0, integer qpn = -1);
    mrc_record seen = qp_record("completion", qpn);
    seen.set("receive", 128'(receive));
    seen.set("wr_id", 128'(wr_id));
    seen.set("status", 128'(status));
    if (receive && status == 0) begin
      seen.set("length", 128'(length));
      seen.set("immediate", 128'(immediate));
    end
    mrc_broadcast(name, seen);
  endfunction

  // A QP went to ERROR: 1 is QP_FATAL, 2 QP_REQ_ERR, and 3 QP_ACCESS_ERR.
  function void qp_failed(logic [7:0] cause, integer qpn = -1);
    mrc_record seen = qp_record("qp_event", qpn);
    seen.set("event", 128'(cause));
    mrc_broadcast(name, seen);
  endfunction

  function void memory_written(logic [63:0] address, logic [31:0] length);
    mrc_record seen = mrc_now("memory_write");
    seen.set("address", 128'(address));
    seen.set("length", 128'(length));
    mrc_broadcast(name, seen);
  endfunction

  // Describes the next EV of the QP in `set_up`. The addresses are for SRv6.
  function void add_path(bit [7:0] plane, bit [15:0] udp_sport, bit [19:0] flow_label = 0,
                         bit [127:0] outer_dst = 0, bit [127:0] segment = 0);
    mrc_record path;
    if (path_taker == null) return;
    path = mrc_new("path");
    path.set("plane", 128'(plane));
    path.set("udp_sport", 128'(udp_sport));
    path.set("flow_label", 128'(flow_label));
    path.set("outer_dst", outer_dst);
    path.set("segment", segment);
    path_taker.push(path);
  endfunction

  // Starts `watch`, unless it runs already.
  task start();
    if (is_watching) return;
    is_watching = 1;
    fork
      watch();
    join_none
  endtask

  // Carries out and publishes any step but `inject` and `wait`. Your own sequences may call it.
  // `read_memory` gains `data`. Paths go to `component`.
  task execute(mrc_record step, mrc_component component = null);
    string kind = step.kind();
    bit is_post = kind == "post_write" || kind == "post_receive";
    mrc_bytes_t data;
    path_taker = component;
    if (is_post) begin
      publish(step);  // First, since the design may finish the work before `post` returns.
      post(step);
    end else if (kind == "reset") begin
      reset();
      qpns.delete();
    end else if (kind == "set_up") begin
      set_up(step);
      qpns.push_back(int'(step.get("qpn")));
    end else if (kind == "register") begin
      register_region(step);
    end else if (kind == "fill_memory") begin
      step.get_bytes("data", data);
      fill_memory(step.get("address"), data);
      return;
    end else if (kind == "read_memory") begin
      read_memory(step.get("address"), int'(step.get("length")), data);
      step.set_bytes("data", data);
      return;
    end else begin
      act(step);
    end
    if (!is_post) publish(step);
  endtask

  local function void publish(mrc_record step);
    mrc_record copy = mrc_copy(step);
    copy.set("time_ns", 128'(mrc_time_ns()));
    mrc_broadcast(name, copy);
  endfunction

  local function mrc_record qp_record(string kind, integer qpn);
    mrc_record record = mrc_now(kind);
    if (qpn !== -1) record.set("qpn", 128'(qpn));
    else if (qpns.size() == 1) record.set("qpn", 128'(qpns[0]));
    return record;
  endfunction
endclass
