#include "kernels/gemm/cover.h"
#include "kernels/gemm/gemm.h"
#include "kernels/gemm/row_tile.h"

namespace lanemath {

using namespace LANEMATH_LEVEL;

template <>
GemmKernels<double> table<GemmKernels<double>, kLevel>(Extensions /*unused*/) {
  return {.lanes = kLanes<double>,
          .multiply = multiply<PlainFormat<double>>,
          .multiply_narrow = multiply_narrow<PlainFormat<double>>,
          .multiply_rows = multiply_rows<double>};
}

}  // namespace lanemath
