// The two functions of liblz4 that Verilator's FST writer calls. src/lz4.rs has them, so that a
// build needs no liblz4. Older Verilators bring their own.
#pragma once

namespace mrc {

// Pointers, since a shared library cannot call the program's functions by name.
struct Lz4 {
  int (*bound)(int length);
  int (*compress)(const char* input, char* output, int length, int capacity);
};

inline Lz4 lz4;

}  // namespace mrc

#define LZ4_compressBound mrc::lz4.bound
#define LZ4_compress_default mrc::lz4.compress
