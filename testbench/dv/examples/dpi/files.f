// The bench without UVM. Pass it with -F, after rtl/mrc_nic.f, ../nic/files.f and ../../sv/bench.f.
example_harness.sv
vectors_tb.sv
