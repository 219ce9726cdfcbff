#include "kernels/gemm/cover.h"
#include "kernels/gemm/gemm.h"
#include "kernels/gemm/row_tile.h"

namespace lanemath {

using namespace LANEMATH_LEVEL;

template <>
GemmKernels<float> table<GemmKernels<float>, kLevel>(Extensions /*unused*/) {
  return {.lanes = kLanes<float>,
          .multiply = multiply<PlainFormat<float>>,
          .multiply_narrow = multiply_narrow<PlainFormat<float>>,
          .multiply_rows = multiply_rows<float>};
}

}  // namespace lanemath
