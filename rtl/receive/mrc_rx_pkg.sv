// Header layouts, first byte in the top bits, and what the parser's stages hand to each other.
package mrc_rx_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  localparam int MaxFrameBytes = 4608;

  localparam logic [15:0] EtherTypeIpv4 = 16'h0800;
  localparam logic [15:0] EtherTypeIpv6 = 16'h86dd;
  localparam logic [7:0] ProtocolIpv4 = 8'd4;
  localparam logic [7:0] ProtocolUdp = 8'd17;
  localparam logic [7:0] ProtocolIpv6 = 8'd41;
  localparam logic [7:0] ProtocolRouting = 8'd43;
  localparam logic [7:0] RoutingTypeSrh = 8'd4;
  localparam logic [1:0] EcnCongested = 2'd3;
  localparam logic [3:0] FtypeTimestamp = 4'd1;
  localparam qpn_t EndpointQpn = 24'd2;
  localparam logic [1:0] EndpointOpEvProbe = 2'd1;  // The highest defined op.

  // A byte offset in a frame, wide enough for any end that an IP header can claim.
  typedef logic [16:0] position_t;

  // ---- Headers ----

  typedef struct packed {
    logic [3:0] version;
    logic [3:0] ihl;
    logic [5:0] dscp;
    logic [1:0] ecn;
    logic [15:0] total_length;
    logic [17:0] id_and_flags;
    logic more_fragments;
    logic [12:0] fragment_offset;
    logic [7:0] ttl;
    logic [7:0] protocol;
    logic [15:0] checksum;
    logic [31:0] source;
    logic [31:0] destination;
  } ipv4_t;

  typedef struct packed {
    logic [3:0] version;
    logic [5:0] dscp;
    logic [1:0] ecn;
    logic [19:0] flow_label;
    logic [15:0] payload_length;
    logic [7:0] next_header;
    logic [7:0] hop_limit;
    logic [127:0] source;
    logic [127:0] destination;
  } ipv6_t;

  typedef struct packed {
    logic [7:0]  next_header;
    logic [7:0]  length;  // In units of 8 bytes, less the first.
    logic [7:0]  routing_type;
    logic [7:0]  segments_left;
    logic [7:0]  last_entry;
    logic [23:0] flags_and_tag;
  } srh_t;

  typedef struct packed {
    logic [15:0] source_port;
    logic [15:0] destination_port;
    logic [15:0] length;
    logic [15:0] checksum;
  } udp_t;

  typedef struct packed {
    logic [7:0] opcode;
    logic solicited;
    logic migration;
    logic [1:0] pad;
    logic [3:0] tver;
    logic [15:0] pkey;
    logic [7:0] reserved0;
    qpn_t dqp;
    logic ack_request;
    logic reserved1;
    logic rtx;
    logic ts;
    logic [3:0] reserved2;
    psn_t psn;
  } bth_t;

  // A TSETH, which is also the last word of a PETH and of an ERTH.
  typedef struct packed {
    logic [15:0] timestamp;
    logic tsr;
    logic [10:0] reserved;
    logic [3:0] ftype;
  } tseth_t;

  typedef struct packed {
    logic [63:0] va;
    logic [31:0] rkey;
    logic [31:0] dmalen;
    logic [31:0] immediate;  // The ImmDt that may follow.
  } reth_t;

  typedef struct packed {
    logic [31:0] reserved0;
    logic [15:0] probe_id;
    logic [47:0] reserved1;
    tseth_t time_word;
  } peth_t;

  // A SETH, with the congestion state that follows it.
  typedef struct packed {
    logic [8:0] reserved0;
    logic [1:0] m;
    logic [2:0] reserved1;
    logic pr;
    logic reserved2;
    logic [15:0] ack_psn_offset;
    entropy_t entropy;
    logic [39:0] pdcids;
    psn_t cack_psn;
    logic [7:0] cc_type;
    logic [7:0] mpr;
    logic [15:0] sack_offset;
    logic [63:0] bitmap;
    logic [15:0] timestamp;
    logic reserved3;
    logic [14:0] ooo_count;
    logic restore;
    logic [6:0] penalty;
    logic [23:0] rcvd_bytes;
  } seth_t;

  typedef struct packed {
    logic [15:0] reserved;
    logic [7:0] reason;
    logic [7:0] vendor_info;
    entropy_t entropy;
    logic [39:0] pdcids;
    psn_t nack_psn;
    logic [15:0] cc_type;
    logic [15:0] timestamp;
  } neth_t;

  typedef struct packed {
    logic [13:0] reserved0;
    logic [1:0] op;
    logic [15:0] reserved1;
    logic [31:0] port_mask;
    logic [31:0] reserved2;
    tseth_t time_word;
  } erth_t;

  typedef struct packed {
    logic [11:0] reserved0;
    logic [1:0] op;
    logic [209:0] reserved1;
    logic [15:0] timestamp;
    logic [47:0] reserved2;
  } eeth_t;

  // The longest run of headers after a BTH is a SACK's.
  localparam int ExtensionBits = $bits(seth_t);

  typedef struct packed {
    udp_t udp;
    bth_t bth;
    logic [ExtensionBits-1:0] extension;
  } transport_t;

  // The inner IP header and all the headers that can follow it.
  localparam int InnerBits = $bits(ipv6_t) + $bits(transport_t);

  // ---- Between the stages ----

  // What a frame's first beat tells. The inner IP header starts 6 bytes into an 8-byte *chunk*.
  typedef struct packed {
    logic enabled;
    logic [47:0] source_mac;
    logic known;  // The frame has an MRC envelope, as far as the inner IP header.
    logic inner_ipv4;
    logic [8:0] inner_chunk;
    logic has_outer;
    logic has_segments_left;
    logic [5:0] outer_dscp;
    logic [1:0] outer_ecn;
    logic [15:0] outer_payload_length;
  } envelope_t;

  // Where a beat stands in its frame.
  typedef struct packed {
    logic last;
    words_t index;  // Stops rising at the first beat past the longest frame.
    logic [7:0] bytes;  // The fields from here on are for a last beat.
    plane_t plane;
    logic bad;
  } beat_t;

  // A parsed frame, with the verdict that its own bytes allow.
  typedef struct packed {
    rx_verdict_e verdict;
    qpn_t qpn;
    logic icrc_ok;
    request_t request;  // The BTH fields and `trimmed` are filled in for any frame.
    control_t control;
    endpoint_t endpoint;  // Its addresses, ports and flow label are filled in for any frame.
  } parsed_t;

  // How a frame's source compares with the peer of the slot that it names.
  typedef struct packed {
    logic connected;
    logic is_source;
    logic entropy_swap;
    generation_t generation;
  } peer_match_t;

  // Whether a frame with this verdict was read as far as its BTH.
  function automatic logic has_bth(rx_verdict_e verdict);
    return !(verdict inside {
        RxVerdictDisabled, RxVerdictBadFrame, RxVerdictOversize, RxVerdictNotMrc});
  endfunction

  function automatic logic is_write(logic [7:0] opcode);
    return opcode inside {[OpWriteFirst : OpWriteOnlyImm]};
  endfunction

  // Whether an opcode is neither of another service, nor RC's response to a Read or an Atomic.
  function automatic logic is_for_mrc(logic [7:0] opcode);
    return opcode[7:5] == 3'b110 && !(opcode[4:0] inside {[5'h0D : 5'h10], 5'h12});
  endfunction

  // Whether an address is not unspecified, multicast or broadcast. IPv4 is in the low 32 bits.
  function automatic logic is_unicast(logic is_ipv4, logic [127:0] address);
    if (address == '0) return 1'b0;
    return is_ipv4 ? address[31:28] != 4'hE && address[31:0] != '1 : address[127:120] != 8'hFF;
  endfunction

  // The sum of a header's 16-bit words, with its carries not yet folded in.
  function automatic logic [19:0] sum_of(ipv4_t header);
    logic [19:0] sum = '0;
    for (int i = 0; i < $bits(ipv4_t) / 16; i++) sum += 20'(header[16*i+:16]);
    return sum;
  endfunction

  function automatic logic is_endpoint(logic [7:0] opcode);
    return opcode == OpEndpointRequest || opcode == OpEndpointResponse;
  endfunction

  function automatic logic has_immediate(logic [7:0] opcode);
    return opcode == OpWriteLastImm || opcode == OpWriteOnlyImm;
  endfunction

  // The bytes of headers between the BTH and the payload or iCRC.
  function automatic logic [5:0] extension_bytes(logic [7:0] opcode, logic ts);
    if (is_write(opcode)) return 6'd20 + (ts ? 6'd4 : 6'd0) + (has_immediate(opcode) ? 6'd4 : 6'd0);
    case (opcode)
      OpAck: return 6'd4;
      OpEndpointRequest, OpProbe: return 6'd16;
      OpNack: return 6'd20;
      OpEndpointResponse, OpSack: return 6'd36;
      default: return 6'd0;
    endcase
  endfunction

  // Turns 8 lanes of a beat into wire order.
  function automatic logic [63:0] big_endian(logic [63:0] lanes);
    return {
      lanes[7:0], lanes[15:8], lanes[23:16], lanes[31:24],
      lanes[39:32], lanes[47:40], lanes[55:48], lanes[63:56]
    };
  endfunction

endpackage
