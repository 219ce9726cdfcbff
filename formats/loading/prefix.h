// The one rule by which a prefix chooses a model or a layer. A prefix that matches exactly wins;
// otherwise it may leave out leading parts and wrappers, if that leaves one match and no
// submodule has just that name. Its last dot is optional.
#pragma once

#include <cstddef>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/weights/weight_set.h"

namespace lanemath {

// A dotted name without the parts that DataParallel, torch.compile and training checkpoints add.
std::string without_wrappers(std::string_view name);

// The indices of the prefixes that match `wanted` best: all of them, if that is null.
std::vector<std::size_t> matching_prefixes(std::span<const std::string_view> prefixes,
                                           const char* wanted);

// Prints as 'a.', 'b.' in a message, and counts those that would crowd it.
struct PrefixList {
  std::span<const std::string_view> prefixes;
};

std::ostream& operator<<(std::ostream& message, PrefixList list);

// The index of the only match. `noun` is what has the prefixes, such as "linear layer".
std::size_t choose_prefix(std::span<const std::string_view> prefixes, const char* wanted,
                          std::string_view noun);

// Refuses a choice that leaves out leading parts, if the set also has a submodule of just that
// name.
void refuse_namesake(const WeightSet& weights, const char* wanted, std::string_view chosen,
                     std::string_view noun);

// The prefix, with its dot, of the submodule that `wanted` means. It is not empty.
std::string choose_module(const WeightSet& weights, const char* wanted);

}  // namespace lanemath
