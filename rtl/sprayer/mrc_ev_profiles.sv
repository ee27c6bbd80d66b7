// The EV profiles: their sizes, the EVs that software has denied, and each EV's path.
//
// A step learns its profile from the QP's context, and needs the denials of every plane in that
// same cycle. So sizes and denials are register files. Paths are a RAM, which is read before the
// commit phase and written only in it.
module mrc_ev_profiles
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,  // Ports.
    parameter int Profiles = 8,  // EV profiles.
    parameter int Evs = 256  // EVs in a profile.
) (
    input logic clk_i,
    input logic rst_ni,

    // From the plane phase.
    input  logic        [$clog2(Profiles)-1:0] profile_i,
    output plane_rows_t                        denied_by_plane_o,
    input  logic                               select_i,           // The plane phase.
    input  logic        [          Planes-1:0] plane_select_i,     // One-hot.

    // The profile and the selected plane, from the row phase.
    output ev_count_t ev_count_o,
    output ev_count_t denied_count_o,
    output rows_t     existing_o,
    output rows_t     denied_o,
    output rows_t     allowed_o,       // The rows that exist and are not denied.

    // One of its EVs. The plane of `ev_i` is valid from the row phase.
    input  logic                    read_ev_i,
    input  logic  [$clog2(Evs)-1:0] next_ev_i,
    input  logic  [$clog2(Evs)-1:0] ev_i,       // This and `path_o` follow the read by 1 cycle.
    output path_t                   path_o,

    // The commit phase.
    input logic       command_i,     // The step is a command's.
    input operation_e operation_i,
    input ev_count_t  ev_count_i,    // For PROFILE_SET.
    input logic       write_path_i,
    input path_t      path_i
);

  localparam int Rows = Evs / Planes;
  localparam int PlaneBits = $clog2(Planes);

  typedef struct packed {
    ev_count_t ev_count;
    ev_count_t denied_count;
  } profile_t;

  logic [PlaneBits-1:0] plane;
  logic [$clog2(Rows)-1:0] row;

  assign {row, plane} = ev_i;

  // ---- The plane phase ----

  profile_t [Profiles-1:0] profiles_q;
  profile_t selected_profile, profile_q;
  logic [$clog2(Profiles)-1:0] index_q;
  logic [Profiles-1:0][Planes-1:0][Rows-1:0] denials_q;
  logic [Planes-1:0][Rows-1:0] denials;
  logic [Rows-1:0] selected_denied, denied_q;

  // The index comes late, and a tree of multiplexers would load its low bit with every leaf.
  always_comb begin
    selected_profile = '0;
    denials = '0;
    selected_denied = '0;
    denied_by_plane_o = '0;
    if (select_i) begin
      for (int index = 0; index < Profiles; index++) begin
        automatic logic selected = profile_i == $bits(profile_i)'(index);

        selected_profile |= {$bits(profile_t) {selected}} & profiles_q[index];
        denials |= {Evs{selected}} & denials_q[index];
      end
      for (int p = 0; p < Planes; p++) begin
        denied_by_plane_o[p] = rows_t'(denials[p]);
        selected_denied |= {Rows{plane_select_i[p]}} & denials[p];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (select_i) begin
      index_q   <= profile_i;
      profile_q <= selected_profile;
      denied_q  <= selected_denied;
    end
  end

  // ---- The row phase ----

  logic [Rows-1:0] whole_rows, existing;
  logic [Planes-1:0] last_row;

  // The last row may reach only the first few planes.
  assign whole_rows = ~({Rows{1'b1}} << (profile_q.ev_count >> PlaneBits));
  assign last_row = ~({Planes{1'b1}} << profile_q.ev_count[PlaneBits-1:0]);
  assign existing = last_row[plane] ? {whole_rows[Rows-2:0], 1'b1} : whole_rows;

  assign ev_count_o = profile_q.ev_count;
  assign denied_count_o = profile_q.denied_count;
  assign denied_o = rows_t'(denied_q);
  assign existing_o = rows_t'(existing);
  assign allowed_o = existing_o & ~denied_o;

  // ---- Commands ----

  logic deny, write_denied, write_profile;
  logic [Planes-1:0] write_planes;  // Those whose denials become `written_denied`.
  profile_t written_profile;
  logic [Rows-1:0] written_denied;

  assign deny = operation_i == OperationEvDeny;
  assign write_denied = command_i && (deny || operation_i == OperationEvAllow) &&
      denied_q[row] != deny;
  assign write_profile = write_denied || (command_i && operation_i == OperationProfileSet);

  always_comb begin
    written_denied = denied_q;
    written_denied[row] = deny;
    written_profile = profile_q;
    write_planes = write_denied ? Planes'(1) << plane : '0;
    if (command_i && operation_i == OperationProfileSet) begin
      written_denied = '0;
      written_profile = '{ev_count: ev_count_i, default: '0};
      write_planes = '1;
    end else begin
      written_profile.denied_count =
          deny ? profile_q.denied_count + 1'b1 : profile_q.denied_count - 1'b1;
    end
  end

  for (genvar index = 0; index < Profiles; index++) begin : gen_profile
    logic addressed;

    assign addressed = index_q == $bits(index_q)'(index);

    always_ff @(posedge clk_i) begin
      if (!rst_ni) profiles_q[index] <= '0;
      else if (write_profile && addressed) profiles_q[index] <= written_profile;
    end

    for (genvar p = 0; p < Planes; p++) begin : gen_plane
      always_ff @(posedge clk_i) begin
        if (!rst_ni) denials_q[index][p] <= '0;
        else if (addressed && write_planes[p]) denials_q[index][p] <= written_denied;
      end
    end
  end

  mrc_ram #(.Width($bits(path_t)), .Depth(Profiles * Evs)) u_paths (
      .clk_i,
      .write_i(write_path_i),
      .write_address_i({index_q, ev_i}),
      .write_data_i(path_i),
      .read_i(read_ev_i),
      .read_address_i({profile_i, next_ev_i}),
      .read_data_o(path_o)
  );

endmodule
