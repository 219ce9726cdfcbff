// The text that a checkpoint has beside its tensors, such as a model's arguments.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "dispatch/runtime/error.h"
#include "formats/weights/json.h"

namespace lanemath {

using Metadata = std::map<std::string, std::string, std::less<>>;

// After a saved module's prefix: its class, and whether hooks or a new `forward` change what it
// does.
inline constexpr std::string_view kClassKey = "__class__";
inline constexpr std::string_view kHooksKey = "__hooks__";

// For a shard that was read alone: why the others were not. As metadata, it stays with the tensors.
inline constexpr std::string_view kPartialKey = "lanemath.partial";

// The array of an .npz file that has a JSON object of arguments.
inline constexpr std::string_view kConfigKey = "io.config";

// Adds each member of that object.
void add_config(std::string_view json, Failure failure, Metadata& metadata);

// Fails with `failure` unless it is null or an object of strings. `what` names it.
Metadata metadata_in(const Json& object, Failure failure, const char* what);

std::string to_json(const Metadata& metadata);

}  // namespace lanemath
