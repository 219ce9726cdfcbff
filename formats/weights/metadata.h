// The text that a checkpoint has beside its tensors, such as a model's arguments.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "dispatch/runtime/error.h"
#include "formats/weights/json.h"

namespace lanemath {

using Metadata = std::map<std::string, std::string, std::less<>>;

// Fails with `failure` unless it is null or an object of strings. `what` names it.
Metadata metadata_in(const Json& object, Failure failure, const char* what);

std::string to_json(const Metadata& metadata);

}  // namespace lanemath
