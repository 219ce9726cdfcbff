// The vector types of the level being compiled.
//
// They are the compiler's own vector types, so arithmetic, comparisons, shifts and `mask ? a : b`
// are plain operators, for every element type. The other headers of this folder add what the
// operators lack. What one of them only declares is defined by its namesake in the back end: a
// folder for each architecture, and the only place for intrinsics and assembly.
//
// Everything that a level compiles lives in that level's namespace, and calls no inline function
// from outside it, the standard library's included: the linker keeps one copy of such a function,
// and it might be the AVX-512 one.
#pragma once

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

// clang-format off
#if defined(__aarch64__)
#define LANEMATH_BACK_END(header) <kernels/simd/arm/header>  // NOLINT(*-macro-parentheses)
#elif defined(__x86_64__)
#define LANEMATH_BACK_END(header) <kernels/simd/x86/header>  // NOLINT(*-macro-parentheses)
#elif defined(__wasm__)
#define LANEMATH_BACK_END(header) <kernels/simd/wasm/header>  // NOLINT(*-macro-parentheses)
#else
#error "There is no back end for this architecture"
#endif
// clang-format on

// It says what the level can do, which is all that kernels may ask:
//   kVectorBytes, kRegisters  the size and the number of its vector registers
//   kHasFma                   mul_add() rounds once
//   kHasMasks                 load_first() and store_first() take one instruction, for any count
//   kCanRotate                rotate_lanes() takes any count
//   kMultipliersCanAdd        a loop that is bound by additions gains from doing some as mul_add()
//   kMultipliesBytes          it has a multiplication of bytes that does not saturate
#include LANEMATH_BACK_END(level.h)

namespace lanemath::LANEMATH_LEVEL {

// Only for naming the level's tables.
inline constexpr Level kLevel = Level::LANEMATH_LEVEL;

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
using Quad = Vec<float, 4>;  // a width that every level has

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

template <class V>
LANEMATH_INLINE Halves<V> split_lane_by_lane(V v) {
  using Half = typename Halves<V>::Half;
  return [v]<size_t... i>(std::index_sequence<i...>) {
    return Halves<V>{Half{v[i]...}, Half{v[i + sizeof...(i)]...}};
  }
  (std::make_index_sequence<kLanesOf<Half>>{});
}

// A bit cast would do, but GCC then keeps v in memory, even in a loop that comes before.
template <class V>
LANEMATH_INLINE Halves<V> split(V v);

// Makes the compiler have v in a register here, so that it cannot regroup the sums that give it.
template <class V>
LANEMATH_INLINE void pin_to_register(V& v);

// The same value, of which the compiler knows nothing, so that it cannot derive it anew.
LANEMATH_INLINE size_t opaque(size_t value) {
  asm("" : "+r"(value));
  return value;
}

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(vector.h)
