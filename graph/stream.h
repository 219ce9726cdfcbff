// A plan with states that it carries from run to run. Each has two arrays: a run reads one and
// writes the other, and then they change places.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "graph/planning.h"

namespace lanemath::graph {

class Stream {
 public:
  struct Link {
    std::string_view input;
    std::string_view output;
    const void* initial;  // null for zeros
  };

  Stream(std::shared_ptr<const Plan> plan, std::span<const Link> links);

  [[nodiscard]] const Plan& plan() const { return *plan_; }
  void use(std::shared_ptr<const Plan> plan);

  // Whether a state has that place among the inputs and then the outputs.
  [[nodiscard]] bool is_state(std::size_t port) const { return is_state_[port] != 0; }

  // As Plan::run. The states' places are ignored.
  void run(const void* const* inputs, void* const* outputs, bool realtime, double* step_seconds);

  void reset();
  [[nodiscard]] std::span<std::byte> state(std::string_view input) const;

 private:
  struct State {
    std::size_t input;
    std::size_t output;
    std::size_t bytes;
    Buffer<std::byte> present;
    Buffer<std::byte> next;
    std::vector<std::byte> initial;  // empty for zeros
  };

  std::shared_ptr<const Plan> plan_;
  std::vector<State> states_;
  std::vector<char> is_state_;
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
  std::vector<std::byte> workspace_;
};

}  // namespace lanemath::graph
