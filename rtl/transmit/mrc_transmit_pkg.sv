// The layout of the frames that the NIC sends.
//
// Ethernet has 14 bytes, and all that follows it is a multiple of 4. So the framer sets a frame's
// first 2 bytes, its *lead*, aside, and builds the rest, its *body*, out of 4-byte *quads*. No
// header, payload or iCRC then starts inside a quad.
package mrc_transmit_pkg;
  import mrc_codes_pkg::*;
  import mrc_pkg::*;

  typedef logic [10:0] quads_t;

  localparam quads_t EthernetQuads = 3;  // Without the lead.
  localparam quads_t Ipv4Quads = 5;
  localparam quads_t Ipv6Quads = 10;
  localparam quads_t SrhQuads = 6;
  localparam quads_t UdpQuads = 2;
  localparam quads_t BthQuads = 3;
  localparam quads_t MostExtensionQuads = 9;  // The headers after a SACK's BTH.

  // The headers from the inner IP header on, with the first byte at the top and zeros after them.
  localparam quads_t MostInnerQuads = Ipv6Quads + UdpQuads + BthQuads + MostExtensionQuads;
  typedef logic [32*MostInnerQuads-1:0] inner_headers_t;

  // The *head* of a body holds any headers, and is a whole number of beats of either width. Its
  // first byte is at the bottom, as in a beat.
  localparam int HeadBytes = 256;
  typedef logic [8*HeadBytes-1:0] head_t;

  // Where a beat stands in its frame.
  typedef struct packed {
    logic [6:0] index;
    logic last;
    logic has_icrc;
    logic [4:0] icrc_lane;  // In quads.
    envelope_e envelope;
    plane_t plane;
    logic [15:0] lead;  // In lane order.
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
  function automatic quads_t udp_offset(envelope_e envelope);
    case (envelope)
      EnvelopeIpv4: return EthernetQuads + Ipv4Quads;
      EnvelopeIpv6: return EthernetQuads + Ipv6Quads;
      EnvelopeSrv6: return EthernetQuads + Ipv6Quads + Ipv6Quads;
      default: return EthernetQuads + Ipv6Quads + SrhQuads + Ipv6Quads;
    endcase
  endfunction

  // The headers between the BTH and the payload (MRC Table 6-2).
  function automatic quads_t extension_quads(logic [7:0] opcode, logic timestamps);
    case (opcode)
      OpAck: return 1;
      OpProbe, OpEndpointRequest: return 4;
      OpNack: return 5;
      OpSack, OpEndpointResponse: return MostExtensionQuads;
      default: begin
        if (timestamps && has_immediate(opcode)) return 7;
        return timestamps || has_immediate(opcode) ? 6 : 5;
      end
    endcase
  endfunction

  function automatic logic [31:0] swap_bytes(logic [31:0] quad);
    return {quad[7:0], quad[15:8], quad[23:16], quad[31:24]};
  endfunction

endpackage
