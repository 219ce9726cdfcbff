// Constants and shapes.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "graph/ops/numbers.h"
#include "graph/plan/indexing.h"

namespace lanemath::graph {
namespace {

void constant(Call& call) {
  require(call.node.attributes.size() == 1, "it has ", call.node.attributes.size(), " values");
  const Attribute& value = call.node.attributes[0];
  if (value.name == "value") {
    call.give(call.value(0));
    return;
  }
  const Tensor list =
      value.name.starts_with("value_float")
          ? Tensor(Type::float32, call.builder.constant(Type::float32, {std::ssize(value.floats)},
                                                        value.floats.data()))
          : Tensor(Type::int64, call.builder.constant(value.integers));
  call.give(value.name.ends_with('s') ? list : reshape(call.builder, list, {}));
}

void constant_of_shape(Call& call) {
  const Dims shape = call.integers(0);
  if (call.has(1)) {
    call.give(call.type(1), reshape(call.builder, call.held(1), {}).broadcast(shape));
  } else {
    call.give(Type::float32, call.builder.scalar(Type::float32, 0).broadcast(shape));
  }
}

void shape_node(Call& call) {
  const Dims& all = call.shape(0);
  const auto bound = [rank = std::ssize(all)](int64_t axis) {
    return static_cast<std::size_t>(std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  const std::size_t begin = bound(call.integer("start", 0));
  const std::size_t end = std::max(begin, bound(call.integer("end", std::ssize(all))));
  call.give(Type::int64, call.builder.constant(part_of(all, begin, end)));
}

void size_node(Call& call) {
  call.give(Type::int64, call.builder.constant({count_of(call.shape(0))}).at(0, 0));
}

void range_node(Call& call) {
  Builder& builder = call.builder;
  const Type type = computing_type(call.type(0));
  const auto scalar = [&](std::size_t input) {
    return reshape(builder, builder.as(call.known(input), type), {});
  };
  const View start = scalar(0);
  const View delta = scalar(2);
  const double step = *builder.as(delta, Type::float64).data<double>();
  const View span = builder.as(call.map(Map::subtract, {scalar(1), start}), Type::float64);
  const double count = std::ceil(*span.data<double>() / step);
  require(step != 0 && count <= kMaxElements, "it has more elements than the limit of ",
          kMaxElements);
  const View steps =
      builder.as(counting(builder, static_cast<int64_t>(std::max(count, 0.0))), type);
  give_wrapped(call, call.map(Map::add, {call.map(Map::multiply, {steps, delta}), start}));
}

// level - (1 - level) cos(2 pi i / period)
void raised_cosine(Call& call, double level) {
  const int64_t count = call.integer(0);
  const View steps = call.builder.as(counting(call.builder, count), Type::float64);
  const auto period = static_cast<double>(call.integer("periodic", 1) != 0 ? count : count - 1);
  const View angles = call.map(Map::multiply, {steps, 2 * std::numbers::pi / period});
  const View wave = call.map(Map::multiply, {call.map(Map::cos, {angles}), level - 1});
  const Type type = type_numbered(call.integer("output_datatype", 1));
  call.give(type, call.builder.as(call.map(Map::add, {wave, level}), working_type(type)));
}

void non_zero(Call& call) {
  Builder& builder = call.builder;
  call.known(0);
  const View truths =
      builder.row_major(call.map(Map::not_equal, {call.view(0), 0.0}), Type::float32);
  const std::span elements(truths.data<float>(), static_cast<std::size_t>(truths.count()));
  const Dims shape = truths.rank() == 0 ? Dims{1} : truths.shape;
  const int64_t count = std::ranges::count(elements, 1.0F);
  const View places = builder.allocate(Type::int64, {count, std::ssize(shape)}, true);
  auto* place = places.data<int64_t>();
  for (int64_t i = 0; i < truths.count(); ++i) {
    if (elements[i] == 0) {
      continue;
    }
    int64_t rest = i;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      place[axis] = rest % shape[axis];
    }
    place += shape.size();
  }
  call.give(Type::int64, places.transposed({1, 0}));
}

constexpr std::string_view kWindowAttributes = "periodic output_datatype=1|10|11|16";

constexpr Operator kConstantRows[] = {
    {"Constant", constant, 0, "value value_float value_floats value_int value_ints"},
    {"ConstantOfShape", constant_of_shape, 1, "value"},
    {"Shape", shape_node, 1, "start end"},
    {"Size", size_node},
    {"Range", range_node, 3},
    {"HannWindow", [](Call& call) { raised_cosine(call, 0.5); }, 1, kWindowAttributes},
    {"HammingWindow", [](Call& call) { raised_cosine(call, 25.0 / 46); }, 1, kWindowAttributes},
    {"NonZero", non_zero},
};

}  // namespace

Operators constant_operators() { return kConstantRows; }

}  // namespace lanemath::graph
