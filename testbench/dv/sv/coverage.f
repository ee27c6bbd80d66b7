// The covergroups of the `coverage` component. Pass it with -F, after files.f.
mrc_coverage_pkg.sv
