// 1 MiB of host memory, which answers after random delays. A bench reaches `words` directly.
module example_memory (
    input logic clk_i,
    input logic rst_ni,

    input  logic         read_valid_i,
    input  logic [ 63:0] read_address_i,
    input  logic [ 12:0] read_length_i,
    output logic         read_data_valid_o,
    output logic [511:0] read_data_o,
    output logic         read_data_last_o,

    input logic         write_valid_i,
    input logic [ 63:0] write_address_i,
    input logic [ 12:0] write_length_i,
    input logic         write_data_valid_i,
    input logic [511:0] write_data_i,

    // A write has landed.
    output logic        written_valid_o,
    output logic [63:0] written_address_o,
    output logic [12:0] written_length_o
);
  // A model, not hardware: its own state changes at once.
  /* verilator lint_off BLKSEQ */

  typedef struct packed {
    logic [63:0] address;
    logic [12:0] length;
  } request_t;

  logic [2047:0] words[4096];
  request_t reads[$], writes[$];
  logic [511:0] beats[$];
  int read_offset;

  function automatic logic [7:0] fetch(logic [19:0] address);
    return words[address[19:8]][8*address[7:0]+:8];
  endfunction

  function automatic void store(logic [19:0] address, logic [7:0] value);
    words[address[19:8]][8*address[7:0]+:8] = value;
  endfunction

  task automatic answer_read(request_t read);
    logic [511:0] data;
    for (int i = 0; i < 64; i++) begin
      data[8*i+:8] = fetch(20'(read.address + 64'(read_offset) + 64'(i)));
    end
    read_offset += 64;
    {read_data_valid_o, read_data_o} <= {1'b1, data};
    read_data_last_o <= read_offset >= int'(read.length);
    if (read_offset >= int'(read.length)) begin
      read_offset = 0;
      void'(reads.pop_front());
    end
  endtask

  task automatic land_write(request_t write);
    logic [511:0] data;
    if (64 * beats.size() < int'(write.length)) return;
    for (int i = 0; i < int'(write.length); i++) begin
      if (i % 64 == 0) data = beats.pop_front();
      store(20'(write.address + 64'(i)), data[8*(i%64)+:8]);
    end
    {written_valid_o, written_address_o, written_length_o} <= {1'b1, write};
    void'(writes.pop_front());
  endtask

  always @(posedge clk_i) begin
    {read_data_valid_o, written_valid_o} <= '0;
    if (!rst_ni) begin
      reads.delete();
      writes.delete();
      beats.delete();
      read_offset = 0;
    end else begin
      if (reads.size() != 0 && $urandom % 8 < (read_offset == 0 ? 1 : 6)) answer_read(reads[0]);
      if (writes.size() != 0 && $urandom % 8 == 0) land_write(writes[0]);
      if (read_valid_i) reads.push_back({read_address_i, read_length_i});
      if (write_valid_i) writes.push_back({write_address_i, write_length_i});
      if (write_data_valid_i) beats.push_back(write_data_i);
    end
  end

  /* verilator lint_on BLKSEQ */

endmodule
