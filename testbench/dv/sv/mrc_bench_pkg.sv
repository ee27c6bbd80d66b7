// A bench for any MRC design, in plain classes. The UVM package is a thin layer on these.
//
// You extend mrc_host for your design's host side, and attach mrc_dv_driver and mrc_dv_monitor to
// its streams. mrc_bench then runs the vectors, or traffic over a faulty network.
/* verilator lint_off TIMESCALEMOD */
package mrc_bench_pkg;
  import mrc_dv_pkg::*;

  `include "mrc_stream_driver.svh"
  `include "mrc_host.svh"
  `include "mrc_bench.svh"
  `include "mrc_rule_checker.svh"
  `include "mrc_coverage_collector.svh"

endpackage
