/* The C interface of Intel's SRU inference: one layer of the 2017 cell, on unpacked weights.
 * To run a model trained in PyTorch, use <lanemath/sru.h>.
 *
 * Below, N is `batch`, T is `steps`, I is `inputs` and H is `units`. */
#ifndef LANEMATH_SRU_CLASSIC_H
#define LANEMATH_SRU_CLASSIC_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of scratch for sru_inference, 96*T + 24*T*N*H. Note that H comes before T here.
 * Returns 0 if a size is negative, H is 0, or the result overflows. On Windows, where a long has
 * 32 bits, that is from 4 GiB on. */
unsigned long sru_get_size(int batch, int units, int steps);

/* Runs one layer. The batch is the innermost axis.
 * From c = c_0, for each step t:
 *
 *   f = sigmoid(w_f x[t] + b_f)          r = sigmoid(w_r x[t] + b_r)
 *   c = f * c + (1 - f) * (w_x x[t])     s = x[t] if I == H, else w_skip x[t]
 *   h[t] = r * tanh(c) + (1 - r) * s
 *
 *   scratch                sru_get_size(N, H, T) bytes, of any content and alignment
 *   w_x, w_f, w_r, w_skip  [H][I]; w_skip is ignored, and may be null, when I == H
 *   b_f, b_r               [H][N]; null means zeros
 *   c_0                    [H][N]
 *   x                      [T][I][N]
 *   h_out                  [T][H][N], or the last step alone unless return_sequences
 *
 * Only scratch and h_out are written; h_out may be the same memory as x or c_0. Every `mode`
 * gives the same result. N = 0, or T = 0 with return_sequences, succeeds and writes nothing.
 * Returns 0, or -1 with nothing written and the cause in lanemath_last_error(). */
int sru_inference(void* scratch, int batch, int steps, int inputs, int units, float* w_x,
                  float* w_f, float* w_r, float* w_skip, float* b_f, float* b_r, float* c_0,
                  float* x, float* h_out, bool return_sequences, int mode);

#ifdef __cplusplus
}
#endif

#endif
