#include "dispatch/layers/packed_matrix.h"

#include <algorithm>
#include <bit>

#include "dispatch/layers/deep_product.h"
#include "dispatch/layers/narrowing.h"
#include "dispatch/runtime/caches.h"
#include "dispatch/runtime/error.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/thread_count.h"
#include "kernels/gemm/few_outputs.h"

namespace lanemath {
namespace {

using Column = PackedMatrix::Column;

size_t lanes() { return kernels<GemmKernels<float>>.lanes; }

const PrecisionFormat& format_for(Precision precision, size_t inputs) {
  switch (precision) {
    case Precision::bf16:
      return kernels<PrecisionKernels>.bf16;
    case Precision::int8:
      if (inputs > kMaxInt8Inputs) {
        fail(Failure::unsupported, "a layer has ", inputs, " inputs; int8 allows at most ",
             kMaxInt8Inputs);
      }
      return kernels<PrecisionKernels>.int8;
    case Precision::f32:
      break;
  }
  return kernels<PrecisionKernels>.f32;
}

// As odd_lines(), for strips, where up to two lines would be a tenth of a narrow level's int8
// weights.
size_t odd_vectors(size_t vectors) { return (vectors | 1) * lanes(); }

// Whether a dot product for each output takes fewer steps than a strip, which takes one for each
// input. The answer decides the order of the sums, so it must not depend on the level.
bool has_few_outputs(WeightView weights) {
  if (weights.outputs == 1) {
    return weights.inputs >= kLeastDepthOfOneOutput;
  }
  constexpr size_t kMostOutputs = kInterleavedSums / 2;
  constexpr size_t kStepsToFinish = 6;
  const size_t steps_each = divide_up(weights.inputs, kInterleavedSums) + kStepsToFinish;
  return weights.inputs >= kInterleavedSums && weights.outputs <= kMostOutputs &&
         weights.outputs * steps_each <= weights.inputs;
}

std::vector<Column> in_order(size_t outputs, const float* bias) {
  std::vector<Column> columns(outputs);
  for (size_t j = 0; j < outputs; ++j) {
    columns[j] = {j, bias == nullptr ? 0 : bias[j]};
  }
  return columns;
}

// Copies up to a vector's worth of columns side by side, and zeros the rest.
void gather_strip(WeightView weights, std::span<const Column> columns, std::span<float> strip) {
  std::ranges::fill(strip, 0.0F);
  // In blocks, so that the reads stay in the cache whichever way round the weights are stored.
  for (const Range inputs : Blocks({0, weights.inputs}, 8)) {
    for (size_t lane = 0; lane < columns.size(); ++lane) {
      if (columns[lane].output == Column::kEmpty) {
        continue;
      }
      const float* column = weights.data + columns[lane].output * weights.output_stride;
      for (size_t i = inputs.begin; i < inputs.end; ++i) {
        strip[i * lanes() + lane] = column[i * weights.input_stride];
      }
    }
  }
}

std::vector<float> int8_scales(WeightView weights, std::span<const Column> columns) {
  InputScales scales(weights.inputs);
  std::vector<float> strip(weights.inputs * lanes());
  for (const Range range : Blocks({0, columns.size()}, lanes())) {
    gather_strip(weights, columns.subspan(range.begin, range.size()), strip);
    scales.include({strip.data(), lanes(), range.size()});
  }
  return scales.scales();
}

void divide_inputs(std::span<float> strip, std::span<const float> scales) {
  for (size_t i = 0; i < scales.size(); ++i) {
    const float factor = scales[i] == 0 ? 0 : 1 / scales[i];
    for (float& weight : strip.subspan(i * lanes(), lanes())) {
      weight *= factor;
    }
  }
}

}  // namespace

PackedMatrix::PackedMatrix(Form float_form, Precision precision, WeightView weights,
                           std::span<const Column> columns, Inputs kind)
    : inputs_(weights.inputs), columns_(columns.size()), bias_(columns_) {
  const RoundToNearest rounding;
  std::ranges::transform(columns, bias_.data(), &Column::bias);
  if (precision == Precision::int8 && kind == Inputs::unknown) {
    scales_ = int8_scales(weights, columns);
  }
  if (precision != Precision::f32) {
    pack(Form::converting, precision, weights, columns);
    if (kind == Inputs::bounded || is_narrowed_safely()) {
      return;
    }
  }
  scales_.clear();
  pack(float_form, Precision::f32, weights, columns);
}

void PackedMatrix::pack(Form form, Precision precision, WeightView weights,
                        std::span<const Column> columns) {
  form_ = form;
  precision_ = precision;
  format_ = &format_for(precision, inputs_);
  depth_ = divide_up(inputs_, format_->group);
  row_words_ = takes_dense_rows() ? inputs_
                                  : odd_lines(depth_ * format_->input_words + format_->row_trailer);
  strip_words_ = odd_vectors(depth_ + format_->strip_trailer);
  weights_ = {};  // so that the two are never held at once
  weights_ = Buffer<float>(weight_words());
  if (form_ == Form::few_outputs) {
    for (size_t j = 0; j < columns_; ++j) {
      for (size_t i = 0; i < inputs_; ++i) {
        weights_.data()[j * inputs_ + i] =
            weights.data[i * weights.input_stride + j * weights.output_stride];
      }
    }
    return;
  }
  std::vector<float> strip(depth_ * format_->group * lanes());
  for (const Range range : Blocks({0, columns_}, lanes())) {
    gather_strip(weights, columns.subspan(range.begin, range.size()), strip);
    divide_inputs(strip, scales_);
    format_->pack_strip(strip.data(), depth_, strip_of(range.begin));
  }
}

template <class Visit>
void PackedMatrix::for_each_unpacked_strip(const Visit& visit) const {
  std::vector<float> strip(depth_ * format_->group * lanes());
  for (const Range range : Blocks({0, columns_}, lanes())) {
    format_->unpack_strip(strip_of(range.begin), depth_, strip.data());
    visit(range, StripView{strip.data(), lanes(), range.size()});
  }
}

bool PackedMatrix::is_narrowed_safely() const {
  NarrowingRisk risk(inputs_, scales_);
  for_each_unpacked_strip(
      [&](Range range, StripView strip) { risk.include(strip, bias_.data() + range.begin); });
  return !risk.has_offset() && (precision_ != Precision::int8 || !risk.is_too_uneven_for_int8());
}

PackedMatrix::PackedMatrix(Precision precision, WeightView weights, std::span<const Column> columns,
                           Inputs kind)
    : PackedMatrix(Form::converting, precision, weights, columns, kind) {}

PackedMatrix::PackedMatrix(Precision precision, WeightView weights, const float* bias)
    : PackedMatrix(precision, weights, in_order(weights.outputs, bias)) {}

PackedMatrix PackedMatrix::for_linear(Precision precision, WeightView weights, const float* bias) {
  // A tile's rows of up to this many inputs fit in a page, so they need no copy to keep them from
  // competing for cache sets.
  constexpr size_t kShortRow = 128;
  Form form = Form::converting;
  if (has_few_outputs(weights)) {
    form = Form::few_outputs;
  } else if (weights.inputs <= kShortRow) {
    form = Form::short_rows;
  }
  return {form, precision, weights, in_order(weights.outputs, bias), Inputs::unknown};
}

size_t PackedMatrix::weight_words() const {
  return form_ == Form::few_outputs ? columns_ * inputs_
                                    : divide_up(columns_, lanes()) * strip_words_;
}

size_t PackedMatrix::bytes() const {
  return (weight_words() + columns_ + scales_.size()) * sizeof(float);
}

size_t PackedMatrix::chunk_rows() const {
  // Too few rows, and fetching the weights for each chunk would show.
  constexpr size_t kLeast = 2 * kTileRowsMultiple;
  constexpr size_t kMost = 8 * kTileRowsMultiple;
  const size_t fit = cache_sizes().l2 / 3 / (row_words_ * sizeof(float));
  return std::clamp(fit / kTileRowsMultiple * kTileRowsMultiple, kLeast, kMost);
}

double PackedMatrix::microseconds(size_t rows) const {
  // However few the columns, a row takes about as long as it would with a whole strip.
  return product_microseconds(rows, depth_ * format_->input_words, std::max(columns_, kLineFloats));
}

void PackedMatrix::multiply(Rows<const float> inputs, size_t rows, Range columns, Rows<float> out,
                            Plus plus) const {
  if (form_ == Form::few_outputs) {
    kernels<FewOutputsKernels>.multiply(
        {rows, columns_, inputs_, inputs, {weights_.data(), inputs_}, out}, bias_.data());
    return;
  }
  Rows<const float> addend{};
  if (plus == Plus::bias) {
    addend = {bias_.data() + columns.begin, 0};
  } else if (plus == Plus::out) {
    addend = {out.data, out.stride};
  }
  const Product<float> product{.rows = rows,
                               .columns = columns.size(),
                               .depth = depth_,
                               .a = {inputs.data, inputs.stride, 1},
                               .b = {strip_of(columns.begin), strip_words_, lanes()},
                               .addend = addend,
                               .c = out};
  // int8 sums are exact.
  if (inputs_ > kMostInputsInOneSum && precision_ != Precision::int8) {
    multiply_deep(*format_, product);
  } else if (form_ == Form::short_rows && columns_ < lanes()) {
    kernels<GemmKernels<float>>.multiply_narrow(product);  // quicker to store a part of a vector
  } else {
    format_->multiply(product);
  }
}

void PackedMatrix::unpack(std::span<const Column> columns, const WeightMatrix& matrix,
                          float* values) const {
  const size_t input_stride = matrix.output_major ? 1 : matrix.outputs;
  const size_t output_stride = matrix.output_major ? matrix.inputs : 1;
  if (form_ == Form::few_outputs) {
    for (size_t j = 0; j < columns_; ++j) {
      for (size_t i = 0; i < inputs_; ++i) {
        values[i * input_stride + j * output_stride] = weights_.data()[j * inputs_ + i];
      }
    }
    return;
  }
  const RoundToNearest rounding;
  for_each_unpacked_strip([&](Range range, StripView strip) {
    for (size_t lane = 0; lane < range.size(); ++lane) {
      const size_t output = columns[range.begin + lane].output;
      for (size_t i = 0; output != Column::kEmpty && i < inputs_; ++i) {
        const float weight = strip.weights[i * strip.stride + lane];
        values[i * input_stride + output * output_stride] =
            scales_.empty() ? weight : weight * scales_[i];
      }
    }
  });
}

void PackedMatrix::unpack(const WeightMatrix& matrix, float* values) const {
  unpack(in_order(columns_, nullptr), matrix, values);
}

float* PackedMatrix::strip_of(size_t column) const {
  return weights_.data() + (column >> std::countr_zero(lanes())) * strip_words_;
}

void pack_in_place_of(std::optional<WeightMatrix>& matrix, Precision precision,
                      std::optional<PackedMatrix>& packed, PackedMatrix::Inputs kind) {
  if (matrix) {
    packed.emplace(precision, LoadedMatrix(*matrix).view(), in_order(matrix->outputs, nullptr),
                   kind);
    matrix->read = [&matrix, &packed](float* values) { packed->unpack(*matrix, values); };
  }
}

}  // namespace lanemath
