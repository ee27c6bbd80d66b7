// The two functions of liblz4 that Verilator's FST writer calls. src/lz4.rs has them, so that a
// build needs no liblz4. Older Verilators bring their own, and never see this file.
#pragma once

extern "C" int mrc_lz4_bound(int length);
extern "C" int mrc_lz4_compress(const char* input, char* output, int length, int capacity);

#define LZ4_compressBound mrc_lz4_bound
#define LZ4_compress_default mrc_lz4_compress
