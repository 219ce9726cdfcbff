#include "kernels/classic/category2vec.h"

#include <limits>

#include "kernels/math/update_rules.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

template <class T>
struct Constants {
  static constexpr T kEps = 1e-8;
  static constexpr Decay<T> kRho = {0.995, 0.005};
  static constexpr T kAdamRate = 0.001;
  static constexpr T kBeta1 = 0.9;
  static constexpr Decay<T> kBeta2 = {0.999, 0.001};
  static constexpr T kLambda = 0.99999999;
};

template <class T>
void square(size_t n, const T* x, T* y) {
  for_each_vector<T>(n, [=](auto at) {
    const auto value = at.load(x);
    at.store(value * value, y);
  });
}

template <class T>
void adagrad(size_t n, T alpha, T g, const T* grad, T* state, T* vec) {
  for_each_vector<T>(n, [=](auto at) {
    const auto values = at.load(vec);
    const auto d = g * at.load(grad);
    const auto step = d / sqrt(adagrad_rule(at, state, d) + Constants<T>::kEps);
    at.store(scale_add(alpha, step, values), vec);
  });
}

template <class T>
void adadelta(size_t n, T g, const T* grad, T* state, T* vec) {
  using C = Constants<T>;
  for_each_vector<T>(n, [=](auto at) {
    const auto values = at.load(vec);
    const auto d = g * at.load(grad);
    at.store(values + adadelta_rule(at, state, state + n, C::kRho, C::kEps, d), vec);
  });
}

// Left alone, a power would stick at a subnormal number and slow every later step of its row.
template <class T>
LANEMATH_INLINE T next_power(T power, T beta) {
  constexpr T kLeastNormal = std::numeric_limits<T>::min();
  const T next = power * beta;
  return next < kLeastNormal && next > 0 ? 0 : next;
}

template <class T>
void adam(size_t n, T g, const T* grad, T* state, T* vec) {
  using C = Constants<T>;
  T* counters = state + 2 * n;
  const T beta1 = counters[0];
  const T beta1_power = counters[1];
  const T beta2_power = counters[2];

  const Decay<T> first = {beta1, 1 - beta1};
  const T rate = C::kAdamRate / (1 - beta1_power);
  const T unbias = 1 / (1 - beta2_power);
  for_each_vector<T>(n, [=](auto at) {
    const auto values = at.load(vec);
    const auto moments = adam_rule(at, state, state + n, first, C::kBeta2, g * at.load(grad));
    const auto step = moments.mean / sqrt(unbias * moments.mean_square + C::kEps);
    at.store(scale_add(rate, step, values), vec);
  });

  counters[0] = beta1 * C::kLambda;
  counters[1] = next_power(beta1_power, C::kBeta1);
  counters[2] = next_power(beta2_power, C::kBeta2.keep);
}

template <class T>
constexpr Category2vecKernels<T> kKernels = {.square = square<T>,

                                             .adagrad = adagrad<T>,
                                             .adadelta = adadelta<T>,
                                             .adam = adam<T>};

}  // namespace

template <>
Category2vecKernels<float> table<Category2vecKernels<float>, kLevel>(Extensions /*unused*/) {
  return kKernels<float>;
}

template <>
Category2vecKernels<double> table<Category2vecKernels<double>, kLevel>(Extensions /*unused*/) {
  return kKernels<double>;
}

}  // namespace lanemath
