mrc_transmit.sv
