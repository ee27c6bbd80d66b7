mrc_announcer.sv
mrc_endpoint.sv
