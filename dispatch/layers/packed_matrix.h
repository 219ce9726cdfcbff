// A layer's weights and bias, laid out once for this CPU's micro-kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dispatch/layers/weight_matrix.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/sizes.h"
#include "kernels/gemm/precision.h"

namespace lanemath {

// Numbered as the public constants are.
enum class Precision { f32, bf16, int8 };

class PackedMatrix {
 public:
  struct Column {
    static constexpr size_t kEmpty = SIZE_MAX;
    size_t output = kEmpty;
    float bias = 0;
  };

  // Takes the given outputs, in the given order.
  PackedMatrix(Precision precision, WeightView weights, std::span<const Column> columns);

  // Takes every output in order. `bias` may be null.
  PackedMatrix(Precision precision, WeightView weights, const float* bias);

  [[nodiscard]] size_t inputs() const { return inputs_; }
  [[nodiscard]] size_t columns() const { return columns_; }
  [[nodiscard]] size_t bytes() const;

  // The words that a converted row takes.
  [[nodiscard]] size_t row_words() const { return row_words_; }

  // How many converted rows to multiply at a time, so that they stay in L2.
  [[nodiscard]] size_t chunk_rows() const;

  // A rough time for one thread to multiply so many rows.
  [[nodiscard]] double microseconds(size_t rows) const;

  // Converts `steps` * `rows` rows of inputs into the form that multiply() takes.
  void convert(Grid<const float> x, size_t steps, size_t rows, float* converted) const;

  // Computes a range of columns, which starts on a whole vector, into out[row][0...].
  void multiply(const float* converted, size_t rows, Range columns, Rows<float> out) const;

 private:
  const PrecisionFormat* format_;
  size_t inputs_;
  size_t columns_;
  size_t depth_;
  size_t row_words_;
  size_t strip_words_;
  Buffer<float> strips_;
  Buffer<float> bias_;
};

}  // namespace lanemath
