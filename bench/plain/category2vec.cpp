#include <lanemath/vecopt.h>

// NOLINTBEGIN(readability-non-const-parameter): the prototypes are the original's.
void lib_sgd_avx(int n, float alpha, float* grad, float* vec) {
  for (int i = 0; i < n; ++i) vec[i] += alpha * grad[i];
}

void lib_adagrad_avx(int n, float alpha, float g, float* grad, float* state, float* vec) {
  for (int i = 0; i < n; ++i) {
    const float d = g * grad[i];
    state[i] += d * d;
    vec[i] += alpha * d / sqrtf(1e-8F + state[i]);
  }
}

void lib_adadelta_avx(int n, float g, float* grad, float* state, float* vec) {
  for (int i = 0; i < n; ++i) {
    const float d = g * grad[i];
    state[i] = 0.995F * state[i] + 0.005F * d * d;
    const float step = d * sqrtf((1e-8F + state[n + i]) / (1e-8F + state[i]));
    state[n + i] = 0.995F * state[n + i] + 0.005F * step * step;
    vec[i] += step;
  }
}

void lib_adam_avx(int n, float g, float* grad, float* state, float* vec) {
  float* counters = state + 2 * n;
  const float beta1 = counters[0];
  const float rate = 0.001F / (1 - counters[1]);
  const float unbias = 1 / (1 - counters[2]);
  for (int i = 0; i < n; ++i) {
    const float d = g * grad[i];
    state[i] = beta1 * state[i] + (1 - beta1) * d;
    state[n + i] = 0.999F * state[n + i] + 0.001F * d * d;
    vec[i] += rate * state[i] / sqrtf(1e-8F + unbias * state[n + i]);
  }
  counters[1] *= 0.9F;
  counters[2] *= 0.999F;
}
// NOLINTEND(readability-non-const-parameter)
