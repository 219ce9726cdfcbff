// Matrices in compressed sparse rows.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// Row r owns the entries from starts[r] up to starts[r + 1]; entry e lies in columns[e].
struct CsrPattern {
  const int* starts;
  const int* columns;
  size_t rows;
};

// W is the matrix that has the value w[e] in entry e.
struct CsrKernels {
  // y = W x, or y += W x
  void (*multiply)(bool add, const CsrPattern& pattern, const float* w, const float* x, float* y);
  // y += W' x
  void (*add_transposed)(const CsrPattern& pattern, const float* w, const float* x, float* y);
  // W = keep * W + a * x y', in the pattern's entries
  void (*update)(const CsrPattern& pattern, float keep, float* w, float a, const float* x,
                 const float* y);
};

}  // namespace lanemath
