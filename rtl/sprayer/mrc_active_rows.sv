// Keeps a plane's lowest usable rows active, and holds the rest back as spares (EV-19).
//
// It takes the limit in one cycle and answers in the next, on the sprayer's longest path. So rows
// are counted in groups of 6, which a LUT takes at once, and no sum is left to a carry chain.
module mrc_active_rows
  import mrc_sprayer_pkg::*;
#(
    parameter int Rows = 32
) (
    input logic       clk_i,
    input logic       load_i,
    input logic [5:0] active_rows_i,  // 0 for all.

    input  logic [Rows-1:0] usable_i,  // In the cycle after a load.
    output rows_t           active_o   // Rows with fewer usable ones below them than the limit.
);

  localparam int GroupRows = 6;
  localparam int Groups = (Rows + GroupRows - 1) / GroupRows;

  typedef logic [GroupRows-1:0] group_t;
  typedef logic [2:0] count_t;
  typedef logic [5:0] rank_t;  // Signed.

  function automatic count_t count(group_t members);
    count_t ones = '0;
    for (int i = 0; i < GroupRows; i++) ones ^= {3{members[i]}} & {&ones[1:0], ones[0], 1'b1};
    return ones;
  endfunction

  function automatic rank_t sum(rank_t a, rank_t b, rank_t c);
    rank_t partial = a ^ b ^ c;
    rank_t saved = (a & b | a & c | b & c) << 1;
    rank_t carries = '0;
    for (int i = 1; i < $bits(rank_t); i++) begin
      carries = (partial & saved | (partial ^ saved) & carries) << 1;
    end
    return partial ^ saved ^ carries;
  endfunction

  // The highest rank within each group that is active, were all rows below the group usable.
  rank_t reach_q[Groups];
  logic  limited_q;

  always_ff @(posedge clk_i) begin
    limited_q <= load_i && active_rows_i != '0 && active_rows_i < 6'(Rows);
    if (load_i) begin
      for (int g = 0; g < Groups; g++) reach_q[g] <= active_rows_i - rank_t'(GroupRows * g + 1);
    end
  end

  // Each unusable row below a group takes its reach one further.
  function automatic rows_t active(logic [GroupRows*Groups-1:0] usable);
    group_t column[$bits(count_t)];  // The same bit of each number that is to be added.
    count_t gaps[Groups];
    rows_t rows = '1;
    for (int g = 0; g < Groups; g++) gaps[g] = count(~usable[GroupRows*g+:GroupRows]);
    for (int g = 0; g < Groups; g++) begin
      rank_t reach;
      logic [7:0] reached;  // By rank.
      for (int b = 0; b < $bits(count_t); b++) begin
        column[b] = group_t'(reach_q[g][b]);
        for (int below = 0; below < g; below++) column[b][below+1] = gaps[below][b];
      end
      reach = sum({reach_q[g][5:3], count(column[0])}, rank_t'(count(column[1])) << 1,
                  rank_t'(count(column[2])) << 2);
      reached = ~(8'hFE << reach[2:0]);
      for (int i = 0; i < GroupRows && GroupRows * g + i < Rows; i++) begin
        count_t rank = count(usable[GroupRows*g+:GroupRows] & ~('1 << i));
        rows[GroupRows*g+i] = !reach[5] && (reach[4:3] != '0 || reached[rank]);
      end
    end
    return rows;
  endfunction

  always_comb begin
    active_o = '1;
    if (limited_q) active_o = active((GroupRows * Groups)'(usable_i));
  end

endmodule
