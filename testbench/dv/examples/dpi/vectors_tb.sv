// Runs the conformance vectors against example_nic, over DPI-C.
//
// +profile=FILE describes the design. +select=NAMES picks vectors or areas, with commas between.
module vectors_tb;
  import mrc_dv_pkg::*;

  // Records take and give numbers wider than the pins.
  /* verilator lint_off WIDTH */

  logic clk = 0, rst_n = 0;
  logic s_axis_rx_tvalid = 0, s_axis_rx_tready, s_axis_rx_tlast;
  logic call_valid = 0, call_ready, call_last;
  logic completion_valid, completion_receive, qp_event_valid, memory_write_valid;
  logic [255:0] s_axis_rx_tdata;
  logic [191:0] call_name;
  logic [127:0] call_value;
  logic [63:0] completion_wr_id, memory_write_address;
  logic [31:0] s_axis_rx_tkeep, completion_length, completion_immediate;
  logic [12:0] memory_write_length;
  logic [5:0] qp_event_event;
  logic [4:0] completion_status;
  logic [2:0] s_axis_rx_tid;

  initial forever #2 clk = !clk;

  /* verilator lint_off PINCONNECTEMPTY */
  example_nic dut (
      .m_axis_tx_tready(1'b1), .m_axis_tx_tvalid(), .m_axis_tx_tdata(), .m_axis_tx_tkeep(),
      .m_axis_tx_tlast(), .m_axis_tx_tdest(), .*
  );

  // ---- What the design does is pushed as it happens ----

  mrc_component vectors;

  bind example_nic mrc_dv_monitor #(.NAME("tx"), .BYTES(32)) tx_monitor (
      .clk_i(clk), .rst_ni(rst_n), .tvalid_i(m_axis_tx_tvalid), .tready_i(m_axis_tx_tready),
      .tdata_i(m_axis_tx_tdata), .tkeep_i(m_axis_tx_tkeep), .tlast_i(m_axis_tx_tlast),
      .plane_i(8'(m_axis_tx_tdest)), .bad_i(1'b0)
  );

  function automatic void watch_host();
    mrc_record seen;
    if (memory_write_valid) begin
      seen = mrc_now("memory_write");
      seen.set("address", memory_write_address);
      seen.set("length", memory_write_length);
      vectors.push(seen);
    end
    if (completion_valid) begin
      seen = mrc_now("completion");
      seen.set("receive", completion_receive);
      seen.set("wr_id", completion_wr_id);
      seen.set("status", completion_status);
      seen.set("length", completion_length);
      seen.set("immediate", completion_immediate);
      vectors.push(seen);
    end
    if (qp_event_valid) begin
      seen = mrc_now("qp_event");
      seen.set("event", qp_event_event);
      vectors.push(seen);
    end
  endfunction

  always @(posedge clk) if (rst_n) watch_host();

  // ---- Steps are pulled and carried out in turn. Inputs change on the falling edge ----

  mrc_record step, done;
  mrc_bytes_t data;
  logic [63:0] free_address;

  function automatic logic [191:0] ascii(string text);
    ascii = 0;
    for (int i = 0; i < text.len(); i++) ascii = {ascii, text[i]};
  endfunction

  task automatic send_call_beat(string name, logic [127:0] value, logic last);
    {call_valid, call_name, call_value, call_last} = {1'b1, ascii(name), value, last};
    while (!call_ready) @(negedge clk);
    @(negedge clk) call_valid = 0;
  endtask

  task automatic call_driver();
    for (int i = 0; step.name_at(i) != ""; i++) begin
      string name = step.name_at(i);
      bit [127:0] value;
      if (name == "envelope") value = ascii(step.get_text(name));
      else if (name != "denied_evs") step.get_wide(name, value);
      send_call_beat(name, value, 0);
    end
    send_call_beat(step.kind(), 0, 1);
  endtask

  task automatic set_up();
    call_driver();
    step.get_bytes("denied_evs", data);
    for (int ev = 0; ev < data.size(); ev++) begin
      mrc_record path = mrc_new("path");
      path.set("plane", ev % 4);
      path.set("udp_sport", 'hd000 + ev);
      path.set("flow_label", 'h0700 + ev);
      path.set("outer_dst", {32'hfcbb_bb00, 16'('h100 + ev), 80'h0});
      path.set("segment", {32'hfcbb_bb01, 16'('h100 + ev), 80'h0});
      vectors.push(path);
      if (data[ev]) begin
        send_call_beat("ev", ev, 0);
        send_call_beat("deny_ev", 0, 1);
      end
    end
  endtask

  task automatic inject();
    step.get_bytes("data", data);
    s_axis_rx_tid = step.get("plane");
    while (data.size() != 0) begin
      for (int lane = 0; lane < 32; lane++) begin
        s_axis_rx_tkeep[lane] = data.size() != 0;
        if (data.size() != 0) s_axis_rx_tdata[8*lane+:8] = data.pop_front();
      end
      {s_axis_rx_tvalid, s_axis_rx_tlast} = {1'b1, data.size() == 0};
      while (!s_axis_rx_tready) @(negedge clk);
      @(negedge clk) s_axis_rx_tvalid = 0;
    end
  endtask

  task automatic execute_step(string kind);
    int address, length;
    if (kind == "reset") begin
      {rst_n, free_address} = {1'b0, 64'h1000};
      repeat (16) @(negedge clk);
      rst_n = 1;
    end else if (kind == "set_up") begin
      set_up();
    end else if (kind == "register") begin  // This host has 1 MiB, so the region must move.
      step.set("address", free_address);
      done.set("address", free_address);
      free_address += step.get("length");
      call_driver();
    end else if (kind == "fill_memory") begin
      address = step.get("address");
      step.get_bytes("data", data);
      for (int i = 0; i < data.size(); i++) dut.memory.store(address + i, data[i]);
    end else if (kind == "read_memory") begin
      address = step.get("address");
      length = step.get("length");
      data.delete();
      for (int i = 0; i < length; i++) data.push_back(dut.memory.fetch(address + i));
      done.set_bytes("data", data);
    end else if (kind == "inject") begin
      inject();
    end else if (kind == "wait") begin  // A wait may end early, and is then given again.
      @(negedge clk);
    end else begin
      call_driver();
    end
  endtask

  initial begin
    string text;
    mrc_record settings;
    settings = mrc_new("vectors");
    if ($value$plusargs("profile=%s", text)) settings.set_text("profile", text);
    if ($value$plusargs("select=%s", text)) settings.set_text("select", text);
    vectors = new(settings);
    mrc_listen(vectors, "tx");

    for (step = vectors.pull(); step != null; step = vectors.pull()) begin
      if (step.kind() != "outcome") begin
        done = mrc_new("done");
        execute_step(step.kind());
        done.set("time_ns", $time);
        vectors.push(done);
      end
    end
    vectors.conclude();
    $finish;
  end

endmodule
