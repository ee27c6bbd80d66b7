// Opens a unit of trace functions. They make thousands of calls that Verilator would have inlined
// even at -O0, which only lengthens the build.
#pragma once

#include "verilatedos.h"

#undef VL_ATTR_ALWINLINE
#define VL_ATTR_ALWINLINE inline
