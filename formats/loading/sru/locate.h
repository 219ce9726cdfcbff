// Finds SRUs among a checkpoint's tensors, by their names.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/weights/weight_set.h"

namespace lanemath {

struct SruLocation {
  std::string prefix;
  std::vector<std::string> layers;  // what each layer's keys start with

  [[nodiscard]] std::string stack() const { return prefix + "rnn_lst."; }
};

// Where the prefix ends, in a name that may be an SRU's.
std::optional<std::size_t> start_of_sru_key(std::string_view name);

std::set<std::string_view> find_sru_prefixes(const WeightSet& weights);

// `prefix` is one of those.
SruLocation locate_sru(const WeightSet& weights, const std::string& prefix);

}  // namespace lanemath
