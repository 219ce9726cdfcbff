// oneDNN's matrix products and recurrent layers.
#pragma once

#include <cstdint>

#include "bench/harness/trial.h"

namespace bench {

enum class Precision { f32, bf16, int8 };

// Times [rows][depth] times [depth][columns] through the matmul primitive of oneDNN 3, with the
// weights in the layout that it likes best. The inputs already have the precision's type.
void measure_onednn_matmul(Trial& trial, Precision precision, int64_t rows, int64_t depth,
                           int64_t columns);

// One layer in f32, with the arrays in oneDNN's plain layouts.
struct OnednnRnn {
  int64_t gates;  // 4 for an LSTM; 3 for a linear-before-reset GRU, which is PyTorch's
  int64_t steps;
  int64_t batch;
  int64_t inputs;
  int64_t units;
  float* weight_ih;  // [inputs][gates][units]
  float* weight_hh;  // [units][gates][units]
  float* bias;       // [4][units] for either cell
  float* x;
  float* h0;
  float* c0;
  float* y;
};

// Times the RNN primitive for inference, after packing the weights as it likes them.
void measure_onednn_rnn(Trial& trial, const OnednnRnn& layer);

// Row-major, and in oneDNN 2 as well. Declared for LOOKUP.
int dnnl_sgemm(char a_form, char b_form, int64_t m, int64_t n, int64_t k, float alpha,
               const float* a, int64_t lda, const float* b, int64_t ldb, float beta, float* c,
               int64_t ldc);

}  // namespace bench
