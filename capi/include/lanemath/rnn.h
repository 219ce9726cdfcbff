/* Runs LSTM, GRU and plain RNN models, as torch.nn and ONNX define them, in evaluation mode. */
#ifndef LANEMATH_RNN_H
#define LANEMATH_RNN_H

#include "core.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lanemath_rnn lanemath_rnn;

typedef int32_t lanemath_cell;
enum {
  LANEMATH_CELL_ANY = 0, /* whichever of the next three the weights show */
  LANEMATH_CELL_LSTM = 1,
  LANEMATH_CELL_GRU = 2,
  LANEMATH_CELL_RNN = 3,
  LANEMATH_CELL_SRU = 4 /* which lanemath_sru_create loads */
};

/* All zeros, apart from the size, gives the defaults; so does a NULL pointer to the options. */
typedef struct lanemath_rnn_options {
  size_t struct_size; /* sizeof(lanemath_rnn_options) */

  /* What precedes "weight_ih" in the model's keys, such as "encoder.", or the name of an ONNX
   * node. NULL finds the only model. */
  const char* prefix;

  /* Arguments of the torch.nn constructor as a JSON object, such as {"batch_first": true}, or
   * NULL. They override the file's, and one that contradicts the weights is an error. The weights
   * cannot show an RNN's nonlinearity, so it is an error too if nobody gives it, unless
   * {"assume_defaults": true} states that the unnamed arguments were left at PyTorch's defaults.
   * batch_first only says how a call's arrays are laid out, and is false unless it is given. */
  const char* arguments;

  lanemath_precision precision;
  lanemath_cell cell; /* the cell that you expect; another is an error */
} lanemath_rnn_options;

/* The names are torch.nn's and ONNX's. Flags are 0 or 1. */
typedef struct lanemath_rnn_config {
  size_t struct_size; /* set it to sizeof(lanemath_rnn_config) before the call */
  const char* prefix; /* where the model was found; lasts as long as the model */

  /* The arguments that change the results but that nobody gave and the weights cannot show, as a
   * JSON object with the values assumed for them. It lasts as long as the model. */
  const char* assumed;

  int64_t input_size;
  int64_t hidden_size;
  int64_t proj_size;   /* 0 without a projection */
  int64_t h_size;      /* proj_size if there is one, else hidden_size */
  int64_t output_size; /* h_size, doubled if bidirectional */
  int64_t num_layers;
  int64_t packed_bytes; /* the memory that the weights take */
  lanemath_precision precision;
  lanemath_cell cell;
  int32_t bias;
  int32_t batch_first;
  int32_t bidirectional;
  int32_t relu;                /* an RNN's nonlinearity is max(x, 0) rather than tanh */
  int32_t reverse;             /* it has one direction, which runs backwards */
  int32_t linear_before_reset; /* 0 only for ONNX's default GRU */
  int32_t peepholes;
  int32_t reserved; /* 0 */
  int32_t assume_defaults;
  int32_t is_cell; /* the weights are an LSTMCell's, GRUCell's or RNNCell's */
} lanemath_rnn_config;

/* One call's arrays, all dense and row-major. Zero the fields that you do not use. With
 * batch_first, [steps][batch] reads [batch][steps]. `states` is num_layers, doubled if
 * bidirectional, and counts layer * 2 + direction. */
typedef struct lanemath_rnn_io {
  size_t struct_size; /* sizeof(lanemath_rnn_io) */
  int64_t steps;
  int64_t batch;
  const float* x;  /* [steps][batch][input_size] */
  const float* h0; /* [states][batch][h_size], or NULL for zeros */
  const float* c0; /* an LSTM's [states][batch][hidden_size], or NULL for zeros */

  /* At most one of these two. A step of padding leaves the state alone, and outputs zeros. */
  const uint8_t* mask_pad; /* [steps][batch], nonzero at padding, or NULL */
  const int64_t* lengths;  /* [batch], each from 0 to steps, or NULL */

  /* [batch], or NULL. Nonzero starts that sequence from zeros, whatever h0 and c0 hold for it. */
  const uint8_t* restart;

  float* y; /* [steps][batch][output_size] */

  /* The final state, or NULL. They may be h0 and c0 themselves, which is how to stream. */
  float* h;
  float* c;

  /* Memory for the call to work in, of any alignment, or NULL to have it allocated. */
  void* workspace;
  int64_t workspace_bytes;

  /* 1 keeps the call on this thread, where it neither allocates, locks nor enters the kernel. That
   * needs a workspace. */
  int32_t realtime;
  int32_t reserved; /* 0 */
} lanemath_rnn_io;

/* Packs the model's weights. The set may be destroyed afterwards. */
lanemath_status lanemath_rnn_create(const lanemath_weights* weights,
                                    const lanemath_rnn_options* options, lanemath_rnn** model);

/* NULL is allowed. */
void lanemath_rnn_destroy(lanemath_rnn* model);

lanemath_status lanemath_rnn_get_config(const lanemath_rnn* model, lanemath_rnn_config* config);

/* A workspace size that serves every call of up to `steps` and `batch`. For a model that runs in
 * one direction it stops growing after a few hundred steps. It allows for the current thread
 * count: if that is raised later, calls use as many threads as the workspace has room for. */
lanemath_status lanemath_rnn_workspace_size(const lanemath_rnn* model, int64_t steps, int64_t batch,
                                            int64_t* bytes);

/* Runs the model. With a workspace it allocates nothing. Apart from h with h0 and c with c0, no
 * output may overlap another array. */
lanemath_status lanemath_rnn_run(const lanemath_rnn* model, const lanemath_rnn_io* io);

#ifdef __cplusplus
}
#endif

#endif
