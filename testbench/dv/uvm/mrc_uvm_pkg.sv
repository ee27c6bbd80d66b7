// An agent, scoreboard, sequences and tests for any MRC design, for UVM 1.2 and IEEE 1800.2.
// The logic is in mrc_bench_pkg and mrc_frame_pkg. docs/guide/your-design.md is the guide.
`include "uvm_macros.svh"

/* verilator lint_off TIMESCALEMOD */
package mrc_uvm_pkg;
  import uvm_pkg::*;
  import mrc_dv_pkg::*;
  import mrc_frame_pkg::*;
  import mrc_bench_pkg::*;
  import mrc_coverage_pkg::*;

  `include "mrc_frame_item.svh"
  `include "mrc_config.svh"
  `include "mrc_agent.svh"
  `include "mrc_scoreboard.svh"
  `include "mrc_coverage.svh"
  `include "mrc_env.svh"
  `include "mrc_sequences.svh"
  `include "mrc_tests.svh"

endpackage
