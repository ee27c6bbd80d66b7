`uvm_analysis_imp_decl(_mrc_sent)
`uvm_analysis_imp_decl(_mrc_received)
`uvm_analysis_imp_decl(_mrc_host)

// Logs a report. A failure is an error whose ID is the rule that was broken.
function automatic void mrc_report_verdict(uvm_report_object reporter, mrc_record report);
  string id = "MRC";
  if (report.has("rule")) id = report.get_text("rule");
  if (report.get("passed") != 0) reporter.uvm_report_info(id, report.get_text("text"), UVM_NONE);
  else reporter.uvm_report_error(id, report.get_text("text"));
endfunction

class mrc_uvm_rule_checker extends mrc_rule_checker;
  uvm_report_object reporter;

  function new(mrc_config cfg);
    super.new(cfg.profile, cfg.host != null);
  endfunction

  // A message begins with its rule and a colon.
  virtual function void on_violation(string message);
    int colon = 0;
    while (colon < message.len() && message[colon] != ":") colon++;
    reporter.uvm_report_error(message.substr(0, colon - 1), message);
  endfunction
endclass

// Holds the design's frames and completions to the rules. If it has seen no frame, it fails.
//
// From a reset by mrc_vectors_sequence or mrc_network_sequence until any other, it stands back: those
// have the same checker, and know more of the set-up.
class mrc_scoreboard extends uvm_scoreboard;
  `uvm_component_utils(mrc_scoreboard)

  uvm_analysis_imp_mrc_sent #(mrc_frame_item, mrc_scoreboard) sent;
  uvm_analysis_imp_mrc_received #(mrc_frame_item, mrc_scoreboard) received;
  uvm_analysis_imp_mrc_host #(mrc_record, mrc_scoreboard) host_events;

  local mrc_config cfg;
  local mrc_uvm_rule_checker rules;
  local bit is_paused, has_paused;

  function new(string name, uvm_component parent);
    super.new(name, parent);
    sent = new("sent", this);
    received = new("received", this);
    host_events = new("host_events", this);
  endfunction

  virtual function void build_phase(uvm_phase phase);
    super.build_phase(phase);
    cfg = mrc_config::of(this);
    rules = new(cfg);
    rules.reporter = this;
  endfunction

  virtual function void write_mrc_sent(mrc_frame_item frame);
    check_frame("sent", frame);
  endfunction

  virtual function void write_mrc_received(mrc_frame_item frame);
    check_frame("received", frame);
  endfunction

  virtual function void write_mrc_host(mrc_record record);
    if (rules.is_open() && !is_paused) rules.observe(record);
    if (record.kind() == "reset") is_paused = cfg.is_sequence_checking;
    has_paused |= is_paused;
  endfunction

  virtual function void check_phase(uvm_phase phase);
    mrc_record report = rules.finish();
    if (!has_paused || report.get("checks") != 0) mrc_report_verdict(this, report);
    report.free();
  endfunction

  local function void check_frame(string kind, mrc_frame_item frame);
    mrc_bytes_t data;
    mrc_record record;
    if (!rules.is_open() || is_paused) return;
    frame.encode(data);
    record = mrc_frame_record(kind, data, frame.plane, frame.bad_fcs);
    rules.observe(record);
    record.free();
  endfunction
endclass
