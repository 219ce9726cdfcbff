// A layer's weights and bias, laid out once for this CPU's micro-kernels.
//
// A matrix that narrowing.h finds unsafe in the precision that is asked for stays in f32.
#pragma once

#include <algorithm>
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

  // Inputs that are known to lie within -1 to 1 can be narrowed as they are.
  enum class Inputs { unknown, bounded };

  // Takes the given outputs, in the given order.
  PackedMatrix(Precision precision, WeightView weights, std::span<const Column> columns,
               Inputs kind = Inputs::unknown);

  // Takes every output in order. `bias` may be null.
  PackedMatrix(Precision precision, WeightView weights, const float* bias);

  // The same for a linear layer, whose rows of inputs lie one after another. In f32, if they are
  // short or have few outputs, multiply() takes them as they are.
  static PackedMatrix for_linear(Precision precision, WeightView weights, const float* bias);

  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] size_t inputs() const { return inputs_; }
  [[nodiscard]] size_t columns() const { return columns_; }
  [[nodiscard]] size_t weight_words() const;
  [[nodiscard]] size_t bytes() const;  // with the bias and the scales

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
      format_->convert_row(input(i), scales(), inputs_, room + i * row_words_);
    }
    return room;
  }

  // Converts what rounding took from a row that has been converted, if that was too much to lose.
  // Multiplying that too, and adding the product, nearly makes up for it.
  [[nodiscard]] bool has_remainders() const { return format_->convert_remainder != nullptr; }
  bool convert_remainder(const float* x, const float* converted, float* room) const {
    return format_->convert_remainder(x, scales(), inputs_, converted, room);
  }

  // What multiply() adds to the product.
  enum class Plus { bias, nothing, out };

  // Computes a range of columns, which starts on a whole vector, into out[row][0...].
  void multiply(const float* converted, size_t rows, Range columns, Rows<float> out,
                Plus plus = Plus::bias) const {
    multiply(Rows<const float>{converted, row_words_}, rows, columns, out, plus);
  }

  // The same for rows of any spacing. In f32 they need no converting, which only pays if there are
  // enough columns to read each row again and again.
  void multiply(Rows<const float> inputs, size_t rows, Range columns, Rows<float> out,
                Plus plus = Plus::bias) const;

  // Undoes the packing, as far as rounding allows: the values pack to the same bits again.
  // `columns` are the constructor's, and `matrix` says how to lay the values out.
  void unpack(std::span<const Column> columns, const WeightMatrix& matrix, float* values) const;
  void unpack(const WeightMatrix& matrix, float* values) const;

  [[nodiscard]] std::span<const float> bias() const { return {bias_.data(), columns_}; }
  void clear_bias() { std::fill_n(bias_.data(), columns_, 0.0F); }

 private:
  enum class Form {
    converting,   // strips, by converted rows
    short_rows,   // strips, by dense rows
    few_outputs,  // a row of weights for each output, by dense rows
  };

  PackedMatrix(Form float_form, Precision precision, WeightView weights,
               std::span<const Column> columns, Inputs kind);

  void pack(Form form, Precision precision, WeightView weights, std::span<const Column> columns);
  [[nodiscard]] bool is_narrowed_safely() const;

  // Calls visit(columns, strip) with each strip's weights as floats, still divided by the scales.
  template <class Visit>
  void for_each_unpacked_strip(const Visit& visit) const;

  [[nodiscard]] const float* scales() const { return scales_.empty() ? nullptr : scales_.data(); }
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
  std::vector<float> scales_;  // of the inputs, in int8, unless all are 1
};

// Packs a matrix without bias, if there is one, and has it read from `packed` from then on.
void pack_in_place_of(std::optional<WeightMatrix>& matrix, Precision precision,
                      std::optional<PackedMatrix>& packed,
                      PackedMatrix::Inputs kind = PackedMatrix::Inputs::unknown);

}  // namespace lanemath
