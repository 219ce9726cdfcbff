// A loop in a plan: the steps that are emitted between its start and its end run once for each
// trip.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/plan/builder.h"
#include "graph/values/tensor.h"

namespace lanemath::graph {

inline constexpr int64_t kMaxTrips = int64_t{1} << 24;

class Repetition {
 public:
  // It stops after so many trips, or before if it has a condition. Only then may they pass the
  // limit.
  Repetition(Builder& builder, int64_t trips, const std::optional<View>& condition,
             std::span<const Tensor> initial);
  Repetition(const Repetition&) = delete;
  Repetition& operator=(const Repetition&) = delete;
  ~Repetition() { builder_.nest = std::move(outer_); }

  [[nodiscard]] const View& counter() const { return counter_; }

  // Within the loop, the values that the trip starts with. After it, the last ones.
  [[nodiscard]] const std::vector<View>& carried() const { return carried_; }

  // Gives every trip's value, along a new first axis.
  View stack(const View& value);

  // Refuses values of other shapes than the initial ones.
  void end(std::span<const Tensor> next, const std::optional<View>& condition);

 private:
  View goes_on(const View& counter, const std::optional<View>& condition);

  Builder& builder_;
  int64_t trips_;
  Builder::Nest outer_;
  std::size_t top_;
  std::size_t bottom_;
  View counter_;
  View goes_on_;
  std::vector<View> carried_;
};

// Skips to the label if the condition, a single truth, is false.
void jump_unless(Builder& builder, const View& condition, std::size_t label);
void jump(Builder& builder, std::size_t label);
void mark(Builder& builder, std::size_t label);

}  // namespace lanemath::graph
