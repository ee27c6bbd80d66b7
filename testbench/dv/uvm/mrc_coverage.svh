// Samples the protocol's covergroups, and saves the same counts for `mrc merge --coverage`.
class mrc_coverage extends uvm_component;
  `uvm_component_utils(mrc_coverage)

  mrc_coverage_collector collector;
  mrc_covergroups groups;

  local mrc_config cfg;

  function new(string name, uvm_component parent);
    super.new(name, parent);
    groups = new();
  endfunction

  virtual function void build_phase(uvm_phase phase);
    mrc_record settings = mrc_new("coverage");
    super.build_phase(phase);
    cfg = mrc_config::of(this);
    if (cfg.profile != "") settings.set_text("profile", cfg.profile);
    collector = new(settings);
    mrc_listen(collector, cfg.rx);
    mrc_listen(collector, cfg.tx);
    if (cfg.host != null) mrc_listen(collector, cfg.host.name);
  endfunction

  virtual function void extract_phase(uvm_phase phase);
    mrc_record report = collector.component.report();
    groups.sample_from(collector.component);
    if (cfg.coverage_file != "") collector.save(cfg.coverage_file);
    `uvm_info("MRC", $sformatf("coverage: %0d of %0d bins", report.get("hit"), report.get("bins")),
              UVM_LOW)
  endfunction
endclass
