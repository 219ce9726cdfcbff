#pragma once

#include <filesystem>
#include <optional>

namespace lanemath {

// How many CPUs' worth of time this process's control groups allow, if any sets a limit.
// `root` is the directory that holds proc/ and sys/.
std::optional<double> cpu_quota(const std::filesystem::path& root);

}  // namespace lanemath
