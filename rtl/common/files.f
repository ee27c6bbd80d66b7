mrc_pkg.sv
mrc_trace_pkg.sv
mrc_state_trace_pkg.sv
mrc_ram.sv
mrc_queue.sv
mrc_round_robin.sv
mrc_regions.sv
mrc_crc_multiply.sv
