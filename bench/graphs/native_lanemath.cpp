#include <lanemath/graph.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "bench/graphs/native.h"

namespace bench {
namespace {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

class Stream : public Model {
 public:
  Stream(const Library& library, const char* path, std::span<const Input> inputs)
      : library_(library), run_(LOOKUP(library, lanemath_stream_run)) {
    const lanemath_graph_options options{.struct_size = sizeof options, .threads = 1};
    lanemath_graph* graph = nullptr;
    check(LOOKUP(library, lanemath_graph_open)(path, &options, &graph));
    const Owned<lanemath_graph> owned_graph(graph, LOOKUP(library, lanemath_graph_destroy));
    lanemath_graph_info declared{.struct_size = sizeof declared};
    check(LOOKUP(library, lanemath_graph_get_info)(graph, &declared));

    std::vector<lanemath_tensor> tensors;
    std::vector<lanemath_state> states;
    for (const lanemath_port& port : std::span(declared.inputs, declared.input_count)) {
      const auto input = std::ranges::find(inputs, std::string_view(port.name), &Input::name);
      if (input == inputs.end()) throw std::runtime_error(std::string("no input ") + port.name);
      tensors.push_back({input->data, port.dtype, static_cast<int32_t>(input->rank), input->shape});
      inputs_.push_back(input->fed_by == nullptr ? input->data : nullptr);
      if (input->fed_by != nullptr) states.push_back({port.name, input->fed_by, input->data});
    }

    lanemath_plan* plan = nullptr;
    check(LOOKUP(library, lanemath_plan_create)(graph, tensors.data(), std::ssize(tensors), &plan));
    const Owned<lanemath_plan> owned_plan(plan, LOOKUP(library, lanemath_plan_destroy));
    lanemath_plan_info planned{.struct_size = sizeof planned};
    check(LOOKUP(library, lanemath_plan_get_info)(plan, &planned));
    multiply_adds = planned.multiply_adds;
    weight_bytes = planned.weight_bytes;
    held_bytes = declared.weight_bytes;
    for (const lanemath_port& port : std::span(planned.outputs, planned.output_count)) {
      const auto feeds = [&](const auto& state) { return state.output == std::string(port.name); };
      const bool is_state = std::ranges::any_of(states, feeds);
      outputs_.push_back(is_state ? nullptr : arrays_.emplace_back(port.bytes).data());
    }

    lanemath_stream* stream = nullptr;
    check(
        LOOKUP(library, lanemath_stream_create)(plan, states.data(), std::ssize(states), &stream));
    stream_ = {stream, LOOKUP(library, lanemath_stream_destroy)};
  }

  void call() override {
    const lanemath_graph_io io{sizeof io, inputs_.data(), std::ssize(inputs_), outputs_.data(),
                               std::ssize(outputs_)};
    check(run_(stream_.get(), &io));
  }

 private:
  void check(lanemath_status status) const {
    if (status != LANEMATH_OK) throw std::runtime_error(LOOKUP(library_, lanemath_last_error)());
  }

  Library library_;
  decltype(&lanemath_stream_run) run_;
  Owned<lanemath_stream> stream_{nullptr, nullptr};
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
  std::vector<std::vector<std::byte>> arrays_;
};

}  // namespace

std::unique_ptr<Model> open_model(const Library& library, const char* path,
                                  std::span<const Input> inputs) {
  return std::make_unique<Stream>(library, path, inputs);
}

}  // namespace bench
