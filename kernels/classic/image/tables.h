// The index tables of convolution, pooling and normalization, which describe one output at a time.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// Output r reads the pixels base[r] + offset, for the offsets of the window that starts at
// windows[window_at[r]]. A convolution's windows are its runs.
struct WindowTables {
  const int* base;
  const int* window_at;  // null if every output has the window at 0
  const int* windows;
  const int* kernel_at;  // where each output's weights start; null if there are no weights
  size_t outputs;
};

}  // namespace lanemath
