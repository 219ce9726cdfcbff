// Quantized operators. Bytes are held as floats between them, and multiplied as bytes.
#include <array>

#include "graph/ops/convolving.h"
#include "graph/plan/exact_product.h"

namespace lanemath::graph {
namespace {

// Up to this depth every sum of products of differences of bytes is a float, so floats are exact.
constexpr int64_t kDeepestExactFloats = 256;

void require_bytes(Type type) {
  if (!is_byte(type)) {
    fail(Failure::unsupported, "it has ", type, " where int8 or uint8 is supported");
  }
}

// A scale or a zero point: one number, or one for each place along an axis of a tensor of that
// rank.
View parameter(Call& call, std::size_t input, int64_t axis = 0, std::size_t rank = 0) {
  if (!call.has(input)) {
    return call.builder.scalar(Type::float32, 0);
  }
  View view = call.as(input, Type::float32);
  if (view.count() == 1) {
    return reshape(call.builder, view, {});
  }
  require(rank > 0, "its input ", input, " has the shape ", ShapeText{view.shape},
          "; expected one element");
  return view.rank() > 1 ? view
                         : reshape(call.builder, view,
                                   joined(view.shape, Dims(rank - 1 - axis_in(axis, rank), 1)));
}

View parameter_for(Call& call, std::size_t input, const View& x) {
  return parameter(call, input, call.integer("axis", 1), x.rank()).broadcast(x.shape);
}

View quantized(Call& call, const View& x, const Argument& scale, const Argument& zero, Type type) {
  require_bytes(type);
  return call.map(type == Type::int8 ? Map::quantize_signed : Map::quantize_unsigned,
                  {x, scale, zero});
}

// An input that is followed by its scale and its zero point.
View dequantized(Call& call, std::size_t input) {
  const View x = call.as(input, Type::float32);
  call.require_floats(input + 1);
  return call.map(Map::subtract_scale,
                  {x, parameter_for(call, input + 2, x), parameter_for(call, input + 1, x)});
}

void quantize_linear(Call& call) {
  const View x = call.as(0, Type::float32);
  const int64_t asked = call.integer("output_dtype", 0);
  const Type otherwise = asked == 0 ? Type::uint8 : type_numbered(asked);
  const Type type = call.has(2) ? call.type(2) : otherwise;
  call.require_floats(1);
  call.give(type, quantized(call, x, parameter_for(call, 1, x), parameter_for(call, 2, x), type));
}

void dequantize_linear(Call& call) {
  const int64_t asked = call.integer("output_dtype", 0);
  call.give(asked == 0 ? call.type(1) : type_numbered(asked), dequantized(call, 0));
}

void dynamic_quantize_linear(Call& call) {
  const View x = call.floats(0);
  const auto extreme = [&](Reduce kind) {
    const View zero = call.builder.scalar(Type::float32, 0);
    return reduce(call.builder, {kind, x.rank() + 1, x.with_axis(0).with_axis(0), {}, zero})
        .at(0, 0);
  };
  const View least = extreme(Reduce::min);
  const View step =
      call.map(Map::divide, {call.map(Map::subtract, {extreme(Reduce::max), least}), 255.0});
  const View scale = call.map(Map::select, {step, step, 1.0});
  const View zero = quantized(call, call.map(Map::negate, {least}), scale, 0.0, Type::uint8);
  call.give(Type::uint8, quantized(call, x, scale, zero, Type::uint8));
  call.give(Type::float32, scale, 1);
  call.give(Type::uint8, zero, 2);
}

// Where a product's operands stand among the inputs. The first is always x.
struct Ports {
  std::size_t x_zero;
  std::size_t w;
  std::size_t w_zero;
};

constexpr Ports kIntegerPorts{2, 1, 3};
constexpr Ports kLinearPorts{2, 3, 5};

std::shared_ptr<const ExactWeights> matrix_of(Call& call, Ports ports) {
  return call.packed({ports.w, ports.w_zero}, {}, [&] {
    require_bytes(call.type(ports.w));
    return pack_exactly(call.builder, call.held(ports.w), call.type(ports.w),
                        parameter(call, ports.w_zero, 0, 1));
  });
}

template <const Ports& ports>
void prepare_matrix(Call& call) {
  if (call.is_constant(ports.w) && call.are_constant({ports.w_zero}) &&
      call.tensor(ports.w).rank() == 2) {
    matrix_of(call, ports);
  }
}

// Each matrix of a batch is packed in the run.
View batched_integer_product(Call& call, Ports ports, View a, const View& a_zero) {
  Builder& builder = call.builder;
  View b = call.held(ports.w);
  const View b_zero = parameter(call, ports.w_zero, -1, b.rank());
  const Dims kept_rows(a.rank() == 1 ? 0 : 1, a.rank() == 1 ? 1 : a.shape[a.rank() - 2]);
  const Dims kept_columns(b.rank() == 1 ? 0 : 1, b.shape.back());
  a = a.rank() == 1 ? a.with_axis(0) : a;
  b = b.rank() == 1 ? b.with_axis(1) : b;
  const Dims batch =
      broadcast_shape(part_of(a.shape, 0, a.rank() - 2), part_of(b.shape, 0, b.rank() - 2));
  const int64_t rows = count_of(kept_rows);
  const int64_t columns = count_of(kept_columns);
  const auto flat = [&](const View& view, const Dims& matrix) {
    return reshape(builder, view.broadcast(joined(batch, matrix)),
                   joined({count_of(batch)}, matrix));
  };
  const std::array all{flat(a, {rows, a.shape.back()}), flat(a_zero, {rows, 1}),
                       flat(b, {a.shape.back(), columns}), flat(b_zero, {1, columns})};
  const View y = builder.allocate(Type::int32, {count_of(batch), rows, columns}, all_constant(all));
  for (int64_t i = 0; i < y.shape[0]; ++i) {
    call.planner.count_node();
    const ExactWeights weights =
        pack_exactly(builder, all[2].at(0, i), call.type(ports.w), all[3].at(0, i).at(0, 0));
    builder.copy(multiply_exactly(builder, all[0].at(0, i), call.type(0), all[1].at(0, i), weights),
                 y.at(0, i));
  }
  return reshape(builder, y, joined(joined(batch, kept_rows), kept_columns));
}

View integer_product(Call& call, Ports ports) {
  require_bytes(call.type(0));
  require_bytes(call.type(ports.w));
  call.require_rank(0, 1);
  call.require_rank(ports.w, 1);
  const Dims& w_shape = call.shape(ports.w);
  require(
      call.shape(0).back() == w_shape[w_shape.size() - std::min<std::size_t>(w_shape.size(), 2)],
      "the shapes ", ShapeText{call.shape(0)}, " and ", ShapeText{w_shape},
      " cannot be multiplied");
  const View a = call.held(0);
  const View a_zero = parameter(call, ports.x_zero, -2, a.rank());
  return w_shape.size() == 2
             ? multiply_exactly(call.builder, a, call.type(0), a_zero, *matrix_of(call, ports))
             : batched_integer_product(call, ports, a, a_zero);
}

// A shallow convolution runs in floats. A deep one is a matrix product for each group.
struct Filters {
  Weights shallow;
  std::vector<ExactWeights> deep;

  [[nodiscard]] int64_t bytes() const {
    return shallow.bytes() + std::ssize(deep) * (deep.empty() ? 0 : deep[0].bytes());
  }
};

std::shared_ptr<const Filters> filters_of(Call& call, Ports ports) {
  return call.packed({ports.w, ports.w_zero}, {call.integer("group", 1)}, [&] {
    require_bytes(call.type(ports.w));
    call.require_rank(ports.w, 3);
    const View all = call.as(ports.w, Type::float32);
    const View zeros = parameter(call, ports.w_zero, 0, all.rank()).broadcast(all.shape);
    const int64_t depth = count_of(part_of(all.shape, 1, all.rank()));
    Filters filters;
    if (depth <= kDeepestExactFloats) {
      filters.shallow =
          pack_weights(call.builder, filters_by_group(call, call.map(Map::subtract, {all, zeros})));
      return filters;
    }
    const View w = filters_by_group(call, all);
    const Dims matrices{w.shape[0], w.shape[1], depth};
    const View rows = reshape(call.builder, w, matrices);
    const View row_zeros = reshape(call.builder, filters_by_group(call, zeros), matrices).at(2, 0);
    for (int64_t group = 0; group < w.shape[0]; ++group) {
      call.planner.count_node();
      filters.deep.push_back(pack_exactly(call.builder, rows.at(0, group).transposed({1, 0}),
                                          call.type(ports.w), row_zeros.at(0, group)));
    }
    return filters;
  });
}

template <const Ports& ports>
void prepare_filters(Call& call) {
  if (call.is_constant(ports.w) && call.are_constant({ports.w_zero})) {
    filters_of(call, ports);
  }
}

View integer_convolution(Call& call, Ports ports) {
  Builder& builder = call.builder;
  require_bytes(call.type(0));
  const Window window = convolution_window(call, ports.w);
  const auto filters = filters_of(call, ports);
  const View zero = parameter(call, ports.x_zero);
  if (filters->deep.empty()) {
    const Tensor x(Type::float32, call.map(Map::subtract, {call.view(0), zero}));
    return convolve(call, x, window, filters->shallow, std::nullopt);
  }
  const std::size_t rank = window.axes.size();
  Dims before(rank + 2);
  Dims after(rank + 2);
  for (std::size_t i = 0; i < rank; ++i) {
    before[i + 2] = window.axes[i].before;
    after[i + 2] = window.axes[i].after;
  }
  const View padded =
      place(builder, pad(call.tensor(0), before, after, zero), channels_last(rank + 2));
  const View windows = windows_by_group(call, window, padded);
  std::vector<Tensor> groups;
  for (const ExactWeights& weights : filters->deep) {
    const View own = builder.row_major(windows.at(rank + 1, std::ssize(groups)), Type::float32);
    const View rows =
        reshape(builder, own, joined(part_of(own.shape, 0, rank + 1), {weights.depth}));
    groups.emplace_back(Type::int32, multiply_exactly(builder, rows, call.type(0), zero, weights));
  }
  return view_of(builder, concatenated(groups, rank + 1))
      .transposed(inverse_of(channels_last(rank + 2)));
}

void matmul_integer(Call& call) { call.give(Type::int32, integer_product(call, kIntegerPorts)); }
void conv_integer(Call& call) { call.give(Type::int32, integer_convolution(call, kIntegerPorts)); }

// The inputs 6 and 7 are the result's scale and zero point.
void give_requantized(Call& call, const View& sums, const View& x_scale, const View& w_scale) {
  const View factor =
      call.map(Map::divide, {call.map(Map::multiply, {x_scale, w_scale}), parameter(call, 6)});
  const View scaled = call.map(Map::multiply, {sums, factor.broadcast(sums.shape)});
  call.give(call.type(7), quantized(call, scaled, 1.0, parameter(call, 7), call.type(7)));
}

void qlinear_matmul(Call& call) {
  const View sums = call.builder.as(integer_product(call, kLinearPorts), Type::float32);
  give_requantized(call, sums, parameter(call, 1, -2, sums.rank()),
                   parameter(call, 4, -1, sums.rank()));
}

void qlinear_conv(Call& call) {
  View sums = call.builder.as(integer_convolution(call, kLinearPorts), Type::float32);
  if (call.has(8)) {
    sums = call.map(Map::add, {sums, parameter(call, 8, 1, sums.rank()).broadcast(sums.shape)});
  }
  give_requantized(call, sums, parameter(call, 1), parameter(call, 4, 1, sums.rank()));
}

// ONNX Runtime's own: the result's scale and zero point follow the operands.
void give_quantized(Call& call, const View& y, std::size_t scale) {
  call.require_floats(scale);
  call.give(quantized(call, y, parameter(call, scale), parameter(call, scale + 1), call.type(0)));
}

template <Map function>
void qlinear_binary(Call& call) {
  give_quantized(call, call.map(function, {dequantized(call, 0), dequantized(call, 3)}), 6);
}

void qlinear_leaky_relu(Call& call) {
  give_quantized(call,
                 call.map(Map::leaky_relu, {dequantized(call, 0), call.number("alpha", 0.01F)}), 3);
}

void qlinear_sigmoid(Call& call) {
  give_quantized(call, call.map(Map::sigmoid, {dequantized(call, 0)}), 3);
}

constexpr Operator kQuantizedRows[] = {
    {"QuantizeLinear", quantize_linear, 3,
     "axis block_size=0 output_dtype=0|2|3 precision=0|1 saturate"},
    {"DequantizeLinear", dequantize_linear, 3, "axis block_size=0 output_dtype=0|1|10|16"},
    {"DynamicQuantizeLinear", dynamic_quantize_linear, 1, "", 3},
    {"MatMulInteger", matmul_integer, 4, "", 1, prepare_matrix<kIntegerPorts>},
    {"ConvInteger", conv_integer, 4, kConvAttributes, 1, prepare_filters<kIntegerPorts>},
    {"QLinearMatMul", qlinear_matmul, 8, "", 1, prepare_matrix<kLinearPorts>},
    {"QLinearConv", qlinear_conv, 9, kConvAttributes, 1, prepare_filters<kLinearPorts>},
    {"com.microsoft.QLinearAdd", qlinear_binary<Map::add>, 8},
    {"com.microsoft.QLinearMul", qlinear_binary<Map::multiply>, 8},
    {"com.microsoft.QLinearLeakyRelu", qlinear_leaky_relu, 5, "alpha"},
    {"com.microsoft.QLinearSigmoid", qlinear_sigmoid, 5},
};

}  // namespace

Operators quantized_operators() { return kQuantizedRows; }

}  // namespace lanemath::graph
