// Generated from testbench/checks/coverage/src/plan/protocol.rs. Do not edit.
//
// The bins of the `coverage` component as covergroups, for your simulator's own database:
//
//   mrc_covergroups groups = new();
//   groups.sample_from(coverage);  // At any time, and at the end.
/* verilator lint_off TIMESCALEMOD */
package mrc_coverage_pkg;
  import mrc_dv_pkg::*;

  // Release 5.052 of Verilator ignores weights, and the `ignore_bins` of a cross. It also takes a
  // covergroup's own members for unused or hidden signals.
  /* verilator lint_off COVERIGN */
  /* verilator lint_off DECLFILENAME */
  /* verilator lint_off UNUSEDSIGNAL */
  /* verilator lint_off VARHIDDEN */

  // Each kind of frame is sent in each envelope (MRC 7.5.5).
  covergroup mrc_tx_envelope_cg with function sample (int opcode_index, int envelope_index);
    cp_opcode: coverpoint opcode_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first = {0};
      bins is_middle = {1};
      bins is_last = {2};
      bins is_last_imm = {3};
      bins is_only = {4};
      bins is_only_imm = {5};
      bins is_ack = {6};
      bins is_sack = {7};
      bins is_nack = {8};
      bins is_probe = {9};
      bins is_endpoint_request = {10};
      bins is_endpoint_response = {11};
    }
    cp_envelope: coverpoint envelope_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_ipv4 = {0};
      bins is_ipv6 = {1};
      bins is_srv6 = {2};
      bins is_srv6_srh = {3};
    }
    plan: cross cp_opcode, cp_envelope;
  endgroup

  // Each kind of frame is received in each envelope.
  covergroup mrc_rx_envelope_cg with function sample (int opcode_index, int envelope_index);
    cp_opcode: coverpoint opcode_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first = {0};
      bins is_middle = {1};
      bins is_last = {2};
      bins is_last_imm = {3};
      bins is_only = {4};
      bins is_only_imm = {5};
      bins is_ack = {6};
      bins is_sack = {7};
      bins is_nack = {8};
      bins is_probe = {9};
      bins is_endpoint_request = {10};
      bins is_endpoint_response = {11};
    }
    cp_envelope: coverpoint envelope_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_ipv4 = {0};
      bins is_ipv6 = {1};
      bins is_srv6 = {2};
      bins is_srv6_srh = {3};
    }
    plan: cross cp_opcode, cp_envelope;
  endgroup

  // The bytes of padding in a write that is sent.
  covergroup mrc_pad_cg with function sample (int envelope_index, int pad_index);
    cp_envelope: coverpoint envelope_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_ipv4 = {0};
      bins is_ipv6 = {1};
      bins is_srv6 = {2};
      bins is_srv6_srh = {3};
    }
    cp_pad: coverpoint pad_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1 = {1};
      bins is_2 = {2};
      bins is_3 = {3};
    }
    plan: cross cp_envelope, cp_pad;
  endgroup

  // A payload is empty, tiny, or at a PMTU (REQ-2).
  covergroup mrc_payload_cg with function sample (int bytes_index, int direction_index);
    cp_bytes: coverpoint bytes_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1 = {1};
      bins is_256 = {2};
      bins is_512 = {3};
      bins is_1024 = {4};
      bins is_2048 = {5};
      bins is_4095 = {6};
      bins is_4096 = {7};
    }
    cp_direction: coverpoint direction_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_tx = {0};
      bins is_rx = {1};
    }
    plan: cross cp_bytes, cp_direction;
  endgroup

  // The reason of a NACK (NACK-1, NACK-9).
  covergroup mrc_nack_reason_cg with function sample (int reason_index, int direction_index);
    cp_reason: coverpoint reason_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_no_bitmap = {2};
      bins is_no_pkt_buffer = {3};
      bins is_no_resource = {4};
      bins is_psn_oor_window = {5};
      bins is_unexp_event = {6};
      bins is_reserved = {7};
    }
    cp_direction: coverpoint direction_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_tx = {0};
      bins is_rx = {1};
    }
    plan: cross cp_reason, cp_direction {
      ignore_bins rule_0 = binsof (cp_reason.is_reserved)
          && binsof (cp_direction.is_tx);
    }
  endgroup

  // The syndrome of a transport ACK or NAK (RSP-11, RSP-17).
  covergroup mrc_syndrome_cg with function sample (int syndrome_index, int direction_index);
    cp_syndrome: coverpoint syndrome_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_ack = {0};
      bins is_invalid_request = {1};
      bins is_access_error = {2};
      bins is_operational_error = {3};
      bins is_other = {4};
    }
    cp_direction: coverpoint direction_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_tx = {0};
      bins is_rx = {1};
    }
    plan: cross cp_syndrome, cp_direction {
      ignore_bins rule_0 = binsof (cp_syndrome.is_other)
          && binsof (cp_direction.is_tx);
    }
  endgroup

  // What a SACK says (SACK-9 to SACK-13).
  covergroup mrc_sack_cg with function sample (int content_index, int direction_index);
    cp_content: coverpoint content_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_clean = {0};
      bins is_marked = {1};
      bins is_bad_path = {2};
      bins is_probe_reply = {3};
      bins is_penalty = {4};
      bins is_mpr = {5};
      bins is_for_retransmission = {6};
    }
    cp_direction: coverpoint direction_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_tx = {0};
      bins is_rx = {1};
    }
    plan: cross cp_content, cp_direction;
  endgroup

  // The length of a write that is posted.
  covergroup mrc_message_cg with function sample (int work_index, int bytes_index);
    cp_work: coverpoint work_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_write = {0};
      bins is_write_imm = {1};
    }
    cp_bytes: coverpoint bytes_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1_to_4096 = {1};
      bins is_4097_to_65535 = {2};
      bins is_65536_or_more = {3};
    }
    plan: cross cp_work, cp_bytes;
  endgroup

  // Work is posted in each phase of its QP's sender.
  covergroup mrc_post_meets_cg with function sample (int work_index, int sender_index);
    cp_work: coverpoint work_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_write = {0};
      bins is_write_imm = {1};
      bins is_receive = {2};
    }
    cp_sender: coverpoint sender_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_idle = {0};
      bins is_in_flight = {1};
      bins is_recovering = {2};
      bins is_window_full = {3};
      bins is_ack_owed = {4};
    }
    plan: cross cp_work, cp_sender;
  endgroup

  // Each kind of work ends with each status. No peer or timer can fail a receive.
  covergroup mrc_completion_cg with function sample (int status_index, int work_index);
    cp_status: coverpoint status_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_success = {0};
      bins is_loc_len_err = {1};
      bins is_loc_qp_op_err = {2};
      bins is_loc_prot_err = {3};
      bins is_wr_flush_err = {4};
      bins is_rem_inv_req_err = {5};
      bins is_rem_access_err = {6};
      bins is_rem_op_err = {7};
      bins is_retry_exc_err = {8};
    }
    cp_work: coverpoint work_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_write = {0};
      bins is_write_imm = {1};
      bins is_receive = {2};
    }
    plan: cross cp_status, cp_work {
      ignore_bins rule_0 = (binsof (cp_status.is_rem_inv_req_err)
          || binsof (cp_status.is_rem_access_err)
          || binsof (cp_status.is_rem_op_err)
          || binsof (cp_status.is_retry_exc_err))
          && binsof (cp_work.is_receive);
    }
  endgroup

  // How far a SACK moves the sender's cumulative PSN, and what drew it (REQ-13, SACK-15).
  covergroup mrc_sack_received_cg with function sample (int advance_index, int trigger_index, int wrap_index);
    cp_advance: coverpoint advance_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_stale = {0};
      bins is_0 = {1};
      bins is_1 = {2};
      bins is_2_to_63 = {3};
      bins is_64_or_more = {4};
      bins is_unsent = {5};
    }
    cp_trigger: coverpoint trigger_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first_try = {0};
      bins is_resend = {1};
      bins is_probe = {2};
    }
    cp_wrap: coverpoint wrap_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_no_wrap = {0};
      bins is_across_wrap = {1};
    }
    plan: cross cp_advance, cp_trigger, cp_wrap;
  endgroup

  // What the sender knows of the packet that a NACK names (NACK-5, NACK-6, NACK-8).
  covergroup mrc_nack_received_cg with function sample (int reason_index, int packet_index, int wrap_index);
    cp_reason: coverpoint reason_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_no_bitmap = {2};
      bins is_no_pkt_buffer = {3};
      bins is_no_resource = {4};
      bins is_psn_oor_window = {5};
      bins is_unexp_event = {6};
    }
    cp_packet: coverpoint packet_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first_try = {0};
      bins is_resend = {1};
      bins is_earlier_try = {2};
      bins is_nacked = {3};
      bins is_sacked = {4};
      bins is_below_cack = {5};
      bins is_unsent = {6};
    }
    cp_wrap: coverpoint wrap_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_no_wrap = {0};
      bins is_across_wrap = {1};
    }
    plan: cross cp_reason, cp_packet, cp_wrap;
  endgroup

  // Where the PSN of a transport ACK or NAK falls (REQ-12, RSP-20).
  covergroup mrc_ack_received_cg with function sample (int syndrome_index, int psn_index, int wrap_index);
    cp_syndrome: coverpoint syndrome_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_ack = {0};
      bins is_invalid_request = {1};
      bins is_access_error = {2};
      bins is_operational_error = {3};
    }
    cp_psn: coverpoint psn_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_acked = {0};
      bins is_sacked = {1};
      bins is_oldest = {2};
      bins is_ahead = {3};
      bins is_unsent = {4};
    }
    cp_wrap: coverpoint wrap_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_no_wrap = {0};
      bins is_across_wrap = {1};
    }
    plan: cross cp_syndrome, cp_psn, cp_wrap;
  endgroup

  // Where a SACK's bitmap starts, and how many packets wait above a hole (SACK-5, SACK-11). With
  // none waiting, it has nothing to show further up.
  covergroup mrc_sack_sent_cg with function sample (int offset_index, int ooo_count_index, int trigger_index);
    cp_offset: coverpoint offset_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1_to_63 = {1};
      bins is_64_or_more = {2};
    }
    cp_ooo_count: coverpoint ooo_count_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1_to_63 = {1};
      bins is_64_or_more = {2};
    }
    cp_trigger: coverpoint trigger_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first_try = {0};
      bins is_resend = {1};
      bins is_probe = {2};
    }
    plan: cross cp_offset, cp_ooo_count, cp_trigger {
      ignore_bins rule_0 = (binsof (cp_offset.is_1_to_63)
          || binsof (cp_offset.is_64_or_more))
          && binsof (cp_ooo_count.is_0);
    }
  endgroup

  // The bitmap of a SACK that is sent (SACK-7).
  covergroup mrc_sack_bitmap_cg with function sample (int bitmap_index);
    cp_bitmap: coverpoint bitmap_index {
      bins is_empty = {0};
      bins is_holes = {1};
      bins is_full = {2};
      bins is_last_bit = {3};
    }
  endgroup

  // Each kind of packet is built again for each cause, in each envelope (REQ-14, RTO-8).
  covergroup mrc_resend_cg with function sample (int cause_index, int opcode_index, int envelope_index);
    cp_cause: coverpoint cause_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
      bins is_delivered = {5};
    }
    cp_opcode: coverpoint opcode_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first = {0};
      bins is_middle = {1};
      bins is_last = {2};
      bins is_last_imm = {3};
      bins is_only = {4};
      bins is_only_imm = {5};
    }
    cp_envelope: coverpoint envelope_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_ipv4 = {0};
      bins is_ipv6 = {1};
      bins is_srv6 = {2};
      bins is_srv6_srh = {3};
    }
    plan: cross cp_cause, cp_opcode, cp_envelope;
  endgroup

  // One packet is lost twice running, such as by a trim and then a timeout (RTO-5).
  covergroup mrc_resend_twice_cg with function sample (int earlier_index, int later_index);
    cp_earlier: coverpoint earlier_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_later: coverpoint later_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    plan: cross cp_earlier, cp_later;
  endgroup

  // One packet is lost three times running.
  covergroup mrc_resend_thrice_cg with function sample (int loss_1_index, int loss_2_index, int loss_3_index);
    cp_loss_1: coverpoint loss_1_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_loss_2: coverpoint loss_2_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_loss_3: coverpoint loss_3_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    plan: cross cp_loss_1, cp_loss_2, cp_loss_3;
  endgroup

  // Which resend of its packet this is. The linear retries are 7 at most (RTO-3, RTO-6).
  covergroup mrc_retries_cg with function sample (int loss_index, int resend_index);
    cp_loss: coverpoint loss_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_resend: coverpoint resend_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_1 = {0};
      bins is_2 = {1};
      bins is_3_to_7 = {2};
      bins is_8_or_more = {3};
    }
    plan: cross cp_loss, cp_resend;
  endgroup

  // What ends the recovery of a packet, after its last loss. Only a packet that drew no NACK can
  // turn out to have been late (SACK-15, SACK-16).
  covergroup mrc_recovery_cg with function sample (int loss_index, int end_index, int resends_index, int wrap_index);
    cp_loss: coverpoint loss_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_end: coverpoint end_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_own_sack = {0};
      bins is_bitmap = {1};
      bins is_cack = {2};
      bins is_ack = {3};
      bins is_was_late = {4};
      bins is_qp_error = {5};
      bins is_reset = {6};
    }
    cp_resends: coverpoint resends_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_1 = {0};
      bins is_2 = {1};
      bins is_3_or_more = {2};
    }
    cp_wrap: coverpoint wrap_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_no_wrap = {0};
      bins is_across_wrap = {1};
    }
    plan: cross cp_loss, cp_end, cp_resends, cp_wrap {
      ignore_bins rule_0 = (binsof (cp_loss.is_trimmed)
          || binsof (cp_loss.is_trimmed_lasthop)
          || binsof (cp_loss.is_refused))
          && binsof (cp_end.is_was_late);
    }
  endgroup

  // Where a write falls among those that have arrived, and in what form (RSP-3, TRIM-8).
  covergroup mrc_arrival_cg with function sample (int place_index, int form_index, int attempt_index);
    cp_place: coverpoint place_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_old_duplicate = {0};
      bins is_held_duplicate = {1};
      bins is_in_order = {2};
      bins is_fills_hole = {3};
      bins is_in_hole = {4};
      bins is_ahead = {5};
      bins is_last_in_window = {6};
      bins is_beyond_window = {7};
    }
    cp_form: coverpoint form_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_whole = {0};
      bins is_marked = {1};
      bins is_trimmed = {2};
    }
    cp_attempt: coverpoint attempt_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first_try = {0};
      bins is_resend = {1};
    }
    plan: cross cp_place, cp_form, cp_attempt;
  endgroup

  // The same for a packet with an immediate, while so many others wait above a hole (RSP-13).
  covergroup mrc_arrival_imm_cg with function sample (int place_index, int form_index, int held_index);
    cp_place: coverpoint place_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_old_duplicate = {0};
      bins is_held_duplicate = {1};
      bins is_in_order = {2};
      bins is_fills_hole = {3};
      bins is_in_hole = {4};
      bins is_ahead = {5};
      bins is_last_in_window = {6};
      bins is_beyond_window = {7};
    }
    cp_form: coverpoint form_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_whole = {0};
      bins is_marked = {1};
      bins is_trimmed = {2};
    }
    cp_held: coverpoint held_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1 = {1};
      bins is_2_or_more = {2};
    }
    plan: cross cp_place, cp_form, cp_held {
      ignore_bins rule_0 = binsof (cp_place.is_in_order)
          && (binsof (cp_held.is_1)
          || binsof (cp_held.is_2_or_more));
    }
  endgroup

  // How far above the first hole each kind of packet arrives (RSP-4, RSP-21).
  covergroup mrc_reorder_depth_cg with function sample (int depth_index, int opcode_index, int wrap_index);
    cp_depth: coverpoint depth_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_1 = {0};
      bins is_2_to_7 = {1};
      bins is_8_to_63 = {2};
      bins is_64_to_127 = {3};
      bins is_128_or_more = {4};
    }
    cp_opcode: coverpoint opcode_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first = {0};
      bins is_middle = {1};
      bins is_last = {2};
      bins is_last_imm = {3};
      bins is_only = {4};
      bins is_only_imm = {5};
    }
    cp_wrap: coverpoint wrap_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_no_wrap = {0};
      bins is_across_wrap = {1};
    }
    plan: cross cp_depth, cp_opcode, cp_wrap;
  endgroup

  // What became of the missing packet, and how many packets and immediates waited for it (RSP-12,
  // RSP-18).
  covergroup mrc_hole_filled_cg with function sample (int missing_index, int packets_index, int immediates_index, int wrap_index);
    cp_missing: coverpoint missing_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_late = {0};
      bins is_lost = {1};
      bins is_trimmed = {2};
      bins is_refused = {3};
    }
    cp_packets: coverpoint packets_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_1 = {0};
      bins is_2_to_63 = {1};
      bins is_64_or_more = {2};
    }
    cp_immediates: coverpoint immediates_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1 = {1};
      bins is_2_or_more = {2};
    }
    cp_wrap: coverpoint wrap_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_no_wrap = {0};
      bins is_across_wrap = {1};
    }
    plan: cross cp_missing, cp_packets, cp_immediates, cp_wrap {
      ignore_bins rule_0 = binsof (cp_packets.is_1)
          && binsof (cp_immediates.is_2_or_more);
    }
  endgroup

  // Sequence numbers pass their highest value.
  covergroup mrc_wrap_cg with function sample (int number_index);
    cp_number: coverpoint number_index {
      bins is_new_psn = {0};
      bins is_resend_across = {1};
      bins is_requester_cack = {2};
      bins is_hole_across = {3};
      bins is_responder_cack = {4};
      bins is_msn = {5};
      bins is_rqmsn = {6};
    }
  endgroup

  // Where a resent packet lies among those outstanding (REQ-8, REQ-19). One packet neither fills a
  // window nor spans the wrap.
  covergroup mrc_resend_window_cg with function sample (int loss_index, int place_index, int window_index, int wrap_index);
    cp_loss: coverpoint loss_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_place: coverpoint place_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_oldest = {0};
      bins is_middle = {1};
      bins is_newest = {2};
      bins is_alone = {3};
    }
    cp_window: coverpoint window_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_open = {0};
      bins is_full = {1};
    }
    cp_wrap: coverpoint wrap_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_no_wrap = {0};
      bins is_across_wrap = {1};
    }
    plan: cross cp_loss, cp_place, cp_window, cp_wrap {
      ignore_bins rule_0 = binsof (cp_place.is_alone)
          && binsof (cp_window.is_full);
      ignore_bins rule_1 = binsof (cp_place.is_alone)
          && binsof (cp_wrap.is_across_wrap);
    }
  endgroup

  // The PSN wraps between the receiver's cumulative PSN and a write that arrives.
  covergroup mrc_arrival_wrap_cg with function sample (int place_index, int form_index, int attempt_index);
    cp_place: coverpoint place_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_old_duplicate = {0};
      bins is_held_duplicate = {1};
      bins is_in_order = {2};
      bins is_fills_hole = {3};
      bins is_in_hole = {4};
      bins is_ahead = {5};
      bins is_last_in_window = {6};
      bins is_beyond_window = {7};
    }
    cp_form: coverpoint form_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_whole = {0};
      bins is_marked = {1};
      bins is_trimmed = {2};
    }
    cp_attempt: coverpoint attempt_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_first_try = {0};
      bins is_resend = {1};
    }
    plan: cross cp_place, cp_form, cp_attempt;
  endgroup

  // The path of a resend, against that of the try before (NACK-7).
  covergroup mrc_resend_path_cg with function sample (int loss_index, int path_index);
    cp_loss: coverpoint loss_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_path: coverpoint path_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_same_ev = {0};
      bins is_same_plane = {1};
      bins is_other_plane = {2};
    }
    plan: cross cp_loss, cp_path;
  endgroup

  // Three pieces of bad news about one EV (EV-5, EV-7, EV-8).
  covergroup mrc_ev_sequence_cg with function sample (int news_1_index, int news_2_index, int news_3_index);
    cp_news_1: coverpoint news_1_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_marked = {0};
      bins is_trimmed = {1};
      bins is_called_bad = {2};
      bins is_lost = {3};
    }
    cp_news_2: coverpoint news_2_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_marked = {0};
      bins is_trimmed = {1};
      bins is_called_bad = {2};
      bins is_lost = {3};
    }
    cp_news_3: coverpoint news_3_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_marked = {0};
      bins is_trimmed = {1};
      bins is_called_bad = {2};
      bins is_lost = {3};
    }
    plan: cross cp_news_1, cp_news_2, cp_news_3;
  endgroup

  // An EV carries data again after bad news: within two passes over the EVs, later, or after a
  // probe (EV-6, EV-9).
  covergroup mrc_ev_reuse_cg with function sample (int news_index, int absence_index, int returns_index);
    cp_news: coverpoint news_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_marked = {0};
      bins is_trimmed = {1};
      bins is_called_bad = {2};
      bins is_lost = {3};
    }
    cp_absence: coverpoint absence_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_next_turn = {0};
      bins is_avoided = {1};
      bins is_probed = {2};
    }
    cp_returns: coverpoint returns_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_1 = {0};
      bins is_2_to_3 = {1};
      bins is_4_or_more = {2};
    }
    plan: cross cp_news, cp_absence, cp_returns;
  endgroup

  // The receiver changes its window or its penalty, while packets are outstanding (SACK-13,
  // SACK-17, SACK-18).
  covergroup mrc_flow_control_cg with function sample (int change_index, int sender_index);
    cp_change: coverpoint change_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_mpr_grows = {0};
      bins is_mpr_shrinks = {1};
      bins is_mpr_below_flight = {2};
      bins is_penalty_begins = {3};
      bins is_penalty_rises = {4};
      bins is_penalty_falls = {5};
      bins is_penalty_ends = {6};
      bins is_penalty_restores = {7};
    }
    cp_sender: coverpoint sender_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_idle = {0};
      bins is_in_flight = {1};
      bins is_recovering = {2};
      bins is_window_full = {3};
      bins is_ack_owed = {4};
    }
    plan: cross cp_change, cp_sender {
      ignore_bins rule_0 = (binsof (cp_sender.is_idle)
          || binsof (cp_sender.is_ack_owed));
    }
  endgroup

  // A packet is resent while other QPs are recovering too.
  covergroup mrc_qps_recovering_cg with function sample (int loss_index, int other_qps_index);
    cp_loss: coverpoint loss_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_other_qps: coverpoint other_qps_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1 = {1};
      bins is_2_to_7 = {2};
      bins is_8_or_more = {3};
    }
    plan: cross cp_loss, cp_other_qps;
  endgroup

  // One resend follows another, of a different QP.
  covergroup mrc_qps_alternate_cg with function sample (int earlier_index, int later_index, int peer_index);
    cp_earlier: coverpoint earlier_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_later: coverpoint later_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    cp_peer: coverpoint peer_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_same_peer = {0};
      bins is_other_peer = {1};
    }
    plan: cross cp_earlier, cp_later, cp_peer;
  endgroup

  // A write arrives above a hole while other QPs have holes too.
  covergroup mrc_qps_with_holes_cg with function sample (int form_index, int other_qps_index);
    cp_form: coverpoint form_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_whole = {0};
      bins is_marked = {1};
      bins is_trimmed = {2};
    }
    cp_other_qps: coverpoint other_qps_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_0 = {0};
      bins is_1 = {1};
      bins is_2_to_7 = {2};
      bins is_8_or_more = {3};
    }
    plan: cross cp_form, cp_other_qps;
  endgroup

  // A write arrives in each phase of the same QP's sender.
  covergroup mrc_duplex_cg with function sample (int place_index, int sender_index);
    cp_place: coverpoint place_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_old_duplicate = {0};
      bins is_held_duplicate = {1};
      bins is_in_order = {2};
      bins is_fills_hole = {3};
      bins is_in_hole = {4};
      bins is_ahead = {5};
      bins is_last_in_window = {6};
      bins is_beyond_window = {7};
    }
    cp_sender: coverpoint sender_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_idle = {0};
      bins is_in_flight = {1};
      bins is_recovering = {2};
      bins is_window_full = {3};
      bins is_ack_owed = {4};
    }
    plan: cross cp_place, cp_sender;
  endgroup

  // Whether the packet that draws a NAK had waited for a hole, and what had arrived above it
  // (RSP-20).
  covergroup mrc_nak_sent_cg with function sample (int syndrome_index, int packet_index, int above_index);
    cp_syndrome: coverpoint syndrome_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_invalid_request = {0};
      bins is_access_error = {1};
      bins is_operational_error = {2};
    }
    cp_packet: coverpoint packet_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_in_order = {0};
      bins is_above_hole = {1};
    }
    cp_above: coverpoint above_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_nothing = {0};
      bins is_packets = {1};
      bins is_immediates = {2};
    }
    plan: cross cp_syndrome, cp_packet, cp_above;
  endgroup

  // The host or an error ends a QP in each phase of its sender.
  covergroup mrc_sender_ends_cg with function sample (int ending_index, int sender_index);
    cp_ending: coverpoint ending_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_host = {0};
      bins is_fatal = {1};
      bins is_req_err = {2};
      bins is_access_err = {3};
    }
    cp_sender: coverpoint sender_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_idle = {0};
      bins is_in_flight = {1};
      bins is_recovering = {2};
      bins is_window_full = {3};
      bins is_ack_owed = {4};
    }
    plan: cross cp_ending, cp_sender;
  endgroup

  // The host or an error ends a QP in each phase of its receiver.
  covergroup mrc_receiver_ends_cg with function sample (int ending_index, int receiver_index);
    cp_ending: coverpoint ending_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_host = {0};
      bins is_fatal = {1};
      bins is_req_err = {2};
      bins is_access_err = {3};
    }
    cp_receiver: coverpoint receiver_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_in_order = {0};
      bins is_holes = {1};
      bins is_immediates_held = {2};
    }
    plan: cross cp_ending, cp_receiver;
  endgroup

  // A QP that ended in each phase of its sender is used again, and loses a packet.
  covergroup mrc_sender_reused_cg with function sample (int sender_index, int loss_index);
    cp_sender: coverpoint sender_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_idle = {0};
      bins is_in_flight = {1};
      bins is_recovering = {2};
      bins is_window_full = {3};
      bins is_ack_owed = {4};
    }
    cp_loss: coverpoint loss_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_trimmed = {0};
      bins is_trimmed_lasthop = {1};
      bins is_refused = {2};
      bins is_hole = {3};
      bins is_timeout = {4};
    }
    plan: cross cp_sender, cp_loss;
  endgroup

  // A QP that ended in each phase of its receiver is used again, and a write arrives.
  covergroup mrc_receiver_reused_cg with function sample (int receiver_index, int place_index);
    cp_receiver: coverpoint receiver_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_in_order = {0};
      bins is_holes = {1};
      bins is_immediates_held = {2};
    }
    cp_place: coverpoint place_index {
      option.weight = 0;
      type_option.weight = 0;
      bins is_old_duplicate = {0};
      bins is_held_duplicate = {1};
      bins is_in_order = {2};
      bins is_fills_hole = {3};
      bins is_in_hole = {4};
      bins is_ahead = {5};
      bins is_last_in_window = {6};
      bins is_beyond_window = {7};
    }
    plan: cross cp_receiver, cp_place;
  endgroup

  class mrc_covergroups;
    mrc_tx_envelope_cg tx_envelope_cg;
    mrc_rx_envelope_cg rx_envelope_cg;
    mrc_pad_cg pad_cg;
    mrc_payload_cg payload_cg;
    mrc_nack_reason_cg nack_reason_cg;
    mrc_syndrome_cg syndrome_cg;
    mrc_sack_cg sack_cg;
    mrc_message_cg message_cg;
    mrc_post_meets_cg post_meets_cg;
    mrc_completion_cg completion_cg;
    mrc_sack_received_cg sack_received_cg;
    mrc_nack_received_cg nack_received_cg;
    mrc_ack_received_cg ack_received_cg;
    mrc_sack_sent_cg sack_sent_cg;
    mrc_sack_bitmap_cg sack_bitmap_cg;
    mrc_resend_cg resend_cg;
    mrc_resend_twice_cg resend_twice_cg;
    mrc_resend_thrice_cg resend_thrice_cg;
    mrc_retries_cg retries_cg;
    mrc_recovery_cg recovery_cg;
    mrc_arrival_cg arrival_cg;
    mrc_arrival_imm_cg arrival_imm_cg;
    mrc_reorder_depth_cg reorder_depth_cg;
    mrc_hole_filled_cg hole_filled_cg;
    mrc_wrap_cg wrap_cg;
    mrc_resend_window_cg resend_window_cg;
    mrc_arrival_wrap_cg arrival_wrap_cg;
    mrc_resend_path_cg resend_path_cg;
    mrc_ev_sequence_cg ev_sequence_cg;
    mrc_ev_reuse_cg ev_reuse_cg;
    mrc_flow_control_cg flow_control_cg;
    mrc_qps_recovering_cg qps_recovering_cg;
    mrc_qps_alternate_cg qps_alternate_cg;
    mrc_qps_with_holes_cg qps_with_holes_cg;
    mrc_duplex_cg duplex_cg;
    mrc_nak_sent_cg nak_sent_cg;
    mrc_sender_ends_cg sender_ends_cg;
    mrc_receiver_ends_cg receiver_ends_cg;
    mrc_sender_reused_cg sender_reused_cg;
    mrc_receiver_reused_cg receiver_reused_cg;

    function new();
      tx_envelope_cg = new();
      rx_envelope_cg = new();
      pad_cg = new();
      payload_cg = new();
      nack_reason_cg = new();
      syndrome_cg = new();
      sack_cg = new();
      message_cg = new();
      post_meets_cg = new();
      completion_cg = new();
      sack_received_cg = new();
      nack_received_cg = new();
      ack_received_cg = new();
      sack_sent_cg = new();
      sack_bitmap_cg = new();
      resend_cg = new();
      resend_twice_cg = new();
      resend_thrice_cg = new();
      retries_cg = new();
      recovery_cg = new();
      arrival_cg = new();
      arrival_imm_cg = new();
      reorder_depth_cg = new();
      hole_filled_cg = new();
      wrap_cg = new();
      resend_window_cg = new();
      arrival_wrap_cg = new();
      resend_path_cg = new();
      ev_sequence_cg = new();
      ev_reuse_cg = new();
      flow_control_cg = new();
      qps_recovering_cg = new();
      qps_alternate_cg = new();
      qps_with_holes_cg = new();
      duplex_cg = new();
      nak_sent_cg = new();
      sender_ends_cg = new();
      receiver_ends_cg = new();
      sender_reused_cg = new();
      receiver_reused_cg = new();
    endfunction

    // Samples one hit of the bin that a `hits` record names.
    function void sample_one(mrc_record hits);
      string group_name = hits.get_text("group");
      case (group_name)
        "tx_envelope": tx_envelope_cg.sample(
            int'(hits.get("opcode")),
            int'(hits.get("envelope")));
        "rx_envelope": rx_envelope_cg.sample(
            int'(hits.get("opcode")),
            int'(hits.get("envelope")));
        "pad": pad_cg.sample(
            int'(hits.get("envelope")),
            int'(hits.get("pad")));
        "payload": payload_cg.sample(
            int'(hits.get("bytes")),
            int'(hits.get("direction")));
        "nack_reason": nack_reason_cg.sample(
            int'(hits.get("reason")),
            int'(hits.get("direction")));
        "syndrome": syndrome_cg.sample(
            int'(hits.get("syndrome")),
            int'(hits.get("direction")));
        "sack": sack_cg.sample(
            int'(hits.get("content")),
            int'(hits.get("direction")));
        "message": message_cg.sample(
            int'(hits.get("work")),
            int'(hits.get("bytes")));
        "post_meets": post_meets_cg.sample(
            int'(hits.get("work")),
            int'(hits.get("sender")));
        "completion": completion_cg.sample(
            int'(hits.get("status")),
            int'(hits.get("work")));
        "sack_received": sack_received_cg.sample(
            int'(hits.get("advance")),
            int'(hits.get("trigger")),
            int'(hits.get("wrap")));
        "nack_received": nack_received_cg.sample(
            int'(hits.get("reason")),
            int'(hits.get("packet")),
            int'(hits.get("wrap")));
        "ack_received": ack_received_cg.sample(
            int'(hits.get("syndrome")),
            int'(hits.get("psn")),
            int'(hits.get("wrap")));
        "sack_sent": sack_sent_cg.sample(
            int'(hits.get("offset")),
            int'(hits.get("ooo_count")),
            int'(hits.get("trigger")));
        "sack_bitmap": sack_bitmap_cg.sample(
            int'(hits.get("bitmap")));
        "resend": resend_cg.sample(
            int'(hits.get("cause")),
            int'(hits.get("opcode")),
            int'(hits.get("envelope")));
        "resend_twice": resend_twice_cg.sample(
            int'(hits.get("earlier")),
            int'(hits.get("later")));
        "resend_thrice": resend_thrice_cg.sample(
            int'(hits.get("loss_1")),
            int'(hits.get("loss_2")),
            int'(hits.get("loss_3")));
        "retries": retries_cg.sample(
            int'(hits.get("loss")),
            int'(hits.get("resend")));
        "recovery": recovery_cg.sample(
            int'(hits.get("loss")),
            int'(hits.get("end")),
            int'(hits.get("resends")),
            int'(hits.get("wrap")));
        "arrival": arrival_cg.sample(
            int'(hits.get("place")),
            int'(hits.get("form")),
            int'(hits.get("attempt")));
        "arrival_imm": arrival_imm_cg.sample(
            int'(hits.get("place")),
            int'(hits.get("form")),
            int'(hits.get("held")));
        "reorder_depth": reorder_depth_cg.sample(
            int'(hits.get("depth")),
            int'(hits.get("opcode")),
            int'(hits.get("wrap")));
        "hole_filled": hole_filled_cg.sample(
            int'(hits.get("missing")),
            int'(hits.get("packets")),
            int'(hits.get("immediates")),
            int'(hits.get("wrap")));
        "wrap": wrap_cg.sample(
            int'(hits.get("number")));
        "resend_window": resend_window_cg.sample(
            int'(hits.get("loss")),
            int'(hits.get("place")),
            int'(hits.get("window")),
            int'(hits.get("wrap")));
        "arrival_wrap": arrival_wrap_cg.sample(
            int'(hits.get("place")),
            int'(hits.get("form")),
            int'(hits.get("attempt")));
        "resend_path": resend_path_cg.sample(
            int'(hits.get("loss")),
            int'(hits.get("path")));
        "ev_sequence": ev_sequence_cg.sample(
            int'(hits.get("news_1")),
            int'(hits.get("news_2")),
            int'(hits.get("news_3")));
        "ev_reuse": ev_reuse_cg.sample(
            int'(hits.get("news")),
            int'(hits.get("absence")),
            int'(hits.get("returns")));
        "flow_control": flow_control_cg.sample(
            int'(hits.get("change")),
            int'(hits.get("sender")));
        "qps_recovering": qps_recovering_cg.sample(
            int'(hits.get("loss")),
            int'(hits.get("other_qps")));
        "qps_alternate": qps_alternate_cg.sample(
            int'(hits.get("earlier")),
            int'(hits.get("later")),
            int'(hits.get("peer")));
        "qps_with_holes": qps_with_holes_cg.sample(
            int'(hits.get("form")),
            int'(hits.get("other_qps")));
        "duplex": duplex_cg.sample(
            int'(hits.get("place")),
            int'(hits.get("sender")));
        "nak_sent": nak_sent_cg.sample(
            int'(hits.get("syndrome")),
            int'(hits.get("packet")),
            int'(hits.get("above")));
        "sender_ends": sender_ends_cg.sample(
            int'(hits.get("ending")),
            int'(hits.get("sender")));
        "receiver_ends": receiver_ends_cg.sample(
            int'(hits.get("ending")),
            int'(hits.get("receiver")));
        "sender_reused": sender_reused_cg.sample(
            int'(hits.get("sender")),
            int'(hits.get("loss")));
        "receiver_reused": receiver_reused_cg.sample(
            int'(hits.get("receiver")),
            int'(hits.get("place")));
        default: $fatal(1, "mrc_dv: the library has a group %s; renew this file", group_name);
      endcase
    endfunction

    // Samples each hit that the component has counted since the last call.
    function void sample_from(mrc_component coverage);
      forever begin
        mrc_record hits = coverage.pull();
        if (hits == null) return;
        for (longint unsigned left = hits.get("count"); left > 0; left--) sample_one(hits);
      end
    endfunction
  endclass

  /* verilator lint_on VARHIDDEN */
  /* verilator lint_on UNUSEDSIGNAL */
  /* verilator lint_on DECLFILENAME */
  /* verilator lint_on COVERIGN */

endpackage
