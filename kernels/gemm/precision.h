// The formats that a layer's weights and inputs are multiplied in.
//
// Packed weights and converted inputs are arrays of 32-bit words. They are typed as float, like
// the results, but only the format knows what their bits mean.
#pragma once

#include "kernels/gemm/gemm.h"

namespace lanemath {

struct PrecisionFormat {
  size_t group;          // the inputs that one step of depth covers
  size_t input_words;    // the words that they take in a converted row
  size_t row_trailer;    // further words that end a converted row
  size_t strip_trailer;  // further vectors that end a packed strip

  // Packs a strip from `depth * group` vectors, each holding one input's weights.
  void (*pack_strip)(const float* weights, size_t depth, float* strip);

  // Gives weights that pack to this very strip.
  void (*unpack_strip)(const float* strip, size_t depth, float* weights);

  // Converts n inputs. It writes whole vectors, so the row needs room for whole cache lines.
  // int8 multiplies the inputs by `scales` first, unless that is null, as it is in other formats.
  void (*convert_row)(const float* x, const float* scales, size_t n, float* row);

  // Converts what `row` lost of x and returns true, unless that was little. Null in a format that
  // loses the same share of every input.
  bool (*convert_remainder)(const float* x, const float* scales, size_t n, const float* row,
                            float* remainder);

  void (*multiply)(const Product<float>& product);
};

// With more inputs than this, a sum of int8 products could overflow.
inline constexpr size_t kMaxInt8Inputs = 131072;

struct PrecisionKernels {
  PrecisionFormat f32;
  PrecisionFormat bf16;
  PrecisionFormat int8;
};

}  // namespace lanemath
