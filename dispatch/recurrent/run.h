// Runs a packed SRU model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "dispatch/recurrent/model.h"

namespace lanemath {

// The arrays of lanemath_sru_io, already checked.
struct SruCall {
  size_t steps;
  size_t batch;
  const float* x;
  const float* c0;
  const uint8_t* padding;
  float* h;
  float* c;
  bool reverse_sweep = false;  // run_sru chooses
};

size_t sru_workspace_bytes(const SruModel& model, size_t steps, size_t batch);

// Allocates its own workspace if the one given is null, and refuses one that is too small.
void run_sru(const SruModel& model, const SruCall& call, std::span<std::byte> workspace);

}  // namespace lanemath
