#pragma once

#include "dispatch/layers/activation.h"
#include "dispatch/layers/packed_matrix.h"

namespace lanemath {

// y = activation(x * matrix), for dense rows.
void run_linear(const PackedMatrix& matrix, Activation activation, size_t rows, const float* x,
                float* y);

}  // namespace lanemath
