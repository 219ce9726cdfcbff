/* The optimizers of torch.optim, each as one pass in place, in FLOAT32 or FLOAT64. The caller owns
 * the state and counts the steps. */
#ifndef LANEMATH_OPTIMIZER_H
#define LANEMATH_OPTIMIZER_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Beside each are the arrays of its state, under their names in PyTorch. */
typedef int32_t lanemath_algorithm;
enum {
  LANEMATH_SGD = 0,      /* momentum_buffer, or none if momentum is 0 */
  LANEMATH_ADAGRAD = 1,  /* sum */
  LANEMATH_ADADELTA = 2, /* square_avg, acc_delta */
  LANEMATH_ADAM = 3,     /* exp_avg, exp_avg_sq; with amsgrad, max_exp_avg_sq follows the latter */
  LANEMATH_ADAMW = 4     /* the same */
};

/* The names and meanings are torch.optim's. Every number is finite and not negative, and a field
 * that the algorithm does not use is 0. Any of them may change from one step to the next. */
typedef struct lanemath_optimizer_options {
  size_t struct_size; /* sizeof(lanemath_optimizer_options) */
  lanemath_algorithm algorithm;
  int32_t nesterov; /* SGD: 0 or 1; 1 needs momentum and no dampening */
  double lr;
  double weight_decay;
  double eps;                       /* all but SGD */
  double momentum;                  /* SGD */
  double dampening;                 /* SGD: at most 1 */
  double lr_decay;                  /* Adagrad */
  double rho;                       /* Adadelta: at most 1 */
  double beta1;                     /* Adam and AdamW: below 1 */
  double beta2;                     /* the same */
  int32_t amsgrad;                  /* the same: 0 or 1; with 1, state[1] is twice as long */
  int32_t maximize;                 /* 0 or 1 */
  double initial_accumulator_value; /* Adagrad: a `sum` below this, such as 0, starts from it */
} lanemath_optimizer_options;

/* One dense tensor to train. Its arrays must not overlap each other. */
typedef struct lanemath_parameter {
  int64_t size; /* the number of elements in `values`, and in each array of the state */
  void* values;
  const void* grad;
  void* state[2]; /* zeros before step 1; those that the algorithm lacks are ignored */
} lanemath_parameter;

/* Fills in torch.optim's defaults for `algorithm`. Set options->struct_size before the call. */
lanemath_status lanemath_optimizer_defaults(lanemath_algorithm algorithm,
                                            lanemath_optimizer_options* options);

/* Takes step number `step`, counted from 1, for each of `count` parameters in turn. Each `grad`
 * has `size` elements. */
lanemath_status lanemath_optimizer_step(const lanemath_optimizer_options* options, int64_t step,
                                        lanemath_dtype dtype, int64_t count,
                                        const lanemath_parameter* parameters);

/* The same for chosen rows of a table whose rows have `width` elements. The other rows and their
 * state stay as they are. table->grad is [count][width], and its row k belongs to the table's row
 * rows[k]. A row that is listed several times takes one step, with the sum of its gradients. An
 * index that is negative or past the last row is refused. */
lanemath_status lanemath_optimizer_step_rows(const lanemath_optimizer_options* options,
                                             int64_t step, lanemath_dtype dtype,
                                             const lanemath_parameter* table, int64_t width,
                                             int64_t count, const int64_t* rows);

#ifdef __cplusplus
}
#endif

#endif
