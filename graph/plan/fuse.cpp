#include <algorithm>
#include <cmath>
#include <optional>

#include "graph/plan/passes.h"
#include "graph/plan/spellings.h"
#include "graph/values/coordinates.h"

namespace lanemath::graph {
namespace {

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
  struct Pair {
    Map first;
    Map second;  // it has one argument, or two that commute
    Map both;
  };
  constexpr Pair kPairs[] = {{Map::multiply, Map::add, Map::multiply_add},
                             {Map::subtract, Map::multiply, Map::subtract_scale},
                             {Map::subtract, Map::exp, Map::subtract_exp},
                             {Map::add, Map::relu, Map::add_relu}};
  const Pair* pair = std::ranges::find_if(kPairs, [&](const Pair& each) {
    return producer.is_map(each.first) && reader.is_map(each.second);
  });
  auto operands = pair == std::end(kPairs) ? std::nullopt : arguments_for(producer, reader, index);
  if (!operands) {
    return false;
  }
  if (reader.operands.size() == 3) {
    operands->push_back(reader.operands[3 - index]);
  }
  operands->insert(operands->begin(), reader.operands[0]);
  reader.operands = *operands;
  reader.map = pair->both;
  return true;
}

bool join_squares_with_sum(const Step& producer, Step& reader, std::size_t index) {
  if (!producer.is_map(Map::square) || !reader.is_reduction() || reader.reduce != Reduce::sum ||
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

std::optional<Bounds> bounds_of(const Step& map) {
  if (map.is_map(Map::relu)) {
    return Bounds{0, INFINITY};
  }
  const auto low = map.is_map(Map::clamp) ? map.operands[2].only_float() : std::nullopt;
  const auto high = low ? map.operands[3].only_float() : std::nullopt;
  return low && high ? std::optional(Bounds{*low, *high}) : std::nullopt;
}

class Fusion {
 public:
  explicit Fusion(Builder& builder) : steps_(builder.steps), uses_(builder) {}

  void join_with_producers(std::size_t s) {
    join_spelled_activation(steps_, uses_, s);
    const Step& reader = steps_[s];
    for (std::size_t i = 1; reader.is_strided() && i < reader.operands.size(); ++i) {
      const Memory& memory = *reader.operands[i].memory;
      const auto is_near = [&](Use write) {
        return uses_.stretch[write.step] == uses_.stretch[s] && steps_[write.step].is_strided();
      };
      if (uses_.has_one_reader(memory) && reader.operands[i].count() == memory.count &&
          std::ranges::all_of(uses_.writes[memory.id], is_near) &&
          (absorb_map(s, i) || finish_reductions(s, i))) {
        return;
      }
    }
  }

 private:
  // The reader takes over the work of the map that gives its operand `index`.
  bool absorb_map(std::size_t s, std::size_t index) {
    Step& reader = steps_[s];
    const std::vector<Use>& writes = uses_.writes[reader.operands[index].memory->id];
    if (writes.size() != 1) {
      return false;
    }
    Step& producer = steps_[writes[0].step];
    if (producer.kind != Step::Kind::map || !producer.operands[0].has_each_element_once() ||
        !(join_maps(producer, reader, index) || join_squares_with_sum(producer, reader, index))) {
      return false;
    }
    reader.nodes.insert(reader.nodes.begin(), producer.nodes.begin(), producer.nodes.end());
    producer.operands.clear();
    return true;
  }

  // A bias or a residual can be the start of a sum that has none, if it is ready by then.
  [[nodiscard]] bool can_start_from(std::size_t sum, const View& addend) const {
    const Step& step = steps_[sum];
    const auto is_earlier = [=](Use write) { return write.step < sum; };
    return step.reduce <= Reduce::sum && step.divisor == 1 &&
           step.operands[3].only_float() == 0.0F && step.accepts(3, addend) &&
           (addend.is_constant() ||
            std::ranges::all_of(uses_.writes[addend.memory->id], is_earlier));
  }

  // The reductions that give a map's operand `index` take over its adding or clamping.
  bool finish_reductions(std::size_t s, std::size_t index) {
    Step& map = steps_[s];
    const std::optional<Bounds> bounds = index == 1 ? bounds_of(map) : std::nullopt;
    const View& sums = map.operands[index];
    if ((!bounds && !map.is_map(Map::add)) || !sums.has_each_element_once()) {
      return false;
    }
    const std::vector<Use> writes = uses_.writes[sums.memory->id];
    std::vector<std::pair<View, View>> results_and_starts;
    for (const Use write : writes) {
      const Step& step = steps_[write.step];
      if (!step.is_reduction() || step.bounds) {
        return false;
      }
      const auto result = translate(step.operands[0], sums, map.operands[0]);
      const auto start =
          bounds ? step.operands[3] : translate(step.operands[0], sums, map.operands[3 - index]);
      if (!result || !step.accepts(0, *result) || !start ||
          (!bounds && !can_start_from(write.step, *start))) {
        return false;
      }
      results_and_starts.emplace_back(*result, *start);
    }
    for (std::size_t i = 0; i < writes.size(); ++i) {
      Step& step = steps_[writes[i].step];
      std::tie(step.operands[0], step.operands[3]) = results_and_starts[i];
      step.bounds = bounds;
      step.nodes.insert(step.nodes.end(), map.nodes.begin(), map.nodes.end());
    }
    uses_.writes[map.operands[0].memory->id] = writes;
    map.operands.clear();
    return true;
  }

  std::span<Step> steps_;
  Uses uses_;
};

}  // namespace

void fuse(Builder& builder) {
  Fusion fusion(builder);
  for (std::size_t s = 0; s < builder.steps.size(); ++s) {
    fusion.join_with_producers(s);
  }
  erase_gone(builder);
}

}  // namespace lanemath::graph
