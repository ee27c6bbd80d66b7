# Timing constraints for mrc_nic in asic800, in picoseconds. For fpga100 the period is 4000.
#
# There is one clock, and reset is synchronous. No path is false, and none takes two cycles.
set period 1000
create_clock -name clk -period $period [get_ports clk_i]

# Whatever is at the other end of a port has a tenth of the cycle.
set port_delay [expr {$period / 10}]
foreach port [all_inputs] {
  if {[get_full_name $port] ne "clk_i"} {set_input_delay $port_delay -clock clk $port}
}
set_output_delay $port_delay -clock clk [all_outputs]
