// Products with so many inputs that the rounding errors of one running sum would pile up.
#pragma once

#include <cstddef>

#include "kernels/gemm/precision.h"

namespace lanemath {

// One running sum of this many equal terms is off by up to about 5e-5.
inline constexpr size_t kMostInputsInOneSum = 4096;

// As format.multiply(product), in three tiers of shorter sums. The order depends on the depth
// alone. The format has no trailers.
void multiply_deep(const PrecisionFormat& format, const Product<float>& product);

}  // namespace lanemath
