// A synchronous FIFO. An entry pushed in one cycle can be at the head in the next, and a pop makes
// room from the next.
//
// The producer must not push while `free_o` is 0. `ready_i` does nothing while `valid_o` is low.
// A small queue is a register file. A large one is a RAM, read one cycle ahead, with a bypass for an
// entry that becomes the head as it is written.
module mrc_queue #(
    parameter int Width = 8,  // Bits in an entry.
    parameter int Depth = 2,  // Entries.
    // A RAM of more words is too slow to feed an arbiter, so the head is read a place ahead.
    parameter bit HeadInRegister = Depth > 256
) (
    input  logic                       clk_i,
    input  logic                       rst_ni,
    input  logic                       push_i,
    input  logic [          Width-1:0] data_i,
    output logic [$clog2(Depth+1)-1:0] free_o,
    output logic                       valid_o,
    input  logic                       ready_i,
    output logic [          Width-1:0] data_o
);

  // Below this a RAM, with its bypass and its periphery, is no smaller than flip-flops.
  localparam logic IsSmall = Depth <= 8 || Depth <= 32 && Depth * Width <= 1024;
  localparam int IndexBits = Depth > 1 ? $clog2(Depth) : 1;
  typedef logic [IndexBits-1:0] index_t;
  typedef logic [$clog2(Depth+1)-1:0] count_t;

  function automatic index_t next_index(index_t index);
    return Depth != 2 ** IndexBits && index == index_t'(Depth - 1) ? '0 : index + 1'b1;
  endfunction

  index_t head_q, tail_q;
  logic pop;

  assign valid_o = free_o != count_t'(Depth);
  assign pop = valid_o && ready_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      head_q <= '0;
      tail_q <= '0;
      free_o <= count_t'(Depth);
    end else begin
      if (pop) head_q <= next_index(head_q);
      if (push_i) tail_q <= next_index(tail_q);
      if (push_i != pop) free_o <= pop ? free_o + 1'b1 : free_o - 1'b1;
    end
  end

  if (Depth == 1) begin : gen_register
    always_ff @(posedge clk_i) if (push_i) data_o <= data_i;
  end else if (IsSmall) begin : gen_register_file
    logic [Width-1:0] entries_q[Depth];

    always_ff @(posedge clk_i) if (push_i) entries_q[tail_q] <= data_i;
    assign data_o = entries_q[head_q];
  end else begin : gen_ram
    // The RAM is read for the entry at this place in the queue, where the head is at 0.
    localparam int ReadPlace = int'(HeadInRegister);

    logic [Width-1:0] stored, bypass_q, at_place;
    logic place_is_free, use_bypass_q;

    // The bypass does not wait to learn whether there is a push, which may be decided late.
    assign place_is_free = free_o >= count_t'(Depth - ReadPlace) ||
        ready_i && free_o == count_t'(Depth - ReadPlace - 1);

    mrc_ram #(.Width(Width), .Depth(Depth)) u_entries (
        .clk_i,
        .write_i(push_i),
        .write_address_i(tail_q),
        .write_data_i(data_i),
        .read_i(pop),
        .read_address_i(next_index(HeadInRegister ? next_index(head_q) : head_q)),
        .read_data_o(stored)
    );

    always_ff @(posedge clk_i) begin
      if (place_is_free) bypass_q <= data_i;
      if (place_is_free || pop) use_bypass_q <= place_is_free;
    end
    assign at_place = use_bypass_q ? bypass_q : stored;

    if (HeadInRegister) begin : gen_head_register
      always_ff @(posedge clk_i) begin
        if (!valid_o || ready_i) data_o <= free_o >= count_t'(Depth - 1) ? data_i : at_place;
      end
    end else begin : gen_head_from_ram
      assign data_o = at_place;
    end
  end

endmodule
