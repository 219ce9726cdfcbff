/* A set of named tensors: a checkpoint, read from a file or given in memory.
 * A set never changes, so any number of threads may share it. */
#ifndef LANEMATH_WEIGHTS_H
#define LANEMATH_WEIGHTS_H

#include "core.h"
#include "tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lanemath_weights lanemath_weights;

typedef struct lanemath_named_tensor {
  const char* name; /* UTF-8 */
  lanemath_tensor tensor;
} lanemath_named_tensor;

/* What a set says about one of its tensors. The pointers last as long as the set. */
typedef struct lanemath_tensor_info {
  const char* name;
  const char* dtype; /* as safetensors spells it: "F32", "BF16", "I64", "BOOL"... */
  int64_t rank;
  const int64_t* shape;
  int64_t count; /* of elements */
} lanemath_tensor_info;

/* Opens a file of torch.save, TorchScript, ONNX, safetensors or numpy.savez, or an index of shards,
 * which are told apart by their content. The path is UTF-8. Nothing in the file is run. It stays
 * open, and a tensor is read only when it is needed, which fails if the file has changed since, or
 * if the checksum of its zip entry does not match. A shard opens all the others, through the index
 * beside it. docs/checkpoints.md states the limits. */
lanemath_status lanemath_weights_open(const char* path, lanemath_weights** weights);

/* The same for a file's contents in memory, if it needs no other file. The bytes are borrowed: they
 * must outlive the set. */
lanemath_status lanemath_weights_from_bytes(const void* bytes, int64_t size,
                                            lanemath_weights** weights);

/* Names, shapes and strides are copied. The elements are borrowed: they must outlive the set. */
lanemath_status lanemath_weights_from_tensors(const lanemath_named_tensor* tensors, int64_t count,
                                              lanemath_weights** weights);

/* A new set of the same tensors, with other metadata: a JSON object of strings. It does not need
 * `weights` afterwards, but goes on borrowing what that set borrowed. The value of
 * "io.config" is a JSON object of further entries, as in an .npz file. */
lanemath_status lanemath_weights_with_metadata(const lanemath_weights* weights, const char* json,
                                               lanemath_weights** result);

/* A new set of one submodule's tensors and of the metadata meant for it, all without the prefix,
 * which is chosen as a model's is. "" gives the whole set. It borrows as the function above does.
 */
lanemath_status lanemath_weights_select(const lanemath_weights* weights, const char* prefix,
                                        lanemath_weights** result);

/* Models made from the set keep working. NULL is allowed. */
void lanemath_weights_destroy(lanemath_weights* weights);

/* How many tensors the set has, and the one at `index` in the order of their names. */
lanemath_status lanemath_weights_count(const lanemath_weights* weights, int64_t* count);
lanemath_status lanemath_weights_at(const lanemath_weights* weights, int64_t index,
                                    lanemath_tensor_info* info);

lanemath_status lanemath_weights_find(const lanemath_weights* weights, const char* name,
                                      lanemath_tensor_info* info);

/* Converts an F8_E4M3, F8_E5M2, F16, BF16, F32 or F64 tensor of `count` elements to dense
 * row-major floats. */
lanemath_status lanemath_weights_read(const lanemath_weights* weights, const char* name,
                                      float* values, int64_t count);

/* The file's metadata, or a saved module's attributes, as a JSON object of strings, or "{}". It
 * lasts as long as the set. */
lanemath_status lanemath_weights_metadata(const lanemath_weights* weights, const char** json);

/* "safetensors", "torch.save", "TorchScript", "npz" or "onnx"; or "tensors", for a set that was
 * made of them. It lasts as long as the library. */
lanemath_status lanemath_weights_format(const lanemath_weights* weights, const char** format);

#ifdef __cplusplus
}
#endif

#endif
