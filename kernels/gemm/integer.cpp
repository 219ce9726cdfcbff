// Products of integers, which wrap in their own width. The low bits of a product do not depend on
// the signs, so the unsigned types serve the signed ones too, and nothing needs widening.
#include "kernels/gemm/cover.h"
#include "kernels/gemm/gemm.h"
#include "kernels/gemm/row_tile.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Where no instruction multiplies bytes, the even and the odd ones each take a 16-bit one.
struct PairedBytes : PlainFormat<uint8_t> {
  LANEMATH_INLINE static Sum accumulate(Sum a, Sum b, Sum sum) {
    const auto a_pairs = bit_cast<Vec<uint16_t>>(a);  // both bytes of a pair are the same
    const auto b_pairs = bit_cast<Vec<uint16_t>>(b);
    constexpr uint16_t kOdd = 0xFF00;
    const auto even = a_pairs * b_pairs & static_cast<uint16_t>(~kOdd);
    return sum + bit_cast<Sum>(even | a_pairs * (b_pairs & kOdd));
  }
};

template <class Format, class T = typename Format::Word>
GemmKernels<T> integer_kernels() {
  return {.lanes = kLanes<T>,
          .multiply = multiply<Format>,
          .multiply_narrow = multiply_narrow<Format>,
          .multiply_rows = multiply_rows<T>};
}

}  // namespace

template <>
GemmKernels<uint8_t> table<GemmKernels<uint8_t>, kLevel>(Extensions /*unused*/) {
  return integer_kernels<std::conditional_t<kMultipliesBytes, PlainFormat<uint8_t>, PairedBytes>>();
}

template <>
GemmKernels<uint16_t> table<GemmKernels<uint16_t>, kLevel>(Extensions /*unused*/) {
  return integer_kernels<PlainFormat<uint16_t>>();
}

template <>
GemmKernels<uint32_t> table<GemmKernels<uint32_t>, kLevel>(Extensions /*unused*/) {
  return integer_kernels<PlainFormat<uint32_t>>();
}

template <>
GemmKernels<uint64_t> table<GemmKernels<uint64_t>, kLevel>(Extensions /*unused*/) {
  return integer_kernels<PlainFormat<uint64_t>>();
}

}  // namespace lanemath
