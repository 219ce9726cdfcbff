#pragma once

#include "dispatch/tensor/view.h"

namespace lanemath {

// out = factor * x, or the factor alone everywhere if there is no x. The two are the same view or
// lie apart, in any layouts. T is float, double or an unsigned integer.
template <class T>
void scale(T factor, const View* x, const View& out);

}  // namespace lanemath
