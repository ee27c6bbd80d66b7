// The coverage database and toggle counters that coverage.h declares.
#include <cstdlib>

#include "verilated_cov.cpp"

namespace mrc {

VerilatedCovContext* coverage() {
  // It outlives every NIC, and is never freed.
  static VerilatedCovContext* const database = [] {
    VerilatedContext* const callers = Verilated::threadContextp();
    VerilatedCovContext* const made = (new VerilatedContext)->coveragep();
    Verilated::threadContextp(callers);
    std::atexit([] {
      if (const char* file = std::getenv("MRC_COVERAGE_FILE")) coverage()->write(file);
    });
    return made;
  }();
  return database;
}

void count_toggles(int width, uint32_t* counters, QData now, QData before) {
  for (QData changed = now ^ before; changed != 0; changed &= changed - 1) {
    const int bit = __builtin_ctzll(changed);
    if (bit < width) ++counters[2 * bit + (now >> bit & 1)];
  }
}

void count_wide_toggles(int width, uint32_t* counters, WDataInP now, WDataInP before) {
  for (int word = 0; word < VL_WORDS_I(width); ++word) {
    const int below = word * VL_EDATASIZE;
    count_toggles(width - below, counters + 2 * below, now[word], before[word]);
  }
}

}  // namespace mrc
