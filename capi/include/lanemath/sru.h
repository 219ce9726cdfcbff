/* Runs models trained with PyTorch's `sru.SRU` (versions 2.6 and 3.0), in evaluation mode. */
#ifndef LANEMATH_SRU_H
#define LANEMATH_SRU_H

#include "core.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lanemath_sru lanemath_sru;

/* All zeros, apart from the size, gives the defaults; so does a NULL pointer to the options. */
typedef struct lanemath_sru_options {
  size_t struct_size; /* sizeof(lanemath_sru_options) */

  /* What precedes "rnn_lst." in the model's keys, such as "encoder.". NULL finds the only SRU. */
  const char* prefix;

  /* Arguments of sru.SRU's constructor as a JSON object, such as {"use_tanh": true}, or NULL.
   * They override the file's metadata, and one that contradicts the weights is an error. The
   * weights never show bidirectional, use_tanh or nn_rnn_compatible_return, and only sometimes
   * has_skip_term and normalize_after. It is an error too if one of these matters and nobody gives
   * it, unless {"assume_defaults": true} states that the unnamed ones were left at their defaults.
   * Beside them, {"batch_first": true} swaps the steps and the batch in a call's arrays. */
  const char* arguments;

  lanemath_precision precision;
  int32_t reserved; /* 0 */
} lanemath_sru_options;

/* The names are the constructor's. Flags are 0 or 1. */
typedef struct lanemath_sru_config {
  size_t struct_size; /* set it to sizeof(lanemath_sru_config) before the call */
  const char* prefix; /* where the model was found; lasts as long as the model */
  int64_t input_size;
  int64_t hidden_size;
  int64_t output_size; /* hidden_size, doubled if bidirectional */
  int64_t num_layers;
  int64_t projection_size; /* 0 if no layer has a projection */
  int64_t packed_bytes;    /* the memory that the weights take */
  lanemath_precision precision;
  int32_t bidirectional;
  int32_t use_tanh;
  int32_t has_skip_term;
  int32_t layer_norm;
  int32_t normalize_after;
  int32_t proj_input_to_hidden_first;
  int32_t nn_rnn_compatible_return;

  /* The arguments that change the results but that nobody gave and the weights cannot show, as a
   * JSON object with the values assumed for them. It lasts as long as the model. */
  const char* assumed;

  int32_t batch_first;
  int32_t reserved; /* 0 */
} lanemath_sru_config;

/* One call's arrays, all dense and row-major. Zero the fields that you do not use. With
 * batch_first, [steps][batch] reads [batch][steps]. */
typedef struct lanemath_sru_io {
  size_t struct_size; /* sizeof(lanemath_sru_io) */
  int64_t steps;
  int64_t batch;
  const float* x;          /* [steps][batch][input_size] */
  const float* c0;         /* [num_layers][batch][output_size], or NULL for zeros */
  const uint8_t* mask_pad; /* [steps][batch], nonzero at padding, or NULL */
  float* h;                /* [steps][batch][output_size] */

  /* The final state, or NULL. It has c0's shape and may be c0 itself, which is how to stream.
   * With nn_rnn_compatible_return, a bidirectional model writes
   * [num_layers * 2][batch][hidden_size] instead, and then it may not be c0. */
  float* c;

  /* Memory for the call to work in, of any alignment, or NULL to have it allocated. */
  void* workspace;
  int64_t workspace_bytes;

  /* Instead of mask_pad: [batch], each from 0 to steps, or NULL. The steps past it are padding. */
  const int64_t* lengths;

  /* [batch], or NULL. Nonzero starts that sequence from zeros, whatever c0 holds for it. */
  const uint8_t* restart;

  /* 1 keeps the call on this thread, where it neither allocates, locks nor enters the kernel. That
   * needs a workspace. */
  int32_t realtime;
  int32_t reserved; /* 0 */
} lanemath_sru_io;

/* Packs the model's weights. The set may be destroyed afterwards. */
lanemath_status lanemath_sru_create(const lanemath_weights* weights,
                                    const lanemath_sru_options* options, lanemath_sru** model);

/* NULL is allowed. */
void lanemath_sru_destroy(lanemath_sru* model);

lanemath_status lanemath_sru_get_config(const lanemath_sru* model, lanemath_sru_config* config);

/* A workspace size that serves every call of up to `steps` and `batch`. For a one-directional
 * model it stops growing after a few hundred steps. It allows for the current thread count: if
 * that is raised later, calls use as many threads as the workspace has room for. */
lanemath_status lanemath_sru_workspace_size(const lanemath_sru* model, int64_t steps, int64_t batch,
                                            int64_t* bytes);

/* Runs the model. With a workspace it allocates nothing. Apart from c and c0, no output may
 * overlap another array. */
lanemath_status lanemath_sru_run(const lanemath_sru* model, const lanemath_sru_io* io);

#ifdef __cplusplus
}
#endif

#endif
