// A layer's weights and bias, laid out once for this CPU's micro-kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dispatch/layers/weight_matrix.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/sizes.h"
#include "kernels/gemm/precision.h"

namespace lanemath {

// Numbered as the public constants are.
enum class Precision { f32, bf16, int8 };

// An odd number of cache lines, so that neighbouring rows do not compete for the same cache sets.
constexpr size_t odd_lines(size_t words) {
  return (divide_up(words, kLineFloats) | 1) * kLineFloats;
}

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

  // The same for a linear layer, whose rows of inputs lie one after another. In f32, if they are
  // short or have few outputs, multiply() takes them as they are.
  static PackedMatrix for_linear(Precision precision, WeightView weights, const float* bias);

  [[nodiscard]] size_t inputs() const { return inputs_; }
  [[nodiscard]] size_t columns() const { return columns_; }
  [[nodiscard]] size_t bytes() const;

  // Whether multiply() takes dense rows of floats instead of converted ones.
  [[nodiscard]] bool takes_dense_rows() const { return form_ != Form::converting; }

  // The words that a converted row takes.
  [[nodiscard]] size_t row_words() const { return row_words_; }

  // How many converted rows to multiply at a time, so that they stay in L2.
  [[nodiscard]] size_t chunk_rows() const;

  // A rough time for one thread to multiply so many rows.
  [[nodiscard]] double microseconds(size_t rows) const;

  // Gives `rows` rows of inputs, each at input(i), in the form that multiply() takes. They go into
  // `room`, unless they serve where they are.
  template <class Input>
  const float* convert(size_t rows, const Input& input, float* room) const {
    if (rows == 1 && precision_ == Precision::f32) {
      return input(0);
    }
    for (size_t i = 0; i < rows; ++i) {
      format_->convert_row(input(i), inputs_, room + i * row_words_);
    }
    return room;
  }

  // Converts what rounding took from a row that has been converted, if that was too much to lose.
  // Multiplying that too, and adding the product, nearly makes up for it.
  [[nodiscard]] bool has_remainders() const { return format_->convert_remainder != nullptr; }
  bool convert_remainder(const float* x, const float* converted, float* room) const {
    return format_->convert_remainder(x, inputs_, converted, room);
  }

  // What multiply() adds to the product.
  enum class Plus { bias, nothing, out };

  // Computes a range of columns, which starts on a whole vector, into out[row][0...].
  void multiply(const float* converted, size_t rows, Range columns, Rows<float> out,
                Plus plus = Plus::bias) const;

  // Undoes the packing, as far as rounding allows: the values pack to the same bits again.
  // `columns` are the constructor's, and `matrix` says how to lay the values out.
  void unpack(std::span<const Column> columns, const WeightMatrix& matrix, float* values) const;
  void unpack(const WeightMatrix& matrix, float* values) const;

  [[nodiscard]] std::span<const float> bias() const { return {bias_.data(), columns_}; }

 private:
  enum class Form {
    converting,   // strips, by converted rows
    short_rows,   // strips, by dense rows
    few_outputs,  // a row of weights for each output, by dense rows
  };

  PackedMatrix(Form form, Precision precision, WeightView weights, std::span<const Column> columns);

  [[nodiscard]] size_t weight_words() const;
  [[nodiscard]] float* strip_of(size_t column) const;

  Form form_;
  Precision precision_;
  const PrecisionFormat* format_;
  size_t inputs_;
  size_t columns_;
  size_t depth_;
  size_t row_words_;
  size_t strip_words_;
  Buffer<float> weights_;
  Buffer<float> bias_;
};

// Packs a matrix without bias, if there is one, and has it read from `packed` from then on.
void pack_in_place_of(std::optional<WeightMatrix>& matrix, Precision precision,
                      std::optional<PackedMatrix>& packed);

}  // namespace lanemath
