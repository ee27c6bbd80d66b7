// The mutant selector and cycle limit that mutants.h declares.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "verilated.h"

namespace mrc {
namespace {

constexpr int kOutOfCycles = 3;

long long number_in(const char* variable, long long otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::atoll(text) : otherwise;
}

bool is_off(const char* variable) {
  const char* text = std::getenv(variable);
  return text && std::strcmp(text, "off") == 0;
}

const long long max_cycles = number_in("MRC_MUTANT_CYCLES", -1);
const bool assertions_off = is_off("MRC_MUTANT_ASSERTIONS");
long long cycles = 0;

void report() {
  const char* path = std::getenv("MRC_MUTANT_REPORT");
  std::FILE* file = path ? std::fopen(path, "w") : nullptr;
  if (!file) return;
  int count = kMaxMutants;
  while (count > 0 && differences[count - 1] == 0) --count;
  std::fprintf(file, "%lld\n", cycles);
  for (int number = 0; number < count; ++number) std::fprintf(file, "%u\n", differences[number]);
  std::fclose(file);
}

const int reports_at_exit = std::atexit(report);

}  // namespace

const int selected_mutant = static_cast<int>(number_in("MRC_MUTANT", -1));
std::uint32_t differences[kMaxMutants];

void count_cycle() {
  if (cycles == max_cycles) {
    report();
    std::_Exit(kOutOfCycles);
  }
  ++cycles;
  if (assertions_off) Verilated::threadContextp()->assertOn(false);
}

}  // namespace mrc
