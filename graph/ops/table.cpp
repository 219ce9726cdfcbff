#include "graph/ops/table.h"

#include <utility>

namespace lanemath::graph {
namespace {

struct Group {
  Operators (*rows)();
  Doubles doubles;
};

using enum Doubles;

constexpr Group kGroups[] = {
    {constant_operators, taken},       {view_operators, passed_on},
    {arithmetic_operators, passed_on}, {indexing_operators, taken},
    {logic_operators, taken},          {activation_operators, refused},
    {reduction_operators, passed_on},  {ordering_operators, taken},
    {norm_operators, refused},         {product_operators, passed_on},
    {convolution_operators, refused},  {pooling_operators, refused},
    {resizing_operators, refused},     {recurrent_operators, refused},
    {signal_operators, refused},       {control_operators, taken},
    {sequence_operators, taken},       {quantized_operators, refused},
};

std::pair<const Operator*, Doubles> look_up(std::string_view name) {
  for (const Group& group : kGroups) {
    for (const Operator& row : group.rows()) {
      if (row.name == name) {
        return {&row, group.doubles};
      }
    }
  }
  return {nullptr, taken};
}

}  // namespace

const Operator* find_operator(std::string_view name) { return look_up(name).first; }
Doubles doubles_in(const Operator& row) { return look_up(row.name).second; }

}  // namespace lanemath::graph
