// The replay testbench, packages first. Pass it with -F, after rtl/mrc_nic.f.
mrc_export_pkg.sv
mrc_events_pkg.sv
mrc_judge_pkg.sv
mrc_set_up.sv
mrc_harness.sv
mrc_replay.sv
