// Runs the conformance vectors against example_nic, over DPI-C and without UVM.
//
// +profile=FILE describes the design. +select=NAMES picks vectors or areas, with commas between.
// With +network, it runs random traffic over a faulty network instead.
module vectors_tb;
  import mrc_bench_pkg::*;

  example_harness harness ();

  string kind = "vectors";
  mrc_bench bench;

  initial begin
    if ($test$plusargs("network")) kind = "network";
    bench = new(mrc_plusarg_settings(kind), harness.host);
    bench.run();
    bench.component.conclude();
    $finish;
  end

endmodule
