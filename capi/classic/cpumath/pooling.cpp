#include "kernels/classic/image/pooling.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/clear.h"
#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void MeanU(bool add, const int* base, const int* window_at, const int* windows, const float* x,
           float* dst, int rows) {
  kernels<PoolingKernels>.mean(add, {base, window_at, windows, nullptr, exact(rows)}, x, dst);
}

void MaxU(bool add, const int* base, const int* window_at, const int* windows, const float* x,
          float* dst, int rows) {
  kernels<PoolingKernels>.maximum(add, {base, window_at, windows, nullptr, exact(rows)}, x, dst);
}

void MeanBackU(bool add, const int* base, const int* window_at, const int* windows,
               const float* err, float* dst, int dst_len, int rows) {
  clear_unless(add, dst, dst_len);
  kernels<PoolingKernels>.mean_back({base, window_at, windows, nullptr, exact(rows)}, err, dst);
}

void MaxBackU(bool add, const int* base, const int* window_at, const int* windows, const float* err,
              float* dst, const float* x, int dst_len, int rows) {
  clear_unless(add, dst, dst_len);
  kernels<PoolingKernels>.maximum_back({base, window_at, windows, nullptr, exact(rows)}, err, x,
                                       dst);
}
