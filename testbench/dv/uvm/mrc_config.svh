// How an mrc_env reaches one design. Put it in uvm_config_db as "config".
class mrc_config extends uvm_object;
  `uvm_object_utils(mrc_config)

  // Your adapter. Without one, the agent is passive, and the scoreboard judges both ends.
  mrc_host host;
  // The NAMEs of the streams into and out of the design.
  string rx = "rx", tx = "tx";
  // The path of the design's profile. +profile=FILE gives the default.
  string profile;
  bit has_scoreboard = 1, has_coverage = 1;
  // Where the coverage counts are saved, if anywhere. +coverage=FILE gives the default.
  string coverage_file;
  // A step that hangs for this long ends the simulation.
  longint unsigned step_timeout_ns = 1_000_000;

  // Not a setting: it is 1 while a sequence with its own rule checker runs.
  bit is_sequence_checking;

  function new(string name = "config");
    super.new(name);
    void'($value$plusargs("profile=%s", profile));
    void'($value$plusargs("coverage=%s", coverage_file));
  endfunction

  static function mrc_config of(uvm_component component);
    mrc_config found;
    if (!uvm_config_db#(mrc_config)::get(component, "", "config", found) || found == null) begin
      `uvm_fatal("MRC", {"uvm_config_db has no mrc_config \"config\" for ", component.get_full_name()})
    end
    return found;
  endfunction
endclass
