/* Elementwise activations. */
#ifndef LANEMATH_ACTIVATION_H
#define LANEMATH_ACTIVATION_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t lanemath_activation;
enum {
  LANEMATH_IDENTITY = 0,
  LANEMATH_RELU = 1,    /* max(x, 0) */
  LANEMATH_SIGMOID = 2, /* 1 / (1 + e^-x) */
  LANEMATH_TANH = 3,
  LANEMATH_SOFTPLUS = 4 /* ln(1 + e^x) */
};

/* y[i] = activation(x[i]) for i < n, within 4 ulps. NaN stays NaN. y may be x itself. */
lanemath_status lanemath_activate(lanemath_activation activation, int64_t n, const float* x,
                                  float* y);

#ifdef __cplusplus
}
#endif

#endif
