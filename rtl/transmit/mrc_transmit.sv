// The transmit datapath: fetches payloads into staging, and turns the sprayer's frames into beats.
//
// Store-and-forward: a frame begins only once its payload is staged, so it has no gaps. The
// contract is docs/design/blocks/transmit.md.
module mrc_transmit
  import mrc_regs_pkg::*;
  import mrc_pkg::*;
  import mrc_trace_pkg::*;
#(
    parameter int BeatBytes = 128,       // Width of every stream.
    parameter int Regions = 256,         // Entries in the table of memory regions.
    parameter int Reads = 128,           // Packets being fetched or staged.
    parameter int StagingBytes = 131072  // Size of the RAM in which payloads wait for TX.
) (
    input logic          clk_i,
    input logic          rst_ni,
    input settings_t     settings_i,          // Constant while the NIC is enabled.
    input ticks_t        now_i,               // The time, in ticks of 128 ns.
    input region_write_t region_write_i,      // A change to the table of regions.
    input logic          feedback_backlog_i,  // The feedback queue is at least a quarter full.

    input  logic   fetch_valid_i,
    output logic   fetch_ready_o,
    input  fetch_t fetch_i,  // A packet, and where its payload is.

    output logic                   read_granted_o,  // A read request is queued.
    output logic                   read_request_valid_o,
    input  logic                   read_request_ready_i,
    output memory_request_t        read_request_o,
    input  logic                   read_valid_i,    // Read data is always accepted.
    input  logic [8*BeatBytes-1:0] read_data_i,
    input  logic                   read_last_i,
    input  logic                   read_error_i,    // This beat of the read failed.

    output logic    staged_valid_o,
    input  logic    staged_ready_i,
    output packet_t staged_o,   // A packet whose staging is reserved.
    output logic    arrival_valid_o,
    input  logic    arrival_ready_i,
    output logic    arrival_o,  // The payload's read failed.

    input  logic   frame_valid_i,
    output logic   frame_ready_o,
    input  frame_t frame_i,

    output logic                   tx_valid_o,
    input  logic                   tx_ready_i,
    output logic [8*BeatBytes-1:0] tx_data_o,   // Lanes that are not kept are 0.
    output logic [  BeatBytes-1:0] tx_keep_o,
    output logic                   tx_last_o,
    output plane_t                 tx_plane_o,

    output srv6_insert_trace_t srv6_insert_trace_o
);

  localparam int StagingWords = StagingBytes / BeatBytes;
  localparam int BeatsDepth = 32;

  logic staging_read, unused_now;
  logic [$clog2(StagingWords)-1:0] write_address, staging_address;
  logic [8*BeatBytes-1:0] staging_data, beat_data;
  words_t freed;
  logic beat_valid, beat_last;
  logic [7:0] beat_bytes, tx_bytes;
  plane_t beat_plane;
  logic [$clog2(BeatsDepth+1)-1:0] beats_free;

  assign unused_now = ^now_i[31:16];

  mrc_payload_fetch #(
      .BeatBytes(BeatBytes),
      .Regions(Regions),
      .Reads(Reads),
      .StagingWords(StagingWords)
  ) u_payload_fetch (
      .clk_i, .rst_ni, .region_write_i,
      .packet_interval_i(settings_i.packet_interval), .feedback_backlog_i,
      .fetch_valid_i, .fetch_ready_o, .fetch_i,
      .read_granted_o, .read_request_valid_o, .read_request_ready_i, .read_request_o,
      .read_valid_i, .read_last_i, .read_error_i,
      .write_address_o(write_address), .freed_i(freed),
      .staged_valid_o, .staged_ready_i, .staged_o,
      .arrival_valid_o, .arrival_ready_i, .arrival_o
  );

  mrc_ram #(.Width(8 * BeatBytes), .Depth(StagingWords)) u_staging (
      .clk_i,
      .write_i(read_valid_i), .write_address_i(write_address), .write_data_i(read_data_i),
      .read_i(staging_read), .read_address_i(staging_address), .read_data_o(staging_data)
  );

  mrc_framer #(.BeatBytes(BeatBytes), .StagingWords(StagingWords)) u_framer (
      .clk_i, .rst_ni, .settings_i, .now_i(now_i[15:0]),
      .frame_valid_i, .frame_ready_o, .frame_i,
      .staging_read_o(staging_read), .staging_address_o(staging_address),
      .staging_data_i(staging_data), .freed_o(freed),
      .beats_free_i(beats_free), .beat_valid_o(beat_valid), .beat_data_o(beat_data),
      .beat_bytes_o(beat_bytes), .beat_last_o(beat_last), .beat_plane_o(beat_plane),
      .srv6_insert_trace_o
  );

  mrc_queue #(
      .Width($bits({beat_plane, beat_last, beat_bytes, beat_data})),
      .Depth(BeatsDepth)
  ) u_beats (
      .clk_i, .rst_ni,
      .push_i(beat_valid), .data_i({beat_plane, beat_last, beat_bytes, beat_data}),
      .free_o(beats_free),
      .valid_o(tx_valid_o), .ready_i(tx_ready_i),
      .data_o({tx_plane_o, tx_last_o, tx_bytes, tx_data_o})
  );

  assign tx_keep_o = ~({BeatBytes{1'b1}} << tx_bytes);

endmodule
