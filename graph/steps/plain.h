// Plain loops of any strides, for the types that only shapes, indices and leftovers of exporters
// have. Integers wrap, and give 0 when divided by 0.
#pragma once

#include "graph/values/type.h"
#include "kernels/graph/map.h"
#include "kernels/graph/reduce.h"

namespace lanemath::graph {

// One of the two types is a working type, unless they are the same. A real that an integer type
// cannot hold becomes the least int32 or int64, as on x86, and wraps into a byte.
BlockKernel plain_copy(Type to, Type from);

// The vector kernel if there is one, and else a plain loop. Null if the function is not offered in
// that working type.
BlockKernel map_kernel(Map function, Type type);

BlockKernel plain_reduction(Reduce reduce, Type type);

}  // namespace lanemath::graph
