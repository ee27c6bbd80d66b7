// The counter registers: a bank for each trace port. A read is combinational.
module mrc_counters
  import mrc_host_pkg::*;
  import mrc_regs_pkg::*;
(
    input  logic               clk_i,
    input  logic               rst_ni,
    input  increments_t        increments_i,  // The counters that rise in this cycle.
    input  logic               read_i,
    input  address_t           address_i,     // The register being read.
    output logic               hit_o,         // A counter is being read.
    output logic        [31:0] value_o        // The counter's value, or else 0.
);

  // In the order of increments_t.
  localparam int Banks = $bits(increments_t) / $bits(increment_t);
  localparam address_t Bases[Banks] = '{
      RxVerdictCounters, RequestVerdictCounters, ReplyActionCounters, StubReasonCounters,
      RequesterActionCounters, NackVerdictCounters, SprayActionCounters, ScoreActionCounters,
      CongestionActionCounters, EndpointActionCounters
  };
  localparam int Counts[Banks] = '{
      RxVerdictCount, RequestVerdictCount, ReplyActionCount, StubReasonCount,
      RequesterActionCount, NackVerdictCount, SprayActionCount, ScoreActionCount,
      CongestionActionCount, EndpointActionCount
  };

  increment_t [Banks-1:0] increments;
  logic [Banks-1:0] hits;
  logic [31:0] values[Banks];

  assign increments = increments_i;

  for (genvar bank = 0; bank < Banks; bank++) begin : gen_banks
    mrc_counter_bank #(.Base(Bases[bank]), .Count(Counts[bank])) u_bank (
        .clk_i,
        .rst_ni,
        .increment_i(increments[Banks-1-bank]),
        .read_i,
        .address_i,
        .hit_o(hits[bank]),
        .value_o(values[bank])
    );
  end

  assign hit_o = hits != '0;

  always_comb begin
    value_o = '0;
    for (int bank = 0; bank < Banks; bank++) value_o |= values[bank];
  end

endmodule
