// Included before everything that Verilator wrote, so that it neither prints nor ends the process.
#pragma once

#define VL_PRINTF mrc::record
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP

namespace mrc {

// Keeps what Verilator would have printed on this thread.
int record(const char* format, ...);

// Throws that text if the design has stopped on this thread since the last call.
void throw_if_stopped();

}  // namespace mrc
