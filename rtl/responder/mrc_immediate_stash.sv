// Keeps each WriteIMM's immediate until every packet before it has arrived (RSP-13).
//
// An immediate takes its QP's lowest free entry, and that entry's index is kept by PSN. So nothing
// depends on the peer's RQMSN.
//
// After `load_i`, `count_o` is valid from the next cycle, and `stashed_o`, for the PSN given with
// it, from the one after. A `load_i` must come between any two changes.
module mrc_immediate_stash
  import mrc_responder_pkg::*;
#(
    parameter int Qps        = 64,    // QP slots.
    parameter int Window     = 1024,  // The widest PSN window, in packets.
    parameter int Immediates = 32     // Immediates that a QP can stash.
) (
    input logic                      clk_i,
    input logic                      load_i,      // Reads the slot's entries in use.
    input logic [$clog2(Qps)-1:0]    slot_i,
    input logic [$clog2(Window)-1:0] load_psn_i,  // The low bits of the PSN to look up.

    input logic                      clear_i,        // Empties the slot's stash.
    input logic                      add_i,          // Stashes `add_stashed_i` for `add_psn_i`.
    input logic [$clog2(Window)-1:0] add_psn_i,
    input stashed_t                  add_stashed_i,
    input logic                      remove_i,       // Removes the entry on `stashed_o`.

    output logic [5:0] count_o,   // The entries that the slot has in use.
    output stashed_t   stashed_o
);

  typedef logic [$clog2(Immediates)-1:0] index_t;

  typedef struct packed {
    logic [Immediates-1:0] taken;
    logic [5:0] count;
  } usage_t;

  usage_t usage, usage_d;
  index_t free_index, found_index;
  logic loaded_q;

  assign count_o = usage.count;

  always_comb begin
    usage_d = usage;
    free_index = '0;
    if (clear_i) begin
      usage_d = '0;
    end else if (add_i) begin
      for (int index = Immediates - 1; index >= 0; index--) begin
        if (!usage.taken[index]) free_index = index_t'(index);
      end
      // Adding 1 carries as far as the lowest clear bit.
      usage_d.taken = usage.taken | (usage.taken + 1'b1);
      usage_d.count = usage.count + 1'b1;
    end else if (remove_i) begin
      usage_d.taken[found_index] = 1'b0;
      usage_d.count = usage.count - 1'b1;
    end
  end

  always_ff @(posedge clk_i) loaded_q <= load_i;

  mrc_ram #(.Width($bits(usage_t)), .Depth(Qps)) u_usage (
      .clk_i,
      .write_i(clear_i || add_i || remove_i),
      .write_address_i(slot_i),
      .write_data_i(usage_d),
      .read_i(load_i),
      .read_address_i(slot_i),
      .read_data_o(usage)
  );

  mrc_ram #(.Width($bits(index_t)), .Depth(Qps * Window)) u_indices (
      .clk_i,
      .write_i(add_i),
      .write_address_i({slot_i, add_psn_i}),
      .write_data_i(free_index),
      .read_i(load_i),
      .read_address_i({slot_i, load_psn_i}),
      .read_data_o(found_index)
  );

  mrc_ram #(.Width($bits(stashed_t)), .Depth(Qps * Immediates)) u_stashed (
      .clk_i,
      .write_i(add_i),
      .write_address_i({slot_i, free_index}),
      .write_data_i(add_stashed_i),
      .read_i(loaded_q),
      .read_address_i({slot_i, found_index}),
      .read_data_o(stashed_o)
  );

endmodule
