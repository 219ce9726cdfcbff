#include "graph/load/fold.h"

#include <algorithm>
#include <map>
#include <set>

#include "dispatch/runtime/denormals.h"
#include "graph/ops/planner.h"
#include "graph/ops/table.h"

namespace lanemath::graph {
namespace {

// Tensors may share their bytes, so it is the files that bound the weights.
int64_t file_bytes(const Resolved& resolved) {
  std::set<const ByteSource*> sources;
  int64_t bytes = 0;
  for (const StoredTensor* tensor : resolved.stored) {
    if (tensor != nullptr && tensor->source != nullptr &&
        sources.insert(tensor->source.get()).second) {
      bytes += static_cast<int64_t>(tensor->source->size());
    }
  }
  return bytes;
}

class Folder {
 public:
  Folder(Resolved& resolved, Precision precision)
      : resolved_(resolved),
        builder_(file_bytes(resolved)),
        planner_(builder_, std::vector<ValueRef>(resolved.names.size()), precision, 1),
        states_(resolved.names.size()) {}

  Constants fold() {
    count_readers(resolved_.body);
    fold(resolved_.body, true);
    Constants constants{std::move(planner_.values), packings_.bytes};
    std::set<const Memory*> counted;
    for (ValueId id = 0; id < states_.size(); ++id) {
      ValueRef& value = constants.values[id];
      value = states_[id].is_constant ? value : nullptr;
      for (const Piece& piece :
           value ? std::span(value->tensor.pieces) : std::span<const Piece>()) {
        if (const Memory& memory = *piece.view.memory; counted.insert(&memory).second) {
          constants.bytes += memory.count * static_cast<int64_t>(size_of(memory.type));
        }
      }
    }
    return constants;
  }

 private:
  struct State {
    std::size_t readers = 0;  // that may still need its elements
    bool is_constant = false;
    bool is_packed = false;
  };

  void count_readers(const Body& body) {
    const auto count = [&](ValueId id) { id == kNoValue ? 0 : ++states_[id].readers; };
    std::ranges::for_each(body.outputs, count);
    for (const Node& node : body.nodes) {
      std::ranges::for_each(node.inputs, count);
      std::ranges::for_each(node.bodies, [&](const Body& inner) { count_readers(inner); });
    }
  }

  void read(ValueId id) {
    const StoredTensor* stored = id == kNoValue ? nullptr : resolved_.stored[id];
    if (stored == nullptr || std::exchange(states_[id].is_constant, true)) {
      return;
    }
    require(stored->shape.size() <= kMaxRank, "the tensor ", Quoted{stored->name},
            " has more axes than the limit of ", kMaxRank);
    const Type type = type_named(stored->dtype).value();
    const View view = builder_.allocate(type, Dims(stored->shape), true);
    if (view.count() > 0) {
      stored->source->read(stored->offset, {view.data<std::byte>(), stored->count * size_of(type)});
    }
    if (type == Type::float32) {
      flush_unless_mode_does({view.data<float>(), stored->count});
    }
    // Bytes are quantized weights, which would grow fourfold.
    planner_.values[id] =
        make_value({type, is_byte(type) ? view : builder_.as(view, working_type(type))}, 0);
  }

  void release(ValueId id) {
    if (id == kNoValue || --states_[id].readers > 0) {
      return;
    }
    ValueRef& value = planner_.values[id];
    Tensor husk = value->tensor;
    husk.pieces.clear();
    value = states_[id].is_packed ? make_value(std::move(husk), 0) : nullptr;
  }

  // A loop that has to run, or a sequence, is left to the plans.
  bool try_to_fold(const Node& node) {
    const auto is_known = [&](ValueId id) { return id == kNoValue || states_[id].is_constant; };
    if (!std::ranges::all_of(node.inputs, is_known) ||
        !std::ranges::all_of(node.captures, is_known)) {
      return false;
    }
    planner_.plan(node);
    builder_.steps.clear();
    std::vector<ValueId> outputs = node.outputs;
    std::erase(outputs, kNoValue);
    const bool is_folded = std::ranges::all_of(outputs, [&](ValueId id) {
      return planner_.values[id]->items == nullptr && planner_.values[id]->tensor.is_constant();
    });
    for (const ValueId id : outputs) {
      states_[id].is_constant = is_folded;
      if (is_folded) {
        planner_.settle(id);
      } else {
        planner_.values[id] = nullptr;
      }
    }
    return is_folded;
  }

  void fold(Node& node) {
    if (try_to_fold(node)) {
      node.is_folded = true;
      std::ranges::for_each(node.inputs, [&](ValueId id) { release(id); });
    }
  }

  void pack(Node& node) {
    if (node.is_folded || node.op->prepare == nullptr) {
      return;
    }
    for (const std::size_t input : planner_.prepare(node, packings_)) {
      states_[node.inputs[input]].is_packed = true;
      release(node.inputs[input]);
    }
  }

  // A fault in a branch is for the plan that takes it.
  void attempt(void (Folder::*work)(Node&), Node& node, bool is_sure_to_run) {
    try {
      (this->*work)(node);
    } catch (const Error& error) {
      if (is_sure_to_run || dynamic_cast<const PastLimit*>(&error) != nullptr) {
        throw;
      }
      for (const ValueId id : node.outputs) {
        if (id != kNoValue) {
          planner_.values[id] = nullptr;
        }
      }
    }
  }

  void find_biases(Body& body) {
    std::map<ValueId, Node*> products;  // by their results
    for (Node& node : body.nodes) {
      const auto note = [&](Node& product, std::size_t input) {
        const ValueId id = input < node.inputs.size() ? node.inputs[input] : kNoValue;
        if (!node.is_folded && id != kNoValue && states_[id].is_constant) {
          product.biases.push_back(id);
        }
      };
      if (node.type == "Gemm" || node.type == "Conv" || node.type == "MatMul") {
        products[node.outputs[0]] = &node;
        note(node, 2);
      }
      const bool is_sum = node.type == "Add" || node.type == "Sub";
      const bool is_norm = node.type == "BatchNormalization";
      for (std::size_t i = 0; (is_sum || is_norm) && i < node.inputs.size() && i < 2; ++i) {
        if (const auto found = products.find(node.inputs[i]); found != products.end()) {
          constexpr std::size_t kMean = 3;
          note(*found->second, is_norm ? kMean : 1 - i);
        }
      }
    }
  }

  // Weights are packed while they are still in the cache, unless that has to wait for biases.
  void fold(Body& body, bool is_sure_to_run) {
    const bool narrows = planner_.precision != Precision::f32;
    for (Node& node : body.nodes) {
      std::ranges::for_each(node.inputs, [&](ValueId id) { read(id); });
      std::ranges::for_each(node.bodies, [&](Body& inner) { fold(inner, false); });
      attempt(&Folder::fold, node, is_sure_to_run);
      if (!narrows) {
        attempt(&Folder::pack, node, is_sure_to_run);
      }
    }
    if (narrows) {
      find_biases(body);
      for (Node& node : body.nodes) {
        attempt(&Folder::pack, node, is_sure_to_run);
      }
    }
    std::ranges::for_each(body.outputs, [&](ValueId id) { read(id); });
  }

  Resolved& resolved_;
  Builder builder_;
  Planner planner_;
  Packings packings_;
  std::vector<State> states_;
};

}  // namespace

Constants fold(Resolved& resolved, Precision precision) {
  return Folder(resolved, precision).fold();
}

}  // namespace lanemath::graph
