// Runs the UVM tests on example_nic. +UVM_TESTNAME picks one, and +profile=FILE describes the design.
module uvm_tb;
  import uvm_pkg::*;
  import mrc_bench_pkg::*;
  import mrc_uvm_pkg::*;

  example_harness harness ();

  initial begin
    uvm_config_db#(mrc_host)::set(null, "*", "host", harness.host);
    run_test("mrc_vectors_test");
  end

endmodule
