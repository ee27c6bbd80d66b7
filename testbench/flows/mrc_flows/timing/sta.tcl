# Lists the worst path into each endpoint of netlist.v, and shows the worst of all in full.
read_liberty cells.lib
read_liberty rams.lib
read_verilog netlist.v
link_design $env(MODULE)
set_cmd_units -time ps
source constraints.sdc

set listing [open endpoints.txt w]
foreach path [find_timing_paths -group_count 10000000 -endpoint_count 1] {
  set from [get_full_name [get_property $path startpoint]]
  set to [get_full_name [[$path vertex] pin]]
  puts $listing "[expr {$period - [get_property $path slack]}] $from $to"
}
close $listing
report_checks -digits 0 -fields fanout > worst-path.txt
exit
