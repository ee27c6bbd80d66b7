// Generated from the TOML in rtl/registers by `make registers`. Do not edit.

package mrc_regs_access_pkg;
  import mrc_regs_pkg::*;

  // The word at an address: the bits that it has (none if it is not there), and their values.
  typedef struct packed {
    logic [31:0] mask;
    logic [31:0] value;
  } word_t;

  function automatic word_t read_sizes(sizes_t r, address_t address);
    case (address)
      'h000: return {32'hffff, 32'(r.beat_bytes)};
      'h004: return {32'hffff, 32'(r.planes)};
      'h008: return {32'hffff, 32'(r.qps)};
      'h00c: return {32'hffff, 32'(r.window)};
      'h010: return {32'hffff, 32'(r.profiles)};
      'h014: return {32'hffff, 32'(r.evs)};
      'h018: return {32'hffff, 32'(r.sends)};
      'h01c: return {32'hffff, 32'(r.receives)};
      'h020: return {32'hffff, 32'(r.immediates)};
      'h024: return {32'hffff, 32'(r.regions)};
      'h028: return {32'hffff, 32'(r.reads)};
      'h02c: return {32'hffffffff, 32'(r.staging_bytes)};
      'h030: return {32'hffffffff, 32'(r.rx_bytes)};
      'h034: return {32'hffffffff, 32'(r.records)};
      default: return '0;
    endcase
  endfunction

  function automatic word_t read_status(status_t r, address_t address);
    case (address)
      'h080: return {32'hffffffff, 32'(r.now)};
      'h084: return {32'hffff, 32'(r.qp_limit)};
      'h088: return {32'h7, 32'(r.command_status)};
      'h08c: return {32'h7, 32'(r.qp_state)};
      'h090: return {32'h3, 32'(r.ev_state)};
      'h094: return {32'h3f, 32'(r.ev_score)};
      default: return '0;
    endcase
  endfunction

  function automatic word_t read_settings(settings_t r, address_t address);
    case (address)
      'h100: return {32'h1, 32'(r.enable)};
      'h104: return {32'hfff, 32'(r.cycles_per_tick)};
      'h108: return {32'hff, 32'(r.plane_credits)};
      'h10c: return {32'hffffff, 32'(r.qpn_base)};
      'h110: return {32'hffffffff, 32'(r.mac[31:0])};
      'h114: return {32'hffff, 32'(r.mac[47:32])};
      'h118: return {32'hffffffff, 32'(r.ipv4)};
      'h11c: return {32'hffffffff, 32'(r.ipv6[31:0])};
      'h120: return {32'hffffffff, 32'(r.ipv6[63:32])};
      'h124: return {32'hffffffff, 32'(r.ipv6[95:64])};
      'h128: return {32'hffffffff, 32'(r.ipv6[127:96])};
      'h12c: return {32'hffff, 32'(r.udp_port)};
      'h130: return {32'hff, 32'(r.hop_limit)};
      'h134: return {32'h1ffff, 32'(r.control_pkey)};
      'h138: return {32'h1, 32'(r.entropy_swap)};
      'h13c: return {32'h1, 32'(r.nack_beyond_window)};
      'h140: return {32'h3f, 32'(r.dscp_no_trim)};
      'h144: return {32'h3f, 32'(r.dscp_trimmable)};
      'h148: return {32'h3f, 32'(r.dscp_retx)};
      'h14c: return {32'h3f, 32'(r.dscp_trimmed)};
      'h150: return {32'h3f, 32'(r.dscp_trimmed_lasthop)};
      'h154: return {32'h3f, 32'(r.dscp_control)};
      'h158: return {32'hfffffff, 32'(r.port_status_period)};
      'h15c: return {32'h1, 32'(r.ports_from_zero)};
      'h160: return {32'h1, 32'(r.endpoint_service_time)};
      default: return '0;
    endcase
  endfunction

  function automatic settings_t write_settings(settings_t old, address_t address,
      logic [31:0] value);
    settings_t r = old;
    case (address)
      'h100: r.enable = value[0:0];
      'h104: r.cycles_per_tick = value[11:0];
      'h108: r.plane_credits = value[7:0];
      'h10c: r.qpn_base = value[23:0];
      'h110: r.mac[31:0] = value[31:0];
      'h114: r.mac[47:32] = value[15:0];
      'h118: r.ipv4 = value[31:0];
      'h11c: r.ipv6[31:0] = value[31:0];
      'h120: r.ipv6[63:32] = value[31:0];
      'h124: r.ipv6[95:64] = value[31:0];
      'h128: r.ipv6[127:96] = value[31:0];
      'h12c: r.udp_port = value[15:0];
      'h130: r.hop_limit = value[7:0];
      'h134: r.control_pkey = value[16:0];
      'h138: r.entropy_swap = value[0:0];
      'h13c: r.nack_beyond_window = value[0:0];
      'h140: r.dscp_no_trim = value[5:0];
      'h144: r.dscp_trimmable = value[5:0];
      'h148: r.dscp_retx = value[5:0];
      'h14c: r.dscp_trimmed = value[5:0];
      'h150: r.dscp_trimmed_lasthop = value[5:0];
      'h154: r.dscp_control = value[5:0];
      'h158: r.port_status_period = value[27:0];
      'h15c: r.ports_from_zero = value[0:0];
      'h160: r.endpoint_service_time = value[0:0];
      default: ;
    endcase
    return r;
  endfunction

  function automatic word_t read_operands(operands_t r, address_t address);
    case (address)
      'h200: return {32'hff, 32'(r.qp_profile)};
      'h204: return {32'hffffffff, 32'(r.qp_seed)};
      'h208: return {32'h3, 32'(r.qp_spray_mode)};
      'h20c: return {32'h1ff, 32'(r.qp_min_active)};
      'h210: return {32'hfffffff, 32'(r.qp_probe_period)};
      'h214: return {32'h1, 32'(r.qp_ev_events)};
      'h218: return {32'h3f, 32'(r.qp_active_rows)};
      'h21c: return {32'hfffff, 32'(r.qp_scout_period)};
      'h220: return {32'hffff, 32'(r.qp_domain)};
      'h280: return {32'hffffff, 32'(r.qp_peer_qpn)};
      'h284: return {32'hffffffff, 32'(r.qp_peer_mac[31:0])};
      'h288: return {32'hffff, 32'(r.qp_peer_mac[47:32])};
      'h28c: return {32'hffffffff, 32'(r.qp_peer_ip[31:0])};
      'h290: return {32'hffffffff, 32'(r.qp_peer_ip[63:32])};
      'h294: return {32'hffffffff, 32'(r.qp_peer_ip[95:64])};
      'h298: return {32'hffffffff, 32'(r.qp_peer_ip[127:96])};
      'h29c: return {32'h7, 32'(r.qp_envelope)};
      'h2a0: return {32'hffffffff, 32'(r.qp_usid_template[31:0])};
      'h2a4: return {32'hffffffff, 32'(r.qp_usid_template[63:32])};
      'h2a8: return {32'hffffffff, 32'(r.qp_usid_template[95:64])};
      'h2ac: return {32'hffffffff, 32'(r.qp_usid_template[127:96])};
      'h2b0: return {32'hffffffff, 32'(r.qp_segment_template[31:0])};
      'h2b4: return {32'hffffffff, 32'(r.qp_segment_template[63:32])};
      'h2b8: return {32'hffffffff, 32'(r.qp_segment_template[95:64])};
      'h2bc: return {32'hffffffff, 32'(r.qp_segment_template[127:96])};
      'h2c0: return {32'hffff, 32'(r.qp_pkey)};
      'h2c4: return {32'h7, 32'(r.qp_pmtu)};
      'h2c8: return {32'h1, 32'(r.qp_timestamps)};
      'h2cc: return {32'h1, 32'(r.qp_dynamic_mpr)};
      'h2d0: return {32'h1, 32'(r.qp_peer_trim_nack)};
      'h2d4: return {32'hffffff, 32'(r.qp_rq_psn)};
      'h2d8: return {32'hffffff, 32'(r.qp_rq_msn)};
      'h2dc: return {32'hff, 32'(r.qp_mpr_dest)};
      'h2e0: return {32'hff, 32'(r.qp_max_wimm_dest)};
      'h2e4: return {32'hffffff, 32'(r.qp_sack_threshold)};
      'h2e8: return {32'h1, 32'(r.qp_trim_nack)};
      'h2ec: return {32'h1, 32'(r.qp_service_time)};
      'h2f0: return {32'h7f, 32'(r.qp_penalty)};
      'h2f4: return {32'h1, 32'(r.qp_auto_penalty)};
      'h2f8: return {32'h1, 32'(r.qp_restore_cwnd)};
      'h2fc: return {32'h3, 32'(r.qp_busy)};
      'h300: return {32'hffff, 32'(r.qp_udp_port)};
      'h304: return {32'hffff, 32'(r.qp_control_pkey)};
      'h308: return {32'h3, 32'(r.qp_entropy_order)};
      'h30c: return {32'h3, 32'(r.qp_port_numbering)};
      'h380: return {32'hffffff, 32'(r.qp_sq_psn)};
      'h384: return {32'hffff, 32'(r.qp_sq_msn)};
      'h388: return {32'hffff, 32'(r.qp_sq_rqmsn)};
      'h38c: return {32'hff, 32'(r.qp_mpr)};
      'h390: return {32'hff, 32'(r.qp_max_wimm)};
      'h394: return {32'h1f, 32'(r.qp_timeout)};
      'h398: return {32'h7, 32'(r.qp_linear_retries)};
      'h39c: return {32'h1f, 32'(r.qp_exponential_retries)};
      'h3a0: return {32'hffffff, 32'(r.qp_fast_loss_age)};
      'h3a4: return {32'hfff, 32'(r.qp_fast_loss_gap)};
      'h3a8: return {32'hffffff, 32'(r.qp_cwnd)};
      'h3ac: return {32'h1, 32'(r.qp_nscc)};
      'h3b0: return {32'hffffff, 32'(r.qp_peer_sack_threshold)};
      'h3b4: return {32'h1, 32'(r.qp_peer_service_time)};
      'h400: return {32'hfff, 32'(r.cc_base_rtt)};
      'h404: return {32'hfff, 32'(r.cc_target)};
      'h408: return {32'hfffff, 32'(r.cc_window_per_tick)};
      'h40c: return {32'hffffff, 32'(r.cc_alpha)};
      'h410: return {32'hfffff, 32'(r.cc_fi)};
      'h414: return {32'hffff, 32'(r.cc_fi_scale)};
      'h418: return {32'hff, 32'(r.cc_fast_delay)};
      'h41c: return {32'hffff, 32'(r.cc_eta)};
      'h420: return {32'hff, 32'(r.cc_gamma)};
      'h424: return {32'hff, 32'(r.cc_max_md_jump)};
      'h428: return {32'h7, 32'(r.cc_average_shift)};
      'h42c: return {32'hffffff, 32'(r.cc_adjust_bytes)};
      'h430: return {32'hfff, 32'(r.cc_adjust_period)};
      'h434: return {32'h1, 32'(r.cc_qa_enable)};
      'h438: return {32'h7, 32'(r.cc_qa_gate)};
      'h43c: return {32'h7fff, 32'(r.cc_qa_threshold)};
      'h480: return {32'h1ff, 32'(r.profile_evs)};
      'h484: return {32'h1ff, 32'(r.ev_index)};
      'h488: return {32'hffff, 32'(r.ev_udp_port)};
      'h48c: return {32'hffff, 32'(r.ev_flow_label)};
      'h490: return {32'hffffffff, 32'(r.ev_usid[31:0])};
      'h494: return {32'hffffffff, 32'(r.ev_usid[63:32])};
      'h498: return {32'hffffffff, 32'(r.ev_usid[95:64])};
      'h49c: return {32'hffffffff, 32'(r.ev_usid[127:96])};
      'h4a0: return {32'hffffffff, 32'(r.ev_segment[31:0])};
      'h4a4: return {32'hffffffff, 32'(r.ev_segment[63:32])};
      'h4a8: return {32'hffffffff, 32'(r.ev_segment[95:64])};
      'h4ac: return {32'hffffffff, 32'(r.ev_segment[127:96])};
      'h4b0: return {32'h3, 32'(r.field_target)};
      'h4b4: return {32'h3, 32'(r.field_source)};
      'h4b8: return {32'h7f, 32'(r.field_shift)};
      'h4bc: return {32'h1f, 32'(r.field_width)};
      'h4c0: return {32'hffff, 32'(r.field_min)};
      'h4c4: return {32'hffff, 32'(r.field_max)};
      'h4c8: return {32'hff, 32'(r.denied_ports)};
      'h4cc: return {32'hffff, 32'(r.endpoint_id)};
      'h4d0: return {32'hffffffff, 32'(r.port_mac[31:0])};
      'h4d4: return {32'hffff, 32'(r.port_mac[47:32])};
      'h4d8: return {32'hffffffff, 32'(r.port_next_hop[31:0])};
      'h4dc: return {32'hffff, 32'(r.port_next_hop[47:32])};
      'h500: return {32'hffffffff, 32'(r.region_key)};
      'h504: return {32'hffffffff, 32'(r.region_base[31:0])};
      'h508: return {32'hffffffff, 32'(r.region_base[63:32])};
      'h50c: return {32'hffffffff, 32'(r.region_length[31:0])};
      'h510: return {32'hffff, 32'(r.region_length[47:32])};
      'h514: return {32'h1, 32'(r.region_remote_write)};
      'h518: return {32'hffff, 32'(r.region_domain)};
      default: return '0;
    endcase
  endfunction

  function automatic operands_t write_operands(operands_t old, address_t address,
      logic [31:0] value);
    operands_t r = old;
    case (address)
      'h200: r.qp_profile = value[7:0];
      'h204: r.qp_seed = value[31:0];
      'h208: r.qp_spray_mode = value[1:0];
      'h20c: r.qp_min_active = value[8:0];
      'h210: r.qp_probe_period = value[27:0];
      'h214: r.qp_ev_events = value[0:0];
      'h218: r.qp_active_rows = value[5:0];
      'h21c: r.qp_scout_period = value[19:0];
      'h220: r.qp_domain = value[15:0];
      'h280: r.qp_peer_qpn = value[23:0];
      'h284: r.qp_peer_mac[31:0] = value[31:0];
      'h288: r.qp_peer_mac[47:32] = value[15:0];
      'h28c: r.qp_peer_ip[31:0] = value[31:0];
      'h290: r.qp_peer_ip[63:32] = value[31:0];
      'h294: r.qp_peer_ip[95:64] = value[31:0];
      'h298: r.qp_peer_ip[127:96] = value[31:0];
      'h29c: r.qp_envelope = value[2:0];
      'h2a0: r.qp_usid_template[31:0] = value[31:0];
      'h2a4: r.qp_usid_template[63:32] = value[31:0];
      'h2a8: r.qp_usid_template[95:64] = value[31:0];
      'h2ac: r.qp_usid_template[127:96] = value[31:0];
      'h2b0: r.qp_segment_template[31:0] = value[31:0];
      'h2b4: r.qp_segment_template[63:32] = value[31:0];
      'h2b8: r.qp_segment_template[95:64] = value[31:0];
      'h2bc: r.qp_segment_template[127:96] = value[31:0];
      'h2c0: r.qp_pkey = value[15:0];
      'h2c4: r.qp_pmtu = value[2:0];
      'h2c8: r.qp_timestamps = value[0:0];
      'h2cc: r.qp_dynamic_mpr = value[0:0];
      'h2d0: r.qp_peer_trim_nack = value[0:0];
      'h2d4: r.qp_rq_psn = value[23:0];
      'h2d8: r.qp_rq_msn = value[23:0];
      'h2dc: r.qp_mpr_dest = value[7:0];
      'h2e0: r.qp_max_wimm_dest = value[7:0];
      'h2e4: r.qp_sack_threshold = value[23:0];
      'h2e8: r.qp_trim_nack = value[0:0];
      'h2ec: r.qp_service_time = value[0:0];
      'h2f0: r.qp_penalty = value[6:0];
      'h2f4: r.qp_auto_penalty = value[0:0];
      'h2f8: r.qp_restore_cwnd = value[0:0];
      'h2fc: r.qp_busy = value[1:0];
      'h300: r.qp_udp_port = value[15:0];
      'h304: r.qp_control_pkey = value[15:0];
      'h308: r.qp_entropy_order = value[1:0];
      'h30c: r.qp_port_numbering = value[1:0];
      'h380: r.qp_sq_psn = value[23:0];
      'h384: r.qp_sq_msn = value[15:0];
      'h388: r.qp_sq_rqmsn = value[15:0];
      'h38c: r.qp_mpr = value[7:0];
      'h390: r.qp_max_wimm = value[7:0];
      'h394: r.qp_timeout = value[4:0];
      'h398: r.qp_linear_retries = value[2:0];
      'h39c: r.qp_exponential_retries = value[4:0];
      'h3a0: r.qp_fast_loss_age = value[23:0];
      'h3a4: r.qp_fast_loss_gap = value[11:0];
      'h3a8: r.qp_cwnd = value[23:0];
      'h3ac: r.qp_nscc = value[0:0];
      'h3b0: r.qp_peer_sack_threshold = value[23:0];
      'h3b4: r.qp_peer_service_time = value[0:0];
      'h400: r.cc_base_rtt = value[11:0];
      'h404: r.cc_target = value[11:0];
      'h408: r.cc_window_per_tick = value[19:0];
      'h40c: r.cc_alpha = value[23:0];
      'h410: r.cc_fi = value[19:0];
      'h414: r.cc_fi_scale = value[15:0];
      'h418: r.cc_fast_delay = value[7:0];
      'h41c: r.cc_eta = value[15:0];
      'h420: r.cc_gamma = value[7:0];
      'h424: r.cc_max_md_jump = value[7:0];
      'h428: r.cc_average_shift = value[2:0];
      'h42c: r.cc_adjust_bytes = value[23:0];
      'h430: r.cc_adjust_period = value[11:0];
      'h434: r.cc_qa_enable = value[0:0];
      'h438: r.cc_qa_gate = value[2:0];
      'h43c: r.cc_qa_threshold = value[14:0];
      'h480: r.profile_evs = value[8:0];
      'h484: r.ev_index = value[8:0];
      'h488: r.ev_udp_port = value[15:0];
      'h48c: r.ev_flow_label = value[15:0];
      'h490: r.ev_usid[31:0] = value[31:0];
      'h494: r.ev_usid[63:32] = value[31:0];
      'h498: r.ev_usid[95:64] = value[31:0];
      'h49c: r.ev_usid[127:96] = value[31:0];
      'h4a0: r.ev_segment[31:0] = value[31:0];
      'h4a4: r.ev_segment[63:32] = value[31:0];
      'h4a8: r.ev_segment[95:64] = value[31:0];
      'h4ac: r.ev_segment[127:96] = value[31:0];
      'h4b0: r.field_target = value[1:0];
      'h4b4: r.field_source = value[1:0];
      'h4b8: r.field_shift = value[6:0];
      'h4bc: r.field_width = value[4:0];
      'h4c0: r.field_min = value[15:0];
      'h4c4: r.field_max = value[15:0];
      'h4c8: r.denied_ports = value[7:0];
      'h4cc: r.endpoint_id = value[15:0];
      'h4d0: r.port_mac[31:0] = value[31:0];
      'h4d4: r.port_mac[47:32] = value[15:0];
      'h4d8: r.port_next_hop[31:0] = value[31:0];
      'h4dc: r.port_next_hop[47:32] = value[15:0];
      'h500: r.region_key = value[31:0];
      'h504: r.region_base[31:0] = value[31:0];
      'h508: r.region_base[63:32] = value[31:0];
      'h50c: r.region_length[31:0] = value[31:0];
      'h510: r.region_length[47:32] = value[15:0];
      'h514: r.region_remote_write = value[0:0];
      'h518: r.region_domain = value[15:0];
      default: ;
    endcase
    return r;
  endfunction

endpackage
