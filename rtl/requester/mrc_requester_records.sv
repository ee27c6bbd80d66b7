// The packet records of all QPs, in one pool of pages. A page has the records of 32 aligned PSNs.
//
// Each QP can always have one page, and `Records` more are shared. A QP's pages form a ring in the
// page table, oldest first. A step reads one entry in stage 1: that of its packet, or else the
// oldest, which it may give back. It reads its record in stage 2, and makes all changes in stage 5.
module mrc_requester_records
  import mrc_pkg::*;
  import mrc_requester_pkg::*;
#(
    parameter int Qps     = 64,    // QP slots.
    parameter int Window  = 1024,  // The widest PSN window.
    parameter int Sends   = 256,   // Requests in a send queue.
    parameter int Records = 16384  // Shared records.
) (
    input logic                  clk_i,
    input logic                  rst_ni,
    input logic [StepCycles-1:0] valid_i,  // A step is in that stage.

    input step_e                  kind1_i,
    input logic [$clog2(Qps)-1:0] slot1_i,
    input phase_e                 phase1_i,      // The QP's state, down to `pages1_i`.
    input psn_t                   next_psn1_i,
    input psn_t                   cack1_i,
    input packets_t               recorded1_i,
    input logic                   resending1_i,
    input logic                   timed_out1_i,
    input pages_t                 pages1_i,
    input psn_t                   target1_i,     // A PSN in the page of the step's packet.

    input  page_offset_t offset2_i,      // The packet's place in its page.
    output record_t      record3_o,
    output page_grant_t  page_grant4_o,  // What the pool allows the QP.

    input  logic [$clog2(Qps)-1:0] slot5_i,
    input  pages_t                 pages5_i,         // The QP's pages before the step.
    input  logic                   opens_page5_i,    // The step's new packet needs a new page.
    input  logic                   store_record5_i,  // Writes `record5_i` as that of `psn5_i`.
    input  psn_t                   psn5_i,
    input  record_t                record5_i,
    output pages_t                 pages5_o          // The QP's pages after the step.
);

  localparam int SharedPages = Records >> PageBits;
  localparam int Pages = SharedPages + Qps;
  localparam int WindowPages = Window >> PageBits;
  localparam int RingBits = $clog2(2 * WindowPages);
  localparam int RecordBits = $bits(record_t) - $bits(sq_index_t) + $clog2(Sends);

  typedef logic [$clog2(Pages)-1:0] page_t;
  typedef logic [$clog2(Pages+1)-1:0] page_count_t;
  typedef logic [RingBits-1:0] ring_index_t;

  // What stage 1 has learnt of a step's QP.
  typedef struct packed {
    logic       reads_oldest;  // The step reads no record, and may give back a page.
    logic       running;
    logic       resending;
    logic       timed_out;
    page_ring_t held;
    page_ring_t in_use;        // The pages of outstanding PSNs, and that of `next_psn`.
    logic [15:0] free;         // The free shared pages when the step began.
  } demand_t;

  logic [15:0] shared_free_q, shared_free_d, shared_free1;
  demand_t demand1, demand2;
  ring_index_t ring_index1, ring_tail5;
  page_ring_t last_page1, first_page1;
  page_t page2, page3, page4, page5, freed_page, new_page5, record_page5;
  page_count_t never_used_q, never_used_d, unused_room;
  page_grant_t page_grant2, page_grant3;
  logic [RecordBits-1:0] record3;
  logic is_rationed2, releases2, releases3, releases4, releases5, takes5, gives5;
  logic reads_oldest3, reads_oldest4, reads_oldest5, has_freed_page, unused_bits;

  // ---- Stage 1: look the page up ----

  always_comb begin
    last_page1 = page_ring_t'((next_psn1_i - 1'b1) >> PageBits);
    first_page1 = page_ring_t'((cack1_i + 1'b1) >> PageBits);

    demand1.running = phase1_i == PhaseRts;
    demand1.reads_oldest =
        kind1_i == StepTimerScan || kind1_i == StepSend && demand1.running && !resending1_i;
    demand1.resending = resending1_i;
    demand1.timed_out = timed_out1_i;
    demand1.held = pages1_i.count;
    demand1.in_use = recorded1_i == '0 ? '0 : last_page1 - first_page1 + 1'b1;
    demand1.free = shared_free1;

    ring_index1 = ring_index_t'(pages1_i.head);
    if (!demand1.reads_oldest) begin
      ring_index1 = target1_i[PageBits+:RingBits] + ring_index_t'(pages1_i.offset);
    end
  end

  mrc_ram #(.Width($bits(page_t)), .Depth(Qps << RingBits)) u_page_table (
      .clk_i,
      .write_i(takes5),
      .write_address_i({slot5_i, ring_tail5}),
      .write_data_i(new_page5),
      .read_i(valid_i[1]),
      .read_address_i({slot1_i, ring_index1}),
      .read_data_o(page2)
  );

  // ---- Stage 2: read the record, and see what the pool allows ----

  always_comb begin
    // The steps under way may each have taken a page that `free` still counts.
    is_rationed2 = demand2.free < 16'(demand2.held) + 16'(StepCycles);
    page_grant2.is_short = is_rationed2 || demand2.free < 16'(SharedPages / 2);
    page_grant2.may_take =
        demand2.held == '0 || !is_rationed2 && !(demand2.timed_out && page_grant2.is_short);

    // While pages are plentiful a QP keeps a window's, since late SACKs still tell of their paths.
    releases2 = demand2.reads_oldest && demand2.held != '0;
    if (demand2.running) begin
      releases2 &= !demand2.resending && demand2.held > demand2.in_use &&
          (page_grant2.is_short || demand2.held > page_ring_t'(WindowPages + 1));
    end
  end

  mrc_ram #(.Width(RecordBits), .Depth(Pages << PageBits)) u_records (
      .clk_i,
      .write_i(valid_i[5] && store_record5_i),
      .write_address_i({record_page5, psn5_i[PageBits-1:0]}),
      .write_data_i(record5_i[RecordBits-1:0]),
      .read_i(valid_i[2]),
      .read_address_i({page2, offset2_i}),
      .read_data_o(record3)
  );

  assign record3_o = $bits(record_t)'(record3);

  always_ff @(posedge clk_i) begin
    if (valid_i[0]) shared_free1 <= shared_free_q;
    if (valid_i[1]) demand2 <= demand1;
    if (valid_i[2]) begin
      {page3, releases3, reads_oldest3} <= {page2, releases2, demand2.reads_oldest};
      page_grant3 <= page_grant2;
    end
    if (valid_i[3]) begin
      {page4, releases4, reads_oldest4} <= {page3, releases3, reads_oldest3};
      page_grant4_o <= page_grant3;
    end
    if (valid_i[4]) {page5, releases5, reads_oldest5} <= {page4, releases4, reads_oldest4};
  end

  // ---- Stage 5: take a page, give one back, and write the record ----

  assign takes5 = valid_i[5] && opens_page5_i;
  assign gives5 = valid_i[5] && releases5;
  // Reset does not fill the free list, so pages are first handed out by a count.
  assign new_page5 = has_freed_page ? freed_page : page_t'(never_used_q - 1'b1);

  always_comb begin
    ring_tail5 = ring_index_t'(pages5_i.head + pages5_i.count);
    pages5_o = pages5_i;
    pages5_o.count = pages5_i.count + page_ring_t'(opens_page5_i) - page_ring_t'(releases5);
    if (releases5) pages5_o.head = pages5_i.head + 1'b1;
    if (opens_page5_i) begin
      pages5_o.offset = page_ring_t'(ring_tail5) - page_ring_t'(psn5_i >> PageBits);
      pages5_o.newest = 16'(new_page5);
    end
    record_page5 = reads_oldest5 ? page_t'(pages5_o.newest) : page5;
  end

  mrc_queue #(.Width($bits(page_t)), .Depth(Pages)) u_freed_pages (
      .clk_i,
      .rst_ni,
      .push_i (gives5),
      .data_i (page5),
      .free_o (unused_room),
      .valid_o(has_freed_page),
      .ready_i(takes5),
      .data_o (freed_page)
  );

  // A QP's first page is its own, so it does not count against the shared ones.
  always_comb begin
    never_used_d  = never_used_q;
    shared_free_d = shared_free_q;
    if (takes5 && !has_freed_page) never_used_d = never_used_q - 1'b1;
    if (takes5 && !gives5 && pages5_i.count != '0) shared_free_d = shared_free_q - 1'b1;
    if (gives5 && !takes5 && pages5_i.count != 8'd1) shared_free_d = shared_free_q + 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      never_used_q  <= page_count_t'(Pages);
      shared_free_q <= 16'(SharedPages);
    end else begin
      never_used_q  <= never_used_d;
      shared_free_q <= shared_free_d;
    end
  end

  assign unused_bits = ^{
    pages1_i.newest, target1_i[23:PageBits+RingBits], target1_i[PageBits-1:0],
    record5_i[$bits(record_t)-1:RecordBits]
  };

endmodule
