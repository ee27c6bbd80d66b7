// Keeps a plane's lowest usable rows active, and holds the rest back as spares (EV-19).
//
// In the plane phase it counts the usable rows of every plane in groups of 8, while the plane is
// still being chosen. In the row phase it works out how much of the limit is left for each group,
// and then for each row. Numbers are unary, so that each sum is one AND-OR and has no carries.
module mrc_active_rows
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,  // Ports.
    parameter int Rows   = 32  // EVs in each plane of a profile.
) (
    input logic clk_i,

    // The plane phase.
    input logic              load_i,             // The step is for data, which has a limit.
    input logic        [5:0] active_rows_i,      // The limit; 0 for none.
    input plane_rows_t       usable_by_plane_i,
    input planes_t           plane_select_i,     // One-hot.

    // The row phase.
    input  rows_t usable_i,  // Those of the selected plane.
    output rows_t active_o   // The rows with fewer usable ones below them than the limit.
);

  localparam int GroupRows = 8;
  localparam int Groups = $bits(rows_t) / GroupRows;

  typedef logic [GroupRows-1:0] group_t;
  typedef logic [2*GroupRows:0] count_t;  // Bit k is set if the count is at most k.
  typedef rows_t room_t;  // Bit k is set if more than k further rows may be active.

  // `max_a`, here and in `spend`, is a constant that `a` cannot exceed.
  function automatic count_t add(count_t a, int max_a, count_t b);
    count_t sum = '0;
    for (int k = 0; k <= max_a; k++) sum |= {$bits(count_t) {a[k]}} & b << k;
    return sum;
  endfunction

  function automatic room_t spend(room_t room, count_t a, int max_a);
    room_t left = '0;
    for (int k = 0; k <= max_a; k++) left |= {$bits(room_t) {a[k]}} & room >> k;
    return left;
  endfunction

  function automatic count_t count(group_t members);
    count_t lower = '1;
    count_t upper = '1;
    for (int i = 0; i < GroupRows / 2; i++) begin
      if (members[i]) lower <<= 1;
      if (members[GroupRows/2+i]) upper <<= 1;
    end
    return add(lower, GroupRows / 2, upper);
  endfunction

  // ---- The plane phase ----

  logic limited_d, limited_q;
  room_t limit_q;
  group_t [Groups-2:0] counts_d, counts_q;  // The low bits of each count_t; the rest are 1.

  assign limited_d = load_i && active_rows_i != '0 && active_rows_i < 6'(Rows);

  always_comb begin
    counts_d = '0;
    if (load_i && active_rows_i != '0) begin
      for (int plane = 0; plane < Planes; plane++) begin
        for (int g = 0; g < Groups - 1; g++) begin
          counts_d[g] |= {GroupRows{plane_select_i[plane]}} &
              group_t'(count(usable_by_plane_i[plane][GroupRows*g+:GroupRows]));
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    limited_q <= limited_d;
    counts_q  <= counts_d;
    if (load_i) limit_q <= ~(room_t'('1) << active_rows_i);
  end

  // ---- The row phase ----

  count_t [Groups-2:0] counts;
  room_t  [Groups-1:0] rooms;  // What the groups below leave for each.

  always_comb begin
    for (int g = 0; g < Groups - 1; g++) counts[g] = {{GroupRows + 1{1'b1}}, counts_q[g]};
    rooms = '1;
    active_o = '1;
    if (limited_q) begin
      rooms[0] = limit_q;
      rooms[1] = spend(limit_q, counts[0], GroupRows);
      rooms[2] = spend(rooms[1], counts[1], GroupRows);
      rooms[3] = spend(rooms[1], add(counts[1], GroupRows, counts[2]), 2 * GroupRows);
      for (int row = 0; row < Rows; row++) begin
        automatic int place = row % GroupRows;
        automatic group_t below = usable_i[row-place+:GroupRows] & ~(group_t'('1) << place);

        active_o[row] = (rooms[row/GroupRows][GroupRows-1:0] & group_t'(count(below))) != '0;
      end
    end
  end

endmodule
