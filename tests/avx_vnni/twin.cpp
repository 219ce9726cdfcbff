#include <vector>

#include "dispatch/runtime/sizes.h"
#include "kernels/gemm/precision.h"
#include "tests/support/precisions.h"

using namespace lanemath;
using namespace lanemath::test;

namespace {

constexpr size_t kLanes = 8;

struct Shape {
  size_t rows;
  size_t columns;
  size_t inputs;
};

// x * transpose(weights), for x[rows][inputs] and weights[columns][inputs].
std::vector<float> product_in(const PrecisionFormat& format, Shape shape,
                              const std::vector<float>& x, const std::vector<float>& weights) {
  const size_t depth = divide_up(shape.inputs, format.group);
  const size_t strip_words = (depth + format.strip_trailer) * kLanes;
  std::vector<float> strips(divide_up(shape.columns, kLanes) * strip_words);
  for (size_t first = 0; first < shape.columns; first += kLanes) {
    std::vector<float> strip(depth * format.group * kLanes);
    for (size_t column = first; column < std::min(first + kLanes, shape.columns); ++column) {
      for (size_t i = 0; i < shape.inputs; ++i) {
        strip[i * kLanes + column - first] = weights[column * shape.inputs + i];
      }
    }
    format.pack_strip(strip.data(), depth, &strips[first / kLanes * strip_words]);
  }

  const size_t row_words = depth * format.input_words + format.row_trailer + kLanes;
  std::vector<float> rows(shape.rows * row_words);
  for (size_t row = 0; row < shape.rows; ++row) {
    format.convert_row(&x[row * shape.inputs], nullptr, shape.inputs, &rows[row * row_words]);
  }

  std::vector<float> y(shape.rows * shape.columns);
  format.multiply({.rows = shape.rows,
                   .columns = shape.columns,
                   .depth = depth,
                   .a = {rows.data(), row_words, 1},
                   .b = {strips.data(), strip_words, kLanes},
                   .addend = {},
                   .c = {y.data(), shape.columns}});
  return y;
}

}  // namespace

TEST_CASE("avx2's int8 products have the same bits with VNNI as without, in every tile") {
  const PrecisionFormat plain = table<PrecisionKernels, Level::avx2>({}).int8;
  const PrecisionFormat vnni =
      table<PrecisionKernels, Level::avx2>({.bf16 = false, .int8 = true}).int8;
  REQUIRE(vnni.multiply != plain.multiply);

  Random random(1);
  for (size_t rows = 1; rows <= 14; ++rows) {
    for (size_t columns = 1; columns <= 9 * kLanes; columns += 3) {
      const Shape shape{rows, columns, static_cast<size_t>(random.integer(1, 200))};
      const auto x = extreme_rows(rows, shape.inputs, -3, 3, random);
      const auto weights = extreme_rows(columns, shape.inputs, -3, 3, random);
      CAPTURE(rows, columns, shape.inputs);
      REQUIRE(same_bits(product_in(vnni, shape, x, weights), product_in(plain, shape, x, weights)));
    }
  }
}
