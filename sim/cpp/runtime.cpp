// The hooks of hooks.h.
#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>

#include "verilated.h"

namespace {

thread_local std::string printed;
thread_local bool stopped = false;

void stop(const char* file, int line, const char* cause) {
  mrc::record("%s:%d: %s\n", file ? file : "", line, cause);
  stopped = true;
}

}  // namespace

// These two return, so that the cycle ends and every assertion that fails in it is named.
void vl_stop(const char* file, int line, const char*) { stop(file, line, "$stop"); }
void vl_finish(const char* file, int line, const char*) { stop(file, line, "$finish"); }

void vl_fatal(const char* file, int line, const char*, const char* cause) {
  stop(file, line, cause);
  mrc::has_printed();
}

namespace mrc {

int record(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(nullptr, 0, format, arguments);
  va_end(arguments);
  if (length <= 0) return length;
  printed.resize(printed.size() + length);
  va_start(arguments, format);
  std::vsnprintf(printed.data() + printed.size() - length, length + 1, format, arguments);
  va_end(arguments);
  return length;
}

bool has_printed() {
  if (std::exchange(stopped, false)) throw std::runtime_error(std::exchange(printed, {}));
  return !printed.empty();
}

std::string take_printed() { return std::exchange(printed, {}); }

}  // namespace mrc
