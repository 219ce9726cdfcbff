// The fields that every io struct ends with: workspace, workspace_bytes, realtime and reserved.
#pragma once

#include <cstddef>
#include <span>

#include "capi/arguments.h"

namespace lanemath {

// Its data is null if the call should allocate.
template <class Io>
std::span<std::byte> checked_workspace(const Io& io) {
  require(io.reserved == 0, "io->reserved is ", io.reserved, "; expected 0");
  require(io.realtime == 0 || io.realtime == 1, "io->realtime is ", io.realtime,
          "; expected 0 or 1");
  require(io.realtime == 0 || io.workspace != nullptr,
          "workspace is null; a realtime call needs one");
  const std::size_t bytes = checked_product(
      "workspace", count_of(io.workspace_bytes, "workspace_bytes"), sizeof(std::byte));
  return {static_cast<std::byte*>(io.workspace), io.workspace == nullptr ? 0 : bytes};
}

}  // namespace lanemath
