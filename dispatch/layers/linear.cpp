#include "dispatch/layers/linear.h"

#include <algorithm>

#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/team.h"

namespace lanemath {

void run_linear(const PackedMatrix& matrix, Activation activation, size_t rows, const float* x,
                float* y) {
  // Narrow enough that a block's results are still in the cache for their activation.
  constexpr size_t kBlockColumns = 192;
  const size_t inputs = matrix.inputs();
  const size_t outputs = matrix.columns();
  const size_t chunk_rows = std::min(rows, matrix.chunk_rows());

  Team team(matrix.microseconds(rows));
  size_t threads = team.size();
  const bool split_by_row = rows >= std::min(outputs, threads * 2 * kTileRowsMultiple);
  threads = std::min(threads, split_by_row ? rows : divide_up(outputs, kLineFloats));
  const size_t words_each = chunk_rows * matrix.row_words();
  const Buffer<float> memory(threads * words_each);

  team.run(threads, [&](Member member) {
    float* room = memory.data() + member.index * words_each;
    const Range my_rows = split_by_row ? member.share_of(rows) : Range{0, rows};
    const Range my_columns =
        split_by_row ? Range{0, outputs} : member.share_of(outputs, kLineFloats);
    for (const Range chunk : Blocks(my_rows, chunk_rows)) {
      const float* converted = matrix.convert(
          chunk.size(), [&](size_t row) { return x + (chunk.begin + row) * inputs; }, room);
      for (const Range block : Blocks(my_columns, kBlockColumns)) {
        float* out = y + chunk.begin * outputs + block.begin;
        matrix.multiply(converted, chunk.size(), block, {out, outputs});
        for (size_t row = 0; activation != Activation::identity && row < chunk.size(); ++row) {
          activate(activation, out + row * outputs, out + row * outputs, block.size());
        }
      }
    }
  });
}

}  // namespace lanemath
