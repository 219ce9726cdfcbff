/* N-dimensional dot and softmax, on views of the caller's memory. */
#ifndef LANEMATH_TENSOR_H
#define LANEMATH_TENSOR_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { LANEMATH_MAX_RANK = 64 };

/* As an axis: the whole tensor is one group. */
#define LANEMATH_ALL_AXES INT32_MIN

/* A view; it owns nothing. Inputs are only read, although `data` is not const. */
typedef struct lanemath_tensor {
  void* data; /* the element whose indices are all 0 */
  lanemath_dtype dtype;
  int32_t rank;
  const int64_t* shape;   /* `rank` extents */
  const int64_t* strides; /* in elements, of any sign; NULL means dense and row-major */
} lanemath_tensor;

/* out = numpy.dot(a, b), for any ranks and the ten types from INT8 to FLOAT64. Integers wrap.
 * The three types must be equal, and `out` must have the result's shape. It must lie apart from
 * the inputs, except that a tensor may be multiplied in place by one of rank 0. */
lanemath_status lanemath_dot(const lanemath_tensor* a, const lanemath_tensor* b,
                             const lanemath_tensor* out);

/* Softmax and its logarithm, in FLOAT32 or FLOAT64. A negative axis counts from the last, as in
 * NumPy. `out` has the type and shape of `x`, and may be the very same view. A NaN, +infinity, or
 * nothing but -infinity makes its whole group NaN. */
lanemath_status lanemath_softmax(const lanemath_tensor* x, int32_t axis,
                                 const lanemath_tensor* out);
lanemath_status lanemath_log_softmax(const lanemath_tensor* x, int32_t axis,
                                     const lanemath_tensor* out);

/* Describes the OpenBLAS that lanemath_dot uses for large products, loading it if need be. NULL if
 * it uses none. The environment variable LANEMATH_OPENBLAS names the library, or is "off". */
const char* lanemath_openblas(void);

#ifdef __cplusplus
}
#endif

#endif
