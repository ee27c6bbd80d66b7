// Checks each packet's region, reserves staging, asks the host for the payload, and stores it.
//
// Staging is a ring: reads are answered in order, and packets leave in order. A packet takes 3
// cycles. The check is made here, after the last queue that waits for TX, so that revoking a region
// waits for the host alone.
//
// Fetches are paced, so that small packets leave no faster than the peer can take them, or than
// this NIC can take their feedback.
module mrc_payload_fetch
  import mrc_pkg::*;
  import mrc_transmit_pkg::*;
#(
    parameter int BeatBytes = 128,     // Width of every stream.
    parameter int Regions = 256,       // Entries in the table of memory regions.
    parameter int Reads = 128,         // Packets being fetched or staged.
    parameter int StagingWords = 1024  // Size of staging, in beats.
) (
    input logic          clk_i,
    input logic          rst_ni,
    input region_write_t region_write_i,  // A change to the table of regions.

    input logic [5:0] packet_interval_i,   // The least cycles from one step to the next.
    input logic       feedback_backlog_i,  // Lengthens the interval.

    input  logic   fetch_valid_i,
    output logic   fetch_ready_o,
    input  fetch_t fetch_i,  // A packet, and where its payload is.

    output logic            read_granted_o,  // A read request is queued.
    output logic            read_request_valid_o,
    input  logic            read_request_ready_i,
    output memory_request_t read_request_o,
    input  logic            read_valid_i,
    input  logic            read_last_i,
    input  logic            read_error_i,    // This beat of the read failed.

    output logic [$clog2(StagingWords)-1:0] write_address_o,  // For the beat being read.
    input  words_t                          freed_i,          // Staging words that are given back.

    output logic    staged_valid_o,
    input  logic    staged_ready_i,
    output packet_t staged_o,  // A packet whose staging is reserved.
    output logic    arrival_valid_o,
    input  logic    arrival_ready_i,
    output logic    arrival_o  // The payload's read failed.
);

  localparam int RequestsDepth = 4;
  localparam logic [6:0] BacklogPause = 7'd3;
  typedef logic [$clog2(StagingWords+1)-1:0] count_t;

  // What is freed is added a cycle late, and counted meanwhile, since it is known late in a cycle.
  count_t settled_words_q, settled_words_d, free_words, words;
  words_t freed_q;
  logic [$clog2(RequestsDepth+1)-1:0] requests_free;
  // A packet has at most one arrival, so that queue is never fuller than the staged queue.
  logic [$clog2(Reads+1)-1:0] staged_free, unused_arrivals_free;
  logic [2:1] stage_q;  // Bit n: a step began n cycles ago.
  logic [6:0] interval_q, interval_d;  // Counts down to 1, at which the next step may begin.
  logic interval_over, failed_q, failed_d, begins, has_payload, readable, unused_writable;
  logic [$clog2(StagingWords)-1:0] write_address_d;
  packet_t packet;

  assign free_words = settled_words_q + count_t'(freed_q);
  assign words = count_t'(words_of(fetch_i.packet.write.length, BeatBytes));
  assign begins = fetch_valid_i && stage_q == '0 && staged_free != '0 && requests_free != '0 &&
      interval_over && words <= free_words;
  assign interval_over = interval_q[6:1] == '0;

  always_comb begin
    if (begins) interval_d = 7'(packet_interval_i) + (feedback_backlog_i ? BacklogPause : '0);
    else if (interval_over) interval_d = interval_q;
    else interval_d = interval_q - 1'b1;
  end

  mrc_regions #(.Regions(Regions)) u_regions (
      .clk_i,
      .rst_ni,
      .write_i(region_write_i),
      .check_i(begins),
      .key_i(fetch_i.lkey),
      .address_i(fetch_i.local_address),
      .length_i(32'(fetch_i.packet.write.length)),
      .domain_i(fetch_i.domain),
      .readable_o(readable),
      .writable_o(unused_writable)
  );

  assign has_payload = fetch_i.packet.write.length != '0;
  assign fetch_ready_o = stage_q[2];
  assign read_granted_o = stage_q[2] && has_payload && readable;

  always_comb begin
    packet = fetch_i.packet;
    if (has_payload && !readable) begin
      packet.refused = 1'b1;
      packet.write.length = '0;
    end
  end

  always_comb begin
    settled_words_d = read_granted_o ? free_words - words : free_words;
    write_address_d = write_address_o;
    failed_d = failed_q;
    if (read_valid_i) begin
      write_address_d = write_address_o + 1'b1;
      failed_d = !read_last_i && (failed_q || read_error_i);
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      stage_q <= '0;
      interval_q <= '0;
      settled_words_q <= count_t'(StagingWords);
      freed_q <= '0;
      write_address_o <= '0;
      failed_q <= 1'b0;
    end else begin
      stage_q <= {stage_q[1], begins};
      interval_q <= interval_d;
      settled_words_q <= settled_words_d;
      freed_q <= freed_i;
      write_address_o <= write_address_d;
      failed_q <= failed_d;
    end
  end

  mrc_queue #(.Width($bits(memory_request_t)), .Depth(RequestsDepth)) u_read_requests (
      .clk_i,
      .rst_ni,
      .push_i (read_granted_o),
      .data_i ({fetch_i.local_address, fetch_i.packet.write.length}),
      .free_o (requests_free),
      .valid_o(read_request_valid_o),
      .ready_i(read_request_ready_i),
      .data_o (read_request_o)
  );

  mrc_queue #(.Width($bits(packet_t)), .Depth(Reads)) u_staged (
      .clk_i,
      .rst_ni,
      .push_i (fetch_ready_o),
      .data_i (packet),
      .free_o (staged_free),
      .valid_o(staged_valid_o),
      .ready_i(staged_ready_i),
      .data_o (staged_o)
  );

  mrc_queue #(.Width(1), .Depth(Reads)) u_arrivals (
      .clk_i,
      .rst_ni,
      .push_i (read_valid_i && read_last_i),
      .data_i (failed_q || read_error_i),
      .free_o (unused_arrivals_free),
      .valid_o(arrival_valid_o),
      .ready_i(arrival_ready_i),
      .data_o (arrival_o)
  );

endmodule
