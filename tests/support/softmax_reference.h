#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace lanemath::test {

// Softmax of one group, or its logarithm, in long double so that it can judge doubles too.
template <class T>
std::vector<long double> exact_softmax(const std::vector<T>& x, bool logarithm = false) {
  long double largest = -HUGE_VALL;
  for (const T value : x) {
    largest = std::max<long double>(largest, value);
  }
  std::vector<long double> result(x.size());
  long double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    // Double's exp is much the faster. The second factor restores what its argument lost.
    const long double shifted = x[i] - largest;
    const auto rounded = static_cast<double>(shifted);
    const long double term =
        std::exp(rounded) * (std::isinf(rounded) ? 1 : 1 + (shifted - rounded));
    sum += term;
    result[i] = logarithm ? shifted : term;
  }
  const long double log_of_sum = std::log(sum);
  for (long double& value : result) {
    value = logarithm ? value - log_of_sum : value / sum;
  }
  return result;
}

}  // namespace lanemath::test
