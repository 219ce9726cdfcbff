#include "dispatch/layers/packed_matrix.h"

#include <algorithm>

#include "dispatch/runtime/caches.h"
#include "dispatch/runtime/error.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/thread_count.h"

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

// An odd number of cache lines, so that neighbouring rows do not compete for the same cache sets.
size_t odd_lines(size_t words) { return (divide_up(words, kLineFloats) | 1) * kLineFloats; }

// The same for strips, where up to two lines would be a tenth of a narrow level's int8 weights.
size_t odd_vectors(size_t vectors) { return (vectors | 1) * lanes(); }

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

}  // namespace

PackedMatrix::PackedMatrix(Precision precision, WeightView weights, std::span<const Column> columns)
    : format_(&format_for(precision, weights.inputs)),
      inputs_(weights.inputs),
      columns_(columns.size()),
      depth_(divide_up(inputs_, format_->group)),
      row_words_(odd_lines(depth_ * format_->input_words + format_->row_trailer)),
      strip_words_(odd_vectors(depth_ + format_->strip_trailer)),
      strips_(divide_up(columns_, lanes()) * strip_words_),
      bias_(columns_) {
  std::ranges::transform(columns, bias_.data(), &Column::bias);
  std::vector<float> strip(depth_ * format_->group * lanes());
  for (const Range range : Blocks({0, columns_}, lanes())) {
    gather_strip(weights, columns.subspan(range.begin, range.size()), strip);
    format_->pack_strip(strip.data(), depth_,
                        strips_.data() + range.begin / lanes() * strip_words_);
  }
}

PackedMatrix::PackedMatrix(Precision precision, WeightView weights, const float* bias)
    : PackedMatrix(precision, weights, in_order(weights.outputs, bias)) {}

size_t PackedMatrix::bytes() const {
  return (divide_up(columns_, lanes()) * strip_words_ + columns_) * sizeof(float);
}

size_t PackedMatrix::chunk_rows() const {
  // Too few rows, and fetching the weights for each chunk would show.
  constexpr size_t kLeast = 2 * kTileRowsMultiple;
  constexpr size_t kMost = 8 * kTileRowsMultiple;
  const size_t fit = cache_sizes().l2 / 3 / (row_words_ * sizeof(float));
  return std::clamp(fit / kTileRowsMultiple * kTileRowsMultiple, kLeast, kMost);
}

double PackedMatrix::microseconds(size_t rows) const {
  return product_microseconds(rows, depth_ * format_->input_words, columns_);
}

void PackedMatrix::convert(Grid<const float> x, size_t steps, size_t rows, float* converted) const {
  for (size_t t = 0; t < steps; ++t) {
    for (size_t row = 0; row < rows; ++row) {
      format_->convert_row(x.data + t * x.outer + row * x.inner, inputs_, converted);
      converted += row_words_;
    }
  }
}

void PackedMatrix::multiply(const float* converted, size_t rows, Range columns,
                            Rows<float> out) const {
  const float* first_strip = strips_.data() + columns.begin / lanes() * strip_words_;
  format_->multiply({.rows = rows,
                     .columns = columns.size(),
                     .depth = depth_,
                     .a = {converted, row_words_, 1},
                     .b = {first_strip, strip_words_, lanes()},
                     .addend = {bias_.data() + columns.begin, 0},
                     .c = out});
}

}  // namespace lanemath
