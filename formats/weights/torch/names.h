// Names the tensors in a pickle as a state_dict would: by the path through dictionaries, lists and
// modules, joined by dots. A module's plain attributes become metadata under the same path, in
// JSON, and so does its class, as "__class__".
#pragma once

#include <cstddef>

#include "formats/weights/torch/pickle.h"
#include "formats/weights/torch/script_constants.h"
#include "formats/weights/torch/tensors.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// Of tensors and attributes together. What is shared has a name for each path to it.
inline constexpr std::size_t kMaxPickleNames = 200'000;
inline constexpr std::size_t kMaxPickleNameBytes = std::size_t{32} << 20;

Contents name_contents(PickleValue root, const Source& source, const Storages& storages,
                       const ScriptConstants& constants);

}  // namespace lanemath
