#include <lanemath/vecopt.h>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

constexpr double kAlpha = -0.25;
constexpr double kStepScale = 0.75;
constexpr double kStepEps = 1e-8;

template <class T>
using Step = void (*)(int n, T g, T* grad, T* state, T* vec);

// Updates the state and a row of n values, for the scaled gradient d.
using Reference = void (*)(int n, const double* d, double* state, double* vec);

void sgd(int n, const double* d, double* /*state*/, double* vec) {
  for (int i = 0; i < n; ++i) {
    vec[i] += d[i];
  }
}

void adagrad(int n, const double* d, double* sum, double* vec) {
  for (int i = 0; i < n; ++i) {
    sum[i] += d[i] * d[i];
    vec[i] += kAlpha * d[i] / std::sqrt(kStepEps + sum[i]);
  }
}

void adadelta(int n, const double* d, double* state, double* vec) {
  for (int i = 0; i < n; ++i) {
    state[i] = 0.995 * state[i] + 0.005 * d[i] * d[i];
    const double step = d[i] * std::sqrt(kStepEps + state[n + i]) / std::sqrt(kStepEps + state[i]);
    state[n + i] = 0.995 * state[n + i] + 0.005 * step * step;
    vec[i] += step;
  }
}

void adam(int n, const double* d, double* state, double* vec) {
  double& b = state[2 * n];
  double& p1 = state[2 * n + 1];
  double& p2 = state[2 * n + 2];
  for (int i = 0; i < n; ++i) {
    state[i] = b * state[i] + (1 - b) * d[i];
    state[n + i] = 0.999 * state[n + i] + 0.001 * d[i] * d[i];
    vec[i] += 0.001 * (state[i] / (1 - p1)) / std::sqrt(kStepEps + state[n + i] / (1 - p2));
  }
  b *= 0.99999999;
  p1 *= 0.9;
  p2 *= 0.999;
}

// Takes two steps from zeros. The gradient is positive, so that every result is good to a few ulps.
template <class T>
void check(Step<T> step, Reference reference, int arrays, const std::vector<T>& counters = {}) {
  const Tolerance tolerance = {0, 8 * std::numeric_limits<T>::epsilon()};
  const auto placements = every_placement();
  Random random(1);
  for (const int n : every_length()) {
    CAPTURE(n, arrays, sizeof(T));
    const auto placement = [&](int k) { return placements[(n + k) % placements.size()]; };
    std::vector<T> start(arrays * n);
    start.insert(start.end(), counters.begin(), counters.end());
    const GuardedArray state(start, n % 2 == 0 ? kAtEnd : placement(1));
    const GuardedArray vec(std::vector<T>(n), n % 2 == 0 ? placement(2) : kAtEnd);
    std::vector<double> want_vec(n);
    for (const double size : {1e-4, 1.0}) {
      const auto values = random.values<T>(n, 0, size);
      const GuardedArray grad(values);
      std::vector<double> d(n);
      std::transform(values.begin(), values.end(), d.begin(), [](T x) { return kStepScale * x; });
      std::vector<double> want_state(state.data(), state.data() + state.size());
      reference(n, d.data(), want_state.data(), want_vec.data());

      step(n, kStepScale, grad.data(), state.data(), vec.data());
      step(-8, kStepScale, grad.data(), state.data(), vec.data());
      require_close(state, want_state, tolerance);
      require_close(vec, want_vec, tolerance);
      REQUIRE(grad.values() == values);
    }
  }
}

template <auto step, class T>
void as_sgd(int n, T g, T* grad, T* /*state*/, T* vec) {
  step(n, g, grad, vec);
}

template <auto step, class T>
void as_adagrad(int n, T g, T* grad, T* state, T* vec) {
  step(n, kAlpha, g, grad, state, vec);
}

template <class T>
void check_square(void (*square)(int, T*, T*)) {
  Random random(2);
  for (const int n : every_length()) {
    auto values = random.values<T>(n);
    const GuardedArray x(values);
    const GuardedArray y(std::vector<T>(n), {false, static_cast<std::size_t>(n % 16)});
    for (T& value : values) {
      value *= value;
    }
    square(n, x.data(), y.data());
    square(n, x.data(), x.data());
    square(-8, x.data(), x.data());
    REQUIRE((y.values() == values && x.values() == values));
  }
}

}  // namespace

TEST_CASE("lib_xsq squares, in place too", "[category2vec]") {
  check_square(lib_xsq_seq);
  check_square(lib_xsq_avx);
  check_square(lib_xsq_f64);
}

TEST_CASE("lib_sgd matches the reference", "[category2vec]") {
  check<float>(as_sgd<lib_sgd_avx>, sgd, 0);
  check<double>(as_sgd<lib_sgd_f64>, sgd, 0);
}

TEST_CASE("lib_adagrad matches the reference", "[category2vec]") {
  check<float>(as_adagrad<lib_adagrad_seq>, adagrad, 1);
  check<float>(as_adagrad<lib_adagrad_avx>, adagrad, 1);
  check<float>(as_adagrad<lib_adagrad_avx_nostack>, adagrad, 1);
  check<double>(as_adagrad<lib_adagrad_f64>, adagrad, 1);
}

TEST_CASE("lib_adadelta matches the reference", "[category2vec]") {
  check(lib_adadelta_seq, adadelta, 2);
  check(lib_adadelta_avx, adadelta, 2);
  check(lib_adadelta_f64, adadelta, 2);
}

TEST_CASE("lib_adam matches the reference, and reads its counters from the state",
          "[category2vec]") {
  check(lib_adam_seq, adam, 2, {0.9F, 0.9F, 0.999F});
  check(lib_adam_avx, adam, 2, {0.7F, 0.5F, 0.25F});
  check(lib_adam_f64, adam, 2, {0.9, 0.9, 0.999});
}

TEST_CASE("lib_adam's powers end as 0, not as subnormal numbers", "[category2vec]") {
  float counters[] = {0.9F, 0.9F, 0.999F};
  for (int step = 0; step < 1000; ++step) {
    lib_adam(0, 1, nullptr, counters, nullptr);
  }
  REQUIRE(counters[0] == 0.9F);
  REQUIRE(counters[1] == 0);
  REQUIRE(is_close(counters[2], std::pow(0.999, 1001), {0, 1e-4}));
}
