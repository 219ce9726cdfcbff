#include "bench/plain/limits.h"

namespace {

#if defined(__AVX512F__)
constexpr size_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr size_t kVectorBytes = 32;
#else
constexpr size_t kVectorBytes = 16;
#endif

using Vector [[gnu::vector_size(kVectorBytes), gnu::may_alias]] = float;

// How assembly asks for a vector register, and how many chains cover the multipliers' latency.
#ifdef __aarch64__
#define IN_REGISTER "w"
constexpr size_t kChains = 24;
#else
#define IN_REGISTER "v"
constexpr size_t kChains = 12;
#endif

// A dot-product instruction, if the CPU has one: it adds products of operand 1 to operand 0.
#if defined(__AVX512BF16__)
#define BF16_DOT "vdpbf16ps %1, %1, %0"
#elif defined(__ARM_FEATURE_BF16_VECTOR_ARITHMETIC)
#define BF16_DOT "bfdot %0.4s, %1.8h, %1.8h"
#endif

#if defined(__AVX512VNNI__)
#define INT8_DOT "vpdpbusd %1, %1, %0"
#elif defined(__AVXVNNI__)
#define INT8_DOT "%{vex%} vpdpbusd %1, %1, %0"
#elif defined(__ARM_FEATURE_DOTPROD)
#define INT8_DOT "sdot %0.4s, %1.16b, %1.16b"
#endif

constexpr size_t kUnroll = 16;

// Makes the compiler compute the value, and forget what it is.
void hide(Vector& value) { asm volatile("" : "+" IN_REGISTER(value)); }

// Runs enough independent chains of `step` to cover its latency.
template <class Step>
void saturate(size_t element_bytes, Step step) {
  const size_t operations = 2 * kChains * sizeof(Vector) / element_bytes;
  Vector factor{};
  Vector sums[kChains]{};
  hide(factor);
  for (size_t done = 0; done < kProbeOperations; done += operations) {
#pragma GCC unroll 24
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

int probe_operations() { return kProbeOperations; }

void probe_f32() {
  saturate(4, [](Vector sum, Vector factor) { return sum + sum * factor; });
}

#ifdef BF16_DOT
void probe_bf16() {
  saturate(2, [](Vector sum, Vector factor) {
    asm(BF16_DOT : "+" IN_REGISTER(sum) : IN_REGISTER(factor));
    return sum;
  });
}
#endif

#ifdef INT8_DOT
void probe_int8() {
  saturate(1, [](Vector sum, Vector factor) {
    asm(INT8_DOT : "+" IN_REGISTER(sum) : IN_REGISTER(factor));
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
