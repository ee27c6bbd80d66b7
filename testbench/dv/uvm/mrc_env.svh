// The agent, the scoreboard and the coverage for one design. It needs an mrc_config.
class mrc_env extends uvm_env;
  `uvm_component_utils(mrc_env)

  mrc_agent agent;
  mrc_scoreboard scoreboard;
  mrc_coverage coverage;

  function new(string name, uvm_component parent);
    super.new(name, parent);
  endfunction

  virtual function void build_phase(uvm_phase phase);
    mrc_config cfg = mrc_config::of(this);
    super.build_phase(phase);
    uvm_config_db#(mrc_config)::set(this, "*", "config", cfg);
    agent = mrc_agent::type_id::create("agent", this);
    if (cfg.has_scoreboard) scoreboard = mrc_scoreboard::type_id::create("scoreboard", this);
    if (cfg.has_coverage) coverage = mrc_coverage::type_id::create("coverage", this);
  endfunction

  virtual function void connect_phase(uvm_phase phase);
    if (scoreboard != null) begin
      agent.monitor.sent.connect(scoreboard.sent);
      agent.monitor.received.connect(scoreboard.received);
      agent.monitor.host_events.connect(scoreboard.host_events);
    end
  endfunction
endclass
