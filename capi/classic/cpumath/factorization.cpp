#include "kernels/classic/factorization.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

// NOLINTBEGIN(readability-non-const-parameter): the prototypes are the original's.
void CalculateIntermediateVariablesNative(int fields, int dim, int n, int* field, int* feature,
                                          float* value, float* linear, float* latent, float* sums,
                                          float* response) {
  *response = kernels<FactorizationKernels>.respond({exact(fields), exact(dim), {linear, latent}},
                                                    {field, feature, value, exact(n)}, sums);
}

void CalculateGradientAndUpdateNative(float l2_linear, float l2_latent, float rate, int fields,
                                      int dim, float weight, int n, int* field, int* feature,
                                      float* value, float* sums, float slope, float* linear,
                                      float* latent, float* linear_g2, float* latent_g2) {
  const MachineStep step = {.squares = {linear_g2, latent_g2},
                            .l2_linear = l2_linear,
                            .l2_latent = l2_latent,
                            .rate = rate,
                            .weight = weight,
                            .slope = slope};
  kernels<FactorizationKernels>.train({exact(fields), exact(dim), {linear, latent}},
                                      {field, feature, value, exact(n)}, sums, step);
}
// NOLINTEND(readability-non-const-parameter)
