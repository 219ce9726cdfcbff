// Products in bfloat16, which is the upper half of a float. A word of weights holds two inputs'.
#pragma once

#include "kernels/gemm/tile.h"
#include "kernels/loops/map.h"
#include "kernels/simd/narrow.h"

namespace lanemath::LANEMATH_LEVEL {

using FloatBits = Vec<uint32_t>;

inline constexpr uint32_t kUpperHalf = 0xFFFF0000;

// To the nearest, ties to even.
LANEMATH_INLINE FloatBits round_to_bf16(Floats v) {
  constexpr uint32_t kNan = 0x7FC00000;
  const auto bits = bit_cast<FloatBits>(v);
  const FloatBits rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) & kUpperHalf;
  return abs(v) <= __builtin_inff() ? rounded : broadcast(kNan);
}

struct Bf16Weights : PlainFormat<float> {
  static constexpr size_t kGroup = 2;
  static constexpr size_t kRowTrailer = 0;
  static constexpr size_t kStripTrailer = 0;

  static void pack_strip(const float* weights, size_t depth, float* strip) {
    for (size_t k = 0; k < depth; ++k) {
      const FloatBits first = round_to_bf16(load(weights + 2 * k * kLanes<float>));
      const FloatBits second = round_to_bf16(load(weights + (2 * k + 1) * kLanes<float>));
      store(bit_cast<Floats>(first >> 16 | second), strip + k * kLanes<float>);
    }
  }

  static void unpack_strip(const float* strip, size_t depth, float* weights) {
    // The largest floats round to infinity, and a weight has to be finite.
    const auto finite = [](FloatBits bits) {
      return min(broadcast(__FLT_MAX__), max(broadcast(-__FLT_MAX__), bit_cast<Floats>(bits)));
    };
    for (size_t k = 0; k < depth; ++k) {
      const auto pair = bit_cast<FloatBits>(load(strip + k * kLanes<float>));
      store(finite(pair << 16), weights + 2 * k * kLanes<float>);
      store(finite(pair & kUpperHalf), weights + (2 * k + 1) * kLanes<float>);
    }
  }

  static constexpr std::nullptr_t convert_remainder = nullptr;
};

// For any CPU: widens the weights in registers. That saves memory and bandwidth, not arithmetic.
struct WidenedBf16 : Bf16Weights {
  static constexpr size_t kParts = 2;

  static void convert_row(const float* x, const float* /*scales*/, size_t n, float* row) {
    for_each_vector<float>(
        n, [=](auto at) { store(bit_cast<Floats>(round_to_bf16(at.load(x))), row + at.index); });
  }

  LANEMATH_INLINE static Floats unpack(Floats b, size_t part) {
    const auto bits = bit_cast<FloatBits>(b);
    return bit_cast<Floats>(part == 0 ? bits << 16 : bits & kUpperHalf);
  }
};

struct NativeBf16 : Bf16Weights {
  static void convert_row(const float* x, const float* /*scales*/, size_t n, float* row) {
    for_each_vector<float>(n, [=](auto at) {
      store(bit_cast<Vec<float, kLanes<float> / 2>>(narrow_to_bf16(at.load(x))),
            row + at.index / 2);
    });
  }

  LANEMATH_INLINE static Floats accumulate(Factor<float> a, Floats b, Floats sum) {
    return add_bf16_pairs(a, b, sum);
  }
};

}  // namespace lanemath::LANEMATH_LEVEL
