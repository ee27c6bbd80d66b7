// Points Verilator's coverage at one database for the whole process. At exit it goes to the file
// that MRC_COVERAGE_FILE names. Counting is not atomic, so run on one thread.
#pragma once

#include "verilated_cov.h"

namespace mrc {

VerilatedCovContext* coverage();

// `counters` has two for each bit: falls, then rises.
void count_toggles(int width, uint32_t* counters, QData now, QData before);
void count_wide_toggles(int width, uint32_t* counters, WDataInP now, WDataInP before);

}  // namespace mrc

#undef VL_COVER_INSERT
#define VL_COVER_INSERT(context, name, counter, ...)      \
  do {                                                    \
    mrc::coverage()->_inserti(counter);                   \
    mrc::coverage()->_insertf(__FILE__, __LINE__);        \
    mrc::coverage()->_insertp("hier", name, __VA_ARGS__); \
  } while (false)

// Verilator 5.052's own loop over a wide signal runs past each word, and so credits a toggle to the
// same bit of every word above. These also visit only the bits that changed.
#define VL_COV_TOGGLE_CHG_ST_I mrc::count_toggles
#define VL_COV_TOGGLE_CHG_ST_Q mrc::count_toggles
#define VL_COV_TOGGLE_CHG_ST_W mrc::count_wide_toggles
