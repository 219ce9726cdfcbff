/* Uses every name of <lanemath/vecopt.h> the way that a program for category2vec would. */
#include <lanemath/vecopt.h>
#include <stdint.h>
#include <stdio.h>

static int failures = 0;

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(int holds, const char* condition, int line) {
  if (!holds) {
    printf("line %d: %s\n", line, condition);
    ++failures;
  }
}

static int is_close(double got, double want) {
  return fabs(got - want) <= fabs(want) * (sizeof(real) == sizeof(float) ? 4e-7 : 1e-15);
}

static void check_constants(void) {
#ifdef USE_DOUBLE
  CHECK(sizeof(real) == sizeof(double));
#else
  CHECK(sizeof(real) == sizeof(float));
#endif
  const real* one = &ONEF;
  CHECK(*one == 1 && ZEROF == 0 && ONE == 1 && TRANS_N == 'N');
}

static void check_roots(void) {
  const real tiny = (real)1e-42;
  CHECK(sqrt_f(1 + 3) == 2 && sqrt_f(0) == 0);
  CHECK(is_close(rsqrt_f(2), 0.70710678118654752));
  CHECK(is_close(rsqrt_f(tiny), pow(tiny, -0.5)));
  CHECK(rsqrt_f(0) == INFINITY && rsqrt_f(INFINITY) == 0 && isnan(rsqrt_f(-1)));
}

static void check_allocation(void) {
  for (size_t n = 0; n < 40; ++n) {
    real* row = lib_aligned_malloc(n);
    CHECK(row != NULL && (uintptr_t)row % 32 == 0);
    row[n + 32 / sizeof(real) - 1] = 1;
    lib_free(row);
  }
  CHECK(lib_aligned_malloc(SIZE_MAX / 2 + 2) == NULL);
}

static void check_steps(void) {
  real grad = 3;
  real vec = 1;
  lib_xsq(1, &grad, &vec);
  lib_xsq_seq(1, &vec, &vec);
  lib_sgd(1, -2, &grad, &vec);
  CHECK(vec == 75);

  real sum = 0;
  vec = 0;
  lib_adagrad(1, ONEF, 1, &grad, &sum, &vec);
  CHECK(is_close(vec, 3 / sqrt(9 + 1e-8)));
  lib_adagrad_seq(1, ONEF, 1, &grad, &sum, &vec);
  lib_adagrad_avx_nostack(1, ONEF, 2, &grad, &sum, &vec);
  CHECK(sum == 54);

  real squares[2] = {0, 0};
  vec = 0;
  lib_adadelta(1, 1, &grad, squares, &vec);
  CHECK(is_close(vec, 3 * sqrt(1e-8 / (0.045 + 1e-8))));
  lib_adadelta_seq(1, 0, &grad, squares, &vec);
  CHECK(is_close(squares[0], 0.045 * 0.995));

  real moments[5] = {0, 0, 0.5, 0.5, 0.75};
  vec = 0;
  lib_adam(1, 1, &grad, moments, &vec);
  CHECK(is_close(vec, 0.003 / sqrt(0.036 + 1e-8)));
  lib_adam_seq(1, 1, &grad, moments, &vec);
  CHECK(is_close(moments[3], 0.5 * 0.81));
}

static void check_vectors(void) {
  const int n = 3;
  const real x[3] = {1, 2, 3};
  real y[5] = {0, 7, 0, 7, 0};
  lib_copy(n, x, ONE, y, -2);
  CHECK(y[0] == 3 && y[1] == 7 && y[2] == 2 && y[4] == 1);
  lib_axpy(n, 10, x, ONE, y, 2);
  lib_scal(n - 1, 2, y, 2);
  CHECK(y[0] == 26 && y[1] == 7 && y[2] == 44 && y[4] == 31);
  CHECK(lib_dot(n, x, ONE, y, 2) == 207);
  CHECK(lib_dot(-1, x, ONE, y, ONE) == 0);

  const real uneven[3] = {1e8, 1, -1e8};
  CHECK(lib_ddot(n, uneven, ONE, &ONEF, 0) == 1);
}

static void check_gemv(void) {
  const int two = 2;
  const real square[4] = {1, 2, 3, 4};
  const real x[3] = {1, 10, 100};
  real y[3] = {NAN, NAN, 7};
  lib_gemv(2, 2, ONEF, square, 2, x, ONE, ZEROF, y, ONE);
  CHECK(y[0] == 21 && y[1] == 43);
  blas_gemv(&TRANS_N, &two, &two, &ONEF, square, &two, x, &ONE, &ZEROF, y, &ONE);
  CHECK(y[0] == 31 && y[1] == 42);

  const real wide[7] = {1, 2, 3, NAN, 4, 5, 6};
  lib_gemv(2, 3, 2, wide, 4, x, ONE, -1, y, 2);
  CHECK(y[0] == 642 - 31 && y[1] == 42 && y[2] == 1308 - 7);

  /* Fortran sees three rows and two columns. */
  const int three = 3;
  const int four = 4;
  blas_gemv("n", &three, &two, &ONEF, wide, &four, x, &ONE, &ZEROF, y, &ONE);
  CHECK(y[0] == 41 && y[1] == 52 && y[2] == 63);
}

/* A host's own BLAS. */
static int host_calls = 0;

static real host_dot(const int* n, const real* x, const int* incx, const real* y, const int* incy) {
  real sum = 0;
  for (int i = 0; i < *n; ++i) {
    sum += x[i * *incx] * y[i * *incy];
  }
  ++host_calls;
  return sum;
}

static void host_gemv(const char* trans, const int* m, const int* n, const real* alpha,
                      const real* a, const int* lda, const real* x, const int* incx,
                      const real* beta, real* y, const int* incy) {
  CHECK(*trans == 'T' && *beta == 0);
  for (int column = 0; column < *n; ++column) {
    y[column * *incy] = *alpha * host_dot(m, a + column * *lda, &ONE, x, incx);
  }
}

static void check_repointing(void) {
  const real wide[6] = {1, 2, 3, 4, 5, 6};
  const real x[3] = {1, 10, 100};
  real y[2];
  blas_dot = host_dot;
  blas_gemv = host_gemv;
  CHECK(lib_dot(3, wide, ONE, x, ONE) == 321);
  lib_gemv(2, 3, ONEF, wide, 3, x, ONE, ZEROF, y, ONE);
  CHECK(y[0] == 321 && y[1] == 654);
  CHECK(host_calls == 3);
}

/* category2vec's Cython modules set the pointers through these names. */
static void check_pointer_types(void) {
  const copy_ptr copy = blas_copy;
  const axpy_ptr axpy = blas_axpy;
  const scal_ptr scal = blas_scal;
  const gemv_ptr gemv = blas_gemv;
  const dot_ptr dot = blas_dot;
  const ddot_ptr ddot = blas_ddot;
  const real x = 3;
  real y = 0;
  copy(&ONE, &x, &ONE, &y, &ONE);
  axpy(&ONE, &x, &x, &ONE, &y, &ONE);
  scal(&ONE, &x, &y, &ONE);
  gemv(&TRANS_N, &ONE, &ONE, &ONEF, &x, &ONE, &x, &ONE, &ONEF, &y, &ONE);
  CHECK(dot(&ONE, &x, &ONE, &y, &ONE) == 135 && ddot(&ONE, &x, &ONE, &y, &ONE) == 135);
  CHECK(USING_BLAS == 1);
}

int main(void) {
  check_constants();
  check_roots();
  check_allocation();
  check_steps();
  check_vectors();
  check_gemv();
  check_pointer_types();
  check_repointing();
  return failures != 0;
}
