#include "kernels/gemm/precision.h"

#include "kernels/gemm/bf16.h"
#include "kernels/gemm/cover.h"
#include "kernels/gemm/int8.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

void copy_floats(const float* from, const float* /*scales*/, size_t n, float* to) {
  __builtin_memcpy(to, from, n * sizeof(float));
}

void copy_strip(const float* from, size_t depth, float* to) {
  copy_floats(from, nullptr, depth * kLanes<float>, to);
}

PrecisionFormat plain_floats(Extensions extensions) {
  return {.group = 1,
          .input_words = 1,
          .row_trailer = 0,
          .strip_trailer = 0,
          .pack_strip = copy_strip,
          .unpack_strip = copy_strip,
          .convert_row = copy_floats,
          .convert_remainder = nullptr,
          .multiply = table<GemmKernels<float>, kLevel>(extensions).multiply};
}

template <class Format>
PrecisionFormat describe() {
  return {.group = Format::kGroup,
          .input_words = Format::kParts,
          .row_trailer = Format::kRowTrailer,
          .strip_trailer = Format::kStripTrailer,
          .pack_strip = Format::pack_strip,
          .unpack_strip = Format::unpack_strip,
          .convert_row = Format::convert_row,
          .convert_remainder = Format::convert_remainder,
          .multiply = multiply<Format>};
}

}  // namespace

template <>
PrecisionKernels table<PrecisionKernels, kLevel>(Extensions extensions) {
  PrecisionKernels formats{.f32 = plain_floats(extensions),
                           .bf16 = describe<WidenedBf16>(),
                           .int8 = describe<PlainInt8>()};
  if constexpr (kMayHaveBf16) {
    if (extensions.bf16) {
      formats.bf16 = describe<NativeBf16>();
    }
  }
  if constexpr (kMayHaveInt8) {
    if (extensions.int8) {
      formats.int8 = describe<NativeInt8>();
    }
  }
  return formats;
}

}  // namespace lanemath
