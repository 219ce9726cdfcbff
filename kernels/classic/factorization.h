// A field-aware factorization machine. <lanemath/cpumath.h> has the formulas.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// Entry i belongs to field[i] and gives feature[i] the value value[i].
struct Example {
  const int* field;
  const int* feature;
  const float* value;
  size_t entries;
};

// The weights of a machine, or Adagrad's sums for them.
struct MachineWeights {
  float* linear;  // [features]
  float* latent;  // [features][fields][dim]
};

struct Machine {
  size_t fields;
  size_t dim;  // a multiple of 4
  MachineWeights weights;
};

// One example's Adagrad step.
struct MachineStep {
  MachineWeights squares;
  float l2_linear;
  float l2_latent;
  float rate;
  float weight;  // of the example
  float slope;   // of the loss, at the response
};

// `sums` is [fields][fields][dim].
struct FactorizationKernels {
  // Fills in the sums, and gives the response.
  float (*respond)(const Machine& machine, const Example& example, float* sums);
  void (*train)(const Machine& machine, const Example& example, const float* sums,
                const MachineStep& step);
};

}  // namespace lanemath
