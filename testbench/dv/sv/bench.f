// All of files.f, and a bench in plain classes: frames, the step loop and the stream driver.
+incdir+.
-F files.f
mrc_frame_pkg.sv
mrc_bench_pkg.sv
mrc_dv_driver.sv
