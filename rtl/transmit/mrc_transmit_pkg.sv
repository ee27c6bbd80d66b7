// The layout of the frames that the NIC sends.
//
// Ethernet has 14 bytes, and all that follows it is a multiple of 4. So the framer sets a frame's
// first 2 bytes, its *prefix*, aside, and builds the rest, its *body*, out of 4-byte *dwords*. No
// header, payload or iCRC then starts inside a dword.
package mrc_transmit_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  typedef logic [10:0] dwords_t;

  localparam dwords_t EthernetDwords = 3;  // Without the prefix.
  localparam dwords_t Ipv4Dwords = 5;
  localparam dwords_t Ipv6Dwords = 10;
  localparam dwords_t SrhDwords = 6;
  localparam dwords_t UdpDwords = 2;
  localparam dwords_t BthDwords = 3;
  localparam dwords_t MaxExtensionDwords = 9;  // The headers after a SACK's BTH.

  // The headers from the inner IP header on, with the first byte at the top and zeros after them.
  localparam dwords_t MaxInnerDwords = Ipv6Dwords + UdpDwords + BthDwords + MaxExtensionDwords;
  typedef logic [32*MaxInnerDwords-1:0] inner_headers_t;

  // The *head* of a body holds any headers, and is a whole number of beats of either width. Its
  // first byte is at the bottom, as in a beat.
  localparam int HeadBytes = 256;
  typedef logic [8*HeadBytes-1:0] head_t;

  // Where a beat stands in its frame.
  typedef struct packed {
    logic [6:0] index;
    logic last;
    logic has_icrc;
    logic [4:0] icrc_lane;  // In dwords.
    envelope_e envelope;
    plane_t plane;
    logic [15:0] prefix;  // In lane order.
  } position_t;

  function automatic words_t words_of(bytes_t length, int beat_bytes);
    return words_t'((length + bytes_t'(beat_bytes - 1)) >> $clog2(beat_bytes));
  endfunction

  function automatic logic has_immediate(logic [7:0] opcode);
    return opcode inside {OpWriteLastImm, OpWriteOnlyImm};
  endfunction

  function automatic logic has_srh(envelope_e envelope);
    return envelope inside {EnvelopeSrv6Srh, EnvelopeSrv6SrhCopy};
  endfunction

  // Where the UDP header starts in the body.
  function automatic dwords_t udp_offset(envelope_e envelope);
    case (envelope)
      EnvelopeIpv4: return EthernetDwords + Ipv4Dwords;
      EnvelopeIpv6: return EthernetDwords + Ipv6Dwords;
      EnvelopeSrv6: return EthernetDwords + Ipv6Dwords + Ipv6Dwords;
      default: return EthernetDwords + Ipv6Dwords + SrhDwords + Ipv6Dwords;
    endcase
  endfunction

  // The headers between the BTH and the payload (MRC Table 6-2).
  function automatic dwords_t extension_dwords(logic [7:0] opcode, logic timestamps);
    case (opcode)
      OpAck: return 1;
      OpProbe, OpEndpointRequest: return 4;
      OpNack: return 5;
      OpSack, OpEndpointResponse: return MaxExtensionDwords;
      default: begin
        if (timestamps && has_immediate(opcode)) return 7;
        return timestamps || has_immediate(opcode) ? 6 : 5;
      end
    endcase
  endfunction

  function automatic logic [31:0] swap_bytes(logic [31:0] dword);
    return {dword[7:0], dword[15:8], dword[23:16], dword[31:24]};
  endfunction

endpackage
