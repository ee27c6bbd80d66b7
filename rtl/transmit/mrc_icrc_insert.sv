// Computes the iCRC of each frame's body, and puts it in the dword that was left empty for it.
//
// The remainder is taken over whole beats, with zeros for the bytes that are not covered. Leading
// zeros do not change it. Trailing zeros are divided out, a stage for each bit of their count.
//
// One beat a cycle; latency 7 cycles. The output is combinational.
module mrc_icrc_insert
  import mrc_codes_pkg::*;
  import mrc_transmit_pkg::*;
#(
    parameter int BeatBytes = 128  // Width of every stream.
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                        valid_i,
    input position_t                   position_i,  // Where the beat stands in its frame.
    input logic      [8*BeatBytes-1:0] data_i,      // 0 from the iCRC's dword on.

    output logic                   valid_o,
    output position_t              position_o,
    output logic [8*BeatBytes-1:0] data_o  // With the iCRC in place.
);

  localparam int Lanes = BeatBytes / 4;
  localparam int HeadBeats = HeadBytes / BeatBytes;
  localparam int Divisions = $bits(position_i.icrc_lane);
  localparam int Latency = 2 + Divisions;
  typedef logic [8*BeatBytes-1:0] beat_t;

  // ---- Masks ----

  // What switches may change counts as ones. The first dword is the rightmost.
  localparam logic [127:0] TransportOnes = {32'h000000FF, 32'd0, 32'hFFFF0000, 32'd0};
  localparam logic [159:0] Ipv4Ones = {64'd0, 32'hFFFF00FF, 32'd0, 32'h0000FF00};
  localparam logic [319:0] Ipv6Ones = {256'd0, 32'hFF000000, 32'hFFFFFF0F};
  // A register of ones and the 8 bytes of ones that open an iCRC come to the same as this dword.
  localparam logic [31:0] InitialOnes = '1;
  localparam head_t OnesOverIpv4 = head_t'({TransportOnes, Ipv4Ones, InitialOnes});
  localparam head_t OnesOverIpv6 = head_t'({TransportOnes, Ipv6Ones, InitialOnes});

  typedef logic [$clog2(HeadBeats)-1:0] head_index_t;

  // Beat `beat` of the head, as the iCRC sees it when the inner IP header starts at dword `start`.
  function automatic beat_t masked(beat_t data, head_index_t beat, head_t ones, dwords_t start);
    head_t covered = {$bits(head_t) {1'b1}} << 32 * start;
    head_t placed = ones << 32 * (start - 1);
    return data & covered[8*BeatBytes*beat+:8*BeatBytes] | placed[8*BeatBytes*beat+:8*BeatBytes];
  endfunction

  head_index_t head_index;
  beat_t message;

  assign head_index = head_index_t'(position_i.index);

  always_comb begin
    message = data_i;
    if (valid_i && position_i.index < 7'(HeadBeats)) begin
      case (position_i.envelope)
        EnvelopeIpv4: message = masked(data_i, head_index, OnesOverIpv4, EthernetDwords);
        EnvelopeIpv6: message = masked(data_i, head_index, OnesOverIpv6, EthernetDwords);
        EnvelopeSrv6:
        message = masked(data_i, head_index, OnesOverIpv6, EthernetDwords + Ipv6Dwords);
        default:
        message = masked(data_i, head_index, OnesOverIpv6, EthernetDwords + Ipv6Dwords + SrhDwords);
      endcase
    end
  end

  // ---- The remainder ----

  logic [Latency:1] valid_q;
  logic first_q;
  logic [31:0] beat_crc, beat_crc_q, earlier_crc, remainder_q, remainder_d;
  logic [Divisions-1:0] trailing_d, trailing_q[2];  // Lanes after the iCRC's; 0 in other beats.

  mrc_crc_multiply #(.Width(8 * BeatBytes)) u_beat (
      .enable_i (valid_i),
      .value_i  (message),
      .product_o(beat_crc)
  );

  mrc_crc_multiply #(.Power(8 * BeatBytes)) u_earlier (
      .enable_i (valid_q[1] && !first_q),
      .value_i  (remainder_q),
      .product_o(earlier_crc)
  );

  assign remainder_d = valid_q[1] ? earlier_crc ^ beat_crc_q : remainder_q;
  assign trailing_d = valid_i && position_i.has_icrc ? 5'(Lanes - 1) - position_i.icrc_lane : '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= {valid_q[Latency-1:1], valid_i};
  end

  always_ff @(posedge clk_i) begin
    beat_crc_q <= beat_crc;
    first_q <= position_i.index == '0;
    remainder_q <= remainder_d;
    trailing_q[0] <= trailing_d;
    trailing_q[1] <= trailing_q[0];
  end

  // ---- The correction ----

  // The iCRC's own empty dword stays in: it is the factor x^32 that a CRC calls for.
  logic [31:0] dividend[Divisions+1];
  logic [Divisions-1:0] trailing[Divisions+1];

  assign dividend[0] = remainder_q;
  assign trailing[0] = trailing_q[1];

  for (genvar n = 0; n < Divisions; n++) begin : gen_division
    logic [31:0] quotient, result_q, result_d;
    logic [Divisions-1:0] stage_trailing_q;

    mrc_crc_multiply #(.Power(-(32 << n))) u_divide (
        .enable_i (trailing[n][n]),
        .value_i  (dividend[n]),
        .product_o(quotient)
    );

    assign result_d = trailing[n][n] ? quotient : dividend[n];

    always_ff @(posedge clk_i) begin
      result_q <= result_d;
      stage_trailing_q <= trailing[n];
    end

    assign dividend[n+1] = result_q;
    assign trailing[n+1] = stage_trailing_q;
  end

  // ---- The beats, delayed to match ----

  localparam int DelayDepth = Latency + 1;

  beat_t delayed;
  logic unused_valid;
  logic [$clog2(DelayDepth+1)-1:0] unused_free;

  assign valid_o = valid_q[Latency];

  mrc_queue #(.Width($bits(position_t) + $bits(beat_t)), .Depth(DelayDepth)) u_delay (
      .clk_i,
      .rst_ni,
      .push_i (valid_i),
      .data_i ({position_i, data_i}),
      .free_o (unused_free),
      .valid_o(unused_valid),
      .ready_i(valid_o),
      .data_o ({position_o, delayed})
  );

  always_comb begin
    data_o = delayed;
    if (valid_o && position_o.has_icrc) begin
      for (int lane = 0; lane < Lanes; lane++) begin
        if (position_o.icrc_lane == 5'(lane)) data_o[32*lane+:32] = ~dividend[Divisions];
      end
    end
  end

endmodule
