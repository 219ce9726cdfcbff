#include "graph/plan/bands.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

#include "dispatch/runtime/caches.h"
#include "dispatch/runtime/thread_count.h"

namespace lanemath::graph {
namespace {

using std::ptrdiff_t;

constexpr std::size_t kMostStages = 32;

// Fewer would leave threads with unequal shares, and bands too large for the cache.
constexpr std::size_t kEnoughSlices = 8;

bool is_worth_cutting(const Step& step, const Loops& loops) {
  if (!step.is_strided() || loops.slices() == 1) {
    return false;
  }
  // Smaller results stay in L1 as they are, beside an argument or two.
  const auto bytes = static_cast<std::size_t>(step.operands[0].compact().count()) * sizeof(float);
  return bytes > cache_sizes().l1 / 3 || step.microseconds() >= 2 * kLeastShare;
}

// How the steps of a group touch one array.
struct Footprint {
  std::size_t touches = 0;
  bool is_written = false;
  bool is_regular = true;  // all move alike from one slice to the next
  ptrdiff_t slice = 0;     // in bytes, like the bounds of what the first slice touches
  ptrdiff_t low = PTRDIFF_MAX;
  ptrdiff_t high = 0;
};

std::map<const Memory*, Footprint> footprints(std::span<const Step> steps,
                                              std::span<const Loops> loops, Group group) {
  std::map<const Memory*, Footprint> found;
  for (std::size_t s = group.steps.begin; s < group.steps.end; ++s) {
    for (std::size_t i = 0; i < steps[s].operands.size(); ++i) {
      const View& view = steps[s].operands[i];
      const auto size = static_cast<ptrdiff_t>(size_of(view.type()));
      const std::optional<ptrdiff_t> stride = loops[s].stride(i, group.slices);
      const ptrdiff_t slice = stride.value_or(0);
      Footprint& print =
          found.try_emplace(view.memory.get(), Footprint{.slice = slice}).first->second;
      print.is_written |= i == 0;
      print.is_regular &= stride == print.slice;
      ++print.touches;
      print.low = std::min<ptrdiff_t>(print.low, view.lowest() * size);
      print.high =
          std::max<ptrdiff_t>(print.high, (view.highest() + 1) * size -
                                              static_cast<ptrdiff_t>(group.slices - 1) * slice);
    }
  }
  return found;
}

// No slice may touch what another writes.
bool has_separate_slices(std::span<const Step> steps, std::span<const Loops> loops, Group group) {
  return std::ranges::all_of(footprints(steps, loops, group), [](const auto& entry) {
    const Footprint& print = entry.second;
    return !print.is_written || print.touches == 1 ||
           (print.is_regular && print.high - print.low <= print.slice);
  });
}

bool reads_from(std::span<const Step> earlier, const Step& step) {
  return std::ranges::any_of(earlier, [&](const Step& writer) {
    return std::ranges::count(step.operands, writer.operands[0].memory, &View::memory) > 0;
  });
}

std::size_t band_for(std::span<const Step> steps, std::span<const Loops> loops, Group group) {
  std::size_t bytes = 1;
  std::size_t shared_bytes = 0;
  for (const auto& [memory, print] : footprints(steps, loops, group)) {
    bytes += static_cast<std::size_t>(std::abs(print.slice));
    shared_bytes +=
        print.slice == 0 && print.is_regular ? static_cast<std::size_t>(print.high - print.low) : 0;
  }
  std::size_t grain = 1;
  for (const Loops& stage : loops.subspan(group.steps.begin, group.steps.size())) {
    grain = std::max(grain, divide_up(stage.grain(), stage.slices() / group.slices));
  }
  // Each band reads all the weights, so it is taller if they come from afar.
  constexpr std::size_t kTallBand = 4;
  grain *= grain > 1 && shared_bytes > cache_sizes().l2 / 2 ? kTallBand : 1;
  const std::size_t fit = cache_sizes().l1 * 2 / 3 / bytes;
  grain = grain == 1 && fit >= 2 * kLineFloats ? kLineFloats : grain;
  return std::min(std::max(fit / grain, std::size_t{1}) * grain, group.slices);
}

}  // namespace

std::vector<Group> group_steps(std::span<const Step> steps, std::span<const Loops> loops,
                               bool joins_steps) {
  std::vector<Group> groups;
  for (std::size_t s = 0; s < steps.size(); s = groups.back().steps.end) {
    Group& group = groups.emplace_back(Group{{s, s + 1}});
    if (!is_worth_cutting(steps[s], loops[s])) {
      continue;
    }
    group.slices = loops[s].slices();
    for (std::size_t next = s + 1;
         joins_steps && next < std::min(steps.size(), s + kMostStages) && steps[next].is_strided();
         ++next) {
      const Group longer{{s, next + 1}, std::gcd(group.slices, loops[next].slices())};
      if (longer.slices < std::min(group.slices, kEnoughSlices) ||
          !reads_from(steps.subspan(s, next - s), steps[next]) ||
          !has_separate_slices(steps, loops, longer)) {
        break;
      }
      group = longer;
    }
    group.band = band_for(steps, loops, group);
  }
  return groups;
}

}  // namespace lanemath::graph
