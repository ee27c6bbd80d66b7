// Tests the package and the monitor. A link partner's frames cross streams of three widths, with
// gaps and empty lanes, and a rule checker behind each must see them all, intact.
module mrc_dv_test;
  import mrc_dv_pkg::*;

  localparam int MaxWidth = 200;
  localparam int Widths[3] = '{1, 3, MaxWidth};
  localparam int Frames = 4;

  logic clk = 0, rst_n = 1, ready, last;
  logic [2:0] valid = '0;
  logic [8*MaxWidth-1:0] data;
  logic [MaxWidth-1:0] keep;
  logic [7:0] plane;
  initial forever #1ns clk = !clk;

  for (genvar i = 0; i < 3; i++) begin : gen_stream
    mrc_dv_monitor #(
        .NAME(i == 0 ? "a" : i == 1 ? "b" : "c"),
        .BYTES(Widths[i]),
        .INTERLEAVED(i == 2)
    ) monitor (
        .clk_i(clk),
        .rst_ni(rst_n),
        .tvalid_i(valid[i]),
        .tready_i(ready),
        .tdata_i(data[8*Widths[i]-1:0]),
        .tkeep_i(keep[Widths[i]-1:0]),
        .tlast_i(last),
        .plane_i(plane),
        .bad_i(1'b0)
    );
  end

  /* verilator lint_off DECLFILENAME */
  class counting_checker extends mrc_component;
    int violations = 0;

    function new(mrc_record settings);
      super.new(settings);
    endfunction

    virtual function void on_violation(string message);
      if (message.substr(0, 5) == "REQ-18") violations++;
    endfunction
  endclass
  /* verilator lint_on DECLFILENAME */

  function automatic void check(bit holds, string what);
    if (!holds) $fatal(1, "check failed: %s", what);
  endfunction

  // Without `ends`, the frame is left unfinished.
  task automatic send(logic [1:0] stream, mrc_bytes_t frame, logic [7:0] on_plane, bit ends);
    int at = 0;
    while (at < frame.size()) begin
      @(negedge clk);
      {valid, plane} = {3'b1 << stream, on_plane};
      ready = $urandom % 4 != 0;
      for (int lane = 0; lane < Widths[stream]; lane++) begin
        keep[lane] = at < frame.size() && $urandom % 8 != 0;
        data[8*lane+:8] = keep[lane] && ready ? frame[at] : 8'($urandom);
        if (keep[lane] && ready) at++;
      end
      last = ends && (at == frame.size() || !ready);
    end
    @(negedge clk) valid = '0;
  endtask

  function automatic mrc_component writing_partner();
    mrc_record record = mrc_new("partner");
    mrc_component partner = new(record);
    record = mrc_new("connect");
    record.set("qpn", 256);
    record.set("peer_qpn", 300);
    record.set_text("peer_ip", "2001:db8::2");
    record.set("pmtu", 1024);
    partner.push(record);
    record = mrc_new("register");
    record.set("address", 0);
    record.set("length", 1024 * Frames);
    record.set("key", 0);
    partner.push(record);
    record = mrc_now("post_write");
    record.set("qpn", 256);
    record.set("wr_id", 1);
    record.set("length", 1024 * Frames);
    record.set("remote_address", 0);
    record.set("rkey", 9);
    partner.push(record);
    return partner;
  endfunction

  counting_checker checkers[3];
  mrc_component partner;
  mrc_record record;
  mrc_bytes_t frame, junk;
  bit [127:0] address = '0;

  initial begin
    #1234ns record = mrc_now("advance");
    check(record.get("time_ns") == 1234, record.text());
    record.free();

    for (int i = 0; i < 3; i++) begin
      counting_checker made;
      record = mrc_new("checker");
      made = new(record);
      checkers[i] = made;
      mrc_listen(made, i == 0 ? "a" : i == 1 ? "b" : "c");
    end
    partner = writing_partner();
    junk.push_back(8'hFF);
    send(0, junk, 0, 0);
    rst_n = 0;
    #4ns rst_n = 1;
    send(2, junk, 200, 0);

    #1us partner.push(mrc_now("advance"));
    for (record = partner.pull(); record != null; record = partner.pull()) begin
      record.get_bytes("data", frame);
      for (int i = 0; i < 3; i++) send(2'(i), frame, 8'(record.get("plane")), 1);
    end
    for (int i = 0; i < 3; i++) begin
      record = checkers[i].report();
      check(record.get("passed") == 1 && record.get("checks") == 64'(Frames), record.text());
    end

    record = mrc_decode(junk);
    check(record == null, "one byte is no frame");
    record = mrc_decode(frame);
    check(record.kind() == "WRITE_LAST" && record.name_at(0) == "eth.dst", record.text());
    check(record.name_at(999) == "", "there is no name past the last");
    check(record.has("payload.hex") && !record.has("aeth.msn"), "a write has its own fields");
    record.get_wide("ipv6.dst", address);
    check(address == {32'h2001_0db8, 96'h2}, "an address has 128 bits");
    record.set("icrc_ok", 0);
    mrc_build(record, frame);
    checkers[0].close();
    for (int i = 0; i < 2; i++) send(2'(i), frame, 0, 1);
    check(checkers[0].violations == 0 && checkers[1].violations == 1, "one checker objects");

    $display("PASSED: libmrc_dv %s", mrc_dv_dpi_pkg::mrc_dv_version());
    $finish;
  end

endmodule
