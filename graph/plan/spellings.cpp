#include "graph/plan/spellings.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lanemath::graph {
namespace {

// One map of a chain. Beside the result of the one before, it takes constants, or the chain's
// input.
struct Link {
  Map function = Map::identity;
  std::array<float, 2> others{};
};

constexpr float kInput = INFINITY;
constexpr float kRootOf2 = std::numbers::sqrt2_v<float>;

struct Spelling {
  Map activation;
  std::array<Link, 5> links;
};

// clang-format off
constexpr Spelling kSpellings[] = {
    {Map::swish, {{{Map::sigmoid}, {Map::multiply, {kInput}}}}},
    {Map::hard_swish, {{{Map::multiply_add, {1.0F / 6, 0.5F}}, {Map::clamp, {0, 1}}, {Map::multiply, {kInput}}}}},
    {Map::hard_swish, {{{Map::add, {3}}, {Map::clamp, {0, 6}}, {Map::multiply, {kInput}}, {Map::divide, {6}}}}},
    {Map::hard_swish, {{{Map::add, {3}}, {Map::clamp, {0, 6}}, {Map::divide, {6}}, {Map::multiply, {kInput}}}}},
    {Map::gelu, {{{Map::divide, {kRootOf2}}, {Map::erf}, {Map::add, {1}}, {Map::multiply, {kInput}}, {Map::multiply, {0.5F}}}}},
    {Map::gelu, {{{Map::divide, {kRootOf2}}, {Map::erf}, {Map::add, {1}}, {Map::multiply, {0.5F}}, {Map::multiply, {kInput}}}}},
};
// clang-format on

bool stands_for(const View& view, float wanted, const View& input) {
  if (wanted == kInput) {
    return view.has_same_elements(input);
  }
  constexpr float kLastDigit = 4e-7F;  // exporters write 1/6 as 0.1666667
  const std::optional<float> value = view.only_float();
  return value && std::abs(*value - wanted) <= kLastDigit * wanted;
}

bool is_link(const Step& step, const Link& link, const View& carried, const View& input) {
  if (!step.is_map(link.function)) {
    return false;
  }
  const std::span arguments = std::span(step.operands).subspan(1);
  const bool commutes = link.function == Map::add || link.function == Map::multiply;
  if (commutes && arguments[1].has_same_elements(carried)) {
    return stands_for(arguments[0], link.others[0], input);
  }
  bool fits = arguments[0].has_same_elements(carried);
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    fits = fits && stands_for(arguments[i], link.others.at(i - 1), input);
  }
  return fits;
}

// Its steps, or none.
std::vector<std::size_t> chain_from(std::span<const Step> steps, const Uses& uses,
                                    std::size_t first, const Spelling& spelling) {
  const View& input = steps[first].operands[1];
  if (!is_link(steps[first], spelling.links[0], input, input)) {
    return {};
  }
  std::vector chain{first};
  for (const Link& link : std::span(spelling.links).subspan(1)) {
    if (link.function == Map::identity) {
      break;
    }
    const View& carried = steps[chain.back()].operands[0];
    if (!uses.has_one_reader(*carried.memory)) {
      return {};
    }
    const std::size_t next = uses.reads[carried.memory->id][0].step;
    if (uses.stretch[next] != uses.stretch[first] || !is_link(steps[next], link, carried, input)) {
      return {};
    }
    chain.push_back(next);
  }
  return chain;
}

}  // namespace

void join_spelled_activation(std::span<Step> steps, const Uses& uses, std::size_t first) {
  for (const Spelling& spelling : kSpellings) {
    if (!steps[first].is_map(spelling.links[0].function)) {
      continue;
    }
    if (const auto chain = chain_from(steps, uses, first, spelling); !chain.empty()) {
      Step& last = steps[chain.back()];
      last.map = spelling.activation;
      last.operands = {last.operands[0], steps[first].operands[1]};
      for (auto link = chain.rbegin() + 1; link != chain.rend(); ++link) {
        last.nodes.insert(last.nodes.begin(), steps[*link].nodes.begin(), steps[*link].nodes.end());
        steps[*link].operands.clear();
      }
      return;
    }
  }
}

}  // namespace lanemath::graph
