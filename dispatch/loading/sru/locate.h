// Finds an SRU among a checkpoint's tensors, by their names.
#pragma once

#include <cstddef>
#include <string>

#include "dispatch/weights/weight_set.h"

namespace lanemath {

struct SruLocation {
  std::string prefix;
  std::size_t layers = 0;

  // What the keys of all layers start with, and those of one.
  [[nodiscard]] std::string stack() const { return prefix + "rnn_lst."; }
  [[nodiscard]] std::string layer(std::size_t index) const {
    return stack() + std::to_string(index) + ".";
  }
};

// The SRU under `prefix`, whose last dot is optional, or the only one if that is null.
SruLocation locate_sru(const WeightSet& weights, const char* prefix);

}  // namespace lanemath
