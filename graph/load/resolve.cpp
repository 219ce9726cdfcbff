#include "graph/load/resolve.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "formats/weights/quoted.h"
#include "graph/ops/table.h"

namespace lanemath::graph {
namespace {

// What calls of functions may copy of their names and attributes, beyond the limit on nodes.
constexpr std::size_t kMaxInlinedBytes = std::size_t{128} << 20;

struct Scope {
  const Scope* parent;  // null for the graph, and for a function
  const onnx::Opsets& opsets;
  std::size_t depth;
  std::string prefix{};  // of the names in a function
  std::map<std::string_view, const onnx::Attribute*> arguments{};
  std::unordered_map<std::string_view, ValueId> names{};
};

class Resolver {
 public:
  explicit Resolver(const onnx::Model& model) : model_(model) {
    for (const onnx::Function& function : model.functions) {
      functions_[{function.domain, function.name, function.overload}] = &function;
    }
  }

  Resolved resolve(std::span<const std::string> outputs) {
    Scope scope{nullptr, model_.opsets, 0};
    Body& body = result_.body;
    add_graph(model_.graph, scope, body, true);
    for (const onnx::ValueInfo& output :
         std::span(model_.graph.outputs).first(outputs.empty() ? model_.graph.outputs.size() : 0)) {
      body.outputs.push_back(find(scope, output.name, "the graph's outputs"));
    }
    for (const std::string& name : outputs) {
      body.outputs.push_back(named_output(scope, name));
    }
    put_in_order(body, 0);
    return std::move(result_);
  }

 private:
  ValueId named_output(const Scope& scope, const std::string& name) const {
    if (const auto found = scope.names.find(name); found != scope.names.end()) {
      return found->second;
    }
    for (ValueId id = 0; id < owners_.size(); ++id) {
      if (owners_[id] == 0 && !name.empty() && result_.names[id] == name) {
        return id;
      }
    }
    fail(Failure::invalid_argument, "the graph has no value ", Quoted{name},
         " outside its subgraphs");
  }

  void spend(const Scope& scope, std::size_t bytes) {
    inlined_bytes_ += scope.prefix.empty() ? 0 : bytes;
    if (inlined_bytes_ > kMaxInlinedBytes) {
      fail(Failure::unsupported, "inlining its functions takes more than the limit of ",
           kMaxInlinedBytes >> 20, " MiB");
    }
  }

  ValueId new_value(std::string name, const StoredTensor* stored = nullptr) {
    result_.names.push_back(std::move(name));
    result_.stored.push_back(stored);
    owners_.push_back(owner_);
    producers_.push_back(SIZE_MAX);
    is_read_.push_back(false);
    return static_cast<ValueId>(owners_.size() - 1);
  }

  ValueId define(Scope& scope, const std::string& name, const StoredTensor* stored = nullptr) {
    spend(scope, sizeof(std::string) + scope.prefix.size() + name.size());
    const ValueId id = new_value(scope.prefix + name, stored);
    if (!name.empty() && !scope.names.emplace(name, id).second) {
      fail(Failure::bad_file, "the value ", Quoted{name}, " is defined twice");
    }
    return id;
  }

  template <class... Reader>
  static ValueId find(const Scope& scope, const std::string& name, const Reader&... reader) {
    for (const Scope* outer = &scope; outer != nullptr; outer = outer->parent) {
      if (const auto found = outer->names.find(name); found != outer->names.end()) {
        return found->second;
      }
    }
    fail(Failure::bad_file, reader..., ": nothing gives the value ", Quoted{name});
  }

  void add_graph(const onnx::Graph& graph, Scope& scope, Body& body, bool is_main) {
    if (!graph.sparse_initializers.empty()) {
      fail(Failure::unsupported, "the tensor ", Quoted{graph.sparse_initializers[0]},
           " is sparse, which is not supported");
    }
    for (const StoredTensor& tensor : graph.initializers) {
      define(scope, tensor.name, &tensor);
    }
    for (const onnx::ValueInfo& input : graph.inputs) {
      const auto found = scope.names.find(input.name);
      if (found == scope.names.end() || result_.stored[found->second] == nullptr) {
        body.inputs.push_back(define(scope, input.name));
        result_.inputs.insert(result_.inputs.end(), is_main ? 1 : 0, &input);
      }
    }
    add_nodes(graph.nodes, scope, body);
  }

  void add_nodes(const std::vector<onnx::Node>& nodes, Scope& scope, Body& body) {
    if (scope.depth > kMaxNesting) {
      fail(Failure::unsupported, "its subgraphs and functions are nested deeper than the limit of ",
           kMaxNesting);
    }
    // A file need not list its nodes in order.
    auto next = static_cast<ValueId>(owners_.size());
    for (const onnx::Node& node : nodes) {
      std::ranges::for_each(node.outputs, [&](const std::string& name) { define(scope, name); });
    }
    for (const onnx::Node& source : nodes) {
      if (++node_count_ > kMaxNodes) {
        fail(Failure::unsupported,
             "with its functions inlined, it has more nodes than the limit of ", kMaxNodes);
      }
      Node node;
      node.type = source.domain.empty() ? source.op_type : source.domain + "." + source.op_type;
      node.name = scope.prefix + (source.name.empty() && !source.outputs.empty() ? source.outputs[0]
                                                                                 : source.name);
      spend(scope, node.type.size() + node.name.size() + source.inputs.size() * sizeof next);
      for (const std::string& name : source.inputs) {
        node.inputs.push_back(
            name.empty() ? kNoValue
                         : find(scope, name, "node ", Quoted{node.name}, " (", node.type, ")"));
      }
      node.outputs.resize(source.outputs.size());
      std::ranges::generate(node.outputs, [&] { return next++; });
      if (const auto called = functions_.find({source.domain, source.op_type, source.overload});
          called != functions_.end()) {
        add_call(*called->second, source, node, scope, body);
      } else {
        complete(node, source, scope);
        body.nodes.push_back(std::move(node));
      }
    }
  }

  // Null if it stands for one that the caller left out.
  static const onnx::Attribute* actual(const onnx::Attribute& attribute, const Scope& scope) {
    if (attribute.reference.empty()) {
      return &attribute;
    }
    const auto found = scope.arguments.find(attribute.reference);
    return found == scope.arguments.end() ? nullptr : found->second;
  }

  void complete(Node& node, const onnx::Node& source, const Scope& scope) {
    node.op = find_operator(node.type);
    const auto opset = scope.opsets.find(source.domain);
    node.opset = opset == scope.opsets.end() ? 0 : opset->second;
    node.attributes.reserve(source.attributes.size());
    for (const onnx::Attribute& formal : source.attributes) {
      const onnx::Attribute* attribute = actual(formal, scope);
      if (attribute == nullptr) {
        continue;
      }
      spend(scope, sizeof(Attribute) + formal.name.size() +
                       (attribute->integers.size() + attribute->floats.size()) * sizeof(int64_t));
      std::ranges::for_each(attribute->texts, [&](const std::string& text) {
        spend(scope, sizeof(std::string) + text.size());
      });
      const bool is_tensor = attribute->tensors.size() == 1;
      node.attributes.push_back(
          {formal.name, Dims(attribute->integers), attribute->floats, attribute->texts, is_tensor});
      if (is_tensor) {
        node.inputs.push_back(new_value("", attribute->tensors.data()));
      }
      for (const onnx::Graph& graph : attribute->graphs) {
        add_subgraph(node, formal.name, graph, scope);
      }
    }
  }

  void add_subgraph(Node& node, const std::string& name, const onnx::Graph& graph,
                    const Scope& outer) {
    Scope scope{&outer, outer.opsets, outer.depth + 1, outer.prefix, outer.arguments};
    const std::size_t outer_owner = std::exchange(owner_, ++bodies_);
    Body& body = node.bodies.emplace_back();
    body.name = name;
    add_graph(graph, scope, body, false);
    for (const onnx::ValueInfo& output : graph.outputs) {
      body.outputs.push_back(
          find(scope, output.name, "the ", name, " of node ", Quoted{node.name}));
    }
    const std::vector<ValueId> captures = put_in_order(body, owner_);
    node.captures.insert(node.captures.end(), captures.begin(), captures.end());
    owner_ = outer_owner;
  }

  void add_call(const onnx::Function& function, const onnx::Node& source, const Node& call,
                const Scope& outer, Body& body) {
    Scope scope{nullptr, function.opsets.empty() ? outer.opsets : function.opsets, outer.depth + 1,
                call.name + "/"};
    if (call.inputs.size() > function.body.inputs.size() ||
        call.outputs.size() > function.body.outputs.size()) {
      fail(Failure::bad_file, "node ", Quoted{call.name},
           " has more inputs or outputs than its function");
    }
    spend(scope, (function.attributes.size() + function.body.inputs.size()) * sizeof(Attribute));
    for (const onnx::Attribute& standard : function.attributes) {
      scope.arguments[standard.name] =
          standard.kind == onnx::Attribute::Kind::other ? nullptr : &standard;
    }
    for (const onnx::Attribute& given : source.attributes) {
      if (const onnx::Attribute* attribute = actual(given, outer)) {
        scope.arguments[given.name] = attribute;
      }
    }
    for (std::size_t i = 0; i < function.body.inputs.size(); ++i) {
      scope.names[function.body.inputs[i].name] =
          i < call.inputs.size() ? call.inputs[i] : kNoValue;
    }
    add_nodes(function.body.nodes, scope, body);
    for (std::size_t i = 0; i < call.outputs.size(); ++i) {
      Node& handover = body.nodes.emplace_back();
      handover.name = call.name;
      handover.type = "Identity";
      handover.op = find_operator(handover.type);
      handover.opset = kOldestOpset;
      handover.inputs = {
          find(scope, function.body.outputs[i].name, "the function ", Quoted{function.name})};
      handover.outputs = {call.outputs[i]};
    }
  }

  // The nodes of this body that give those values, from the last in the file. Notes the values that
  // come from outside.
  std::vector<std::size_t> producers_of(std::vector<ValueId> ids, std::size_t owner,
                                        std::vector<ValueId>& captures) {
    std::vector<std::size_t> nodes;
    std::erase(ids, kNoValue);
    for (const ValueId id : ids) {
      is_read_[id] = true;
      if (owners_[id] != owner) {
        captures.push_back(id);
      } else if (producers_[id] != SIZE_MAX) {
        nodes.push_back(producers_[id]);
      }
    }
    std::ranges::sort(nodes, std::greater());
    return nodes;
  }

  // Depth first, so that a value is used soon after it is made. Gives the body's captures.
  std::vector<ValueId> put_in_order(Body& body, std::size_t owner) {
    if (std::ranges::count(body.outputs, kNoValue) > 0) {
      fail(Failure::bad_file, "a subgraph gives an input that its function's caller left out");
    }
    for (std::size_t n = 0; n < body.nodes.size(); ++n) {
      std::ranges::for_each(body.nodes[n].outputs, [&](ValueId id) { producers_[id] = n; });
    }
    enum class State : char { unseen, open, done };
    std::vector<State> states(body.nodes.size());
    std::vector<ValueId> captures;
    std::vector<std::size_t> pending = producers_of(body.outputs, owner, captures);
    std::vector<std::size_t> order;
    while (!pending.empty()) {
      const std::size_t n = pending.back();
      if (states[n] != State::unseen) {
        order.insert(order.end(), std::exchange(states[n], State::done) == State::open ? 1 : 0, n);
        pending.pop_back();
        continue;
      }
      states[n] = State::open;
      std::vector<ValueId> needs = body.nodes[n].inputs;
      needs.insert(needs.end(), body.nodes[n].captures.begin(), body.nodes[n].captures.end());
      for (const std::size_t source : producers_of(std::move(needs), owner, captures)) {
        if (states[source] == State::open) {
          fail(Failure::bad_file, "node ", Quoted{body.nodes[n].name}, " (", body.nodes[n].type,
               ") is part of a cycle");
        }
        pending.push_back(source);
      }
    }
    std::vector<Node> ordered;
    ordered.reserve(order.size());
    for (const std::size_t n : order) {
      std::ranges::replace_if(
          body.nodes[n].outputs, [&](ValueId id) { return !is_read_[id]; }, kNoValue);
      ordered.push_back(std::move(body.nodes[n]));
    }
    body.nodes = std::move(ordered);
    std::ranges::sort(captures);
    captures.erase(std::unique(captures.begin(), captures.end()), captures.end());
    return captures;
  }

  const onnx::Model& model_;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, const onnx::Function*>
      functions_;
  Resolved result_;

  // By value: the number of the body that defines it, and the index of its node there.
  std::vector<std::size_t> owners_;
  std::vector<std::size_t> producers_;
  std::vector<bool> is_read_;

  std::size_t owner_ = 0;
  std::size_t bodies_ = 0;
  std::size_t node_count_ = 0;
  std::size_t inlined_bytes_ = 0;
};

}  // namespace

Resolved resolve(const onnx::Model& model, std::span<const std::string> outputs) {
  return Resolver(model).resolve(outputs);
}

}  // namespace lanemath::graph
