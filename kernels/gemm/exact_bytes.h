// Exact products of quantized matrices: c = (a - a's zero) * (b - b's zero), in int32, which wraps.
//
// The bytes are multiplied as they are, and the zero points are made up for at the end, from sums
// that follow each row of a and each strip of b in memory.
#pragma once

#include "kernels/gemm/gemm.h"

namespace lanemath {

inline constexpr size_t kBytesInWord = 4;
inline constexpr size_t kExactTrailer = 2;  // words after a row, and vectors after a strip

struct ExactBytesKernels {
  size_t input_words;  // that a converted row takes for each word of a strip

  // Converts n whole numbers from `lowest` to lowest + 255. It writes whole vectors, so the row
  // needs room for a cache line more.
  void (*convert_row)(const float* x, size_t n, float zero, float lowest, float* row);

  // Packs up to a vector's worth of columns of such numbers, with a zero point for each.
  void (*pack_strip)(Rows<const float> b, size_t n, size_t columns, const float* zeros,
                     float lowest, float* strip);

  // The results are typed as float, but are int32. There is no addend.
  void (*multiply)(const Product<float>& product);
};

}  // namespace lanemath
