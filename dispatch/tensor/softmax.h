#pragma once

#include <cstddef>
#include <optional>

#include "dispatch/tensor/view.h"

namespace lanemath {

enum class SoftmaxForm { plain, logarithm };

// Along `axis`, or over the whole tensor if there is none. `out` has the type and shape of x, and
// is the same view or lies apart from it. Any type but float32 and float64 is refused as
// unsupported. Allocates nothing.
void softmax(SoftmaxForm form, const View& x, std::optional<std::size_t> axis, const View& out);

}  // namespace lanemath
