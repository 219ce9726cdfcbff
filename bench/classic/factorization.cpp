// The factorization machine against plain loops. Sizes are fields x latent size x entries.
#include <lanemath/cpumath.h>

#include "bench/harness/case.h"

namespace bench {
namespace {

// An example whose entries are spread evenly over the fields, and the weights that it meets.
struct Operands {
  Operands(Trial& trial, int fields, int dim, int n)
      : field(trial.zeros<int>(n)),
        feature(trial.zeros<int>(n)),
        value(trial.random(n)),
        linear(trial.random(n)),
        latent(trial.random(n * fields * dim)),
        sums(trial.random(fields * fields * dim)) {
    for (int i = 0; i < n; ++i) {
      field[i] = i * fields / n;
      feature[i] = i;
    }
  }

  int* field;
  int* feature;
  float* value;
  float* linear;
  float* latent;
  float* sums;
};

void race(int fields, int dim, int n) {
  const Body respond = [=](Trial& trial) {
    const auto calculate = LOOKUP(trial, CalculateIntermediateVariablesNative);
    const Operands in(trial, fields, dim, n);
    float* response = trial.zeros(1);
    trial.measure([=] {
      calculate(fields, dim, n, in.field, in.feature, in.value, in.linear, in.latent, in.sums,
                response);
    });
  };
  const Body train = [=](Trial& trial) {
    const auto update = LOOKUP(trial, CalculateGradientAndUpdateNative);
    const Operands in(trial, fields, dim, n);
    float* linear_g2 = trial.random(n, Address::aligned, 1, 2);
    float* latent_g2 = trial.random(n * fields * dim, Address::aligned, 1, 2);
    trial.measure([=] {
      update(1e-4F, 1e-4F, 1e-3F, fields, dim, 1, n, in.field, in.feature, in.value, in.sums, 0.5F,
             in.linear, in.latent, linear_g2, latent_g2);
    });
  };
  add({.family = "factorization", .operation = "respond", .sizes = {fields, dim, n}})
      .classic(respond)
      .plain(respond);
  add({.family = "factorization", .operation = "train", .sizes = {fields, dim, n}})
      .classic(train)
      .plain(train);
}

void add_factorization_family() {
  race(1, 20, 9);
  race(3, 20, 30);
  race(10, 8, 10);
  race(39, 4, 39);
}

const Registration factorization_registration(add_factorization_family);

}  // namespace
}  // namespace bench
