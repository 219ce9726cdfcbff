#include "kernels/gemm/exact_bytes.h"

#include "kernels/gemm/cover.h"
#include "kernels/gemm/int8.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;
using Wrapping = Vec<uint32_t>;

// A level that multiplies bytes adds two products in 16 bits, which -128 squared would overflow.
LANEMATH_INLINE Ints add_products_singly(Factor<float> a, Floats b, Ints sum) {
  const Ints even = bit_cast<Ints>(b) & 0x00FF00FF;
  sum = add_plain_products(a, bit_cast<Floats>(even), sum);
  return add_plain_products(a, bit_cast<Floats>(bit_cast<Ints>(b) ^ even), sum);
}

// The inputs are moved to start at `lowest_input`, and the weights at -128.
template <class Base, int32_t lowest_input>
struct Exact : Base {
  using Narrow = std::conditional_t<Base::kParts == 2, int16_t, uint8_t>;

  static void convert_row(const float* x, size_t n, float zero, float lowest, float* row) {
    const float shift = static_cast<float>(lowest_input) - lowest;
    auto* bytes = reinterpret_cast<uint8_t*>(row);
    Ints total{};
    for_each_vector<float>(n, [&](auto at) {
      const Floats values = at.load(x);
      const auto narrow = truncate_lanes<Narrow>(convert<Ints>(values + shift));
      __builtin_memcpy(bytes + at.index * sizeof(Narrow), &narrow, sizeof narrow);
      total += convert<Ints>(values);
    });
    const auto zero_point = static_cast<int32_t>(zero);
    const int32_t trailer[] = {zero_point + static_cast<int32_t>(shift),
                               sum_lanes(total) - static_cast<int32_t>(n) * zero_point};
    __builtin_memcpy(row + Base::scale_index(n), trailer, sizeof trailer);
  }

  static void pack_strip(Rows<const float> b, size_t n, size_t columns, const float* zeros,
                         float lowest, float* strip) {
    const auto moved = [=](const float* from) {
      const Floats values = columns < kLanes<float> ? load_first(from, columns) : load(from);
      return convert<Ints>(values - (lowest + 128));
    };
    Ints total{};
    for (size_t k = 0; k < n; k += kBytesInWord, strip += kLanes<float>) {
      Wrapping word{};
      for (size_t i = 0; i < min(kBytesInWord, n - k); ++i) {
        const Ints weight = moved(b.data + (k + i) * b.stride);
        const size_t byte = Base::kParts == 2 ? i % 2 * 2 + i / 2 : i;
        word |= bit_cast<Wrapping>(weight & 0xFF) << (8 * byte);
        total += weight;
      }
      store(bit_cast<Floats>(word), strip);
    }
    store(bit_cast<Floats>(total), strip);
    store(bit_cast<Floats>(moved(zeros)), strip + kLanes<float>);
  }

  LANEMATH_INLINE static Floats finish(Ints sum, const float* a_end, const float* b_end) {
    uint32_t of_row[kExactTrailer];
    __builtin_memcpy(of_row, a_end, sizeof of_row);
    return bit_cast<Floats>(bit_cast<Wrapping>(sum) - of_row[0] * bit_cast<Wrapping>(load(b_end)) -
                            of_row[1] * bit_cast<Wrapping>(load(b_end + kLanes<float>)));
  }
};

template <class Format>
ExactBytesKernels exact_kernels() {
  return {Format::kParts, Format::convert_row, Format::pack_strip, multiply<Format>};
}

}  // namespace

template <>
ExactBytesKernels table<ExactBytesKernels, kLevel>(Extensions extensions) {
  if constexpr (kMayHaveInt8) {
    if (extensions.int8) {
      return exact_kernels<Exact<NativeInt8, kByteQuadsTakeUnsigned ? 0 : -128>>();
    }
  }
  using Plain = std::conditional_t<kMultipliesBytes, ByteInt8<add_products_singly, 0>, WidenedInt8>;
  return exact_kernels<Exact<Plain, -128>>();
}

}  // namespace lanemath
