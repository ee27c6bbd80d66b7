// The `connect` that declares the QP of a `set_up` step to the checker or to coverage.
function automatic mrc_record mrc_connect_record(mrc_record qp);
  string names[11] = '{
      "qpn", "peer_qpn", "sq_psn", "rq_psn", "pmtu", "mpr", "dynamic_mpr", "max_wimm", "timeout",
      "linear_retries", "exponential_retries"
  };
  mrc_record record = mrc_new("connect");
  foreach (names[i]) if (qp.has(names[i])) record.set(names[i], 128'(qp.get(names[i])));
  return record;
endfunction

// The rule checker, for stimulus of your own: `vectors` and `network` have theirs built in.
//
// With `at_device`, it judges only the design, and must also be shown what mrc_host publishes.
// Without, it judges both ends of the link from their frames.
class mrc_rule_checker extends mrc_listener;
  local string profile, failures, first_rule;
  local bit at_device;
  local mrc_component component;
  local longint unsigned frames_checked;

  function new(string profile_path, bit is_at_device);
    profile = profile_path;
    at_device = is_at_device;
    open_component();
  endfunction

  // Override this to send violations elsewhere, such as to `uvm_error.
  virtual function void on_violation(string message);
    $error("mrc_dv: %s", message);
  endfunction

  virtual function void observe(mrc_record record);
    string kind = record.kind();
    if (kind == "sent" || kind == "received") begin
      show(record);
    end else if (kind == "reset") begin  // The next QP may have the number of an earlier one.
      close_component();
      open_component();
    end else if (at_device && kind == "set_up") begin
      show_and_free(mrc_connect_record(record));
    end else if (at_device && (kind == "post_write" || kind == "post_receive" ||
                               kind == "completion")) begin
      show(record);
    end
  endfunction

  // Ends the checking, and gives a report with `passed`, `checks`, `text` and any `rule`, which
  // you must free.
  function mrc_record finish();
    mrc_record report = mrc_new("report");
    show_and_free(mrc_now("advance"));
    close_component();
    if (frames_checked == 0) failures = "FAILED: the checker saw no MRC frame";
    report.set("passed", 128'(failures == ""));
    report.set("checks", 128'(frames_checked));
    if (first_rule != "") report.set_text("rule", first_rule);
    if (failures != "") report.set_text("text", failures);
    else report.set_text("text", $sformatf("PASSED: frames checked %0d", frames_checked));
    return report;
  endfunction

  virtual function bit is_open();
    return component.is_open();
  endfunction

  local function void show(mrc_record record);
    string violation = component.violation_of(record);
    if (violation != "") on_violation(violation);
  endfunction

  local function void show_and_free(mrc_record record);
    show(record);
    record.free();
  endfunction

  local function void open_component();
    mrc_record settings = mrc_new("checker");
    if (profile != "") settings.set_text("profile", profile);
    if (at_device) settings.set_text("vantage", "device");
    component = new(settings);
  endfunction

  local function void close_component();
    mrc_record report = component.report();
    frames_checked += report.get("checks");
    if (report.get("checks") != 0 && report.get("passed") == 0) begin
      failures = {failures, report.get_text("text"), "\n"};
      if (first_rule == "" && report.has("rule")) first_rule = report.get_text("rule");
    end
    component.close();
  endfunction
endclass
