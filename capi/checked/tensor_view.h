// From the caller's lanemath_tensor to a View. `name` is the argument's, for the messages.
#pragma once

#include <lanemath/tensor.h>

#include "dispatch/tensor/view.h"

namespace lanemath {

// Refuses all that View does, and null pointers, an unknown type and misaligned data.
View view_of(const lanemath_tensor* tensor, const char* name);

// Also refuses strides under which two indices may name one element.
View output_view_of(const lanemath_tensor* tensor, const char* name);

}  // namespace lanemath
