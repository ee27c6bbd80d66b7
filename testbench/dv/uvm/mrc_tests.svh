// Runs one sequence in an mrc_env. It needs your adapter in uvm_config_db as "host", or else a whole
// mrc_config as "config".
virtual class mrc_test extends uvm_test;
  mrc_config cfg;
  mrc_env env;

  local bit has_finished;

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction

  pure virtual function mrc_sequence make_sequence();

  virtual function void build_phase(uvm_phase phase);
    super.build_phase(phase);
    if (!uvm_config_db#(mrc_config)::get(this, "", "config", cfg)) begin
      cfg = mrc_config::type_id::create("config");
    end
    if (cfg.host == null) void'(uvm_config_db#(mrc_host)::get(this, "", "host", cfg.host));
    if (cfg.host == null) begin
      `uvm_fatal("MRC", "before run_test, call uvm_config_db#(mrc_host)::set(null, \"*\", \"host\", adapter)")
    end
    uvm_config_db#(mrc_config)::set(this, "env", "config", cfg);
    env = mrc_env::type_id::create("env", this);
  endfunction

  virtual task run_phase(uvm_phase phase);
    mrc_sequence main = make_sequence();
    phase.raise_objection(this);
    main.start(env.agent.sequencer);
    has_finished = 1;
    phase.drop_objection(this);
  endtask

  virtual function void check_phase(uvm_phase phase);
    if (!has_finished) `uvm_error("MRC", "FAILED: the test ended before its sequence did")
  endfunction
endclass

class mrc_vectors_test extends mrc_test;
  `uvm_component_utils(mrc_vectors_test)

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction

  virtual function mrc_sequence make_sequence();
    return mrc_vectors_sequence::type_id::create("vectors");
  endfunction
endclass

class mrc_network_test extends mrc_test;
  `uvm_component_utils(mrc_network_test)

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction

  virtual function mrc_sequence make_sequence();
    return mrc_network_sequence::type_id::create("network");
  endfunction
endclass

class mrc_writes_test extends mrc_test;
  `uvm_component_utils(mrc_writes_test)

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction

  virtual function mrc_sequence make_sequence();
    return mrc_writes_sequence::type_id::create("writes");
  endfunction
endclass
