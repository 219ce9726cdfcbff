#include <lanemath/optimizer.h>

#include <algorithm>
#include <span>
#include <vector>

#include "capi/arguments.h"
#include "capi/checked/optimizer_options.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "dispatch/optimizer/step.h"
#include "dispatch/runtime/memory.h"

using namespace lanemath;

namespace {

// Prints as "parameters[3].", or as "table->" without an index.
struct Owner {
  int64_t index = -1;
};

std::ostream& operator<<(std::ostream& text, Owner owner) {
  return owner.index < 0 ? text << "table->" : text << "parameters[" << owner.index << "].";
}

// Checks the arrays of a parameter whose gradient has `grad_size` elements, and that it writes
// none of `rows`. A third array of state is the second half of state[1].
template <class T>
StepArrays<T> checked_arrays(const lanemath_parameter& parameter, Owner owner, std::size_t states,
                             std::size_t grad_size, std::span<const int64_t> rows = {}) {
  const std::size_t bytes = checked_product("a parameter", parameter.size, sizeof(T));
  const NamedBytes arrays[] = {
      {"grad", parameter.grad, checked_product("a gradient", grad_size, sizeof(T))},
      {"values", parameter.values, bytes},
      {"state[0]", parameter.state[0], bytes},
      {"state[1]", parameter.state[1], states > 2 ? checked_product("a state", bytes, 2) : bytes}};
  for (std::size_t i = 0; i < std::min(2 + states, std::size(arrays)); ++i) {
    const auto& [name, data, size] = arrays[i];
    require_array(static_cast<const T*>(data), size, owner, name);
    require(i == 0 || !overlap(data, size, rows.data(), rows.size_bytes()), owner, name,
            " overlaps rows");
    for (const NamedBytes& other : std::span(arrays, i)) {
      require(!overlap(data, size, other.data, other.size), owner, name, " overlaps ", owner,
              other.name);
    }
  }
  T* const first = states > 0 ? static_cast<T*>(parameter.state[0]) : nullptr;
  T* const second = states > 1 ? static_cast<T*>(parameter.state[1]) : nullptr;
  T* const third = states > 2 ? second + parameter.size : nullptr;
  return {static_cast<T*>(parameter.values),
          static_cast<const T*>(parameter.grad),
          {first, second, third}};
}

std::size_t size_of(const lanemath_parameter& parameter, Owner owner) {
  require(parameter.size >= 0, owner, "size is ", parameter.size, "; expected at least 0");
  return count_of(parameter.size, "a parameter's size");
}

template <class T>
std::span<const T> checked_list(const T* list, int64_t count, const char* name) {
  const std::size_t size = count_of(count, "count");
  checked_array(name, list, size);
  return {list, size};
}

template <class T>
void step_list(const UpdateRule<T>& rule, std::span<const lanemath_parameter> list) {
  std::vector<Parameter<T>> parameters;
  parameters.reserve(list.size());
  for (const lanemath_parameter& parameter : list) {
    const Owner owner{std::ssize(parameters)};
    const std::size_t size = size_of(parameter, owner);
    parameters.push_back({checked_arrays<T>(parameter, owner, rule.states, size), size});
  }
  step_parameters<T>(rule, parameters);
}

template <class T>
void step_table(const UpdateRule<T>& rule, const lanemath_parameter& table, std::size_t width,
                std::span<const int64_t> rows) {
  const std::size_t size = size_of(table, Owner{});
  require(size % width == 0, "table->size is ", size, "; expected a multiple of the width, ",
          width);
  const std::size_t grad_size = checked_product("the gradient", rows.size(), width);
  const auto arrays = checked_arrays<T>(table, Owner{}, rule.states, grad_size, rows);
  const auto height = static_cast<int64_t>(size / width);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    require(rows[k] >= 0 && rows[k] < height, "rows[", k, "] is ", rows[k], "; the table has ",
            height, " rows");
  }
  step_rows(rule, arrays, width, rows);
}

// Calls body(rule) with the rule of the type that `dtype` names.
template <class Body>
void with_rule(const lanemath_optimizer_options* options, int64_t step, lanemath_dtype dtype,
               const Body& body) {
  const Hyperparameters hyperparameters = checked_options(read_struct(options, "options"));
  count_of(step, "step", 1);
  if (dtype == LANEMATH_FLOAT32) {
    body(rule_at<float>(step, hyperparameters));
  } else {
    require(dtype == LANEMATH_FLOAT64, "dtype is ", dtype,
            "; expected LANEMATH_FLOAT32 or LANEMATH_FLOAT64");
    body(rule_at<double>(step, hyperparameters));
  }
}

}  // namespace

lanemath_status lanemath_optimizer_defaults(lanemath_algorithm algorithm,
                                            lanemath_optimizer_options* options) {
  return guarded(__func__, [&] { write_struct(options, "options", default_options(algorithm)); });
}

lanemath_status lanemath_optimizer_step(const lanemath_optimizer_options* options, int64_t step,
                                        lanemath_dtype dtype, int64_t count,
                                        const lanemath_parameter* parameters) {
  return guarded(__func__, [&] {
    with_rule(options, step, dtype, [&](const auto& rule) {
      step_list(rule, checked_list(parameters, count, "parameters"));
    });
  });
}

lanemath_status lanemath_optimizer_step_rows(const lanemath_optimizer_options* options,
                                             int64_t step, lanemath_dtype dtype,
                                             const lanemath_parameter* table, int64_t width,
                                             int64_t count, const int64_t* rows) {
  return guarded(__func__, [&] {
    with_rule(options, step, dtype, [&](const auto& rule) {
      step_table(rule, dereference(table, "table"), count_of(width, "width", 1),
                 checked_list(rows, count, "rows"));
    });
  });
}
