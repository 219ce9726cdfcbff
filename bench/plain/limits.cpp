#include "bench/plain/limits.h"

#include <immintrin.h>

namespace {

#if defined(__AVX512F__)
using Vector = __m512;
#elif defined(__AVX__)
using Vector = __m256;
#else
using Vector = __m128;
#endif

constexpr size_t kUnroll = 16;

// Makes the compiler compute the value, and forget what it is.
void hide(Vector& value) { asm volatile("" : "+v"(value)); }

// Runs enough independent chains of `step` to cover its latency.
template <class Step>
void saturate(size_t element_bytes, Step step) {
  constexpr size_t kChains = 12;
  const size_t operations = 2 * kChains * sizeof(Vector) / element_bytes;
  Vector factor{};
  Vector sums[kChains]{};
  hide(factor);
  for (size_t done = 0; done < kProbeOperations; done += operations) {
#pragma GCC unroll 12
    for (Vector& sum : sums) {
      Vector next = step(sum, factor);
      hide(next);
      sum = next;
    }
  }
}

}  // namespace

const char* plain_compiler() {
#ifdef __clang__
  return __VERSION__;
#else
  return "GCC " __VERSION__;
#endif
}

void probe_f32() {
  saturate(4, [](Vector sum, Vector factor) { return sum * factor + factor; });
}

#ifdef __AVX512BF16__
void probe_bf16() {
  saturate(2, [](Vector sum, Vector factor) {
    asm("vdpbf16ps %1, %1, %0" : "+v"(sum) : "v"(factor));
    return sum;
  });
}
#endif

#ifdef __AVX512VNNI__
void probe_int8() {
  saturate(1, [](Vector sum, Vector factor) {
    asm("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(factor));
    return sum;
  });
}
#endif

void probe_read(const void* data, size_t bytes, int passes) {
  const auto* first = static_cast<const volatile Vector*>(data);
  for (int pass = 0; pass < passes; ++pass) {
    for (const auto* at = first; at < first + bytes / sizeof(Vector); at += kUnroll) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kUnroll; ++i) {
        Vector value = at[i];
        hide(value);
      }
    }
  }
}

void probe_store(void* data, size_t bytes, int passes) {
  auto* first = static_cast<volatile Vector*>(data);
  const Vector ones = Vector{} + 1;
  for (int pass = 0; pass < passes; ++pass) {
    for (auto* at = first; at < first + bytes / sizeof(Vector); at += kUnroll) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kUnroll; ++i) at[i] = ones;
    }
  }
}
