#include "kernels/classic/image/response_norm.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/clear.h"
#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void RespNormU(bool add, float alpha, float beta, bool full, float shift, const int* base,
               const int* window_at, const int* windows, const float* x, float* dst, int rows) {
  const RoundToNearest rounding;
  kernels<ResponseNormKernels>.forward(add, {alpha, beta, shift, full},
                                       {base, window_at, windows, nullptr, exact(rows)}, x, dst);
}

void RespNormBackU(bool add, float alpha, float beta, bool full, float shift, const int* base,
                   const int* window_at, const int* windows, const float* err, float* dst,
                   const float* x, int dst_len, int rows) {
  clear_unless(add, dst, dst_len);
  const RoundToNearest rounding;
  kernels<ResponseNormKernels>.back({alpha, beta, shift, full},
                                    {base, window_at, windows, nullptr, exact(rows)}, err, x, dst);
}
