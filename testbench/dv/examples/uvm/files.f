// The UVM bench. Pass it with -F, after rtl/mrc_nic.f, ../nic/files.f and ../../uvm/files.f.
../dpi/example_harness.sv
uvm_tb.sv
