// Generated from the TOML in rtl/registers by `make registers`. Do not edit.

package mrc_regs_pkg;

  typedef logic [11:0] address_t;

  localparam address_t CommandAddress = 'h0c0;
  localparam address_t RxVerdictCounters = 'h800;
  localparam int RxVerdictCount = 16;
  localparam address_t RequestVerdictCounters = 'h880;
  localparam int RequestVerdictCount = 11;
  localparam address_t ReplyActionCounters = 'h900;
  localparam int ReplyActionCount = 3;
  localparam address_t StubReasonCounters = 'h980;
  localparam int StubReasonCount = 6;
  localparam address_t RequesterActionCounters = 'ha00;
  localparam int RequesterActionCount = 16;
  localparam address_t NackVerdictCounters = 'ha80;
  localparam int NackVerdictCount = 7;
  localparam address_t SprayActionCounters = 'hb00;
  localparam int SprayActionCount = 7;
  localparam address_t ScoreActionCounters = 'hb80;
  localparam int ScoreActionCount = 8;
  localparam address_t CongestionActionCounters = 'hc00;
  localparam int CongestionActionCount = 9;
  localparam address_t EndpointActionCounters = 'hc80;
  localparam int EndpointActionCount = 6;

  typedef struct packed {
    logic [15:0] beat_bytes;
    logic [15:0] planes;
    logic [15:0] qps;
    logic [15:0] window;
    logic [15:0] profiles;
    logic [15:0] evs;
    logic [15:0] sends;
    logic [15:0] receives;
    logic [15:0] immediates;
    logic [15:0] regions;
    logic [15:0] reads;
    logic [31:0] staging_bytes;
    logic [31:0] rx_bytes;
    logic [31:0] records;
  } sizes_t;

  typedef struct packed {
    logic [31:0] now;
    logic [15:0] qp_limit;
    logic [2:0] command_status;
    logic [2:0] qp_state;
    logic [1:0] ev_state;
    logic [5:0] ev_score;
  } status_t;

  typedef struct packed {
    logic enable;
    logic [11:0] cycles_per_tick;
    logic [7:0] plane_credits;
    logic [23:0] qpn_base;
    logic [47:0] mac;
    logic [31:0] ipv4;
    logic [127:0] ipv6;
    logic [15:0] udp_port;
    logic [7:0] hop_limit;
    logic [16:0] control_pkey;
    logic entropy_swap;
    logic nack_beyond_window;
    logic [5:0] dscp_no_trim;
    logic [5:0] dscp_trimmable;
    logic [5:0] dscp_retx;
    logic [5:0] dscp_trimmed;
    logic [5:0] dscp_trimmed_lasthop;
    logic [5:0] dscp_control;
    logic [27:0] port_status_period;
    logic ports_from_zero;
    logic endpoint_service_time;
    logic [5:0] packet_interval;
  } settings_t;

  localparam settings_t SettingsReset = '{
    cycles_per_tick: 12'd128,
    plane_credits: 8'd4,
    qpn_base: 24'd256,
    udp_port: 16'd4791,
    hop_limit: 8'd64,
    control_pkey: 17'd65536,
    dscp_no_trim: 6'd24,
    dscp_trimmable: 6'd26,
    dscp_retx: 6'd34,
    dscp_trimmed: 6'd47,
    dscp_trimmed_lasthop: 6'd51,
    dscp_control: 6'd48,
    packet_interval: 6'd9,
    default: '0
  };

  typedef struct packed {
    logic [7:0] qp_profile;
    logic [31:0] qp_seed;
    logic [1:0] qp_spray_mode;
    logic [8:0] qp_min_active;
    logic [27:0] qp_probe_period;
    logic qp_ev_events;
    logic [5:0] qp_active_rows;
    logic [19:0] qp_scout_period;
    logic [15:0] qp_domain;
    logic [23:0] qp_peer_qpn;
    logic [47:0] qp_peer_mac;
    logic [127:0] qp_peer_ip;
    logic [2:0] qp_envelope;
    logic [127:0] qp_usid_template;
    logic [127:0] qp_segment_template;
    logic [15:0] qp_pkey;
    logic [2:0] qp_pmtu;
    logic qp_timestamps;
    logic qp_dynamic_mpr;
    logic qp_peer_trim_nack;
    logic [23:0] qp_rq_psn;
    logic [23:0] qp_rq_msn;
    logic [7:0] qp_mpr_dest;
    logic [7:0] qp_max_wimm_dest;
    logic [23:0] qp_sack_threshold;
    logic qp_trim_nack;
    logic qp_service_time;
    logic [6:0] qp_penalty;
    logic qp_auto_penalty;
    logic qp_restore_cwnd;
    logic [1:0] qp_busy;
    logic [15:0] qp_udp_port;
    logic [15:0] qp_control_pkey;
    logic [1:0] qp_entropy_order;
    logic [1:0] qp_port_numbering;
    logic [23:0] qp_sq_psn;
    logic [15:0] qp_sq_msn;
    logic [15:0] qp_sq_rqmsn;
    logic [7:0] qp_mpr;
    logic [7:0] qp_max_wimm;
    logic [4:0] qp_timeout;
    logic [2:0] qp_linear_retries;
    logic [4:0] qp_exponential_retries;
    logic [23:0] qp_fast_loss_age;
    logic [11:0] qp_fast_loss_gap;
    logic [23:0] qp_cwnd;
    logic qp_nscc;
    logic [23:0] qp_peer_sack_threshold;
    logic qp_peer_service_time;
    logic [11:0] cc_base_rtt;
    logic [11:0] cc_target;
    logic [19:0] cc_window_per_tick;
    logic [23:0] cc_alpha;
    logic [19:0] cc_fi;
    logic [15:0] cc_fi_scale;
    logic [7:0] cc_fast_delay;
    logic [15:0] cc_eta;
    logic [7:0] cc_gamma;
    logic [7:0] cc_max_md_jump;
    logic [2:0] cc_average_shift;
    logic [23:0] cc_adjust_bytes;
    logic [11:0] cc_adjust_period;
    logic cc_qa_enable;
    logic [2:0] cc_qa_gate;
    logic [14:0] cc_qa_threshold;
    logic [23:0] cc_max_wnd;
    logic [8:0] profile_evs;
    logic [8:0] ev_index;
    logic [15:0] ev_udp_port;
    logic [15:0] ev_flow_label;
    logic [127:0] ev_usid;
    logic [127:0] ev_segment;
    logic [1:0] field_target;
    logic [1:0] field_source;
    logic [6:0] field_shift;
    logic [4:0] field_width;
    logic [15:0] field_min;
    logic [15:0] field_max;
    logic [7:0] denied_ports;
    logic [15:0] endpoint_id;
    logic [47:0] port_mac;
    logic [47:0] port_next_hop;
    logic [31:0] region_key;
    logic [63:0] region_base;
    logic [47:0] region_length;
    logic region_remote_write;
    logic [15:0] region_domain;
  } operands_t;

  localparam operands_t OperandsReset = '{
    qp_seed: 32'd1,
    qp_min_active: 9'd16,
    qp_probe_period: 28'd512,
    qp_envelope: 3'd2,
    qp_pkey: 16'd65535,
    qp_pmtu: 3'd5,
    qp_peer_trim_nack: 1'd1,
    qp_rq_msn: 24'd1,
    qp_mpr_dest: 8'd4,
    qp_max_wimm_dest: 8'd32,
    qp_sack_threshold: 24'd16384,
    qp_trim_nack: 1'd1,
    qp_auto_penalty: 1'd1,
    qp_sq_msn: 16'd1,
    qp_sq_rqmsn: 16'd1,
    qp_mpr: 8'd4,
    qp_max_wimm: 8'd32,
    qp_timeout: 5'd8,
    qp_linear_retries: 3'd7,
    qp_exponential_retries: 5'd25,
    qp_fast_loss_age: 24'd16777215,
    qp_fast_loss_gap: 12'd16,
    qp_cwnd: 24'd1200000,
    qp_peer_sack_threshold: 24'd16384,
    cc_base_rtt: 12'd71,
    cc_target: 12'd53,
    cc_window_per_tick: 20'd19200,
    cc_alpha: 24'd276622,
    cc_fi: 20'd126626,
    cc_fi_scale: 16'd6204,
    cc_fast_delay: 8'd8,
    cc_eta: 16'd3799,
    cc_gamma: 8'd205,
    cc_max_md_jump: 8'd128,
    cc_average_shift: 3'd6,
    cc_adjust_bytes: 24'd33440,
    cc_adjust_period: 12'd71,
    cc_qa_enable: 1'd1,
    cc_qa_gate: 3'd4,
    cc_qa_threshold: 15'd32767,
    field_width: 5'd16,
    default: '0
  };

endpackage
