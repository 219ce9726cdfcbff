// The sparse and CSR exports against plain loops.
#include <lanemath/cpumath.h>

#include <algorithm>
#include <numeric>

#include "bench/harness/case.h"

namespace bench {
namespace {

constexpr int kFeatures = 4096;

// Rows of rising indices among kFeatures, as a trainer's examples have.
struct Rows {
  int* starts;
  int* idx;
  float* vals;
};

Rows make_rows(Trial& trial, int rows, int entries) {
  const size_t total = static_cast<size_t>(rows) * entries;
  const Rows made{trial.zeros<int>(rows + 1), trial.zeros<int>(total, Address::odd),
                  trial.random(total, Address::odd)};
  std::vector<int> features(kFeatures);
  std::iota(features.begin(), features.end(), 0);
  std::minstd_rand generator(entries);
  for (int r = 0; r < rows; ++r) {
    std::ranges::sample(features, made.idx + made.starts[r], entries, generator);
    made.starts[r + 1] = made.starts[r] + entries;
  }
  return made;
}

// Times `rows` calls on different examples, so that none waits for the updates of the one before.
// prepare(trial) returns the function to call with (vals, idx, a dense vector).
template <class Prepare>
void add_vector_case(const char* operation, int rows, int n, Prepare prepare) {
  const Body body = [=](Trial& trial) {
    const auto call = prepare(trial);
    const Rows examples = make_rows(trial, rows, n);
    float* dense = trial.random(2UL * kFeatures, Address::odd);
    trial.measure([=] {
      for (int at = 0; at < rows * n; at += n) call(examples.vals + at, examples.idx + at, dense);
    });
  };
  add({.family = "sparse", .operation = operation, .sizes = {rows, n}}).classic(body).plain(body);
}

void add_sparse_vector_cases(int rows, int n) {
  add_vector_case("DotSU", rows, n, [=](Trial& trial) {
    return [=, f = LOOKUP(trial, DotSU)](auto vals, auto idx, auto x) { f(x, vals, idx, n); };
  });
  add_vector_case("AddScaleSU", rows, n, [=](Trial& trial) {
    return [=, f = LOOKUP(trial, AddScaleSU)](auto... arrays) { f(0.5F, arrays..., n); };
  });
  add_vector_case("AddSU", rows, n, [=](Trial& trial) {
    return [=, f = LOOKUP(trial, AddSU)](auto... arrays) { f(arrays..., n); };
  });
  add_vector_case("MulElementWiseSU", rows, n, [=](Trial& trial) {
    const float* x = trial.random(2UL * kFeatures);
    return [=, f = LOOKUP(trial, MulElementWiseSU)](auto, auto idx, auto dst) {
      f(x, x + kFeatures, idx, dst, n);
    };
  });
  add_vector_case("ZeroItemsU", rows, n, [=](Trial& trial) {
    return
        [=, f = LOOKUP(trial, ZeroItemsU)](auto, auto idx, auto dst) { f(dst, kFeatures, idx, n); };
  });
  add_vector_case("ZeroMatrixItemsCore", rows, n, [=](Trial& trial) {
    return [=, f = LOOKUP(trial, ZeroMatrixItemsCore)](auto, auto idx, auto dst) {
      f(dst, 2 * kFeatures, 50, 56, idx, n);
    };
  });
}

// run(trial, matrix, a value for each row, a value for each column)
template <class Run>
void add_csr_case(const char* operation, int rows, int n, Run run) {
  const Body body = [=](Trial& trial) {
    const Rows matrix = make_rows(trial, rows, n);
    float* by_row = trial.random(rows);
    run(trial, matrix, by_row, trial.random(kFeatures));
  };
  add({.family = "csr", .operation = operation, .sizes = {rows, n}, .flops = 2.0 * rows * n})
      .classic(body)
      .plain(body);
}

void add_csr_cases(int rows, int n) {
  add_csr_case("MatMulRU", rows, n, [=](Trial& trial, Rows m, float* by_row, float* by_column) {
    const auto f = LOOKUP(trial, MatMulRU);
    trial.measure([=] { f(false, m.starts, m.idx, m.vals, by_column, by_row, rows); });
  });
  add_csr_case("MatMulTranRU", rows, n, [=](Trial& trial, Rows m, float* by_row, float* by_column) {
    const auto f = LOOKUP(trial, MatMulTranRU);
    trial.measure([=] { f(true, m.starts, m.idx, m.vals, by_row, by_column, kFeatures, rows); });
  });
  add_csr_case("AddXYTranRU", rows, n, [=](Trial& trial, Rows m, float* by_row, float* by_column) {
    const auto f = LOOKUP(trial, AddXYTranRU);
    trial.measure([=] { f(0.5F, by_row, by_column, m.starts, m.idx, m.vals, rows, 0.25F); });
  });
}

void add_sparse_family() {
  for (const int n : {9, 14, 39, 190, 1000}) {
    add_sparse_vector_cases(8, n);
    add_csr_cases(200, n);
  }
}

const Registration sparse_registration(add_sparse_family);

}  // namespace
}  // namespace bench
