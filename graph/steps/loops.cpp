#include "graph/steps/loops.h"

#include <algorithm>
#include <cstdlib>

#include "dispatch/runtime/caches.h"
#include "dispatch/runtime/error.h"
#include "dispatch/runtime/resolver.h"
#include "graph/steps/plain.h"
#include "kernels/gemm/gemm.h"
#include "kernels/graph/move.h"

namespace lanemath::graph {
namespace {

using std::ptrdiff_t;

constexpr ptrdiff_t kFloat = sizeof(float);
constexpr std::size_t kMaxTaps = std::size_t{1} << 24;

const View& operand_or_first(const Step& step, std::size_t index) {
  return step.operands[index < step.operands.size() ? index : 1];
}

// The loops for some of a step's axes, with those joined that all the operands run through as one.
std::vector<Loop> loops_over(const Step& step, const Dims& axes) {
  std::vector<Loop> loops;
  for (const int64_t axis : axes) {
    Loop loop{static_cast<std::size_t>(step.operands[0].shape[axis])};
    if (loop.extent == 1) {
      continue;
    }
    bool continues = !loops.empty();
    for (std::size_t i = 0; i < kBlockOperands; ++i) {
      const View& view = operand_or_first(step, i);
      loop.strides[i] = view.strides[axis] * static_cast<ptrdiff_t>(size_of(view.type()));
      continues = continues &&
                  loops.back().strides[i] == loop.strides[i] * static_cast<ptrdiff_t>(loop.extent);
    }
    if (continues) {
      loop.extent *= loops.back().extent;
      loops.pop_back();
    }
    loops.push_back(loop);
  }
  return loops;
}

// Makes the best of the loops before the columns the rows, or adds a loop of one turn if none
// has a worth above 0.
template <class Worth>
void choose_rows(std::vector<Loop>& loops, Worth worth) {
  const auto columns = loops.end() - 1;
  const auto best =
      std::ranges::max_element(std::make_reverse_iterator(columns), loops.rend(), {}, worth);
  if (best == loops.rend() || worth(*best) == 0) {
    loops.insert(columns, Loop{});
  } else {
    std::rotate(best.base() - 1, best.base(), columns);
  }
}

// An inner loop that is long enough keeps its place, so that memory is walked in order.
std::size_t length_worth(const Loop& loop) {
  constexpr std::size_t kLongEnough = 24;
  return std::min(loop.extent, kLongEnough);
}

}  // namespace

Loops::Loops(const Step& step) {
  const View& result = step.operands[0];
  const bool is_copy = step.kind == Step::Kind::copy;
  loops_ = loops_over(step, is_copy ? result.order() : in_order(step.column_axis() + 1));
  const bool has_vector_columns = !is_copy && step.kind != Step::Kind::along;
  if (loops_.empty() || (has_vector_columns && result.shape[step.column_axis()] == 1)) {
    loops_.emplace_back();
  }

  if (is_copy) {
    choose_copy(step);
  } else if (step.kind == Step::Kind::map) {
    choose_rows(loops_, length_worth);
    kernel_ = map_kernel(step.map, result.type());
  } else {
    list_terms(step);
    step.kind == Step::Kind::product ? choose_product(step) : choose_reduction(step);
  }

  const Loop& rows = loops_[loops_.size() - 2];
  const Loop& columns = loops_.back();
  for (std::size_t i = 0; i < kBlockOperands; ++i) {
    const auto size = static_cast<ptrdiff_t>(size_of(operand_or_first(step, i).type()));
    block_.row[i] = rows.strides[i] / size;
    block_.column[i] = columns.strides[i] / size;
  }
  rows_ = rows.extent;
  columns_ = columns.extent;
  is_one_block_ = loops_.size() == 2;
  choose_slices(step);
}

void Loops::choose_slices(const Step& step) {
  const std::size_t rows = loops_.size() - 2;
  if ((!step.is_reduction() || step.kind == Step::Kind::along) && is_one_block_ && rows_ == 1) {
    sliced_ = 1;
  }
  // A band should be far smaller than one image of a batch, or one head of an attention.
  const auto bytes = static_cast<std::size_t>(std::max(loops_[0].strides[0], loops_[0].strides[1]));
  if (sliced_ == 0 && rows > 0 && bytes > cache_sizes().l2 / 8 &&
      kernel_ != kernels<MoveKernels>.transpose) {
    sliced_ = 1;
    spans_two_ = true;
  }
  grain_ = step.is_reduction() && sliced_ == rows ? kTileRowsMultiple : 1;
}

std::optional<ptrdiff_t> Loops::stride(std::size_t operand, std::size_t parts) const {
  const Loop& inner = loops_[sliced_];
  const ptrdiff_t outer_stride = loops_[0].strides[operand];
  const std::size_t turns = slices() / parts;
  if (!spans_two_ ||
      outer_stride == inner.strides[operand] * static_cast<ptrdiff_t>(inner.extent)) {
    return inner.strides[operand] * static_cast<ptrdiff_t>(turns);
  }
  if (turns % inner.extent == 0) {
    return outer_stride * static_cast<ptrdiff_t>(turns / inner.extent);
  }
  return std::nullopt;
}

void Loops::choose_copy(const Step& step) {
  const Type to = step.operands[0].type();
  const Type from = step.operands[1].type();
  const MoveKernels& moves = kernels<MoveKernels>;
  const Loop columns = loops_.back();
  const bool has_dense_result = to == Type::float32 && columns.strides[0] == kFloat;
  const bool has_dense_source = columns.strides[1] == static_cast<ptrdiff_t>(size_of(from));
  const auto transposing_worth = [](const Loop& loop) -> std::size_t {
    return loop.strides[1] == kFloat && loop.extent >= kLeastTransposedSide ? loop.extent : 0;
  };

  if (has_dense_result && from == to && (has_dense_source || columns.strides[1] == 0)) {
    kernel_ = kernels<MapKernels>.kernel(Map::identity);
  } else if (has_dense_result && has_dense_source && is_byte(from)) {
    kernel_ = from == Type::int8 ? moves.from_int8 : moves.from_uint8;
  } else if (has_dense_result && has_dense_source && from == Type::int32) {
    kernel_ = moves.from_int32;
  } else if (has_dense_result && from == to && columns.extent >= kLeastTransposedSide &&
             std::ranges::any_of(loops_, transposing_worth)) {
    kernel_ = moves.transpose;
    choose_rows(loops_, transposing_worth);
    // Neither side of a block may be cut below the least.
    loops_.insert(loops_.begin(), loops_.size() == 2 ? 1 : 0, Loop{});
    return;
  } else {
    kernel_ = to == Type::float32 && from == to ? moves.strided : plain_copy(to, from);
    const auto longest = std::ranges::max_element(loops_.rbegin(), loops_.rend(), {}, length_worth);
    std::rotate(longest.base() - 1, longest.base(), loops_.end());
  }
  choose_rows(loops_, length_worth);
}

void Loops::list_terms(const Step& step) {
  const View& result = step.operands[0];
  const auto size = static_cast<ptrdiff_t>(size_of(result.type()));
  const auto step_of = [size](const Loop& loop) {
    return Tap{static_cast<int32_t>(loop.strides[1] / size),
               static_cast<int32_t>(loop.strides[2] / size)};
  };
  std::vector<Loop> terms =
      loops_over(step, part_of(in_order(result.rank()), step.column_axis() + 1, result.rank()));
  block_.run = 1;
  // The table of taps stays short if the longest loop is the run.
  constexpr std::size_t kManyTaps = 4096;
  if (const auto longest = std::ranges::max_element(terms, {}, &Loop::extent);
      step.kind == Step::Kind::across && longest != terms.end() && longest->extent > kManyTaps) {
    std::rotate(longest, longest + 1, terms.end());
  }
  // A short run would spend more on its loop than on its terms.
  constexpr std::size_t kLeastRun = 12;
  if (!terms.empty() && (step.kind == Step::Kind::along ? result.shape.back() > 1
                                                        : step.kind == Step::Kind::across &&
                                                              terms.back().extent >= kLeastRun)) {
    block_.run = terms.back().extent;
    block_.run_step = step_of(terms.back());
    terms.pop_back();
  }
  taps_ = {Tap{}};
  for (auto loop = terms.rbegin(); loop != terms.rend(); ++loop) {
    const std::size_t inner = taps_.size();
    const Tap move = step_of(*loop);
    require(inner * loop->extent <= kMaxTaps,
            "a reduction's terms lie in more separate runs than the limit of ", kMaxTaps);
    taps_.resize(inner * loop->extent);
    for (std::size_t i = inner; i < taps_.size(); ++i) {
      taps_[i] = {taps_[i - inner].x + move.x, taps_[i - inner].w + move.w};
    }
  }
  block_.taps = taps_.data();
  block_.tap_count = taps_.size();
  block_.divisor = step.divisor;
  block_.clamps = step.bounds.has_value();
  block_.bounds = step.bounds.value_or(Bounds{});
}

void Loops::choose_reduction(const Step& step) {
  // Rows that share their weights load them once, and a few of those keep the adders busy.
  static constexpr std::size_t kEnoughRows = 4;
  choose_rows(loops_, [](const Loop& loop) {
    return std::min(loop.extent, kEnoughRows) * (loop.strides[2] == 0 ? 2 : 1);
  });
  const Type type = step.operands[0].type();
  const auto& reductions = kernels<GraphReduceKernels>;
  const auto choose = step.kind == Step::Kind::across ? reductions.across : reductions.along;
  kernel_ = type == Type::float32 ? choose(step.reduce) : plain_reduction(step.reduce, type);
}

void Loops::choose_product(const Step& step) {
  kernel_ = kernels<GraphProductKernels>.multiply;
  choose_rows(loops_,
              [](const Loop& loop) { return loop.strides[2] == 0 ? length_worth(loop) : 0; });
  const std::size_t rows = loops_.size() - 2;
  const View& w = step.operands[2];
  if (w.is_constant() &&
      static_cast<std::size_t>(w.compact().count() * kFloat) > cache_sizes().l2 / 2) {
    // Each panel of these weights is fetched once, while the one before it is in use.
    auto place = loops_.begin();
    for (auto loop = place; loop != loops_.end() - 2; ++loop) {
      if (loop->strides[2] > 0) {
        block_.w_ahead = static_cast<std::size_t>(loop->strides[2] / kFloat);
        std::rotate(place++, loop, loop + 1);
      }
    }
  } else if (loops_[rows].extent >= 2 * kTileRowsMultiple &&
             loops_[rows].strides[0] > loops_[0].strides[0]) {
    sliced_ = rows;
  }
}

void Loops::run(Pointers operands, Range slices) const {
  const auto moved = [](Pointers pointers, const Loop& loop, std::size_t turns) {
    for (std::size_t i = 0; i < kBlockOperands; ++i) {
      pointers[i] =
          static_cast<std::byte*>(pointers[i]) + static_cast<ptrdiff_t>(turns) * loop.strides[i];
    }
    return pointers;
  };
  const Loop& inner = loops_[sliced_];
  if (!spans_two_) {
    walk(0, moved(operands, inner, slices.begin), slices.size());
    return;
  }
  for (std::size_t slice = slices.begin; slice < slices.end;) {
    const std::size_t first = slice % inner.extent;
    const std::size_t count = std::min(inner.extent - first, slices.end - slice);
    walk(1, moved(moved(operands, loops_[0], slice / inner.extent), inner, first), count);
    slice += count;
  }
}

void Loops::walk(std::size_t depth, Pointers operands, std::size_t slice_count) const {
  const auto extent = [&](std::size_t i) { return i == sliced_ ? slice_count : loops_[i].extent; };
  const std::size_t rows_at = loops_.size() - 2;
  const std::size_t rows = extent(rows_at);
  const std::size_t columns = extent(rows_at + 1);
  if (depth == rows_at) {
    kernel_(block_, operands.data(), rows, columns);
    return;
  }
  for (std::size_t turns = extent(depth); turns > 0; --turns) {
    if (depth + 1 == rows_at) {
      kernel_(block_, operands.data(), rows, columns);
    } else {
      walk(depth + 1, operands, slice_count);
    }
    for (std::size_t i = 0; i < kBlockOperands; ++i) {
      operands[i] = static_cast<std::byte*>(operands[i]) + loops_[depth].strides[i];
    }
  }
}

}  // namespace lanemath::graph
