#include "graph/ops/call.h"

#include <algorithm>

#include "formats/weights/onnx/model.h"

namespace lanemath::graph {
namespace {

// So that slicing a tensor takes a bounded time, however many parts it was joined from.
constexpr std::size_t kMostPieces = 64;

template <class List>
const auto& only(const List& values, std::string_view name, const char* kind) {
  require(values.size() == 1, "its attribute ", name, " is not a single ", kind);
  return values[0];
}

}  // namespace

Call::Call(Planner& owner, const Node& of, Packings* packings)
    : planner(owner), builder(owner.builder), node(of), packings_(packings) {
  inputs_.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) {
    inputs_.push_back(id == kNoValue ? nullptr : planner.values[id]);
    sources_ |= inputs_.back() == nullptr ? 0 : inputs_.back()->sources;
  }
  for (const ValueId id : node.captures) {
    sources_ |= planner.values[id] == nullptr ? 0 : planner.values[id]->sources;
  }
}

bool Call::has(std::size_t input) const {
  return input < inputs_.size() && node.inputs[input] != kNoValue;
}

bool Call::is_constant(std::size_t input) const {
  return has(input) && inputs_[input] != nullptr && tensor(input).is_constant();
}

bool Call::are_constant(const std::vector<std::size_t>& inputs) const {
  return std::ranges::all_of(inputs, [&](std::size_t i) { return !has(i) || is_constant(i); });
}

const ValueRef& Call::value(std::size_t input) const {
  require(has(input), "its input ", input, " is missing");
  return inputs_[input];
}

const Tensor& Call::tensor(std::size_t input) const {
  require(value(input)->items == nullptr, "its input ", input, " is a sequence; expected a tensor");
  return value(input)->tensor;
}

View Call::held(std::size_t input) {
  const Tensor& whole = tensor(input);
  return whole.pieces.size() == 1 ? whole.pieces[0].view : planner.settle(node.inputs[input]);
}

View Call::as(std::size_t input, Type type) { return builder.as(held(input), type); }
View Call::view(std::size_t input) { return as(input, working_type(type(input))); }

void Call::require_floats(std::size_t input) const {
  if (!is_real(type(input)) || type(input) == Type::float64) {
    fail(Failure::unsupported, "its input ", input, " is ", type(input), "; expected float32");
  }
}

View Call::floats(std::size_t input) {
  require_floats(input);
  return as(input, Type::float32);
}

View Call::indices(std::size_t input) {
  require(!is_real(type(input)), "its input ", input, " is ", type(input), "; expected integers");
  return as(input, Type::int64);
}

void Call::require_rank(std::size_t input, std::size_t least, std::size_t most) const {
  const std::size_t rank = tensor(input).rank();
  require(rank >= least && rank <= most, "its input ", input, " has the shape ",
          ShapeText{shape(input)}, "; expected ", rank < least ? "at least " : "at most ",
          rank < least ? least : most, " axes");
}

void Call::require_shape(std::size_t input, const Dims& expected) const {
  require(shape(input) == expected, "its input ", input, " has the shape ", ShapeText{shape(input)},
          "; expected ", ShapeText{expected});
}

View Call::known(std::size_t input) {
  if (!tensor(input).is_constant()) {
    throw NotKnown(value(input)->sources,
                   "a shape depends on the data in its input " + std::to_string(input) +
                       "; only constants, shapes and inputs of up to 16 elements can steer one");
  }
  return held(input);
}

Dims Call::integers(std::size_t input) {
  const View values = builder.row_major(known(input), Type::int64);
  return {values.data<int64_t>(), values.data<int64_t>() + values.count()};
}

std::vector<double> Call::numbers(std::size_t input) {
  const View values = builder.row_major(known(input), Type::float64);
  return {values.data<double>(), values.data<double>() + values.count()};
}

int64_t Call::integer(std::size_t input) {
  require(count_of(shape(input)) == 1, "its input ", input, " has the shape ",
          ShapeText{shape(input)}, "; expected one element");
  return integers(input)[0];
}

const Attribute* Call::find(std::string_view name) const {
  const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
  return found == node.attributes.end() ? nullptr : &*found;
}

int64_t Call::integer(std::string_view name, std::optional<int64_t> otherwise) const {
  const Attribute* attribute = find(name);
  require(attribute != nullptr || otherwise.has_value(), "its attribute ", name, " is missing");
  return attribute == nullptr ? otherwise.value_or(0) : only(attribute->integers, name, "integer");
}

float Call::number(std::string_view name, float otherwise) const {
  const Attribute* attribute = find(name);
  return attribute == nullptr ? otherwise : only(attribute->floats, name, "float");
}

std::string_view Call::text(std::string_view name, std::string_view otherwise) const {
  const Attribute* attribute = find(name);
  return attribute == nullptr ? otherwise : only(attribute->texts, name, "string");
}

Dims Call::integers(std::string_view name, Dims otherwise) const {
  const Attribute* attribute = find(name);
  if (attribute == nullptr) {
    return otherwise;
  }
  require(attribute->floats.empty() && attribute->texts.empty(), "its attribute ", name,
          " is not a list of integers");
  return attribute->integers;
}

const Body& Call::body(std::string_view name) const {
  const auto found = std::ranges::find(node.bodies, name, &Body::name);
  require(found != node.bodies.end(), "its graph ", name, " is missing");
  return *found;
}

std::optional<Dims> Call::list(std::string_view name, std::size_t input) {
  if (find(name) != nullptr) {
    require(!has(input), "it has ", name, " both as an attribute and as an input");
    return integers(name);
  }
  return has(input) ? std::optional(integers(input)) : std::nullopt;
}

bool Call::wants(std::size_t output) const {
  return output < node.outputs.size() && node.outputs[output] != kNoValue;
}

void Call::give(Tensor tensor, std::size_t output) { give(std::move(tensor), output, sources_); }

void Call::give(Tensor tensor, std::size_t output, Sources sources) {
  require(tensor.rank() <= kMaxRank, "its result has ", tensor.rank(), " axes; the limit is ",
          kMaxRank);
  if (wants(output) && tensor.pieces.size() > kMostPieces) {
    tensor = {tensor.type, view_of(builder, tensor)};
  }
  give(make_value(std::move(tensor), sources), output);
}

void Call::give(Type type, const View& view, std::size_t output) {
  give(Tensor(type, view), output);
}
void Call::give(const View& view) { give(type(0), view); }

void Call::give(ValueRef value, std::size_t output) {
  if (wants(output)) {
    planner.values[node.outputs[output]] = std::move(value);
    ++given_;
  }
}

Narrowing Call::narrowing() const {
  Narrowing asked{planner.precision, {}};
  for (const ValueId id : node.biases) {
    asked.biases.push_back(view_of(builder, planner.values[id]->tensor));
  }
  return asked;
}

void Call::require_all_given() const {
  require(given_ + std::ranges::count(node.outputs, kNoValue) == node.outputs.size(), "it has ",
          node.outputs.size(), " outputs, which is more than it gives");
}

std::shared_ptr<const void>& Call::packing_for(const std::vector<std::size_t>& inputs,
                                               Dims settings) {
  settings.push_back(static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(node.op)));
  for (const std::size_t input : inputs) {
    settings.push_back(has(input) ? std::ssize(shape(input)) : -1);
    if (has(input)) {
      const View view = held(input);
      settings = joined(joined(std::move(settings), view.shape), view.strides);
      settings = joined(std::move(settings), {static_cast<int64_t>(view.memory->id), view.offset,
                                              static_cast<int64_t>(type(input))});
      packed_inputs.push_back(input);
    }
  }
  return packings_->by_key[settings];
}

std::size_t axis_in(int64_t axis, std::size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  require(axis >= -count && axis < count, "the axis ", axis, " is out of range for ", rank,
          " axes");
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

Dims axes_in(const Dims& axes, std::size_t rank) {
  Dims result;
  for (const int64_t axis : axes) {
    const auto place = static_cast<int64_t>(axis_in(axis, rank));
    require(std::ranges::count(result, place) == 0, "it names the axis ", place, " twice");
    result.push_back(place);
  }
  return result;
}

Type type_numbered(int64_t data_type) {
  const std::string name = onnx::dtype_name(data_type);
  if (const std::optional<Type> type = type_named(name)) {
    return *type;
  }
  fail(Failure::unsupported, "the type ", name, " is not supported");
}

}  // namespace lanemath::graph
