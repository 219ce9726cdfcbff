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

/* One call's arrays. Zero the fields that you do not use. */
typedef struct lanemath_linear_io {
  size_t struct_size; /* sizeof(lanemath_linear_io) */
  int64_t rows;
  const float* x; /* [rows][in_features] */
  float* y;       /* [rows][out_features] */

  /* Memory for the call to work in, of any alignment, or NULL to have it allocated. */
  void* workspace;
  int64_t workspace_bytes;

  /* 1 keeps the call on this thread, where it neither allocates, locks nor enters the kernel. That
   * needs a workspace. */
  int32_t realtime;
  int32_t reserved; /* 0 */
} lanemath_linear_io;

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

/* `x` is [rows][in_features] and `y` is [rows][out_features]. They must not overlap. One
 * row of up to 8,192 inputs needs no working memory from the heap. */
lanemath_status lanemath_linear_run(const lanemath_linear* layer, int64_t rows, const float* x,
                                    float* y);

/* A workspace size that serves every call of up to `rows`. It allows for the current thread count:
 * if that is raised later, calls use as many threads as the workspace has room for. */
lanemath_status lanemath_linear_workspace_size(const lanemath_linear* layer, int64_t rows,
                                               int64_t* bytes);

/* The same as lanemath_linear_run, with a workspace or in real time. No two of x, y and the
 * workspace may overlap. */
lanemath_status lanemath_linear_run_io(const lanemath_linear* layer, const lanemath_linear_io* io);

#ifdef __cplusplus
}
#endif

#endif
