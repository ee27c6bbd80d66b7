// Checks that every queue's producer keeps to its room. Bound to each mrc_queue.
module mrc_queue_checks (
    input logic clk_i,
    input logic rst_ni,
    input logic push_i,
    input logic full_i
);

  always_ff @(posedge clk_i) begin
    if (push_i && rst_ni)
      NoPushWhenFull : assert (!full_i)
      else $error("an entry was pushed into a full queue");
  end

endmodule

bind mrc_queue mrc_queue_checks u_checks (
    .clk_i,
    .rst_ni,
    .push_i,
    .full_i(free_o == '0)
);
