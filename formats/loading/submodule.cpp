#include "formats/loading/submodule.h"

#include <string>
#include <utility>

#include "formats/loading/catalog.h"
#include "formats/loading/prefix.h"

namespace lanemath {

WeightSet select_submodule(const WeightSet& weights, const char* prefix) {
  if (*prefix == '\0') {
    return weights;
  }
  const std::string module = choose_module(weights, prefix);
  Contents contents{.metadata = Catalog(weights).metadata_under(module),
                    .format = weights.format()};
  for (const StoredTensor& tensor : weights.starting_with(module)) {
    contents.tensors.emplace_back(tensor).name.erase(0, module.size());
  }
  if (weights.find(module + "weight") != nullptr && weights.find(module + "bias") == nullptr) {
    weights.require_whole();  // or its bias may be in another shard
  }
  return WeightSet(std::move(contents));
}

}  // namespace lanemath
