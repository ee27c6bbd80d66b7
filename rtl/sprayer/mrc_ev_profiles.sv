// The EV profiles: their sizes, the EVs that software has denied, and each EV's path.
//
// A step names a profile and a plane, and sees that plane's rows 1 cycle later. It then names a
// row, and sees its path 1 cycle later, which is when a profile or EV command takes effect.
module mrc_ev_profiles
  import mrc_codes_pkg::*;
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
#(
    parameter int Planes = 8,
    parameter int Profiles = 8,
    parameter int Evs = 256
) (
    input logic   clk_i,
    input logic   rst_ni,
    input phase_t phase_i,

    input  logic [$clog2(Profiles)-1:0] profile_i,       // In the plane phase.
    input  logic [  $clog2(Planes)-1:0] plane_i,
    output ev_count_t                   ev_count_o,      // From the row phase.
    output ev_count_t                   denied_count_o,
    output rows_t                       existing_o,
    output rows_t                       denied_o,
    output rows_t                       allowed_o,

    input  logic [$clog2(Evs/Planes)-1:0] row_i,  // In the row phase.
    output path_t                         path_o, // In the commit phase.

    input logic       command_i,    // Throughout the step.
    input operation_e operation_i,
    input ev_count_t  ev_count_i,
    input logic       write_path_i, // In the commit phase.
    input path_t      path_i
);

  localparam int Rows = Evs / Planes;
  localparam int PlaneBits = $clog2(Planes);

  typedef struct packed {
    ev_count_t ev_count;
    ev_count_t denied_count;
  } profile_t;

  logic [$clog2(Profiles)-1:0] profile_q;
  logic [PlaneBits-1:0] plane_q;
  logic [$clog2(Rows)-1:0] row_q;
  logic [Profiles-1:0] written_q;
  logic [Profiles-1:0][Planes-1:0] planes_written_q;  // The other planes deny nothing.
  logic was_written_q, plane_written_q;

  always_ff @(posedge clk_i) begin
    if (phase_i.plane) begin
      profile_q <= profile_i;
      plane_q <= plane_i;
      was_written_q <= written_q[profile_i];
      plane_written_q <= planes_written_q[profile_i][plane_i];
    end
    if (phase_i.row) row_q <= row_i;
  end

  // ---- Reading ----

  profile_t stored_profile, profile;
  logic [Rows-1:0] stored_denied, denied, whole_rows, existing;
  logic [Planes-1:0] last_row;

  assign profile = was_written_q ? stored_profile : '0;
  assign denied = plane_written_q ? stored_denied : '0;

  // The last row may reach only the first few planes.
  assign whole_rows = ~({Rows{1'b1}} << (profile.ev_count >> PlaneBits));
  assign last_row = ~({Planes{1'b1}} << profile.ev_count[PlaneBits-1:0]);
  assign existing = last_row[plane_q] ? {whole_rows[Rows-2:0], 1'b1} : whole_rows;

  assign ev_count_o = profile.ev_count;
  assign denied_count_o = profile.denied_count;
  assign denied_o = rows_t'(denied);
  assign existing_o = rows_t'(existing);
  assign allowed_o = existing_o & ~denied_o;

  // ---- Commands ----

  logic commanded, deny, write_denied, write_profile;
  profile_t profile_d;
  logic [Rows-1:0] denied_d;

  assign commanded = command_i && phase_i.commit;
  assign deny = operation_i == OperationEvDeny;
  assign write_denied = commanded && (deny || operation_i == OperationEvAllow) &&
      denied[row_q] != deny;
  assign write_profile = write_denied || (commanded && operation_i == OperationProfileSet);

  always_comb begin
    denied_d = denied;
    denied_d[row_q] = deny;
    profile_d = profile;
    if (operation_i == OperationProfileSet) begin
      profile_d = '{ev_count: ev_count_i, default: '0};
    end else begin
      profile_d.denied_count = deny ? profile.denied_count + 1'b1 : profile.denied_count - 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      written_q <= '0;
      planes_written_q <= '0;
    end else if (write_profile) begin
      written_q[profile_q] <= 1'b1;
      if (write_denied) planes_written_q[profile_q][plane_q] <= 1'b1;
      else planes_written_q[profile_q] <= '0;
    end
  end

  mrc_ram #(.Width($bits(profile_t)), .Depth(Profiles)) u_profiles (
      .clk_i,
      .write_i(write_profile),
      .write_address_i(profile_q),
      .write_data_i(profile_d),
      .read_i(phase_i.plane),
      .read_address_i(profile_i),
      .read_data_o(stored_profile)
  );

  mrc_ram #(.Width(Rows), .Depth(Profiles * Planes)) u_denied (
      .clk_i,
      .write_i(write_denied),
      .write_address_i({profile_q, plane_q}),
      .write_data_i(denied_d),
      .read_i(phase_i.plane),
      .read_address_i({profile_i, plane_i}),
      .read_data_o(stored_denied)
  );

  mrc_ram #(.Width($bits(path_t)), .Depth(Profiles * Evs)) u_paths (
      .clk_i,
      .write_i(write_path_i),
      .write_address_i({profile_q, row_q, plane_q}),
      .write_data_i(path_i),
      .read_i(phase_i.row),
      .read_address_i({profile_q, row_i, plane_q}),
      .read_data_o(path_o)
  );

endmodule
