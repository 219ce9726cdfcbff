#include "graph/steps/step.h"

#include <array>

namespace lanemath::graph {

bool Step::accepts(std::size_t index, const View& view) const {
  const View& present = operands[index];
  if (!is_strided()) {
    return view.is_row_major();
  }
  if (kind == Kind::copy) {
    return true;
  }
  const std::size_t axis = kind == Kind::along ? view.rank() - 1 : column_axis();
  if (view.shape[axis] == 1 || view.strides[axis] == present.strides[axis]) {
    return true;
  }
  const bool may_repeat = kind == Kind::map ? index > 0 : index == 3;
  return may_repeat && (view.strides[axis] == 0 || view.strides[axis] == 1);
}

bool Step::overreads(std::size_t index, const View& view) const {
  if (index == 0 || (kind != Kind::product && kind != Kind::across)) {
    return false;
  }
  const int64_t columns = view.shape[column_axis()];
  const bool is_vector =
      index == (kind == Kind::product ? 2 : 1) || view.varies_along(column_axis());
  constexpr auto kLine = static_cast<int64_t>(kOverreadBytes / sizeof(float));
  // Rows that follow each other may be taken as one, whose end has another remainder.
  const int64_t excess = columns % kLine == 0 ? 0 : kLine - 1;
  return is_vector && view.highest() + excess >= view.memory->count;
}

int64_t Step::multiply_adds() const {
  return is_reduction() && reduce == Reduce::dot ? operands[0].count() : routine.multiply_adds;
}

double Step::microseconds() const {
  constexpr double kMultiplyAddsEach = 60'000;
  constexpr double kElementsEach = 8'000;
  double elements = 0;
  for (const View& operand : operands) {
    elements += static_cast<double>(operand.compact().count());
  }
  return static_cast<double>(multiply_adds()) / kMultiplyAddsEach +
         elements / kElementsEach / (is_strided() ? 2 : 1);
}

const char* Step::name() const {
  constexpr auto kNames =
      std::to_array({"copy", "map", "product", "reduction", "reduction", "", "jump", "jump"});
  return kind == Kind::routine ? routine.name : kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace lanemath::graph
