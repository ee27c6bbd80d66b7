// The UVM package, and all that it is built on. Pass it with -F, after your simulator's UVM.
+incdir+.
-F ../sv/bench.f
-F ../sv/coverage.f
mrc_uvm_pkg.sv
