// The vector types of the level being compiled.
//
// They are the compiler's own vector types, so arithmetic, comparisons, shifts and `mask ? a : b`
// are plain operators, for every element type. The other headers of this folder add what the
// operators lack, and are the only place for intrinsics.
//
// Everything that a level compiles lives in that level's namespace, and calls no inline function
// from outside it, the standard library's included: the linker keeps one copy of such a function,
// and it might be the AVX-512 one.
#pragma once

// GCC 12 warns about the deliberately undefined operands in its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#ifdef __AVX2__
#include <immintrin.h>
#else
#include <nmmintrin.h>  // much quicker to compile
#endif
#pragma GCC diagnostic pop

#include <type_traits>
#include <utility>

#include "kernels/table.h"

// Vectors stay in registers only if helpers are inlined and loops over arrays of them unrolled.
#ifdef __OPTIMIZE__
#define LANEMATH_INLINE [[gnu::always_inline]] inline
#else
#define LANEMATH_INLINE inline
#endif
#define LANEMATH_UNROLL _Pragma("GCC unroll 32")

namespace lanemath::LANEMATH_LEVEL {

inline constexpr Level kLevel = Level::LANEMATH_LEVEL;

#if defined(__AVX512F__)
static_assert(kLevel == Level::avx512);
inline constexpr size_t kVectorBytes = 64;
inline constexpr size_t kRegisters = 32;
#elif defined(__AVX2__)
static_assert(kLevel == Level::avx2);
inline constexpr size_t kVectorBytes = 32;
inline constexpr size_t kRegisters = 16;
#elif defined(__SSE4_2__)
static_assert(kLevel == Level::sse4);
inline constexpr size_t kVectorBytes = 16;
inline constexpr size_t kRegisters = 16;
#else
static_assert(kLevel == Level::baseline);
inline constexpr size_t kVectorBytes = 16;
inline constexpr size_t kRegisters = 16;
#endif

template <class T>
inline constexpr size_t kLanes = kVectorBytes / sizeof(T);

template <class T, size_t lanes>
struct VectorOf {
  using Type [[gnu::vector_size(lanes * sizeof(T))]] = T;
};

// A full register of T, or a narrower vector if `lanes` says so.
template <class T, size_t lanes = kLanes<T>>
using Vec = typename VectorOf<T, lanes>::Type;

using Floats = Vec<float>;
using Doubles = Vec<double>;
using Ints = Vec<int32_t>;

template <class V>
using LaneOf = std::remove_cvref_t<decltype(V{}[0])>;

template <class V>
inline constexpr size_t kLanesOf = sizeof(V) / sizeof(LaneOf<V>);

// What comparing two V gives: signed integers of the lanes' width, all ones where true.
template <class V>
using MaskOf = decltype(V{} < V{});

template <class To, class From>
LANEMATH_INLINE To bit_cast(From from) {
  return __builtin_bit_cast(To, from);
}

// Converts each lane as a C cast would.
template <class To, class From>
LANEMATH_INLINE To convert(From from) {
  return __builtin_convertvector(from, To);
}

template <class T, size_t lanes = kLanes<T>>
LANEMATH_INLINE Vec<T, lanes> broadcast(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    // Through the bits: arithmetic would cost an instruction, and could change a zero's sign.
    using Bits = MaskOf<Vec<T, lanes>>;
    return bit_cast<Vec<T, lanes>>(Bits{} + bit_cast<LaneOf<Bits>>(value));
  } else {
    return Vec<T, lanes>{} + value;
  }
}

// 0, 1, 2...
template <class V>
LANEMATH_INLINE constexpr V lane_indices() {
  V indices{};
  LANEMATH_UNROLL
  for (size_t i = 0; i < kLanesOf<V>; ++i) {
    indices[i] = static_cast<LaneOf<V>>(i);
  }
  return indices;
}

template <class V>
struct Halves {
  using Half = Vec<LaneOf<V>, kLanesOf<V> / 2>;
  Half low;
  Half high;
};

// A bit cast would do, but GCC then keeps v in memory, even in a loop that comes before.
template <class V>
LANEMATH_INLINE Halves<V> split(V v) {
  using Half = typename Halves<V>::Half;
  if constexpr (sizeof(V) == 64) {
    const auto bits = bit_cast<Vec<float, sizeof(V) / 4>>(v);
    return {bit_cast<Half>(_mm512_castps512_ps256(bits)),
            bit_cast<Half>(_mm512_extractf32x8_ps(bits, 1))};
  } else if constexpr (sizeof(V) == 32) {
    const auto bits = bit_cast<Vec<float, sizeof(V) / 4>>(v);
    return {bit_cast<Half>(_mm256_castps256_ps128(bits)),
            bit_cast<Half>(_mm256_extractf128_ps(bits, 1))};
  } else {
    return [v]<size_t... i>(std::index_sequence<i...>) {
      return Halves<V>{Half{v[i]...}, Half{v[i + sizeof...(i)]...}};
    }
    (std::make_index_sequence<kLanesOf<Half>>{});
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
