#include "graph/graph.h"

#include <algorithm>
#include <map>
#include <utility>

#include "dispatch/runtime/float_mode.h"
#include "formats/weights/json.h"
#include "graph/load/missing.h"

namespace lanemath::graph {
namespace {

Port port_of(const onnx::ValueInfo& info) {
  Port port{info.name, type_named(info.dtype), {}, {}};
  if (info.shape) {
    port.shape.emplace();
    for (const onnx::Dimension& dimension : *info.shape) {
      port.shape->push_back(std::max<int64_t>(dimension.size, -1));
      port.axis_names.push_back(dimension.name);
    }
  }
  return port;
}

template <class Items, class Text>
std::string listed(const Items& items, const char* separator, Text text_of) {
  std::string list;
  for (const auto& item : items) {
    list.append(list.empty() ? "" : separator).append(text_of(item));
  }
  return list;
}

std::string about(const onnx::Model& model, const Resolved& resolved,
                  const std::vector<std::string>& missing) {
  std::size_t count = 0;
  std::size_t elements = 0;
  std::size_t bytes = 0;
  for (const StoredTensor* tensor : resolved.stored) {
    if (const auto type = tensor != nullptr ? type_named(tensor->dtype) : std::nullopt) {
      ++count;
      elements += tensor->count;
      bytes += tensor->count * size_of(*type);
    }
  }
  const auto opset = [](const auto& entry) {
    return to_json_string(entry.first) + ":" + std::to_string(entry.second);
  };
  return R"("producer":)" + to_json_string(model.producer) + R"(,"name":)" +
         to_json_string(model.graph.name) + R"(,"domain":)" + to_json_string(model.domain) +
         R"(,"description":)" + to_json_string(model.description) + R"(,"version":)" +
         std::to_string(model.version) + R"(,"opsets":{)" + listed(model.opsets, ",", opset) +
         R"(},"weights":{"count":)" + std::to_string(count) + R"(,"elements":)" +
         std::to_string(elements) + R"(,"bytes":)" + std::to_string(bytes) + R"(},"missing":[)" +
         listed(missing, ",", to_json_string) + "]";
}

void describe_nodes(const Body& body, const std::vector<std::string>& names, int depth,
                    std::string& json) {
  const auto name_of = [&](ValueId id) { return to_json_string(id == kNoValue ? "" : names[id]); };
  for (const Node& node : body.nodes) {
    const auto hidden = std::ranges::count(node.attributes, true, &Attribute::is_tensor);
    const auto inputs =
        std::span(node.inputs).first(node.inputs.size() - static_cast<std::size_t>(hidden));
    json += (json.back() == '[' ? R"({"name":)" : R"(,{"name":)") + to_json_string(node.name) +
            R"(,"type":)" + to_json_string(node.type) + R"(,"inputs":[)" +
            listed(inputs, ",", name_of) + R"(],"outputs":[)" + listed(node.outputs, ",", name_of) +
            R"(],"depth":)" + std::to_string(depth) + "}";
    for (const Body& inner : node.bodies) {
      describe_nodes(inner, names, depth + 1, json);
    }
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& text, const Port& port) {
  text << Quoted{port.name} << ": ";
  if (port.type) {
    text << *port.type;
  }
  for (std::size_t axis = 0; port.shape && axis < port.shape->size(); ++axis) {
    const int64_t size = (*port.shape)[axis];
    text << (axis == 0 ? "[" : ", ");
    size >= 0 ? text << size
              : text << Quoted{
                    port.axis_names[axis].empty() ? "?" : std::string_view(port.axis_names[axis])};
  }
  return !port.shape ? text : text << (port.shape->empty() ? "[]" : "]");
}

Graph::Graph(const Source& source, Options chosen) : options(std::move(chosen)) {
  const FlushDenormals flushing;
  onnx::Model model = onnx::read_model(source);
  Resolved resolved = resolve(model, options.outputs);
  const std::vector<std::string> missing = find_missing(model, resolved);
  if (!missing.empty() && !options.describes_only) {
    fail(Failure::unsupported, source->name(),
         " needs what Lanemath does not support: ", listed(missing, "; ", std::identity()));
  }

  for (const onnx::ValueInfo* input : resolved.inputs) {
    inputs.push_back(port_of(*input));
  }
  std::map<std::string_view, const onnx::ValueInfo*> declared;
  for (const auto* list : {&model.graph.inputs, &model.graph.outputs}) {
    std::ranges::for_each(*list, [&](const onnx::ValueInfo& info) { declared[info.name] = &info; });
  }
  for (const ValueId id : resolved.body.outputs) {
    const auto found = declared.find(resolved.names[id]);
    outputs.push_back(found == declared.end() ? Port{resolved.names[id], {}, {}, {}}
                                              : port_of(*found->second));
  }
  about_ = about(model, resolved, missing);
  metadata = std::move(model.metadata);
  if (!options.describes_only) {
    constants = fold(resolved, options.precision);
  }
  body = std::move(resolved.body);
  names_ = std::move(resolved.names);
}

std::string Graph::describe() const {
  std::string json = "{" + about_ + R"(,"nodes":[)";
  describe_nodes(body, names_, 0, json);
  return json + "]}";
}

}  // namespace lanemath::graph
