// Elementwise functions of floats. A truth is 1 or 0. The result's column stride is 1, and an
// argument's is 1 or 0. The result may be the very same array as an argument.
#pragma once

#include "kernels/graph/block.h"

namespace lanemath {

enum class Map {
  // Of x.
  identity,
  negate,
  abs,
  sign,
  square,
  sqrt,
  exp,
  log,
  erf,
  sin,
  cos,
  atan,
  floor,
  ceil,
  round,
  relu,
  sigmoid,
  tanh,
  softplus,
  gelu,
  swish,  // x * sigmoid(x)
  hard_swish,
  // Of x and y.
  add,
  subtract,
  multiply,
  divide,
  power,
  min,  // these two give NaN if either is
  max,
  equal,
  not_equal,
  less,
  less_or_equal,
  leaky_relu,
  elu,
  subtract_exp,  // exp(x - y)
  add_relu,
  // Of x, y and z.
  multiply_add,    // x * y + z, rounded twice, as two nodes would
  subtract_scale,  // (x - y) * z
  clamp,
  select,
  quantize_unsigned,  // round(x / y) + z, held to a byte's range
  quantize_signed,
  // Of x and y. They are rare, and have only plain loops.
  remainder,  // with the sign of x
  modulo,     // with the sign of y
};

struct MapKernels {
  BlockKernel (*kernel)(Map function);  // null if it has none

  // Of doubles with any strides, for the functions that plain C++ would take from the C library.
  // exp and log have the errors of a double, and the others at least a float's accuracy.
  BlockKernel (*double_kernel)(Map function);
};

}  // namespace lanemath
