// The checkers, which bind themselves into the design. Pass it with -F, after mrc_nic.f.
checks/mrc_congestion_checks.sv
checks/mrc_endpoint_checks.sv
checks/mrc_hold_checks.sv
checks/mrc_nic_checks.sv
checks/mrc_qp_control_checks.sv
checks/mrc_queue_checks.sv
checks/mrc_receive_checks.sv
checks/mrc_requester_checks.sv
checks/mrc_responder_checks.sv
checks/mrc_sprayer_checks.sv
checks/mrc_transmit_checks.sv
