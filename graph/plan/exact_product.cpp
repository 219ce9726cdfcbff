#include "graph/plan/exact_product.h"

#include "dispatch/runtime/resolver.h"
#include "kernels/gemm/exact_bytes.h"

namespace lanemath::graph {
namespace {

// Their converted inputs stay in the cache, and are enough to make up for fetching the weights.
constexpr std::size_t kRowsAtOnce = 2 * kTileRowsMultiple;

float lowest_of(Type type) { return type == Type::int8 ? -128 : 0; }

struct Sizes {
  std::size_t depth;
  std::size_t outputs;
  std::size_t lanes = kernels<GemmKernels<float>>.lanes;
  std::size_t words = divide_up(depth, kBytesInWord);
  std::size_t strip = (words + kExactTrailer) * lanes;
  std::size_t row =
      round_up(words * kernels<ExactBytesKernels>.input_words + kExactTrailer, kLineFloats);

  explicit Sizes(const ExactWeights& weights)
      : depth(static_cast<std::size_t>(weights.depth)),
        outputs(static_cast<std::size_t>(weights.outputs)) {}
};

}  // namespace

ExactWeights pack_exactly(Builder& builder, const View& b, Type type, const View& zeros) {
  ExactWeights weights{{}, b.shape[0], b.shape[1]};
  const Sizes sizes(weights);
  const auto run = [=](void* const* operands, Range, std::size_t) {
    auto* strip = static_cast<float*>(operands[0]);
    for (const Range columns : Blocks({0, sizes.outputs}, sizes.lanes)) {
      kernels<ExactBytesKernels>.pack_strip(
          {static_cast<const float*>(operands[1]) + columns.begin, sizes.outputs}, sizes.depth,
          columns.size(), static_cast<const float*>(operands[2]) + columns.begin, lowest_of(type),
          std::exchange(strip, strip + sizes.strip));
    }
  };
  const auto words = static_cast<int64_t>(divide_up(sizes.outputs, sizes.lanes) * sizes.strip);
  weights.strips = builder.allocate(Type::float32, {words}, b.is_constant() && zeros.is_constant());
  builder.emit({.name = "packing", .run = run}, {weights.strips},
               {builder.row_major(b, Type::float32),
                builder.row_major(zeros.broadcast({weights.outputs}), Type::float32)});
  return weights;
}

View multiply_exactly(Builder& builder, const View& a, Type type, const View& zeros,
                      const ExactWeights& weights) {
  Dims shape = a.shape;
  shape.back() = 1;
  const auto rows = static_cast<std::size_t>(count_of(shape));
  const std::size_t zero_step = zeros.count() == 1 ? 0 : 1;
  const View row_zeros =
      builder.row_major(zero_step == 0 ? zeros : zeros.broadcast(shape), Type::float32);
  shape.back() = weights.outputs;
  const Sizes sizes(weights);

  const auto run = [=](void* const* operands, Range slices, std::size_t) {
    const ExactBytesKernels& exact = kernels<ExactBytesKernels>;
    float* converted = static_cast<float*>(operands[1]) + slices.begin * kRowsAtOnce * sizes.row;
    const Range own{slices.begin * kRowsAtOnce, std::min(slices.end * kRowsAtOnce, rows)};
    for (const Range block : Blocks(own, kRowsAtOnce)) {
      for (std::size_t row = block.begin; row < block.end; ++row) {
        exact.convert_row(static_cast<const float*>(operands[2]) + row * sizes.depth, sizes.depth,
                          static_cast<const float*>(operands[3])[row * zero_step], lowest_of(type),
                          converted + (row - block.begin) * sizes.row);
      }
      exact.multiply(
          {.rows = block.size(),
           .columns = sizes.outputs,
           .depth = sizes.words,
           .a = {converted, sizes.row, 1},
           .b = {static_cast<const float*>(operands[4]), sizes.strip, sizes.lanes},
           .addend = {},
           .c = {static_cast<float*>(operands[0]) + block.begin * sizes.outputs, sizes.outputs}});
    }
  };
  const bool is_constant = a.is_constant() && zeros.is_constant() && weights.strips.is_constant();
  View result = builder.allocate(Type::int32, shape, is_constant);
  if (result.count() > 0) {
    const Dims room{static_cast<int64_t>(rows), static_cast<int64_t>(sizes.row)};
    builder.emit({.name = "integer product",
                  .run = run,
                  .slices = divide_up(rows, kRowsAtOnce),
                  .multiply_adds = result.count() * weights.depth,
                  .weight_bytes = weights.bytes()},
                 {result, builder.allocate(Type::float32, room, is_constant)},
                 {builder.row_major(a, Type::float32), row_zeros, weights.strips});
  }
  return result;
}

}  // namespace lanemath::graph
