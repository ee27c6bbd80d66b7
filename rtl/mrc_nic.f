// The synthesizable design, packages first. Paths are relative to this file: pass it with -F.
registers/mrc_address_pkg.sv
registers/mrc_codes_pkg.sv
registers/mrc_regs_pkg.sv
registers/mrc_regs_access_pkg.sv
-F common/files.f
-F control/files.f
-F requester/files.f
-F congestion/files.f
-F sprayer/files.f
-F endpoint/files.f
-F transmit/files.f
-F receive/files.f
-F responder/files.f
-F top/files.f
