#include "graph/load/missing.h"

#include <algorithm>
#include <set>

#include "formats/weights/quoted.h"
#include "graph/ops/table.h"

namespace lanemath::graph {
namespace {

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

// The item of a list that is `name`, or starts with it and '='.
std::optional<std::string_view> item_named(std::string_view list, char separator,
                                           std::string_view name) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(separator));
    if (item.substr(0, item.find('=')) == name) {
      return item;
    }
    list.remove_prefix(std::min(list.size(), item.size() + 1));
  }
  return std::nullopt;
}

class Checker {
 public:
  explicit Checker(const Resolved& resolved)
      : resolved_(resolved), is_double_(resolved.names.size()) {}

  void check_port(const onnx::ValueInfo& port, bool is_input) {
    if (!type_named(port.dtype) && (is_input || !port.dtype.empty())) {
      note(text_of("the type ", port.dtype.empty() ? "UNDEFINED" : port.dtype),
           is_input ? "input" : "output", port.name);
    }
  }

  void check(const Body& body) {
    for (const Node& node : body.nodes) {
      check_values(node.inputs);
      if (node.op == nullptr) {
        note(text_of("the operator ", Quoted{node.type}), "node", node.name);
      } else {
        check_row(node);
        follow_doubles(node);
      }
      std::ranges::for_each(node.bodies, [&](const Body& inner) { check(inner); });
    }
    check_values(body.outputs);
  }

  void mark_double(ValueId id) { is_double_[id] = true; }

  std::vector<std::string> phrases;

 private:
  // Each thing is listed once, with the first place that has it.
  void note(const std::string& thing, const char* kind, const std::string& name) {
    if (things_.insert(thing).second) {
      phrases.push_back(text_of(thing, " (", kind, " ", Quoted{name}, ")"));
    }
  }

  void check_values(const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) {
      const StoredTensor* stored = id == kNoValue ? nullptr : resolved_.stored[id];
      if (stored != nullptr && !type_named(stored->dtype)) {
        note("the type " + stored->dtype, "tensor", stored->name);
      } else if (stored != nullptr) {
        is_double_[id] = stored->dtype == "F64";
      }
    }
  }

  void check_row(const Node& node) {
    const auto refuse = [&](const auto&... parts) {
      note(text_of(node.type, parts...), "node", node.name);
    };
    if (node.opset < kOldestOpset && node.type.find('.') == std::string::npos) {
      note(text_of("opset ", node.opset, ", which is before ", kOldestOpset), "node", node.name);
      return;
    }
    std::size_t inputs = node.inputs.size();
    for (const Attribute& attribute : node.attributes) {
      inputs -= attribute.is_tensor ? 1 : 0;
      const auto known = item_named(node.op->attributes, ' ', attribute.name);
      if (!known || (attribute.is_tensor && !node.type.starts_with("Constant"))) {
        refuse(" with the attribute ", Quoted{attribute.name});
      } else if (known->size() > attribute.name.size()) {
        check_choice(node, attribute, known->substr(attribute.name.size() + 1));
      }
    }
    if (inputs > node.op->inputs) {
      refuse(" with ", inputs, " inputs");
    }
    for (std::size_t i = node.op->outputs; i < node.outputs.size(); ++i) {
      if (node.outputs[i] != kNoValue) {
        refuse(" with its output ", i);
      }
    }
  }

  void check_choice(const Node& node, const Attribute& attribute, std::string_view choices) {
    for (const std::string& text : attribute.texts) {
      if (!item_named(choices, '|', text)) {
        note(text_of(node.type, " with ", attribute.name, "=", Quoted{text}), "node", node.name);
      }
    }
    for (const int64_t number : attribute.integers) {
      if (!item_named(choices, '|', std::to_string(number))) {
        note(attribute.name == "to" ? "the type " + onnx::dtype_name(number)
                                    : text_of(node.type, " with ", attribute.name, "=", number),
             "node", node.name);
      }
    }
  }

  // Far enough to refuse most uses of float64 that planning would.
  void follow_doubles(const Node& node) {
    const auto to = std::ranges::find(node.attributes, "to", &Attribute::name);
    bool gives_double = to != node.attributes.end() && to->integers.size() == 1 &&
                        onnx::dtype_name(to->integers[0]) == "F64";
    if (!node.inputs.empty() && node.inputs[0] != kNoValue && is_double_[node.inputs[0]]) {
      gives_double |= doubles_in(*node.op) == Doubles::passed_on;
      if (doubles_in(*node.op) == Doubles::refused) {
        note(node.type + " on float64", "node", node.name);
      }
    }
    if (gives_double && node.outputs[0] != kNoValue) {
      is_double_[node.outputs[0]] = true;
    }
  }

  const Resolved& resolved_;
  std::vector<bool> is_double_;
  std::set<std::string> things_;
};

}  // namespace

std::vector<std::string> find_missing(const onnx::Model& model, const Resolved& resolved) {
  Checker checker(resolved);
  for (std::size_t i = 0; i < resolved.inputs.size(); ++i) {
    checker.check_port(*resolved.inputs[i], true);
    if (resolved.inputs[i]->dtype == "F64") {
      checker.mark_double(resolved.body.inputs[i]);
    }
  }
  checker.check(resolved.body);
  std::set<std::string_view> wanted;
  for (const ValueId id : resolved.body.outputs) {
    wanted.insert(resolved.names[id]);
  }
  for (const onnx::ValueInfo& output : model.graph.outputs) {
    if (wanted.contains(output.name)) {
      checker.check_port(output, false);
    }
  }
  return std::move(checker.phrases);
}

}  // namespace lanemath::graph
