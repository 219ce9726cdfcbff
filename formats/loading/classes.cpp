#include "formats/loading/classes.h"

#include <algorithm>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {

std::optional<std::string> class_of(const WeightSet& weights, std::string_view prefix) {
  constexpr std::string_view kScripted = "__torch__.";
  const auto entry = weights.metadata().find(std::string(prefix).append(kClassKey));
  if (entry == weights.metadata().end()) {
    return std::nullopt;
  }
  std::string name = entry->second;
  std::erase(name, '"');
  return name.substr(name.starts_with(kScripted) ? kScripted.size() : 0);
}

bool is_standard_class(std::string_view dotted_name, const ClassNames& names) {
  const bool is_own = dotted_name.starts_with("torch.nn.") ||
                      dotted_name.starts_with("torch._dynamo.") || dotted_name.starts_with("sru.");
  return is_own && std::ranges::count(names, dotted_name.substr(dotted_name.rfind('.') + 1)) > 0;
}

void require_standard_class(const WeightSet& weights, std::string_view prefix,
                            const ClassNames& names) {
  const auto refuse = [&](const auto&... parts) {
    fail(Failure::unsupported, "the module under the prefix ", Quoted{prefix}, parts...,
         " may compute something else than a standard ", names.front(),
         ". If it does not, save its state_dict and load that. If it does, export the model to "
         "ONNX and run it whole");
  };
  if (const auto name = class_of(weights, prefix); name && !is_standard_class(*name, names)) {
    refuse(" is of the class ", Quoted{*name}, ", which");
  }
  if (weights.metadata().contains(std::string(prefix).append(kHooksKey))) {
    refuse(" has hooks or a forward of its own, which");
  }
}

}  // namespace lanemath
