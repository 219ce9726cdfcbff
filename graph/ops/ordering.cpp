// Operators that walk along one axis in order.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/ops/numbers.h"

namespace lanemath::graph {
namespace {

// The first input as rows along an axis.
struct AxisRows {
  Call& call;
  Dims order;
  View x;
  int64_t length;

  AxisRows(Call& of, int64_t axis)
      : call(of),
        order(with_last(in_order(call.tensor(0).rank()),
                        static_cast<int64_t>(axis_in(axis, call.tensor(0).rank())))),
        x(call.builder.row_major(call.held(0).transposed(order), computing_type(call.type(0)))),
        length(x.shape.back()) {}

  [[nodiscard]] View allocate(Type type, int64_t row_length) const {
    return call.builder.allocate(type, x.sliced(x.rank() - 1, 0, row_length).shape,
                                 x.is_constant());
  }
  [[nodiscard]] View restored(const View& result) const {
    return result.transposed(inverse_of(order));
  }

  // Calls work(row of x, index of the row, operands), where the results are the first operands.
  template <class Work>
  void for_each(const std::vector<View>& results, Work work) const {
    const auto run = [work, type = x.type(), n = length,
                      rows = x.count() / std::max<int64_t>(length, 1),
                      input = results.size()](void* const* operands, Range, std::size_t) {
      const auto walk = [&](const auto* all) {
        for (int64_t row = 0; row < rows; ++row) {
          work(std::span(all + row * n, static_cast<std::size_t>(n)), row, operands);
        }
      };
      if (type == Type::float32) {
        walk(static_cast<const float*>(operands[input]));
      } else if (type == Type::float64) {
        walk(static_cast<const double*>(operands[input]));
      } else {
        walk(static_cast<const int64_t*>(operands[input]));
      }
    };
    call.builder.emit({.name = "ordering", .run = run}, results, {x});
  }
};

template <class Before>
void arg_extreme(Call& call) {
  const AxisRows rows(call, call.integer("axis", 0));
  require(rows.length > 0, "its axis is empty");
  const View places = rows.allocate(Type::int64, 1);
  const bool takes_last = call.integer("select_last_index", 0) != 0;
  rows.for_each({places}, [=](auto row, int64_t index, void* const* operands) {
    std::size_t best = 0;
    auto extreme = row[0];
    for (std::size_t i = 1; i < row.size(); ++i) {
      if (Before{}(row[i], extreme) || (takes_last && row[i] == extreme)) {
        best = i;
        extreme = row[i];
      }
    }
    static_cast<int64_t*>(operands[0])[index] = static_cast<int64_t>(best);
  });
  const View result = rows.restored(places);
  call.give(Type::int64,
            call.integer("keepdims", 1) != 0 ? result : result.at(rows.order.back(), 0));
}

void top_k(Call& call) {
  const AxisRows rows(call, call.integer("axis", -1));
  const int64_t k = call.has(1) ? call.integer(1) : call.integer("k");
  require(k >= 0 && k <= rows.length, "k is ", k, "; expected 0 to ", rows.length);
  const View values = rows.allocate(rows.x.type(), k);
  const View places = rows.allocate(Type::int64, k);
  const View room = call.builder.allocate(Type::int64, {rows.length}, rows.x.is_constant());
  const bool is_largest = call.integer("largest", 1) != 0;
  rows.for_each({values, places, room}, [=](auto row, int64_t index, void* const* operands) {
    // NaN is above every number, and equals go by their places.
    const auto is_above = [&](int64_t a, int64_t b) {
      return row[a] > row[b] || (std::isnan(row[a]) && !std::isnan(row[b]));
    };
    const auto is_before = [&](int64_t a, int64_t b) {
      if (is_largest ? row[a] < row[b] : row[a] > row[b]) [[likely]] {
        return false;
      }
      return is_above(a, b) == is_above(b, a) ? a < b : is_above(a, b) == is_largest;
    };
    const std::span all(static_cast<int64_t*>(operands[2]), row.size());
    std::iota(all.begin(), all.end(), 0);
    std::partial_sort(all.begin(), all.begin() + k, all.end(), is_before);
    for (int64_t i = 0; i < k; ++i) {
      static_cast<typename decltype(row)::value_type*>(operands[0])[index * k + i] = row[all[i]];
      static_cast<int64_t*>(operands[1])[index * k + i] = all[i];
    }
  });
  call.give(rows.restored(values));
  call.give(Type::int64, rows.restored(places), 1);
}

void cumulative_sum(Call& call) {
  const AxisRows rows(call, call.integer(1));
  const View sums = rows.allocate(rows.x.type(), rows.length);
  const bool is_exclusive = call.integer("exclusive", 0) != 0;
  const bool is_reversed = call.integer("reverse", 0) != 0;
  rows.for_each({sums}, [=](auto row, int64_t index, void* const* operands) {
    using T = typename decltype(row)::value_type;
    T* to = static_cast<T*>(operands[0]) + index * std::ssize(row);
    std::conditional_t<std::is_integral_v<T>, uint64_t, T> sum = 0;
    for (std::size_t step = 0; step < row.size(); ++step) {
      const std::size_t i = is_reversed ? row.size() - 1 - step : step;
      const auto before = std::exchange(sum, sum + row[i]);
      to[i] = static_cast<T>(is_exclusive ? before : sum);
    }
  });
  give_wrapped(call, rows.restored(sums));
}

constexpr Operator kOrderingRows[] = {
    {"ArgMax", arg_extreme<std::greater<>>, 1, "axis keepdims select_last_index"},
    {"ArgMin", arg_extreme<std::less<>>, 1, "axis keepdims select_last_index"},
    {"TopK", top_k, 2, "axis k largest sorted", 2},
    {"CumSum", cumulative_sum, 2, "exclusive reverse"},
};

}  // namespace

Operators ordering_operators() { return kOrderingRows; }

}  // namespace lanemath::graph
