// The functions that scatter into their output start from zeros, unless they are told to add.
#pragma once

#include <algorithm>

#include "capi/classic/cpumath/counts.h"

namespace lanemath {

inline void clear_unless(bool add, float* dst, int dst_len) {
  if (!add) {
    std::fill_n(dst, exact(dst_len), 0.0F);
  }
}

}  // namespace lanemath
