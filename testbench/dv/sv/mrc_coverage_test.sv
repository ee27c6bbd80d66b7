// Samples the covergroups at one of two partners on a lossy link, and saves the component's own
// counts to +save=FILE, to compare them with.
module mrc_coverage_test;
  import mrc_dv_pkg::*;
  import mrc_coverage_pkg::*;

  localparam int MessageBytes = 3000;

  mrc_component partners[2];
  mrc_component coverage;
  mrc_covergroups groups;

  function automatic mrc_record at(string kind, int time_ns);
    mrc_record record = mrc_new(kind);
    record.set("time_ns", 128'(time_ns));
    return record;
  endfunction

  function automatic mrc_component writing_partner(int side);
    mrc_component partner;
    mrc_record record = mrc_new("partner");
    record.set_text("config", "fpga100");
    record.set("ipv6", 128'(side) + 1);
    partner = new(record);
    record  = mrc_new("connect");
    record.set("qpn", 256);
    record.set("peer_qpn", 256);
    record.set("peer_ip", 2 - 128'(side));
    record.set("pmtu", 256);
    record.set("timeout", 1);
    partner.push(record);
    record = mrc_new("register");
    record.set("address", 0);
    record.set("length", 128'(MessageBytes));
    record.set("key", 0);
    record.set("remote_write", 1);
    partner.push(record);
    for (int id = 0; id < 16; id++) begin
      record = at("post_write", 0);
      record.set("qpn", 256);
      record.set("wr_id", 128'(id));
      record.set("length", 128'(MessageBytes));
      record.set("remote_address", 0);
      record.set("rkey", 0);
      partner.push(record);
    end
    return partner;
  endfunction

  function automatic void give(mrc_component component, string kind, int now, mrc_bytes_t data);
    mrc_record record = at(kind, now);
    record.set_bytes("data", data);
    component.push(record);
  endfunction

  // Carries four in five of the frames that `side` has sent.
  function automatic void carry(bit side, int now);
    mrc_component from = partners[side];
    mrc_bytes_t data;
    from.push(at("advance", now));
    for (mrc_record record = from.pull(); record != null; record = from.pull()) begin
      if (record.kind() != "inject") continue;
      record.get_bytes("data", data);
      if (!side) give(coverage, "sent", now, data);
      if ($urandom % 5 == 0) continue;
      if (side) give(coverage, "received", now, data);
      give(partners[!side], "sent", now, data);
    end
  endfunction

  initial begin
    mrc_record record;
    string path;
    if (!$value$plusargs("save=%s", path)) $fatal(1, "give +save=FILE");
    record   = mrc_new("coverage");
    coverage = new(record);
    groups   = new();
    for (int side = 0; side < 2; side++) partners[side] = writing_partner(side);
    for (int now = 0; now < 50_000; now += 100) begin
      for (int side = 0; side < 2; side++) carry(1'(side), now);
      groups.sample_from(coverage);
    end
    record = mrc_new("save");
    record.set_text("path", path);
    coverage.push(record);
    coverage.conclude();
    $finish;
  end

endmodule
