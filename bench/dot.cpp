// lanemath_dot: matrix products against OpenBLAS, and what BLAS cannot do against NumPy.
#include <lanemath/tensor.h>

#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include "bench/harness/case.h"
#include "bench/harness/cblas.h"

namespace bench {
namespace {

using Shape = std::vector<int64_t>;

struct Problem {
  int m;
  int n;
  int k;
  bool a_is_transposed = false;
  bool b_is_transposed = false;
};

template <class T>
void matrices(const std::string& family, Problem p, int threads = 1) {
  constexpr bool kIsFloat = std::is_same_v<T, float>;
  const double flops = 2.0 * p.m * p.n * p.k;
  const auto operands = [=](Trial& trial) {
    return std::array{trial.random<T>(static_cast<size_t>(p.m) * p.k),
                      trial.random<T>(static_cast<size_t>(p.k) * p.n),
                      trial.zeros<T>(static_cast<size_t>(p.m) * p.n)};
  };
  add({.family = family,
       .operation = std::string(kIsFloat ? "f32-" : "f64-") + (p.a_is_transposed ? 't' : 'n') +
                    (p.b_is_transposed ? 't' : 'n'),
       .sizes = {p.m, p.n, p.k},
       .threads = threads,
       .flops = flops,
       .demands = {{"fma-f32", flops * sizeof(T) / sizeof(float)}}})
      .lanemath([=](Trial& trial) {
        const auto dot = LOOKUP(trial, lanemath_dot);
        const auto data = operands(trial);
        const lanemath_dtype type = kIsFloat ? LANEMATH_FLOAT32 : LANEMATH_FLOAT64;
        const Shape shapes[] = {{p.m, p.k}, {p.k, p.n}, {p.m, p.n}};
        const Shape turned[] = {{1, p.m}, {1, p.k}};
        const lanemath_tensor a{data[0], type, 2, shapes[0].data(),
                                p.a_is_transposed ? turned[0].data() : nullptr};
        const lanemath_tensor b{data[1], type, 2, shapes[1].data(),
                                p.b_is_transposed ? turned[1].data() : nullptr};
        const lanemath_tensor c{data[2], type, 2, shapes[2].data(), nullptr};
        trial.measure([&] { dot(&a, &b, &c); });
      })
      .openblas([=](Trial& trial) {
        const auto gemm = trial.find<CblasGemm<T>>(kIsFloat ? "cblas_sgemm" : "cblas_dgemm");
        const auto data = operands(trial);
        trial.measure([=] {
          gemm(kRowMajor, p.a_is_transposed ? kTranspose : kNoTranspose,
               p.b_is_transposed ? kTranspose : kNoTranspose, p.m, p.n, p.k, 1, data[0],
               p.a_is_transposed ? p.m : p.k, data[1], p.b_is_transposed ? p.k : p.n, 0, data[2],
               p.n);
        });
      });
}

void both_types(const std::string& family, Problem problem, int threads = 1) {
  matrices<float>(family, problem, threads);
  matrices<double>(family, problem, threads);
}

// [batch][m][k] by [batch][k][n], or two matrices if the batch is 1. `name` is NumPy's for T.
template <class T>
void tensors(const char* name, lanemath_dtype type, int64_t batch, Problem p) {
  add({.family = "dot-numpy",
       .operation = name,
       .sizes = {batch, p.m, p.n, p.k},
       .flops = 2.0 * static_cast<double>(batch * batch) * p.m * p.n * p.k})
      .lanemath([=](Trial& trial) {
        const auto dot = LOOKUP(trial, lanemath_dot);
        const auto tensor = [&](const Shape& shape, int64_t size) {
          return lanemath_tensor{trial.random<T>(size, Address::aligned, -100, 100), type,
                                 static_cast<int32_t>(shape.size()), shape.data(), nullptr};
        };
        const Shape shapes[] = {batch == 1 ? Shape{p.m, p.k} : Shape{batch, p.m, p.k},
                                batch == 1 ? Shape{p.k, p.n} : Shape{batch, p.k, p.n},
                                batch == 1 ? Shape{p.m, p.n} : Shape{batch, p.m, batch, p.n}};
        const lanemath_tensor a = tensor(shapes[0], batch * p.m * p.k);
        const lanemath_tensor b = tensor(shapes[1], batch * p.k * p.n);
        const lanemath_tensor c = tensor(shapes[2], batch * p.m * batch * p.n);
        trial.measure([&] { dot(&a, &b, &c); });
      })
      .python("dot", "numpy");
}

void add_dot_family() {
  for (const int n : {8, 13, 16, 24, 32, 50, 64}) {
    both_types("dot-small", {n, n, n});
    both_types("dot-small", {n, n, n, false, true});
    both_types("dot-small", {n, n, n, true, false});
  }
  for (const int n : {100, 128, 256, 333, 512, 1000, 1024, 2048}) {
    both_types("dot-large", {n, n, n});
  }
  for (const int n : {333, 1000}) {
    both_types("dot-large", {n, n, n, false, true});
    both_types("dot-large", {n, n, n, true, false});
  }
  for (const int n : {128, 512, 1024}) {
    both_types("dot-large", {n, n, n}, 2);
  }
  for (const Problem problem : {Problem{1, 1024, 1024},
                                {1024, 1, 1024},
                                {4, 1000, 1000},
                                {4, 1000, 1000, false, true},
                                {1000, 5, 1000},
                                {1000, 5, 1000, true, false},
                                {1000, 1000, 4},
                                {32, 1024, 1024},
                                {10000, 16, 16},
                                {16, 16, 10000}}) {
    both_types("dot-skinny", problem);
  }
  tensors<int8_t>("int8", LANEMATH_INT8, 1, {256, 256, 256});
  tensors<int16_t>("int16", LANEMATH_INT16, 1, {256, 256, 256});
  tensors<int32_t>("int32", LANEMATH_INT32, 1, {256, 256, 256});
  tensors<float>("float32", LANEMATH_FLOAT32, 16, {16, 16, 256});
  tensors<float>("float32", LANEMATH_FLOAT32, 7, {37, 41, 100});
}

const Registration dot_registration(add_dot_family);

}  // namespace
}  // namespace bench
