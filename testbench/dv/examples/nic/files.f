// The design under test. Pass it with -F, after rtl/mrc_nic.f.
example_driver.sv
example_memory.sv
example_nic.sv
