// category2vec's steps against plain loops. Each call takes another row of a small table.
#include <lanemath/vecopt.h>

#include <algorithm>

#include "bench/harness/case.h"

namespace bench {
namespace {

constexpr int kRows = 8;

// prepare(trial) gives a function of (grad, state, vec). Every row's state has Adam's size.
template <class Prepare>
void race(const char* name, int n, Prepare prepare) {
  const Body body = [=](Trial& trial) {
    const auto step = prepare(trial);
    const int stride = 2 * n + 3;
    float* grad = trial.random(n);
    float* states = trial.zeros(kRows * stride, Address::odd);
    float* table = trial.random(kRows * n, Address::odd);
    for (int row = 0; row < kRows; ++row) std::fill_n(states + row * stride + 2 * n, 3, 0.9F);
    size_t row = 0;
    trial.measure([&] {
      row = (row + 3) % kRows;
      step(grad, states + row * stride, table + row * n);
    });
  };
  add({.family = "category2vec", .operation = name, .sizes = {n}}).classic(body).plain(body);
}

void add_vecopt_family() {
  for (const int n : {9, 50, 100, 300, 1000}) {
    race("lib_sgd", n, [n](Trial& trial) {
      return [n, sgd = LOOKUP(trial, lib_sgd_avx)](float* grad, float* /*state*/, float* vec) {
        sgd(n, 0.01F, grad, vec);
      };
    });
    race("lib_adagrad", n, [n](Trial& trial) {
      return [n, adagrad = LOOKUP(trial, lib_adagrad_avx)](auto... arrays) {
        adagrad(n, 0.01F, 0.5F, arrays...);
      };
    });
    race("lib_adadelta", n, [n](Trial& trial) {
      return [n, adadelta = LOOKUP(trial, lib_adadelta_avx)](auto... arrays) {
        adadelta(n, 0.5F, arrays...);
      };
    });
    race("lib_adam", n, [n](Trial& trial) {
      return [n, adam = LOOKUP(trial, lib_adam_avx)](auto... arrays) { adam(n, 0.5F, arrays...); };
    });
  }
}

const Registration vecopt_registration(add_vecopt_family);

}  // namespace
}  // namespace bench
