#include "dispatch/sru/checkpoint.h"

#include "dispatch/sru/checkpoint/arguments.h"
#include "dispatch/sru/checkpoint/config.h"
#include "dispatch/sru/checkpoint/locate.h"
#include "dispatch/sru/checkpoint/tensors.h"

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
