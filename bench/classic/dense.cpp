// The dense CpuMath exports against BLAS.
#include <lanemath/cpumath.h>

#include "bench/harness/case.h"
#include "bench/harness/cblas.h"

namespace bench {
namespace {

// x is at an odd address, and y is `skew` floats further from its cache line's start.
struct Vectors {
  Vectors(Trial& trial, int n, int skew)
      : x(trial.random(n, Address::odd)), y(trial.random(n + skew, Address::odd) + skew) {}

  const float* x;
  float* y;
};

void add_vector_cases(int n, int skew) {
  const std::string suffix = skew == 0 ? "" : " skewed";
  add({.family = "dense",
       .operation = "DotU" + suffix,
       .sizes = {n},
       .flops = 2.0 * n,
       .demands = {reading(8.0 * n)}})
      .classic([=](Trial& trial) {
        const auto dot = LOOKUP(trial, DotU);
        trial.measure([=, v = Vectors(trial, n, skew)] { dot(v.x, v.y, n); });
      })
      .blas([=](Trial& trial) {
        const auto sdot = LOOKUP(trial, cblas_sdot);
        trial.measure([=, v = Vectors(trial, n, skew)] { sdot(n, v.x, 1, v.y, 1); });
      });

  add({.family = "dense",
       .operation = "AddScaleU" + suffix,
       .sizes = {n},
       .flops = 2.0 * n,
       .demands = {reading(8.0 * n), {"store-l1", 4.0 * n}}})
      .classic([=](Trial& trial) {
        const auto add_scaled = LOOKUP(trial, AddScaleU);
        trial.measure([=, v = Vectors(trial, n, skew)] { add_scaled(0.5F, v.x, v.y, n); });
      })
      .blas([=](Trial& trial) {
        const auto saxpy = LOOKUP(trial, cblas_saxpy);
        trial.measure([=, v = Vectors(trial, n, skew)] { saxpy(n, 0.5F, v.x, 1, v.y, 1); });
      });
}

struct MatrixShape {
  int rows;
  int cols;
  Address address = Address::aligned;
};

// A matrix, with a vector as long as its columns and one as long as its rows.
struct Matrix {
  Matrix(Trial& trial, MatrixShape shape)
      : a(trial.random(static_cast<size_t>(shape.rows) * shape.cols, shape.address)),
        down(trial.random(shape.rows, shape.address)),
        across(trial.random(shape.cols, shape.address)) {}

  float* a;
  float* down;
  float* across;
};

Race& add_matrix_case(const std::string& operation, MatrixShape shape) {
  const double elements = static_cast<double>(shape.rows) * shape.cols;
  return add({.family = "dense",
              .operation = operation + (shape.address == Address::odd ? " odd" : ""),
              .sizes = {shape.rows, shape.cols},
              .flops = 2 * elements,
              .demands = {reading(4 * elements)}});
}

void add_matrix_cases(MatrixShape shape) {
  const int rows = shape.rows;
  const int cols = shape.cols;
  add_matrix_case("MatMulA", shape)
      .classic([=](Trial& trial) {
        const auto multiply = LOOKUP(trial, MatMulA);
        const Matrix m(trial, shape);
        trial.measure([=] { multiply(false, m.a, m.across, m.down, rows, cols); });
      })
      .blas([=](Trial& trial) {
        const auto sgemv = LOOKUP(trial, cblas_sgemv);
        const Matrix m(trial, shape);
        trial.measure([=] {
          sgemv(kRowMajor, kNoTranspose, rows, cols, 1, m.a, cols, m.across, 1, 0, m.down, 1);
        });
      });

  add_matrix_case("MatMulTranA", shape)
      .classic([=](Trial& trial) {
        const auto multiply = LOOKUP(trial, MatMulTranA);
        const Matrix m(trial, shape);
        trial.measure([=] { multiply(false, m.a, m.down, m.across, cols, rows); });
      })
      .blas([=](Trial& trial) {
        const auto sgemv = LOOKUP(trial, cblas_sgemv);
        const Matrix m(trial, shape);
        trial.measure([=] {
          sgemv(kRowMajor, kTranspose, rows, cols, 1, m.a, cols, m.down, 1, 0, m.across, 1);
        });
      });

  add_matrix_case("AddXYTranA", shape)
      .classic([=](Trial& trial) {
        const auto add_outer = LOOKUP(trial, AddXYTranA);
        const Matrix m(trial, shape);
        trial.measure([=] { add_outer(0.5F, m.down, m.across, m.a, rows, cols, 0); });
      })
      .blas([=](Trial& trial) {
        const auto sger = LOOKUP(trial, cblas_sger);
        const Matrix m(trial, shape);
        trial.measure(
            [=] { sger(kRowMajor, rows, cols, 0.5F, m.down, 1, m.across, 1, m.a, cols); });
      });
}

void add_dense_family() {
  for (const int n : {12, 37, 100, 300, 1000, 4096, 65536, 1 << 20}) add_vector_cases(n, 0);
  for (const int n : {1000, 65536}) add_vector_cases(n, 6);

  constexpr Address kOdd = Address::odd;
  for (const MatrixShape shape : {MatrixShape{12, 20},
                                  {12, 128},
                                  {64, 64},
                                  {1000, 8},
                                  {100, 300},
                                  {128, 784},
                                  {256, 256},
                                  {768, 200},
                                  {1024, 1024},
                                  {36, 52, kOdd},
                                  {64, 128, kOdd},
                                  {300, 200, kOdd},
                                  {256, 512, kOdd},
                                  {1000, 1000, kOdd}}) {
    add_matrix_cases(shape);
  }
}

const Registration dense_registration(add_dense_family);

}  // namespace
}  // namespace bench
