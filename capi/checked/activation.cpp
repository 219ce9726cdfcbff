#include "capi/checked/activation.h"

#include "capi/arguments.h"
#include "capi/guard.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/memory.h"

using namespace lanemath;

static_assert(static_cast<int>(Activation::identity) == LANEMATH_IDENTITY &&
              static_cast<int>(Activation::relu) == LANEMATH_RELU &&
              static_cast<int>(Activation::sigmoid) == LANEMATH_SIGMOID &&
              static_cast<int>(Activation::tanh) == LANEMATH_TANH &&
              static_cast<int>(Activation::softplus) == LANEMATH_SOFTPLUS);

Activation lanemath::activation_of(lanemath_activation value, const char* name) {
  require(value >= LANEMATH_IDENTITY && value <= LANEMATH_SOFTPLUS, name, " is ", value,
          "; expected LANEMATH_IDENTITY (0) to LANEMATH_SOFTPLUS (4)");
  return static_cast<Activation>(value);
}

lanemath_status lanemath_activate(lanemath_activation activation, int64_t n, const float* x,
                                  float* y) {
  return guarded(__func__, [&] {
    const Activation function = activation_of(activation, "activation");
    const std::size_t count = count_of(n, "n");
    const std::size_t bytes = checked_product("x", count, sizeof(float));
    require_array(x, count, "x");
    require_array(y, count, "y");
    require(x == y || !overlap(x, bytes, y, bytes), "y overlaps x without being the same array");
    const RoundToNearest rounding;
    activate(function, x, y, count);
  });
}
