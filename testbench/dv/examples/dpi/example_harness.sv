// All that is particular to example_nic: its clock, its streams, and the adapter for its host side.
// vectors_tb and uvm_tb both use it.
module example_harness;
  import mrc_dv_pkg::*;
  import mrc_bench_pkg::*;

  // Records take and give numbers wider than the pins.
  /* verilator lint_off WIDTH */
  /* verilator lint_off PINCONNECTEMPTY */
  /* verilator lint_off DECLFILENAME */

  logic clk = 0, rst_n = 0, call_valid = 0, call_ready, call_last;
  logic s_axis_rx_tvalid, s_axis_rx_tready, s_axis_rx_tlast, m_axis_tx_tvalid, m_axis_tx_tlast;
  logic completion_valid, completion_receive, qp_event_valid, memory_write_valid;
  logic [255:0] s_axis_rx_tdata, m_axis_tx_tdata;
  logic [191:0] call_name;
  logic [127:0] call_value;
  logic [63:0] completion_wr_id, memory_write_address;
  logic [31:0] s_axis_rx_tkeep, m_axis_tx_tkeep, completion_length, completion_immediate;
  logic [12:0] memory_write_length;
  logic [5:0] qp_event_event;
  logic [4:0] completion_status;
  logic [2:0] s_axis_rx_tid, m_axis_tx_tdest;

  initial forever #2ns clk = !clk;

  example_nic dut (.m_axis_tx_tready(1'b1), .*);

  mrc_dv_driver #(.NAME("rx"), .BYTES(32)) rx_driver (
      .clk_i(clk), .rst_ni(rst_n), .tvalid_o(s_axis_rx_tvalid), .tready_i(s_axis_rx_tready),
      .tdata_o(s_axis_rx_tdata), .tkeep_o(s_axis_rx_tkeep), .tlast_o(s_axis_rx_tlast),
      .plane_o(s_axis_rx_tid), .bad_o()
  );
  mrc_dv_monitor #(.NAME("tx"), .BYTES(32)) tx_monitor (
      .clk_i(clk), .rst_ni(rst_n), .tvalid_i(m_axis_tx_tvalid), .tready_i(1'b1),
      .tdata_i(m_axis_tx_tdata), .tkeep_i(m_axis_tx_tkeep), .tlast_i(m_axis_tx_tlast),
      .plane_i(8'(m_axis_tx_tdest)), .bad_i(1'b0)
  );

  // ---- The design's firmware takes a beat for each operand, and then the call's name ----

  function automatic logic [191:0] ascii(string text);
    ascii = 0;
    for (int i = 0; i < text.len(); i++) ascii = {ascii, text[i]};
  endfunction

  task automatic send_beat(string name, logic [127:0] value, logic last);
    {call_valid, call_name, call_value, call_last} = {1'b1, ascii(name), value, last};
    while (!call_ready) @(negedge clk);
    @(negedge clk) call_valid = 0;
  endtask

  task automatic call_firmware(mrc_record step);
    @(negedge clk);
    for (int i = 0; step.name_at(i) != ""; i++) begin
      string name = step.name_at(i);
      bit [127:0] value;
      if (name == "envelope") value = ascii(step.get_text(name));
      else if (name != "denied_evs") step.get_wide(name, value);
      send_beat(name, value, 0);
    end
    send_beat(step.kind(), 0, 1);
  endtask

  // ---- The adapter ----

  class example_host extends mrc_host;
    longint unsigned free_address;

    virtual task reset();
      free_address = 'h1000;
      @(negedge clk) rst_n = 0;
      repeat (16) @(negedge clk);
      rst_n = 1;
    endtask

    virtual task set_up(mrc_record qp);
      mrc_bytes_t is_denied;
      call_firmware(qp);
      qp.get_bytes("denied_evs", is_denied);
      for (int ev = 0; ev < is_denied.size(); ev++) begin
        add_path(.plane(ev % 4), .udp_sport('hd000 + ev), .flow_label('h0700 + ev),
                 .outer_dst({32'hfcbb_bb00, 16'('h100 + ev), 80'h0}),
                 .segment({32'hfcbb_bb01, 16'('h100 + ev), 80'h0}));
        if (is_denied[ev]) begin
          send_beat("ev", ev, 0);
          send_beat("deny_ev", 0, 1);
        end
      end
    endtask

    virtual task register_region(mrc_record region);
      region.set("address", free_address);  // This host has 1 MiB, so the region must move.
      free_address += region.get("length");
      call_firmware(region);
    endtask

    virtual task post(mrc_record work);
      call_firmware(work);
    endtask

    virtual task act(mrc_record action);
      call_firmware(action);
    endtask

    virtual task fill_memory(longint unsigned address, mrc_bytes_t data);
      foreach (data[i]) dut.memory.store(address + i, data[i]);
    endtask

    virtual task read_memory(longint unsigned address, int length, output mrc_bytes_t data);
      data.delete();
      for (int i = 0; i < length; i++) data.push_back(dut.memory.fetch(address + i));
    endtask

    virtual task watch();
      forever begin
        @(posedge clk);
        if (!rst_n) continue;
        if (memory_write_valid) memory_written(memory_write_address, memory_write_length);
        if (completion_valid) begin
          completed(completion_receive, completion_wr_id, completion_status, completion_length,
                    completion_immediate);
        end
        if (qp_event_valid) qp_failed(qp_event_event);
      end
    endtask
  endclass

  example_host host = new();

endmodule
