// Chooses a frame's plane: a favoured candidate if there is one, and else any candidate. Among
// those it takes the preferred plane, or failing that the one that the key picks.
//
// It is combinational. `favoured_i` and `key_i` come late, from a RAM, so it chooses from both sets
// at once and keeps the result one-hot.
module mrc_plane_picker
  import mrc_pkg::*;
  import mrc_sprayer_pkg::*;
(
    input  planes_t candidates_i,
    input  planes_t favoured_i,    // A subset of the candidates.
    input  planes_t preferred_i,   // One plane, or none.
    input  plane_t  key_i,
    output planes_t select_o,      // One-hot; 0 if there is no candidate.
    output plane_t  plane_o
);

  // For each bit of a plane's index, the planes in which it is 0.
  localparam planes_t [2:0] LowerPlanes = {8'h0F, 8'h33, 8'h55};

  // As `choose`, but one-hot. In round n a plane drops out if the key prefers the neighbouring
  // group of 2^n planes, and that group has a member.
  function automatic planes_t choose_plane(planes_t members, plane_t key);
    planes_t chosen = members;
    planes_t occupied = members;
    planes_t rivalled;
    for (int n = 0; n < $bits(plane_t); n++) begin
      rivalled = (occupied & LowerPlanes[n]) << (1 << n) | (occupied & ~LowerPlanes[n]) >> (1 << n);
      chosen &= ~(rivalled & (key[n] ? LowerPlanes[n] : ~LowerPlanes[n]));
      occupied |= rivalled;
    end
    return chosen;
  endfunction

  planes_t of_favoured, of_candidates;

  assign of_favoured =
      (favoured_i & preferred_i) != '0 ? preferred_i : choose_plane(favoured_i, key_i);
  assign of_candidates =
      (candidates_i & preferred_i) != '0 ? preferred_i : choose_plane(candidates_i, key_i);
  assign select_o = of_favoured | (favoured_i == '0 ? of_candidates : '0);

  for (genvar n = 0; n < $bits(plane_t); n++) begin : gen_index
    assign plane_o[n] = (select_o & ~LowerPlanes[n]) != '0;
  end

endmodule
