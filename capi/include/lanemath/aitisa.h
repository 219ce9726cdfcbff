/* AITISA's tensors, with its dot and softmax. Compiled callers read these structs directly, so
 * their layouts never change. For new code, <lanemath/tensor.h> works on memory that you own.
 *
 * A call that fails leaves its outputs as they were, and its cause in lanemath_last_error(). */
#ifndef LANEMATH_AITISA_H
#define LANEMATH_AITISA_H

#include <stdint.h>
#include <string.h>

#include "linkage.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  STATUS_SUCCESS = 0,
  STATUS_TYPE_MISMATCH = 1,
  STATUS_DIMENSIONS_MISMATCH = 2,
  STATUS_INVALID_ARGUMENT = 3,
  STATUS_NOT_SUPPORTED = 4,
  STATUS_ALLOC_FAILED = 5,
  STATUS_OUT_OF_RANGE = 6,
  STATUS_INTERNAL_ERROR = 7,
  STATUS_MATH_ERROR = 8
} Status;

typedef enum {
  TYPE_INT8 = 0,
  TYPE_UINT8 = 1,
  TYPE_INT16 = 2,
  TYPE_UINT16 = 3,
  TYPE_INT32 = 4,
  TYPE_UINT32 = 5,
  TYPE_INT64 = 6,
  TYPE_UINT64 = 7,
  TYPE_FLOAT = 8,
  TYPE_DOUBLE = 9,
  TYPE_NTYPES = 10
} TypeCode;

typedef enum { DEVICE_CPU = 0, DEVICE_CUDA = 1 } DeviceType;
typedef enum { LAYOUT_DENSE = 0, LAYOUT_SPARSE = 1 } LayoutType;

typedef struct {
  TypeCode code;
  uint8_t size; /* of an element, in bytes */
} DataType;

/* Only recorded: the memory is always the host's. */
typedef struct {
  DeviceType type;
  int id;
} Device;

/* Always dense and row-major: min2maj is ndim - 1, ..., 1, 0. */
typedef struct {
  LayoutType type;
  int64_t* min2maj;
} Layout;

/* At rank 0, dims and min2maj are null. */
typedef struct {
  int64_t ndim;
  int64_t* dims;
  Layout layout;
} Shape;

typedef struct _StorageImpl {
  DataType dtype;
  Device device;
  int64_t size; /* in elements */
  void* data;
} * Storage;

typedef struct _TensorImpl {
  int64_t size;   /* in elements */
  int64_t offset; /* always 0 */
  Shape shape;
  Storage storage;
} * Tensor;

LANEMATH_VARIABLE const DataType kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64;
LANEMATH_VARIABLE const DataType kFloat, kDouble;

/* Copies `dims`. With null `data` the elements are allocated, and left uninitialised. Otherwise
 * `len` is the bytes in `data`, which must come from malloc: on success the tensor owns it. On
 * Windows that means msvcrt.dll's malloc; with another C runtime, pass null and copy the data in.
 */
Status aitisa_create(DataType dtype, Device device, int64_t* dims, int64_t ndim, void* data,
                     unsigned int len, Tensor* output);

/* Every element is `value`. For an integer type it is cut toward zero, and then wraps. */
Status aitisa_full(DataType dtype, Device device, int64_t* dims, int64_t ndim, double value,
                   Tensor* output);

/* Gives the tensor's own pointers, and its length in bytes. From 4 GiB on that is out of range;
 * the accessors below have no such limit. */
Status aitisa_resolve(Tensor input, DataType* dtype, Device* device, int64_t** dims, int64_t* ndim,
                      void** data, unsigned int* len);

/* Releases *input, which may be null, and sets it to null. */
Status aitisa_destroy(Tensor* input);

/* NumPy's dot, except that two vectors give the shape [1]. The caller destroys *output. */
Status aitisa_dot(Tensor a, Tensor b, Tensor* output);

/* For float and double. The axis -1 is the whole tensor, not the last axis. */
Status aitisa_softmax(Tensor input, int axis, Tensor* output);

static inline int64_t aitisa_tensor_ndim(Tensor t) { return t->shape.ndim; }
static inline int64_t* aitisa_tensor_dims(Tensor t) { return t->shape.dims; }
static inline int64_t aitisa_tensor_dim(Tensor t, int64_t axis) { return t->shape.dims[axis]; }
static inline int64_t aitisa_tensor_size(Tensor t) { return t->size; }
static inline Shape aitisa_tensor_shape(Tensor t) { return t->shape; }
static inline LayoutType aitisa_tensor_layout_type(Tensor t) { return t->shape.layout.type; }
static inline Storage aitisa_tensor_storage(Tensor t) { return t->storage; }
static inline DataType aitisa_tensor_data_type(Tensor t) { return t->storage->dtype; }
static inline void* aitisa_tensor_data(Tensor t) { return t->storage->data; }
static inline Device aitisa_tensor_device(Tensor t) { return t->storage->device; }

/* Copies one element in. */
static inline void aitisa_tensor_set_item(Tensor t, int64_t index, void* value) {
  const size_t size = t->storage->dtype.size;
  memcpy((char*)t->storage->data + (size_t)index * size, value, size);
}

#ifdef __cplusplus
}
#endif

#endif
