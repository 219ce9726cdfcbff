#include "dispatch/layers/layer_norm.h"

#include <lanemath/layer_norm.h>

#include <cmath>

#include "capi/arguments.h"
#include "capi/guard.h"

using namespace lanemath;

lanemath_status lanemath_layer_norm(int64_t rows, int64_t width, const float* x,
                                    const float* weight, const float* bias, float epsilon,
                                    float* y) {
  return guarded(__func__, [&] {
    const std::size_t row_count = count_of(rows, "rows");
    const std::size_t row_size = count_of(width, "width");
    require(std::isfinite(epsilon) && epsilon >= 0, "epsilon is ", epsilon,
            "; expected a finite number, at least 0");
    const NamedBytes input = checked_array("x", x, row_count, row_size);
    const NamedBytes output = checked_array("y", y, row_count, row_size);
    if (y != x) {
      require_apart(output, input);
    }
    if (weight != nullptr) {
      require_apart(output, checked_array("weight", weight, row_size));
    }
    if (bias != nullptr) {
      require_apart(output, checked_array("bias", bias, row_size));
    }
    layer_norm(row_count, row_size, x, weight, bias, epsilon, y);
  });
}
