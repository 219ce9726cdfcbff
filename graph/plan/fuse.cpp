#include <algorithm>
#include <optional>

#include "graph/plan/passes.h"
#include "graph/plan/uses.h"
#include "graph/values/coordinates.h"

namespace lanemath::graph {
namespace {

using Kind = Step::Kind;

bool is_map(const Step& step, Map function) {
  return step.kind == Kind::map && step.map == function;
}

// The producer's arguments on the axes of the reader, which has its result as operand `index`.
std::optional<std::vector<View>> arguments_for(const Step& producer, const Step& reader,
                                               std::size_t index) {
  std::vector<View> arguments;
  for (const View& argument : std::span(producer.operands).subspan(1)) {
    const auto moved = translate(reader.operands[index], producer.operands[0], argument);
    if (!moved || !reader.accepts(index, *moved)) {
      return std::nullopt;
    }
    arguments.push_back(*moved);
  }
  return arguments;
}

bool join_maps(const Step& producer, Step& reader, std::size_t index) {
  Map both = Map::swish;
  if (is_map(producer, Map::multiply) && is_map(reader, Map::add)) {
    both = Map::multiply_add;
  } else if (is_map(producer, Map::subtract) && is_map(reader, Map::multiply)) {
    both = Map::subtract_scale;
  } else if (!is_map(producer, Map::sigmoid) || !is_map(reader, Map::multiply)) {
    return false;
  }
  auto operands = arguments_for(producer, reader, index);
  const View& other = reader.operands[3 - index];
  if (!operands || (both == Map::swish && !other.has_same_elements(operands->front()))) {
    return false;
  }
  if (both != Map::swish) {
    operands->push_back(other);
  }
  operands->insert(operands->begin(), reader.operands[0]);
  reader.operands = *operands;
  reader.map = both;
  return true;
}

bool join_squares_with_sum(const Step& producer, Step& reader, std::size_t index) {
  if (!is_map(producer, Map::square) || !reader.is_reduction() || reader.reduce != Reduce::sum ||
      index != 1) {
    return false;
  }
  const auto arguments = arguments_for(producer, reader, index);
  if (arguments) {
    reader.operands[1] = reader.operands[2] = arguments->front();
    reader.reduce = Reduce::dot;
  }
  return arguments.has_value();
}

// A bias or a residual becomes the start of a sum that had none.
bool join_sum_with_addend(const Step& producer, Step& reader, std::size_t index) {
  if (!producer.is_reduction() || producer.reduce > Reduce::sum || producer.divisor != 1 ||
      !is_map(reader, Map::add)) {
    return false;
  }
  const View& start = producer.operands[3];
  const View& sum = reader.operands[index];
  if (!start.is_constant() || start.compact().count() != 1 || *start.data<float>() != 0 ||
      !sum.has_each_element_once()) {
    return false;
  }
  const auto result = translate(producer.operands[0], sum, reader.operands[0]);
  const auto addend = translate(producer.operands[0], sum, reader.operands[3 - index]);
  if (!result || !addend || !producer.accepts(0, *result) || !producer.accepts(3, *addend)) {
    return false;
  }
  std::vector<const std::string*> nodes = std::move(reader.nodes);
  reader = producer;
  reader.operands[0] = *result;
  reader.operands[3] = *addend;
  reader.nodes = std::move(nodes);
  return true;
}

}  // namespace

void fuse(Builder& builder) {
  const Uses uses(builder);
  for (std::size_t s = 0; s < builder.steps.size(); ++s) {
    Step& reader = builder.steps[s];
    for (std::size_t i = 1; reader.is_strided() && i < reader.operands.size(); ++i) {
      const Memory& memory = *reader.operands[i].memory;
      if (memory.home != Memory::Home::workspace || memory.type != Type::float32 ||
          memory.is_rewritten || uses.reads[memory.id].size() != 1 ||
          uses.writes[memory.id].size() != 1 || reader.operands[i].count() != memory.count) {
        continue;
      }
      const std::size_t source = uses.writes[memory.id][0].step;
      Step& producer = builder.steps[source];
      if (uses.stretch[source] == uses.stretch[s] && producer.is_strided() &&
          producer.operands[0].compact().has_each_element_once() &&
          (join_maps(producer, reader, i) || join_squares_with_sum(producer, reader, i) ||
           join_sum_with_addend(producer, reader, i))) {
        reader.nodes.insert(reader.nodes.begin(), producer.nodes.begin(), producer.nodes.end());
        producer.operands.clear();
        break;
      }
    }
  }
  erase_gone(builder);
}

}  // namespace lanemath::graph
