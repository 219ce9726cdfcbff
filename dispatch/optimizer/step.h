// Applies an update rule to a list of tensors, or to rows of a table. T is float or double.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "dispatch/optimizer/rule.h"

namespace lanemath {

template <class T>
struct Parameter {
  StepArrays<T> arrays;  // the state that the rule lacks is null
  std::size_t size;
};

// As if one after another, even if they share memory.
template <class T>
void step_parameters(const UpdateRule<T>& rule, std::span<const Parameter<T>> parameters);

// table.grad has a row for each of `rows`. Those of a repeated row are summed, in their order.
template <class T>
void step_rows(const UpdateRule<T>& rule, const StepArrays<T>& table, std::size_t width,
               std::span<const int64_t> rows);

}  // namespace lanemath
