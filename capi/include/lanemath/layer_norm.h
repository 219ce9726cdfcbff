/* Layer normalization, as torch.nn.LayerNorm defines it. */
#ifndef LANEMATH_LAYER_NORM_H
#define LANEMATH_LAYER_NORM_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* y = (x - mean) / sqrt(variance + epsilon) * weight + bias, with the mean and the biased variance
 * of each row. x and y are [rows][width], and y may be x itself. `weight` and `bias` are [width],
 * or NULL for ones and zeros. PyTorch's default epsilon is 1e-5. The call stays on this thread,
 * where it neither allocates nor locks. */
lanemath_status lanemath_layer_norm(int64_t rows, int64_t width, const float* x,
                                    const float* weight, const float* bias, float epsilon,
                                    float* y);

#ifdef __cplusplus
}
#endif

#endif
