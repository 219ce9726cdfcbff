// Loops that do nothing but use one of the machine's resources, with the widest vectors allowed.
#pragma once

#include <cstddef>

// A probe of arithmetic makes this many operations, a multiplication or an addition being one.
inline constexpr size_t kProbeOperations = size_t{12} << 20;

extern "C" {

const char* plain_compiler();
int probe_operations();

// The second and third are defined only where the CPU has instructions for them.
void probe_f32();
void probe_bf16();
void probe_int8();

// `data` is on a cache line, and `bytes` is a multiple of 1024.
void probe_read(const void* data, size_t bytes, int passes);
void probe_store(void* data, size_t bytes, int passes);
}
