// oneDNN's matrix products.
#pragma once

#include <cstdint>

#include "bench/harness/trial.h"

namespace bench {

enum class Precision { f32, bf16, int8 };

// Times [rows][depth] times [depth][columns] through the matmul primitive of oneDNN 3, with the
// weights in the layout that it likes best. The inputs already have the precision's type.
void measure_onednn_matmul(Trial& trial, Precision precision, int64_t rows, int64_t depth,
                           int64_t columns);

// Row-major, and in oneDNN 2 as well. Declared for LOOKUP.
int dnnl_sgemm(char a_form, char b_form, int64_t m, int64_t n, int64_t k, float alpha,
               const float* a, int64_t lda, const float* b, int64_t ldb, float beta, float* c,
               int64_t ldc);

}  // namespace bench
