mrc_size_rules.sv
mrc_send_tracer.sv
mrc_send_path.sv
mrc_receive_tracer.sv
mrc_receive_path.sv
mrc_nic.sv
