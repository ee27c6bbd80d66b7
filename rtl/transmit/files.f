mrc_transmit_pkg.sv
mrc_payload_fetch.sv
mrc_payload_aligner.sv
mrc_header_builder.sv
mrc_srv6_insert.sv
mrc_icrc_insert.sv
mrc_framer.sv
mrc_transmit.sv
