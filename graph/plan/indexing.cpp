#include "graph/plan/indexing.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "graph/plan/placing.h"
#include "graph/steps/loops.h"

namespace lanemath::graph {
namespace {

// Each piece is a step, so more would be slower than looking the indices up.
constexpr std::size_t kMostRuns = 8;

std::span<const int64_t> indices_at(void* pointer, int64_t count) {
  return {static_cast<const int64_t*>(pointer), static_cast<std::size_t>(count)};
}

View all_of_memory(const View& view) { return {view.memory, 0, {view.memory->count}, {1}}; }

// The loops of an elementwise step, to run on other addresses.
std::shared_ptr<const Loops> loops_for(Step step) {
  for (View& operand : step.operands) {
    operand = operand.with_axis(0);
  }
  return std::make_shared<const Loops>(step);
}

// The operands are the result, rows of `extent` elements, and the indices into each row.
template <std::size_t size>
void take_elements(void* const* operands, int64_t rows, int64_t extent, int64_t count) {
  auto* to = static_cast<std::byte*>(operands[0]);
  const auto* row = static_cast<const std::byte*>(operands[1]);
  for (; rows > 0; --rows, row += extent * size) {
    for (const int64_t index : indices_at(operands[2], count)) {
      std::memcpy(std::exchange(to, to + size), row + index * size, size);
    }
  }
}

// The step along each of the indices' axes, if they are such a lattice.
std::optional<Dims> lattice_of(const View& indices) {
  const int64_t* values = indices.data<int64_t>();
  Dims steps(indices.rank());
  int64_t block = 1;
  for (std::size_t axis = indices.rank(); axis-- > 0; block *= indices.shape[axis]) {
    steps[axis] = indices.shape[axis] > 1 ? values[block] - values[0] : 0;
    for (int64_t i = block; i < block * indices.shape[axis]; ++i) {
      if (values[i] != values[i - block] + steps[axis]) {
        return std::nullopt;
      }
    }
  }
  return steps;
}

std::optional<Tensor> gather_runs(const Tensor& data, std::size_t axis, const View& indices) {
  const int64_t* values = indices.data<int64_t>();
  const int64_t count = indices.count();
  std::vector<Tensor> runs;
  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    if (runs.size() == kMostRuns) {
      return std::nullopt;
    }
    const int64_t step = begin + 1 < count ? values[begin + 1] - values[begin] : 1;
    for (end = begin + 1; end < count && values[end] - values[end - 1] == step;) {
      ++end;
    }
    runs.push_back(data.sliced(axis, values[begin], end - begin, step));
  }
  return concatenated(runs, axis);
}

View checked(Builder& builder, const View& values, const char* noun, int64_t least, int64_t most) {
  View result = builder.allocate(Type::int64, values.shape, values.is_constant());
  const std::string* node = values.is_constant() ? nullptr : builder.node;
  const auto run = [=, count = values.count()](void* const* operands, Range, std::size_t) {
    auto* to = static_cast<int64_t*>(operands[0]);
    for (const int64_t value : indices_at(operands[1], count)) {
      if (value < least || value > most) {
        refuse_at(node, "the ", noun, " ", value, " is out of range; expected ", least, " to ",
                  most);
      }
      *to++ = value < 0 ? value - least : value;
    }
  };
  builder.emit({.name = "indexing", .run = run, .can_fail = true}, {result},
               {builder.row_major(values, Type::int64)});
  return result;
}

Dims with_axes_at(const Dims& values, std::size_t axis, const Dims& axes) {
  return joined(joined(part_of(values, 0, axis), axes), part_of(values, axis + 1, values.size()));
}

}  // namespace

View counting(Builder& builder, int64_t count, int64_t first) {
  View result = builder.allocate(Type::int64, {count}, true);
  std::iota(result.data<int64_t>(), result.data<int64_t>() + count, first);
  return result;
}

View checked_indices(Builder& builder, const View& indices, int64_t extent) {
  return checked(builder, indices, "index", -extent, extent - 1);
}

View checked_lengths(Builder& builder, const View& lengths, int64_t most) {
  return checked(builder, lengths, "length", 0, most);
}

View take(Builder& builder, const View& data, std::size_t axis, const View& indices) {
  const int64_t count = indices.count();
  const View list = builder.row_major(indices, Type::int64);
  Dims shape = data.shape;
  shape[axis] = count;
  const Dims order = data.order();
  const View result =
      builder.allocate(data.type(), shape, order, data.is_constant() && list.is_constant());
  const auto size = static_cast<int64_t>(size_of(data.type()));
  if (result.count() == 0 || data.count() == 0) {
    // There is nothing to take, or no index can be in range.
    builder.copy(builder.scalar(Type::float32, 0), result);
  } else if (std::cmp_equal(order.back(), axis) && data.transposed(order).is_row_major() &&
             size >= 4) {
    const auto run = [=, extent = data.shape[axis], rows = result.count() / count](
                         void* const* operands, Range, std::size_t) {
      (size == 4 ? take_elements<4> : take_elements<8>)(operands, rows, extent, count);
    };
    builder.emit({.name = "indexing", .run = run}, {result.transposed(order)},
                 {data.transposed(order), list});
  } else {
    const auto loops = loops_for({.operands = {result.at(axis, 0), data.at(axis, 0)}});
    const auto run = [=, offset = data.offset, from_step = data.strides[axis],
                      to_step = result.strides[axis]](void* const* operands, Range, std::size_t) {
      auto* to = static_cast<std::byte*>(operands[0]);
      for (const int64_t index : indices_at(operands[2], count)) {
        void* from = static_cast<std::byte*>(operands[1]) + (offset + index * from_step) * size;
        loops->run({std::exchange(to, to + to_step * size), from, from, from});
      }
    };
    builder.emit({.name = "indexing", .run = run}, {all_of_memory(result)},
                 {all_of_memory(data), list});
  }
  return result.reshaped(with_axes_at(shape, axis, indices.shape)).value();
}

Tensor gather(Builder& builder, const Tensor& data, std::size_t axis, const View& indices) {
  const View places = checked_indices(builder, indices, data.shape[axis]);
  const Dims shape = with_axes_at(data.shape, axis, indices.shape);
  if (places.is_constant() && count_of(shape) > 0) {
    const bool is_list = std::ranges::count(indices.shape, 1) + 1 >= std::ssize(indices.shape);
    if (const auto runs = is_list ? gather_runs(data, axis, places) : std::nullopt) {
      return reshape(builder, *runs, shape);
    }
    if (const std::optional<Dims> steps = lattice_of(places)) {
      View view = view_of(builder, data).sliced(axis, *places.data<int64_t>(), 1);
      Dims strides = *steps;
      std::ranges::for_each(strides, [&](int64_t& stride) { stride *= view.strides[axis]; });
      return {data.type,
              {view.memory, view.offset, shape, with_axes_at(view.strides, axis, strides)}};
    }
  }
  return {data.type, take(builder, view_of(builder, data), axis, places)};
}

void put(Builder& builder, const View& target, const View& indices, const View& updates,
         std::optional<Map> combination) {
  target.memory->is_rewritten = !target.is_constant();
  if (updates.count() == 0) {
    return;
  }
  const View row{target.memory, 0, {updates.count() / indices.count()}, {1}};
  const auto loops =
      combination
          ? loops_for({.kind = Step::Kind::map, .operands = {row, row, row}, .map = *combination})
          : nullptr;
  const std::size_t bytes = static_cast<std::size_t>(row.count()) * size_of(target.type());
  const auto run = [=, count = indices.count()](void* const* operands, Range, std::size_t) {
    auto* update = static_cast<std::byte*>(operands[1]);
    for (const int64_t index : indices_at(operands[2], count)) {
      void* to = static_cast<std::byte*>(operands[0]) + static_cast<std::size_t>(index) * bytes;
      if (loops == nullptr) {
        std::memcpy(to, update, bytes);
      } else {
        loops->run({to, to, update, to});
      }
      update += bytes;
    }
  };
  builder.emit(
      {.name = "indexing", .run = run}, {target},
      {builder.row_major(updates, target.type()), builder.row_major(indices, Type::int64)});
}

}  // namespace lanemath::graph
