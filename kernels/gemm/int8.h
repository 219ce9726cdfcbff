// Products in int8. Each column of weights and each row of inputs is scaled to -127..127, and its
// scale follows it in memory. A word of weights holds four inputs'. The integer sums are exact, so
// all formats here give the same bits.
#pragma once

#include "kernels/gemm/tile.h"
#include "kernels/loops/map.h"
#include "kernels/simd/across.h"
#include "kernels/simd/narrow.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr float kInt8Limit = 127;

// The floor keeps the quotient finite when everything is zero.
template <class V>
LANEMATH_INLINE V quantizing_factor(V largest) {
  return kInt8Limit / max(V{} + 1e-30F, largest);
}

LANEMATH_INLINE Ints quantize(Floats v, Floats factor) { return convert<Ints>(round(v * factor)); }

// Returns use(x), where x(at) gives a vector of the scaled inputs.
template <class Use>
LANEMATH_INLINE auto with_inputs(const float* inputs, const float* scales, Use use) {
  if (scales == nullptr) {
    return use([=](auto at) { return at.load(inputs); });
  }
  return use([=](auto at) { return at.load(inputs) * at.load(scales); });
}

// Infinity or NaN if the row has one, which then spoils the row's results through its scale.
template <class Inputs>
LANEMATH_INLINE float largest_magnitude(Inputs x, size_t n) {
  // As integers, magnitudes keep their order and NaN is above them all.
  Ints largest{};
  for_each_vector<float>(n, [&](auto at) { largest = max(largest, bit_cast<Ints>(abs(x(at)))); });
  return bit_cast<float>(max_lanes(largest));
}

// A largest magnitude that has this very scale. The one that it came from is a few floats away
// from the product, at most.
inline Floats largest_with_scale(Floats scale) {
  constexpr int32_t kReach = 4;
  const auto guess = bit_cast<Ints>(scale * kInt8Limit);
  Floats found{};
  for (int32_t distance = -kReach; distance <= kReach; ++distance) {
    const auto candidate = bit_cast<Floats>(guess + distance);
    const Ints fits = (1.0F / quantizing_factor(candidate) == scale) & (candidate <= __FLT_MAX__);
    found = fits ? candidate : found;
  }
  return found;
}

// Whether a row has a few inputs so large that they leave many of the others with next to no bits.
// In normally distributed inputs, about a sixth are that small.
template <class Inputs>
LANEMATH_INLINE bool is_coarse(Inputs x, size_t n, float scale) {
  constexpr float kThreeBits = 8;
  constexpr int32_t kOneIn = 3;
  Ints balance{};
  for_each_vector<float>(n, [&](auto at) {
    const Floats magnitude = abs(x(at));
    const Ints vote = magnitude < kThreeBits * scale ? broadcast(kOneIn - 1) : broadcast(-1);
    balance += magnitude > 0.0F ? vote : Ints{};
  });
  return sum_lanes(balance) > 0;
}

// Narrow is the type of a converted input, and `zero` stands for 0 in it.
// Input i of a word's four has its weight in the byte `byte_of_input...[i]`.
template <class Narrow, int32_t zero, int... byte_of_input>
struct Int8Layout {
  using Word = float;
  using Sum = Ints;
  static constexpr size_t kGroup = 4;
  static constexpr size_t kParts = sizeof(Narrow);
  static constexpr size_t kRowTrailer = 1;    // the scale
  static constexpr size_t kStripTrailer = 2;  // the scales, then the sums that zero inputs give

  static void pack_strip(const float* weights, size_t depth, float* strip) {
    Floats largest{};
    for (size_t i = 0; i < depth * kGroup; ++i) {
      largest = max(largest, abs(load(weights + i * kLanes<float>)));
    }
    const Floats factor = quantizing_factor(largest);

    constexpr int kBytes[] = {byte_of_input...};
    Ints total{};
    for (size_t k = 0; k < depth; ++k, strip += kLanes<float>) {
      Vec<uint32_t> word{};
      for (const int byte : kBytes) {
        const Ints weight = quantize(load(weights), factor);
        word |= bit_cast<Vec<uint32_t>>(weight & 0xFF) << (8 * byte);
        total += weight;
        weights += kLanes<float>;
      }
      store(bit_cast<Floats>(word), strip);
    }
    store(1.0F / factor, strip);
    store(bit_cast<Floats>(total * zero), strip + kLanes<float>);
  }

  static void unpack_strip(const float* strip, size_t depth, float* weights) {
    const Floats scale = load(strip + depth * kLanes<float>);
    const Floats largest = largest_with_scale(scale);
    constexpr int kBytes[] = {byte_of_input...};
    for (size_t k = 0; k < depth; ++k) {
      const auto word = bit_cast<Vec<uint32_t>>(load(strip + k * kLanes<float>));
      for (const int byte : kBytes) {
        const auto weight = convert<Floats>(bit_cast<Ints>(word << (24 - 8 * byte)) >> 24);
        store(abs(weight) == kInt8Limit ? flip_sign(largest, weight) : weight * scale, weights);
        weights += kLanes<float>;
      }
    }
  }

  static size_t scale_index(size_t n) { return (n + kGroup - 1) / kGroup * kParts; }

  template <class Quantized>
  LANEMATH_INLINE static void write_row(size_t n, float scale, float* row, Quantized quantized) {
    auto* bytes = reinterpret_cast<uint8_t*>(row);
    for_each_vector<float>(n, [=](auto at) {
      const auto narrow = truncate_lanes<Narrow>(quantized(at) ^ zero);
      __builtin_memcpy(bytes + at.index * sizeof(Narrow), &narrow, sizeof narrow);
    });
    row[scale_index(n)] = scale;
  }

  [[gnu::flatten]] static void convert_row(const float* inputs, const float* scales, size_t n,
                                           float* row) {
    with_inputs(inputs, scales, [=](auto x) {
      const float factor = quantizing_factor(largest_magnitude(x, n));
      write_row(n, 1.0F / factor, row, [=](auto at) { return quantize(x(at), broadcast(factor)); });
    });
  }

  [[gnu::flatten]] static bool convert_remainder(const float* inputs, const float* scales, size_t n,
                                                 const float* row, float* remainder) {
    return with_inputs(inputs, scales, [=](auto x) {
      const float scale = row[scale_index(n)];
      if (!is_coarse(x, n, scale)) {
        return false;
      }
      constexpr float kFiner = 2 * kInt8Limit;  // what is lost is at most a half
      const float factor = quantizing_factor(largest_magnitude(x, n));
      write_row(n, scale / kFiner, remainder, [=](auto at) {
        const Floats scaled = x(at) * factor;
        return quantize(scaled - round(scaled), broadcast(kFiner));
      });
      return true;
    });
  }

  LANEMATH_INLINE static Floats finish(Ints sum, const float* a_end, const float* b_end) {
    if constexpr (zero != 0) {
      // Unsigned, because the sum may have wrapped on its way here.
      using Wrapping = Vec<uint32_t>;
      sum =
          bit_cast<Ints>(bit_cast<Wrapping>(sum) - bit_cast<Wrapping>(load(b_end + kLanes<float>)));
    }
    return convert<Floats>(sum) * load(b_end) * *a_end;
  }
};

// For a level whose multiplication of bytes would saturate: widens both sides to int16.
struct WidenedInt8 : Int8Layout<int16_t, 0, 0, 2, 1, 3> {
  LANEMATH_INLINE static Floats unpack(Floats b, size_t part) {
    auto pairs = bit_cast<Vec<uint16_t>>(b);
    if (part == 0) {
      pairs <<= 8;
    }
    return bit_cast<Floats>(bit_cast<Vec<int16_t>>(pairs) >> 8);
  }

  LANEMATH_INLINE static Ints accumulate(Factor<float> a, Floats b, Ints sum) {
    return add_plain_products(a, b, sum);
  }
};

// Multiplies the bytes as they are.
template <auto add_products, int32_t zero>
struct ByteInt8 : Int8Layout<uint8_t, zero, 0, 1, 2, 3> {
  LANEMATH_INLINE static Floats unpack(Floats b, size_t /*part*/) { return b; }

  LANEMATH_INLINE static Ints accumulate(Factor<float> a, Floats b, Ints sum) {
    return add_products(a, b, sum);
  }
};

// For any CPU of the level.
using PlainInt8 =
    std::conditional_t<kMultipliesBytes, ByteInt8<add_plain_products, 0>, WidenedInt8>;

// Where the extension takes one side unsigned, the inputs are shifted up by 128.
using NativeInt8 = ByteInt8<add_byte_quads, kByteQuadsTakeUnsigned ? 128 : 0>;

}  // namespace lanemath::LANEMATH_LEVEL
