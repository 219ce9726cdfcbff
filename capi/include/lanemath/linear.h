/* A linear layer with packed weights: y = activation(x * transpose(weight) + bias). */
#ifndef LANEMATH_LINEAR_H
#define LANEMATH_LINEAR_H

#include "activation.h"
#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lanemath_linear lanemath_linear;

/* All zeros, apart from the size, gives the defaults; so does a NULL pointer to the options. */
typedef struct lanemath_linear_options {
  size_t struct_size; /* sizeof(lanemath_linear_options) */
  lanemath_precision precision;
  lanemath_activation activation;
} lanemath_linear_options;

typedef struct lanemath_linear_config {
  size_t struct_size; /* set it to sizeof(lanemath_linear_config) before the call */
  int64_t in_features;
  int64_t out_features;
  int64_t packed_bytes; /* the memory that the weights take */
  lanemath_precision precision;
  lanemath_activation activation;
} lanemath_linear_config;

/* `weight` is [out_features][in_features], as in torch.nn.Linear. `bias` is [out_features] or
 * NULL. Both are copied, and must be finite. */
lanemath_status lanemath_linear_create(int64_t in_features, int64_t out_features,
                                       const float* weight, const float* bias,
                                       const lanemath_linear_options* options,
                                       lanemath_linear** layer);

/* NULL is allowed. */
void lanemath_linear_destroy(lanemath_linear* layer);

lanemath_status lanemath_linear_get_config(const lanemath_linear* layer,
                                           lanemath_linear_config* config);

/* `x` is [rows][in_features] and `y` is [rows][out_features]. They must not overlap. */
lanemath_status lanemath_linear_run(const lanemath_linear* layer, int64_t rows, const float* x,
                                    float* y);

#ifdef __cplusplus
}
#endif

#endif
