#include "graph/stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/weights/quoted.h"

namespace lanemath::graph {
namespace {

std::size_t index_of(const std::vector<Port>& ports, std::string_view name, const char* kind) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  require(found != ports.end(), "the model has no ", kind, " ", Quoted{name});
  return static_cast<std::size_t>(found - ports.begin());
}

}  // namespace

Stream::Stream(std::shared_ptr<const Plan> plan, std::span<const Link> links)
    : plan_(plan),
      is_state_(plan->inputs.size() + plan->outputs.size()),
      inputs_(plan->inputs.size()),
      outputs_(plan->outputs.size()) {
  for (const Link& link : links) {
    const std::size_t input = index_of(plan->graph->inputs, link.input, "input");
    const std::size_t output = index_of(plan->graph->outputs, link.output, "output");
    require(std::exchange(is_state_[input], 1) == 0 &&
                std::exchange(is_state_[inputs_.size() + output], 1) == 0,
            "the input ", Quoted{link.input}, " or the output ", Quoted{link.output},
            " is in two states");
    const std::size_t bytes = plan->inputs[input].bytes;
    const auto* initial = static_cast<const std::byte*>(link.initial);
    states_.push_back({input,
                       output,
                       bytes,
                       Buffer<std::byte>(bytes),
                       Buffer<std::byte>(bytes),
                       {initial, initial + (initial == nullptr ? 0 : bytes)}});
    // Its pages are touched here, and not in a real-time run.
    std::memset(states_.back().next.data(), 0, bytes);
  }
  use(std::move(plan));
  reset();
}

void Stream::use(std::shared_ptr<const Plan> plan) {
  require(plan->graph == plan_->graph, "the plan is of another graph");
  for (const State& state : states_) {
    const Array& input = plan->inputs[state.input];
    const Array& output = plan->outputs[state.output];
    const Quoted name{plan->graph->inputs[state.input].name};
    require(input.shape == plan_->inputs[state.input].shape, "the state ", name, " has the shape ",
            ShapeText{plan_->inputs[state.input].shape}, ", and ", ShapeText{input.shape},
            " in the new plan");
    require(input.shape == output.shape && input.type == output.type, "the state ", name, " is ",
            input.type, ShapeText{input.shape}, ", and the output that feeds it ", output.type,
            ShapeText{output.shape});
  }
  workspace_.resize(std::max(workspace_.size(), plan->workspace_bytes()));
  plan_ = std::move(plan);
}

void Stream::run(const void* const* inputs, void* const* outputs, bool realtime,
                 double* step_seconds) {
  std::copy_n(inputs, inputs_.size(), inputs_.begin());
  std::copy_n(outputs, outputs_.size(), outputs_.begin());
  for (const State& state : states_) {
    inputs_[state.input] = state.present.data();
    outputs_[state.output] = state.next.data();
  }
  plan_->run(inputs_.data(), outputs_.data(), workspace_.data(), realtime, step_seconds);
  for (State& state : states_) {
    std::swap(state.present, state.next);
  }
}

void Stream::reset() {
  for (const State& state : states_) {
    std::memset(state.present.data(), 0, state.bytes);
    std::ranges::copy(state.initial, state.present.data());
  }
}

std::span<std::byte> Stream::state(std::string_view input) const {
  const std::size_t index = index_of(plan_->graph->inputs, input, "input");
  const auto found = std::ranges::find(states_, index, &State::input);
  require(found != states_.end(), "the input ", Quoted{input}, " is not a state");
  return {found->present.data(), found->bytes};
}

}  // namespace lanemath::graph
