// CpuMath's SDCA and Adadelta updates against plain loops.
#include <lanemath/cpumath.h>

#include "bench/harness/case.h"

namespace bench {
namespace {

// Half of the weights are shrunk to zero, and the steps are too small to change which.
constexpr float kThreshold = 0.5F;
constexpr float kTinyStep = 1e-12F;

// n increasing indices, one in each stretch of `spacing`.
int* spread_indices(Trial& trial, int n, int spacing) {
  int* indices = trial.random<int>(n, Address::odd, 0, spacing - 1);
  for (int i = 0; i < n; ++i) indices[i] += i * spacing;
  return indices;
}

void sdca(int n) {
  const Body body = [=](Trial& trial) {
    const auto update = LOOKUP(trial, SdcaL1UpdateU);
    const float* x = trial.random(n, Address::odd);
    float* v = trial.random(n, Address::odd);
    float* w = trial.zeros(n, Address::odd);
    trial.measure([=] { update(kTinyStep, x, kThreshold, v, w, n); });
  };
  add({.family = "cpumath-optimizer",
       .operation = "SdcaL1UpdateU",
       .sizes = {n},
       .demands = {reading(8.0 * n), {"store-l1", 8.0 * n}}})
      .classic(body)
      .plain(body);
}

void sdca_sparse(int n) {
  constexpr int kSpacing = 10;
  const Body body = [=](Trial& trial) {
    const auto update = LOOKUP(trial, SdcaL1UpdateSU);
    const float* x = trial.random(n, Address::odd);
    const int* indices = spread_indices(trial, n, kSpacing);
    float* v = trial.random(n * kSpacing, Address::odd);
    float* w = trial.zeros(n * kSpacing, Address::odd);
    trial.measure([=] { update(kTinyStep, x, indices, kThreshold, v, w, n); });
  };
  add({.family = "cpumath-optimizer", .operation = "SdcaL1UpdateSU", .sizes = {n}})
      .classic(body)
      .plain(body);
}

// In both of these, sizes are rows x the entries of each.
void adadelta_csr(int rows, int entries) {
  constexpr int kColumns = 1000;
  const Body body = [=](Trial& trial) {
    const auto update = LOOKUP(trial, AddXYTranGradRU);
    const int n = rows * entries;
    int* starts = trial.zeros<int>(rows + 1);
    for (int r = 0; r <= rows; ++r) starts[r] = r * entries;
    const int* columns = trial.random<int>(n, Address::odd, 0, kColumns - 1);
    const float* x = trial.random(rows);
    const float* y = trial.random(kColumns);
    float* w = trial.random(n, Address::odd);
    float* g2 = trial.zeros(n, Address::odd);
    float* u2 = trial.zeros(n, Address::odd);
    trial.measure([=] { update(x, y, starts, columns, w, g2, u2, 0.95F, 1e-6F, rows); });
  };
  add({.family = "cpumath-optimizer", .operation = "AddXYTranGradRU", .sizes = {rows, entries}})
      .classic(body)
      .plain(body);
}

void adadelta_partial(int rows, int entries, int columns) {
  const Body body = [=](Trial& trial) {
    const auto update = LOOKUP(trial, AddXYTranGradPA);
    const int* slots = spread_indices(trial, entries, columns / entries);
    const float* x = trial.random(rows);
    const float* y = trial.random(columns);
    float* w = trial.random(rows * columns);
    float* g2 = trial.zeros(rows * columns);
    float* u2 = trial.zeros(rows * columns);
    trial.measure(
        [=] { update(x, slots, y, 0, 0, entries, w, g2, u2, 0.95F, 1e-6F, rows, columns); });
  };
  add({.family = "cpumath-optimizer", .operation = "AddXYTranGradPA", .sizes = {rows, entries}})
      .classic(body)
      .plain(body);
}

void add_update_family() {
  for (const int n : {9, 16, 31, 100, 1000, 2048}) sdca(n);
  for (const int n : {9, 14, 40, 190, 1000}) sdca_sparse(n);
  adadelta_csr(1, 9);
  adadelta_csr(3, 3);
  adadelta_csr(200, 1);
  adadelta_csr(100, 9);
  adadelta_csr(100, 70);
  adadelta_partial(4, 9, 100);
  adadelta_partial(100, 40, 1024);
}

const Registration update_registration(add_update_family);

}  // namespace
}  // namespace bench
