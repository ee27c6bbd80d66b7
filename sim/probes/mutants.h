// What the mutated copy of the RTL calls, through $c. Counting is not atomic, so run on one thread.
//
//   MRC_MUTANT             The number of the mutant to select; without it, none is.
//   MRC_MUTANT_CYCLES      The process ends with status 3 before its NICs run more cycles than this.
//   MRC_MUTANT_ASSERTIONS  `off` turns the RTL's assertions off.
//   MRC_MUTANT_REPORT      A file for the cycles run and then each of `differences`, a line each.
#pragma once

#include <cstdint>

namespace mrc {

constexpr int kMaxMutants = 1 << 16;

extern const int selected_mutant;

// How often each mutant was evaluated where its value differs from the design's.
extern std::uint32_t differences[kMaxMutants];

inline bool mutant(int number, bool differs) {
  differences[number] += differs;
  return number == selected_mutant;
}

void count_cycle();

}  // namespace mrc
