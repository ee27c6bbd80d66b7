// Included before everything that Verilator wrote, so that it neither prints nor ends the process.
#pragma once

#include <string>

#define VL_PRINTF mrc::record
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP

namespace mrc {

// Keeps what Verilator would have printed on this thread.
int record(const char* format, ...);

// Whether any of that text is kept. Throws it if the design has stopped since the last call.
bool has_printed();

// That text, which is then forgotten.
std::string take_printed();

}  // namespace mrc
