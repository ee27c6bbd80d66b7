mrc_sprayer.sv
