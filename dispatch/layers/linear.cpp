#include "dispatch/layers/linear.h"

#include <algorithm>
#include <array>

#include "dispatch/runtime/error.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/team.h"
#include "dispatch/runtime/thread_count.h"

namespace lanemath {
namespace {

// A thread converts its rows on its stack if they fit, as one row of 8,192 inputs does.
constexpr size_t kStackWords = 8192 + 2 * kLineFloats;

// What one thread needs for its converted rows.
size_t words_each(const PackedMatrix& matrix, size_t rows) {
  return matrix.takes_dense_rows() ? 0 : std::min(rows, matrix.chunk_rows()) * matrix.row_words();
}

size_t threads_with_room(const PackedMatrix& matrix, const LinearCall& call) {
  const size_t bytes_each = words_each(matrix, call.rows) * sizeof(float);
  require(call.workspace.size() >= kCacheLine + bytes_each, "workspace_bytes is ",
          call.workspace.size(), "; expected at least ", kCacheLine + bytes_each, " for ",
          call.rows, " rows");
  return bytes_each == 0 ? SIZE_MAX : (call.workspace.size() - kCacheLine) / bytes_each;
}

struct Share {
  Range rows;
  Range columns;
};

void run_share(const PackedMatrix& matrix, Activation activation, const LinearCall& call,
               Share share, float* room) {
  // Narrow enough that a block's results are still in the cache for their activation.
  constexpr size_t kBlockColumns = 192;
  const size_t inputs = matrix.inputs();
  const size_t outputs = matrix.columns();
  for (const Range chunk : Blocks(share.rows, matrix.chunk_rows())) {
    const auto input = [&](size_t row) { return call.x + (chunk.begin + row) * inputs; };
    const float* converted =
        matrix.takes_dense_rows() ? input(0) : matrix.convert(chunk.size(), input, room);
    for (const Range block : Blocks(share.columns, kBlockColumns)) {
      float* out = call.y + chunk.begin * outputs + block.begin;
      matrix.multiply(converted, chunk.size(), block, {out, outputs});
      // Whole rows are one run of memory.
      const size_t runs = block.size() == outputs ? 1 : chunk.size();
      const size_t length = chunk.size() * block.size() / runs;
      for (size_t run = 0; activation != Activation::identity && run < runs; ++run) {
        activate(activation, out + run * outputs, out + run * outputs, length);
      }
    }
  }
}

}  // namespace

size_t linear_workspace_bytes(const PackedMatrix& matrix, size_t rows) {
  const size_t threads = threads_worth(matrix.microseconds(rows));
  return kCacheLine + threads * words_each(matrix, rows) * sizeof(float);
}

void run_linear(const PackedMatrix& matrix, Activation activation, const LinearCall& call) {
  const size_t rows = call.rows;
  const size_t outputs = matrix.columns();
  if (rows == 0) {
    return;
  }
  const bool has_workspace = call.workspace.data() != nullptr;
  const size_t room_for = has_workspace ? threads_with_room(matrix, call) : SIZE_MAX;

  Team team(matrix.microseconds(rows), call.most_threads);
  size_t threads = std::min(team.size(), room_for);
  const bool split_by_row = rows >= std::min(outputs, threads * 2 * kTileRowsMultiple);
  threads = std::min(threads, split_by_row ? rows : divide_up(outputs, kLineFloats));

  const size_t words = words_each(matrix, rows);
  const auto heap = has_workspace || words <= kStackWords ? CallBuffer<float>()
                                                          : CallBuffer<float>(threads * words);
  float* memory =
      has_workspace ? Arena(call.workspace.data()).take<float>(threads * words) : heap.data();

  team.run(threads, [&](Member member) {
    alignas(kCacheLine) std::array<float, kStackWords> stack;
    const Share share = split_by_row ? Share{member.share_of(rows), {0, outputs}}
                                     : Share{{0, rows}, member.share_of(outputs, kLineFloats)};
    run_share(matrix, activation, call, share,
              memory == nullptr ? stack.data() : memory + member.index * words);
  });
}

}  // namespace lanemath
