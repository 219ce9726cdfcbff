#include "dispatch/optimizer/step.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "dispatch/optimizer/repeats.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/team.h"
#include "kernels/arrays/elementwise.h"

namespace lanemath {
namespace {

// Steps n elements from `first` on, with the gradient that starts at `grad`.
template <class T>
void step_part(const UpdateRule<T>& rule, StepArrays<T> arrays, std::size_t first, std::size_t n,
               const T* grad) {
  const auto from_first = [=](T* array) { return array == nullptr ? nullptr : array + first; };
  const StepArrays<T> part = {
      arrays.values + first,
      grad,
      {from_first(arrays.state[0]), from_first(arrays.state[1]), from_first(arrays.state[2])}};
  rule.kernel(rule.factors, part, n);
}

template <class T>
double microseconds_for(const UpdateRule<T>& rule, std::size_t elements) {
  constexpr double kBytesPerMicrosecond = 45e3;
  const double bytes = static_cast<double>(elements) * sizeof(T) * (2 + rule.states);
  return bytes / kBytesPerMicrosecond;
}

template <class T>
bool share_memory(std::span<const Parameter<T>> parameters) {
  using Extent = std::pair<std::uintptr_t, std::uintptr_t>;
  std::vector<Extent> extents;
  extents.reserve(5 * parameters.size());
  for (const auto& [arrays, size] : parameters) {
    const T* const starts[] = {arrays.values, arrays.grad, arrays.state[0], arrays.state[1],
                               arrays.state[2]};
    for (const T* start : starts) {
      if (start != nullptr && size != 0) {
        const auto begin = reinterpret_cast<std::uintptr_t>(start);
        extents.emplace_back(begin, begin + size * sizeof(T));
      }
    }
  }
  std::sort(extents.begin(), extents.end());
  const auto collide = [](const Extent& a, const Extent& b) { return a.second > b.first; };
  return std::adjacent_find(extents.begin(), extents.end(), collide) != extents.end();
}

// A long slice is cut at its first cache line, so that later vectors do not straddle two.
template <class T>
void step_slice(const UpdateRule<T>& rule, const StepArrays<T>& arrays, std::size_t first,
                std::size_t n) {
  constexpr std::size_t kLong = 2048;
  T* const values = arrays.values + first;
  const std::size_t head =
      n < kLong ? 0 : reinterpret_cast<T*>(align_to_cache_line(values)) - values;
  if (head != 0) {
    step_part(rule, arrays, first, head, arrays.grad + first);
  }
  step_part(rule, arrays, first + head, n - head, arrays.grad + first + head);
}

// Steps a range of the elements of all the parameters, laid end to end.
template <class T>
void step_range(const UpdateRule<T>& rule, std::span<const Parameter<T>> parameters, Range range) {
  std::size_t start = 0;
  for (const auto& [arrays, size] : parameters) {
    const std::size_t begin = std::max(range.begin, start);
    const std::size_t end = std::min(range.end, start + size);
    if (begin < end) {
      step_slice(rule, arrays, begin - start, end - begin);
    }
    start += size;
  }
}

// Chosen rows lie anywhere, so the processor cannot foresee them. It does follow a long one.
template <class T>
void prefetch_row(const StepArrays<T>& table, std::size_t first, std::size_t width) {
  constexpr std::size_t kLine = kCacheLine / sizeof(T);
  const std::size_t n = std::min(width, 8 * kLine);
  for (const T* array : {table.values, table.state[0], table.state[1], table.state[2]}) {
    if (array != nullptr) {
      for (std::size_t i = 0; i < n; i += kLine) {
        __builtin_prefetch(array + first + i);
      }
      __builtin_prefetch(array + first + n - 1);
    }
  }
}

// Steps the row that starts at `first` with the sum of the gradients from `position` on.
template <class T>
void step_repeated_row(const UpdateRule<T>& rule, const StepArrays<T>& table, std::size_t width,
                       std::size_t first, const Repeats& repeats, std::size_t position) {
  constexpr std::size_t kBlock = 512;
  alignas(kCacheLine) T sum[kBlock];
  for (std::size_t column = 0; column < width; column += kBlock) {
    const std::size_t n = std::min(kBlock, width - column);
    const T* so_far = table.grad + position * width + column;
    for (std::size_t k = repeats.next(position); k != Repeats::kNone; k = repeats.next(k)) {
      kernels<ScaleKernels<T>>.add_scaled(1, table.grad + k * width + column, so_far, sum, n);
      so_far = sum;
    }
    step_part(rule, table, first + column, n, so_far);
  }
}

}  // namespace

template <class T>
void step_parameters(const UpdateRule<T>& rule, std::span<const Parameter<T>> parameters) {
  // For shorter tensors, checking that they lie apart takes what the threads would save.
  constexpr std::size_t kLeastMeanSize = 4096;
  std::size_t total = 0;
  for (const Parameter<T>& parameter : parameters) {
    total += parameter.size;
  }
  Team team(microseconds_for(rule, total));
  std::size_t threads = team.size();
  if (threads > 1 && (total / parameters.size() < kLeastMeanSize || share_memory(parameters))) {
    threads = 1;
  }
  team.run(threads, [&](Member member) {
    step_range(rule, parameters, member.share_of(total, kCacheLine));
  });
}

template <class T>
void step_rows(const UpdateRule<T>& rule, const StepArrays<T>& table, std::size_t width,
               std::span<const int64_t> rows) {
  constexpr std::size_t kRowsAhead = 6;
  const auto start_of = [=](std::size_t position) {
    return static_cast<std::size_t>(rows[position]) * width;
  };
  const Repeats repeats(rows);
  Team team(microseconds_for(rule, rows.size() * width));
  team.run(team.size(), [&](Member member) {
    const Range share = member.share_of(rows.size());
    for (std::size_t position = share.begin; position < share.end; ++position) {
      if (position + kRowsAhead < share.end) {
        prefetch_row(table, start_of(position + kRowsAhead), width);
      }
      if (!repeats.is_first(position)) {
        continue;
      }
      const std::size_t first = start_of(position);
      if (repeats.next(position) == Repeats::kNone) {
        step_part(rule, table, first, width, table.grad + position * width);
      } else {
        step_repeated_row(rule, table, width, first, repeats, position);
      }
    }
  });
}

template void step_parameters(const UpdateRule<float>&, std::span<const Parameter<float>>);
template void step_parameters(const UpdateRule<double>&, std::span<const Parameter<double>>);
template void step_rows(const UpdateRule<float>&, const StepArrays<float>&, std::size_t,
                        std::span<const int64_t>);
template void step_rows(const UpdateRule<double>&, const StepArrays<double>&, std::size_t,
                        std::span<const int64_t>);

}  // namespace lanemath
