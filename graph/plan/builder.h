// Collects the steps of a plan. A step whose inputs are all constant is run at once instead, so
// folding needs no second version of any operator.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "formats/weights/quoted.h"
#include "graph/steps/step.h"

namespace lanemath::graph {

// What folding may take in all, in one load or one plan, beyond a few copies of the file's weights.
inline constexpr int64_t kMaxFoldedBytes = int64_t{384} << 20;
inline constexpr double kMaxFoldingMicroseconds = 1e6;

// A limit was passed, so planning some other way is no use.
class PastLimit : public Error {
 public:
  explicit PastLimit(const std::string& message) : Error(Failure::unsupported, message) {}
};

class Builder {
 public:
  explicit Builder(int64_t weight_bytes);

  // A new dense array, with its axes in `order` from the outermost. Only steps on constants may
  // write a constant one.
  View allocate(Type type, const Dims& shape, const Dims& order, bool is_constant);
  View allocate(Type type, const Dims& shape, bool is_constant) {
    return allocate(type, shape, in_order(shape.size()), is_constant);
  }
  View port(Memory::Home home, std::size_t index, Type type, const Dims& shape);

  // From row-major elements of that type.
  View constant(Type type, const Dims& shape, const void* elements);
  View constant(const Dims& values) {
    return constant(Type::int64, {std::ssize(values)}, values.data());
  }
  View scalar(Type working, double value);

  void emit(Step step);
  void emit(Routine routine, std::vector<View> results, const std::vector<View>& inputs);
  std::size_t new_label() { return labels_++; }

  // These convert as a C cast does.
  void copy(const View& from, const View& to);
  View copied(const View& x, Type type, const Dims& order);

  // The same for a copy that is never written again. Plans share those of large constants.
  View copied_to_read(const View& x, Type type, const Dims& order);

  // These copy only if they have to. The first two copy no element twice.
  View as(const View& x, Type type);
  View in_order_of(const View& x, const Dims& order);
  View row_major(const View& x, Type type);

  // Counts memory that a constant takes outside the builder, such as packed weights.
  void spend(int64_t bytes);

  [[nodiscard]] std::size_t memory_count() const { return memories_; }

  std::vector<Step> steps;
  const std::string* node = nullptr;  // the name of the one being planned

  // The loops around that node.
  struct Nest {
    int64_t sure_trips = 1;
    double possible_trips = 1;
    std::optional<View> tally{};  // of the trips of those that may pass the limit
  };
  Nest nest;

 private:
  int64_t bytes_left_;
  double microseconds_left_;
  std::size_t memories_ = 0;
  std::size_t constants_ = 0;
  std::size_t labels_ = 0;
};

bool all_constant(std::span<const View> views);

// For a step that fails in a run. While planning the node is null, since the planner names it.
template <class... Parts>
[[noreturn]] void refuse_at(const std::string* node, const Parts&... parts) {
  if (node == nullptr) {
    fail(Failure::invalid_argument, parts...);
  }
  fail(Failure::invalid_argument, "node ", Quoted{*node}, ": ", parts...);
}

}  // namespace lanemath::graph
