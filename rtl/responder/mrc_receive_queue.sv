// Each QP's posted receives: a ring of `wr_id`s.
//
// After `load_i` the levels are valid from the next cycle, and `oldest_o` from the one after. They
// hold until the next `load_i`, which must come between any two changes.
module mrc_receive_queue #(
    parameter int Qps      = 64,  // QP slots.
    parameter int Receives = 64   // Requests in a receive queue.
) (
    input logic                   clk_i,
    input logic                   load_i,  // Reads the slot's ring.
    input logic [$clog2(Qps)-1:0] slot_i,

    input logic        clear_i,   // Empties the queue.
    input logic        post_i,    // Appends `wr_id_i`.
    input logic [63:0] wr_id_i,
    input logic        remove_i,  // Removes the oldest.

    output logic        empty_o,
    output logic        single_o,  // The queue holds exactly one.
    output logic        full_o,
    output logic [63:0] oldest_o   // The oldest receive's `wr_id`.
);

  localparam int IndexBits = $clog2(Receives);

  typedef struct packed {
    logic [IndexBits-1:0] head;
    logic [IndexBits:0]   count;
  } ring_t;

  ring_t ring, ring_d;
  logic [IndexBits-1:0] tail;
  logic loaded_q;

  assign empty_o = ring.count == '0;
  assign single_o = ring.count == 1;
  assign full_o = ring.count[IndexBits];
  assign tail = ring.head + ring.count[IndexBits-1:0];

  always_comb begin
    if (clear_i) ring_d = '0;
    else if (post_i) ring_d = '{head: ring.head, count: ring.count + 1'b1};
    else ring_d = '{head: ring.head + 1'b1, count: ring.count - 1'b1};
  end

  always_ff @(posedge clk_i) loaded_q <= load_i;

  mrc_ram #(.Width($bits(ring_t)), .Depth(Qps)) u_rings (
      .clk_i,
      .write_i(clear_i || post_i || remove_i),
      .write_address_i(slot_i),
      .write_data_i(ring_d),
      .read_i(load_i),
      .read_address_i(slot_i),
      .read_data_o(ring)
  );

  mrc_ram #(.Width(64), .Depth(Qps * Receives)) u_wr_ids (
      .clk_i,
      .write_i(post_i),
      .write_address_i({slot_i, tail}),
      .write_data_i(wr_id_i),
      .read_i(loaded_q),
      .read_address_i({slot_i, ring.head}),
      .read_data_o(oldest_o)
  );

endmodule
