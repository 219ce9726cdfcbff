#pragma once

#include <cstddef>
#include <span>

#include "dispatch/layers/activation.h"
#include "dispatch/layers/packed_matrix.h"

namespace lanemath {

struct LinearCall {
  size_t rows;
  const float* x;
  float* y;
  std::span<std::byte> workspace;  // its data is null if the call should allocate
  size_t most_threads;             // with 1 and a workspace, the call is fit for real time
};

// Enough for any call of up to so many rows, at the current thread limit.
size_t linear_workspace_bytes(const PackedMatrix& matrix, size_t rows);

// y = activation(x * matrix), for dense rows.
void run_linear(const PackedMatrix& matrix, Activation activation, const LinearCall& call);

}  // namespace lanemath
