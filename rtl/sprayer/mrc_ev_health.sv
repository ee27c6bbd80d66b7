// The RAMs that hold what each QP knows about each of its EVs and planes.
//
// Each plane has a RAM of one word a QP, and a step reads them all as it begins. The plane phase
// then only selects a word, and the row phase starts from a register. An EV's counts follow their
// own read by 1 cycle. The commit phase may write both back, so no read meets a write.
//
// The RAMs are never cleared. The QP's context says which planes have been written, each plane's
// word says which rows have, and all others read as 0.
module mrc_ev_health
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,  // Ports.
    parameter int Qps = 64,  // QP slots.
    parameter int Evs = 256  // EVs in a profile.
) (
    input logic clk_i,

    // As a step begins.
    input logic                   read_i,
    input logic [$clog2(Qps)-1:0] next_qp_i,

    // From the plane phase.
    input  logic        [$clog2(Qps)-1:0] qp_i,
    input  logic        [     Planes-1:0] planes_written_i,
    output plane_rows_t                   bad_by_plane_o,
    input  logic                          select_i,          // The plane phase.
    input  logic        [     Planes-1:0] plane_select_i,    // One-hot.

    // The selected plane, from the row phase.
    output rows_t         visited_o,
    output rows_t         bad_o,
    output row_t          reverse_o,      // The reverse row, if `has_reverse`.
    output plane_health_t plane_health_o,

    // One of its EVs.
    input  logic                      read_ev_i,
    input  logic    [$clog2(Evs)-1:0] next_ev_i,
    input  logic    [$clog2(Evs)-1:0] ev_i,       // This and `health_o` follow the read by 1 cycle.
    output health_t                   health_o,

    // The commit phase.
    input logic                           write_i,
    input logic                           prove_i,        // The EV becomes its plane's reverse row.
    input logic          [Evs/Planes-1:0] visited_i,
    input health_t                        health_i,
    input plane_health_t                  plane_health_i
);

  localparam int Rows = Evs / Planes;

  typedef struct packed {
    logic [Rows-1:0] visited;
    logic [Rows-1:0] bad;
    logic [Rows-1:0] written;
    logic [$clog2(Rows)-1:0] reverse;
    plane_health_t plane_health;
  } masks_t;

  // All of health_t but `bad`.
  typedef logic [$bits(health_t)-2:0] counts_t;

  logic [$clog2(Planes)-1:0] plane;
  logic [$clog2(Rows)-1:0] row;
  masks_t stored_masks[Planes];
  masks_t selected_masks, masks_q, written_masks;
  counts_t stored_counts;

  assign {row, plane} = ev_i;

  // ---- Reading ----

  always_comb begin
    bad_by_plane_o = '0;
    for (int p = 0; p < Planes; p++) begin
      if (planes_written_i[p]) bad_by_plane_o[p] = rows_t'(stored_masks[p].bad);
    end
  end

  always_comb begin
    selected_masks = '0;
    if (select_i) begin
      for (int p = 0; p < Planes; p++) begin
        selected_masks |= {$bits(masks_t) {plane_select_i[p] && planes_written_i[p]}} &
            stored_masks[p];
      end
    end
  end

  always_ff @(posedge clk_i) if (select_i) masks_q <= selected_masks;

  assign visited_o = rows_t'(masks_q.visited);
  assign bad_o = rows_t'(masks_q.bad);
  assign reverse_o = row_t'(masks_q.reverse);
  assign plane_health_o = masks_q.plane_health;
  assign health_o = {masks_q.bad[row], masks_q.written[row] ? stored_counts : counts_t'(0)};

  // ---- Writing ----

  always_comb begin
    written_masks = masks_q;
    written_masks.visited = visited_i;
    written_masks.bad[row] = health_i.bad;
    written_masks.written[row] = 1'b1;
    written_masks.plane_health = plane_health_i;
    if (prove_i) written_masks.reverse = row;
  end

  for (genvar p = 0; p < Planes; p++) begin : gen_plane
    mrc_ram #(.Width($bits(masks_t)), .Depth(Qps)) u_masks (
        .clk_i,
        .write_i(write_i && plane == $clog2(Planes)'(p)),
        .write_address_i(qp_i),
        .write_data_i(written_masks),
        .read_i,
        .read_address_i(next_qp_i),
        .read_data_o(stored_masks[p])
    );
  end

  mrc_ram #(.Width($bits(counts_t)), .Depth(Qps * Evs)) u_counts (
      .clk_i,
      .write_i,
      .write_address_i({qp_i, ev_i}),
      .write_data_i({health_i.score, health_i.credit, health_i.skip, health_i.strikes}),
      .read_i(read_ev_i),
      .read_address_i({qp_i, next_ev_i}),
      .read_data_o(stored_counts)
  );

endmodule
