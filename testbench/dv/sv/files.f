// The packages and the monitor. Pass it with -F, and link libmrc_dv.
mrc_dv_dpi_pkg.sv
mrc_dv_pkg.sv
mrc_dv_monitor.sv
