// General matrix products: plans them, gets their memory and shares them among threads.
#pragma once

#include "dispatch/gemm/matrix_product.h"
#include "dispatch/tensor/loop_nest.h"

namespace lanemath {

// Computes `first` again at each position of `batch`, whose offsets move a, b and c. T is float,
// double or an unsigned integer. No element of c may be in a or b.
template <class T>
void multiply(const MatrixProduct<T>& first, const LoopNest<3>& batch);

}  // namespace lanemath
