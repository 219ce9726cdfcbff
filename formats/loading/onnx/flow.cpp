#include "formats/loading/onnx/flow.h"

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "formats/weights/stored_types.h"

namespace lanemath::onnx {
namespace {

using Origin = Value::Origin;

// Their outputs hold elements of their first input. Those of the first list keep its axes too.
constexpr auto kKeepAxes = std::to_array<std::string_view>(
    {"Cast", "CastLike", "Dropout", "Gather", "Slice", "Split", "TopK"});
constexpr auto kChangeAxes = std::to_array<std::string_view>(
    {"Expand", "Flatten", "Reshape", "Squeeze", "Tile", "Transpose", "Unsqueeze"});

bool is_one_of(const Step& step, std::span<const std::string_view> op_types) {
  return std::ranges::any_of(op_types, [&](std::string_view op_type) { return step.is(op_type); });
}

// It stops at the first block that is not, which for a weight is the first of all.
bool is_zeros(const StoredTensor& tensor) {
  constexpr std::size_t kBlockBytes = 4096;
  const StoredType* type = find_stored_type(tensor.dtype);
  if (type == nullptr) {
    return false;
  }
  const std::size_t size = tensor.count * type->size;
  for (std::size_t first = 0; first < size; first += kBlockBytes) {
    const std::string bytes =
        tensor.source->read_text(tensor.offset + first, std::min(kBlockBytes, size - first));
    if (bytes.find_first_not_of('\0') != std::string::npos) {
      return false;
    }
  }
  return true;
}

Value stored_value(const StoredTensor& tensor) {
  return {.origin = is_zeros(tensor) ? Origin::zeros : Origin::other,
          .is_constant = true,
          .stored = &tensor};
}

template <class Element>
StoredTensor tensor_of(const char* dtype, const std::vector<Element>& elements) {
  StoredTensor tensor;
  tensor.dtype = dtype;
  tensor.set_shape({std::ssize(elements)});
  tensor.source = own_bytes(
      {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)});
  return tensor;
}

Origin origin_of(const Value* value) { return value == nullptr ? Origin::other : value->origin; }

Origin origin_of_all(std::span<const Value* const> values) {
  Origin origin = Origin::zeros;
  for (const Value* value : values) {
    origin = std::max(origin, origin_of(value));
  }
  return origin;
}

// A streaming model may keep its states in the rows of one input, and write each back as it goes.
// This is what a Gather reads, from before the writes to other rows.
const Value* before_other_rows_changed(const Step& gather) {
  constexpr int kMostWrites = 256;  // or each row could take a walk through the whole graph
  const std::vector<int64_t> row = gather.integers_in(1);
  if (row.size() != 1 || row.front() < 0 ||
      std::ranges::any_of(gather.integers("axis"), std::identity())) {
    return gather.input(0);
  }
  const Step* reader = &gather;
  for (int count = 0; count < kMostWrites; ++count) {
    const Step* write = reader->before("ScatterND");
    const std::vector<int64_t> written = write == nullptr ? row : write->integers_in(1);
    if (written.size() != 1 || written.front() < 0 || written == row) {
      break;
    }
    reader = write;
  }
  return reader->input(0);
}

Origin origin_of_outputs(const Step& step) {
  if (step.is("Gather")) {
    return origin_of(before_other_rows_changed(step));
  }
  if (is_one_of(step, kKeepAxes) || is_one_of(step, kChangeAxes)) {
    return origin_of(step.input(0));
  }
  if (step.is("Concat")) {
    return origin_of_all(step.inputs);
  }
  if (step.is("ConstantOfShape")) {
    const Attribute* fill = step.attribute("value");
    return fill == nullptr || std::ranges::all_of(fill->tensors, is_zeros) ? Origin::zeros
                                                                           : Origin::other;
  }
  if (step.is("Mul") &&
      std::min(origin_of(step.input(0)), origin_of(step.input(1))) == Origin::zeros) {
    return Origin::zeros;
  }
  return step.is("Shape") ? Origin::extents : Origin::other;
}

Value output_of(const Step& step) {
  const auto is_constant = [](const Value* input) {
    return input == nullptr || input->is_constant;
  };
  const Value* first = step.input(0);
  return {.origin = origin_of_outputs(step),
          .is_constant = step.is("Shape") || std::ranges::all_of(step.inputs, is_constant),
          .is_transposed = step.is("Transpose") || (first != nullptr && first->is_transposed &&
                                                    is_one_of(step, kKeepAxes))};
}

}  // namespace

const Attribute* Step::attribute(std::string_view name) const {
  const auto found =
      std::ranges::find(node.attributes.rbegin(), node.attributes.rend(), name, &Attribute::name);
  return found == node.attributes.rend() ? nullptr : &*found;
}

std::vector<int64_t> Step::integers(std::string_view name) const {
  const Attribute* found = attribute(name);
  const bool is_short = found != nullptr && found->integers.size() <= kMaxStoredRank;
  return is_short ? found->integers : std::vector<int64_t>{};
}

std::vector<int64_t> Step::integers_in(std::size_t index) const {
  const StoredTensor* tensor = input(index) == nullptr ? nullptr : input(index)->stored;
  if (tensor == nullptr || tensor->dtype != "I64" || tensor->count > kMaxStoredRank) {
    return {};
  }
  std::vector<int64_t> values(tensor->count);
  tensor->source->read(tensor->offset, std::as_writable_bytes(std::span(values)));
  return values;
}

const Step* Step::before(std::string_view op_type, std::size_t index) const {
  const Step* producer = input(index) == nullptr ? nullptr : input(index)->producer;
  return producer != nullptr && producer->is(op_type) ? producer : nullptr;
}

Flow::Flow(const WeightSet& weights) {
  const Model& model = *std::any_cast<std::shared_ptr<const Model>>(weights.contents().graph);
  if (const auto own = model.opsets.find(""); own != model.opsets.end()) {
    opset_ = own->second;
  }
  add_graph(model.graph, Origin::given);
  for (const Function& function : model.functions) {
    add_graph(function.body, Origin::other);
  }
}

std::vector<const Value*> Flow::add_graph(const Graph& graph, Origin of_inputs) {
  scopes_.emplace_back();
  for (const ValueInfo& input : graph.inputs) {
    define(input.name, {.origin = of_inputs});
  }
  for (const StoredTensor& tensor : graph.initializers) {
    define(tensor.name, stored_value(tensor));
  }
  for (const std::string& name : graph.sparse_initializers) {
    define(name, {.is_constant = true});
  }
  for (const Node& node : graph.nodes) {
    add_node(node);
  }
  std::vector<const Value*> outputs;
  outputs.reserve(graph.outputs.size());
  for (const ValueInfo& output : graph.outputs) {
    outputs.push_back(look_up(output.name));
  }
  scopes_.pop_back();
  return outputs;
}

void Flow::add_node(const Node& node) {
  std::vector<Origin> of_branches;  // by output
  for (const Attribute& attribute : node.attributes) {
    for (const Graph& subgraph : attribute.graphs) {
      const std::vector<const Value*> outputs = add_graph(subgraph, Origin::other);
      of_branches.resize(std::max(of_branches.size(), outputs.size()), Origin::zeros);
      for (std::size_t index = 0; index < outputs.size(); ++index) {
        of_branches[index] = std::max(of_branches[index], origin_of(outputs[index]));
      }
    }
  }
  if (Step{node}.is("Identity") && node.inputs.size() == 1 && node.outputs.size() == 1) {
    scopes_.back()[node.outputs.front()] = look_up(node.inputs.front());
    return;
  }

  Step& step = steps_.emplace_back(Step{node});
  for (const std::string& name : node.inputs) {
    Value* input = look_up(name);
    step.inputs.push_back(input);
    if (input != nullptr) {
      input->consumers.push_back(&step);
    }
  }
  Value output = step.is("Constant") ? constant_of(node) : output_of(step);
  output.is_constant &= of_branches.empty();  // a subgraph may read any value around it
  for (std::size_t index = 0; index < node.outputs.size(); ++index) {
    if (step.is("If") && index < of_branches.size()) {
      output.origin = of_branches[index];
    }
    output.producer = index == 0 ? &step : nullptr;
    const Value* defined = define(node.outputs[index], output);
    step.output = index == 0 ? defined : step.output;
  }
}

Value Flow::constant_of(const Node& node) {
  for (const Attribute& value : node.attributes) {
    if (!value.tensors.empty()) {
      return stored_value(value.tensors.front());
    }
    if (!value.floats.empty() || !value.integers.empty()) {
      return stored_value(listed_.emplace_back(value.floats.empty()
                                                   ? tensor_of("I64", value.integers)
                                                   : tensor_of("F32", value.floats)));
    }
  }
  return {.is_constant = true};
}

Value* Flow::define(std::string_view name, Value value) {
  if (name.empty()) {
    return nullptr;
  }
  return scopes_.back()[name] = &values_.emplace_back(std::move(value));
}

// A name that nothing defines counts as computed.
Value* Flow::look_up(std::string_view name) {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend() && !name.empty(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) {
      return found->second;
    }
  }
  return define(name, {});
}

}  // namespace lanemath::onnx
