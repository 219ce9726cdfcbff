// TorchScript keeps attributes that are constant, such as an LSTM's batch_first, out of the pickle.
// They are declared in the archive's code, which is searched for them and never run.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "formats/weights/metadata.h"
#include "formats/weights/zip/zip.h"

namespace lanemath {

inline constexpr std::size_t kMaxScriptBytes = std::size_t{16} << 20;

// For each class, by its dotted name, the constants in JSON.
using ScriptConstants = std::map<std::string, Metadata, std::less<>>;

// `folder` holds the code, and ends with a slash.
ScriptConstants read_script_constants(const ZipArchive& archive, const std::string& folder);

}  // namespace lanemath
