// The RAMs that hold what each QP knows about each of its EVs and planes.
//
// A step names a plane, and sees that plane's rows 1 cycle later. It then names a row, and sees
// its health 1 cycle later, when it may write both back.
//
// The RAMs are never cleared. The QP's context says which planes have been written, each plane's
// word says which rows have, and all others read as 0.
module mrc_ev_health
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,
    parameter int Qps = 64,
    parameter int Evs = 256
) (
    input logic                   clk_i,
    input phase_t                 phase_i,
    input logic [$clog2(Qps)-1:0] qp_i,
    input logic [     Planes-1:0] planes_written_i,

    input  logic  [$clog2(Planes)-1:0] plane_i,    // In the plane phase.
    output rows_t                      visited_o,  // From the row phase.
    output rows_t                      bad_o,
    output row_t                       reverse_o,  // The reverse row, if `has_reverse`.
    output plane_health_t              plane_health_o,

    input  logic [$clog2(Evs/Planes)-1:0] row_i,    // In the row phase.
    output health_t                       health_o, // In the commit phase.

    input logic                     write_i,    // In the commit phase.
    input logic                     prove_i,    // The row becomes the reverse row, for replies.
    input logic    [Evs/Planes-1:0] visited_i,
    input health_t                  health_i,
    input plane_health_t            plane_health_i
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

  logic [$clog2(Planes)-1:0] plane_q;
  logic [$clog2(Rows)-1:0] row_q;
  logic plane_written_q;
  masks_t stored_masks, masks, masks_d;
  counts_t stored_counts;

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) begin
      plane_q <= plane_i;
      plane_written_q <= planes_written_i[plane_i];
    end
    if (phase_i.row) row_q <= row_i;
  end

  assign masks = plane_written_q ? stored_masks : '0;
  assign visited_o = rows_t'(masks.visited);
  assign bad_o = rows_t'(masks.bad);
  assign reverse_o = row_t'(masks.reverse);
  assign plane_health_o = masks.plane_health;
  assign health_o = {masks.bad[row_q], masks.written[row_q] ? stored_counts : counts_t'(0)};

  always_comb begin
    masks_d = masks;
    masks_d.visited = visited_i;
    masks_d.bad[row_q] = health_i.bad;
    masks_d.written[row_q] = 1'b1;
    masks_d.plane_health = plane_health_i;
    if (prove_i) masks_d.reverse = row_q;
  end

  mrc_ram #(.Width($bits(masks_t)), .Depth(Qps * Planes)) u_masks (
      .clk_i,
      .write_i(phase_i.commit && write_i),
      .write_address_i({qp_i, plane_q}),
      .write_data_i(masks_d),
      .read_i(phase_i.plane),
      .read_address_i({qp_i, plane_i}),
      .read_data_o(stored_masks)
  );

  mrc_ram #(.Width($bits(counts_t)), .Depth(Qps * Evs)) u_counts (
      .clk_i,
      .write_i(phase_i.commit && write_i),
      .write_address_i({qp_i, row_q, plane_q}),
      .write_data_i({health_i.score, health_i.credit, health_i.skip, health_i.strikes}),
      .read_i(phase_i.row),
      .read_address_i({qp_i, row_i, plane_q}),
      .read_data_o(stored_counts)
  );

endmodule
