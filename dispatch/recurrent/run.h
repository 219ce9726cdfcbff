// Runs a recurrent model.
#pragma once

#include <cstddef>
#include <span>

#include "dispatch/recurrent/call.h"
#include "dispatch/recurrent/model.h"

namespace lanemath {

size_t workspace_bytes(const RecurrentModel& model, size_t steps, size_t batch);

// Allocates its own workspace if the one given is null, and refuses one that is too small.
void run_model(const RecurrentModel& model, const RecurrentCall& call,
               std::span<std::byte> workspace);

}  // namespace lanemath
