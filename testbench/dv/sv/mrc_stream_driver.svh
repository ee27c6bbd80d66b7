// Cuts frames into beats for one mrc_dv_driver, and holds each sender until its frame has gone.
class mrc_stream_driver;
  local static mrc_stream_driver instances[$];

  local string name;
  local int only_plane;  // Or -1, if its stream carries all planes.

  local bit has_frame, has_begun, bad;
  local bit [7:0] plane;
  local mrc_bytes_t unsent;
  local longint unsigned frames_ended, cycles;

  function new(string driver_name, int driver_plane);
    name = driver_name;
    only_plane = driver_plane;
    instances.push_back(this);
  endfunction

  // That of the mrc_dv_driver with this NAME that carries the plane.
  static function mrc_stream_driver find(string driver_name, bit [7:0] on_plane);
    for (int i = 0; i < instances.size(); i++) begin
      mrc_stream_driver it = instances[i];
      if (it.carries(driver_name, on_plane)) return it;
    end
    $fatal(1, "mrc_dv: no mrc_dv_driver with the NAME \"%s\" carries plane %0d", driver_name,
           on_plane);
    return null;
  endfunction

  function bit carries(string driver_name, bit [7:0] on_plane);
    return name == driver_name && (only_plane == -1 || only_plane == int'(on_plane));
  endfunction

  // Returns when the design has taken the last byte, or a reset has cut the frame.
  task send(mrc_bytes_t frame, bit [7:0] on_plane, bit has_bad_fcs);
    longint unsigned earlier;
    while (has_frame) wait (!has_frame);
    unsent = frame;
    plane = on_plane;
    bad = has_bad_fcs;
    has_frame = 1;
    earlier = frames_ended;
    wait (frames_ended != earlier);
  endtask

  task next_cycle();
    longint unsigned present = cycles;
    wait (cycles != present);
  endtask

  // ---- For mrc_dv_driver ----

  function void count_cycle();
    cycles++;
  endfunction

  function bit has_beat();
    return has_frame;
  endfunction

  function void take_beat(int lanes, output mrc_bytes_t data, output bit [7:0] on_plane,
                          output bit is_last, output bit is_bad);
    data.delete();
    while (data.size() < lanes && unsent.size() != 0) begin
      byte unsigned next = unsent.pop_front();
      data.push_back(next);
    end
    has_begun = 1;
    on_plane = plane;
    is_last = unsent.size() == 0;
    is_bad = is_last && bad;
  endfunction

  // Lets the sender go, unless its frame is still to begin.
  function void end_frame();
    if (!has_begun) return;
    has_begun = 0;
    has_frame = 0;
    frames_ended++;
  endfunction
endclass
