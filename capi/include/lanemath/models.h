/* From a set of weights to the models in it, and back. */
#ifndef LANEMATH_MODELS_H
#define LANEMATH_MODELS_H

#include "core.h"
#include "linear.h"
#include "rnn.h"
#include "sru.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A recurrent model as it loads with assume_defaults. The pointers last as long as the set. */
typedef struct lanemath_model_info {
  size_t struct_size;  /* set it to sizeof(lanemath_model_info) before the call */
  const char* prefix;  /* which chooses this model and no other */
  const char* problem; /* NULL, or why it cannot be loaded; the sizes and flags are then 0 */
  const char* assumed; /* as in lanemath_rnn_config */
  int64_t input_size;
  int64_t hidden_size;
  int64_t output_size;
  int64_t num_layers;
  lanemath_cell cell; /* LANEMATH_CELL_ANY if the problem hides it */
  int32_t bidirectional;
} lanemath_model_info;

/* How many recurrent models the set has, and the one at `index` in the order of their prefixes.
 * Their matrices are not read. */
lanemath_status lanemath_weights_model_count(const lanemath_weights* weights, int64_t* count);
lanemath_status lanemath_weights_model_at(const lanemath_weights* weights, int64_t index,
                                          lanemath_model_info* info);

/* Whether a tensor's name is one that a recurrent model gives its weights, so that a caller who has
 * to convert tensors can leave the others empty. If so, `prefix_size` is the bytes before the
 * model's own key, and `cell` is LANEMATH_CELL_SRU or LANEMATH_CELL_ANY. If not, `prefix_size` is
 * -1. */
lanemath_status lanemath_model_key(const char* name, int64_t* prefix_size, lanemath_cell* cell);

/* Packs the torch.nn.Linear, or the convolution of size 1, whose "weight" and optional "bias"
 * follow `prefix`, as a recurrent model's keys do. NULL finds the only one. In an ONNX file, it is
 * a Gemm, MatMul or Conv node. A module with other tensors, or of another class, is refused. */
lanemath_status lanemath_linear_load(const lanemath_weights* weights, const char* prefix,
                                     const lanemath_linear_options* options,
                                     lanemath_linear** layer);

/* Each makes a new set, to be destroyed by the caller, of F32 tensors under PyTorch's names with no
 * prefix. They hold the weights as packing rounded them, so loading them at the same precision
 * gives the same bits. A recurrent model's set has the metadata "lanemath.arguments": a JSON object
 * of the arguments that were not assumed, which also serves as the `arguments` of the options. */
lanemath_status lanemath_rnn_get_weights(const lanemath_rnn* model, lanemath_weights** weights);
lanemath_status lanemath_sru_get_weights(const lanemath_sru* model, lanemath_weights** weights);
lanemath_status lanemath_linear_get_weights(const lanemath_linear* layer,
                                            lanemath_weights** weights);

#ifdef __cplusplus
}
#endif

#endif
