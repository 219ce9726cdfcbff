#include "dispatch/loading/sru/sru.h"

#include "dispatch/loading/sru/arguments.h"
#include "dispatch/loading/sru/config.h"
#include "dispatch/loading/sru/locate.h"
#include "dispatch/loading/sru/tensors.h"

namespace lanemath {

SruParameters read_sru(const WeightSet& weights, const char* prefix, const char* arguments) {
  const SruLocation location = locate_sru(weights, prefix);
  const SruArguments given(arguments, weights.metadata(), location.prefix);
  SruParameters model = read_sru_tensors(weights, location);
  model.config = configure_sru(model, given);
  model.config.prefix = location.prefix;
  return model;
}

}  // namespace lanemath
