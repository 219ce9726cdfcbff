// Double-precision values that carry how far a float computation may stray from them, so that a
// reference derives its own tolerances from its operands.
#pragma once

#include <lanemath/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "tests/support/catch.h"

namespace lanemath::test {

inline constexpr double kRounding = 0x1p-24;

struct Estimate {
  double value = 0;
  double error = 0;
};

using Estimates = std::vector<Estimate>;

inline Estimates exactly(std::span<const float> values) {
  Estimates estimates;
  for (const float value : values) {
    estimates.push_back({value});
  }
  return estimates;
}

inline Estimate rounded(double value, double error) {
  return {value, error + kRounding * std::abs(value)};
}

inline Estimate operator+(Estimate a, Estimate b) {
  return rounded(a.value + b.value, a.error + b.error);
}

inline Estimate operator*(Estimate a, Estimate b) {
  return rounded(a.value * b.value,
                 std::abs(a.value) * b.error + std::abs(b.value) * a.error + a.error * b.error);
}

inline Estimate sigmoid(Estimate z) {
  const auto of = [](double value) { return 1 / (1 + std::exp(-value)); };
  const double steepest = of(-std::max(std::abs(z.value) - z.error, 0.0));
  return {of(z.value), steepest * (1 - steepest) * z.error + 2 * kRounding};
}

inline Estimate tanh(Estimate z) {
  const double steepest = std::tanh(std::max(std::abs(z.value) - z.error, 0.0));
  return {std::tanh(z.value), (1 - steepest * steepest) * z.error + 4 * kRounding};
}

// gate * a + (1 - gate) * b, however it is arranged.
inline Estimate blend(Estimate gate, Estimate a, Estimate b) {
  return {gate.value * a.value + (1 - gate.value) * b.value,
          gate.value * a.error + (1 - gate.value) * b.error +
              gate.error * std::abs(a.value - b.value) +
              kRounding * (std::abs(a.value) + std::abs(b.value))};
}

// The weights of a linear map, [outputs][inputs].
class ReferenceMatrix {
 public:
  ReferenceMatrix(std::span<const float> weights, std::size_t inputs,
                  lanemath_precision precision = LANEMATH_PRECISION_F32)
      : precision_(precision) {
    for (std::size_t first = 0; first < weights.size(); first += inputs) {
      rows_.push_back(quantised(exactly(weights.subspan(first, inputs))));
    }
  }

  // The terms' errors are independent, so it is their squares that add up.
  [[nodiscard]] Estimates times(const Estimates& inputs) const {
    const Estimates x = quantised(inputs);
    Estimates outputs;
    for (const Estimates& row : rows_) {
      double sum = 0;
      double magnitude = 0;
      double squared_error = 0;
      for (std::size_t i = 0; i < x.size(); ++i) {
        const Estimate term = row[i] * x[i];
        sum += term.value;
        magnitude += std::abs(term.value);
        squared_error += term.error * term.error;
      }
      outputs.push_back({sum, std::sqrt(squared_error) + kRounding * magnitude});
    }
    return outputs;
  }

 private:
  // Adds half a step of the precision to each error.
  [[nodiscard]] Estimates quantised(Estimates row) const {
    double largest = 0;
    for (const Estimate& element : row) {
      largest = std::max(largest, std::abs(element.value));
    }
    for (Estimate& element : row) {
      element.error += precision_ == LANEMATH_PRECISION_INT8   ? largest / 127 / 2
                       : precision_ == LANEMATH_PRECISION_BF16 ? std::abs(element.value) * 0x1p-8
                                                               : 0;
    }
    return row;
  }

  lanemath_precision precision_;
  std::vector<Estimates> rows_;
};

// An error that is a root of summed squares is no strict bound, but this multiple of it is more
// than five standard deviations.
inline constexpr double kErrorMargin = 3;

// Fails the test at the first element that is off.
inline void require_within(const std::vector<float>& got, const Estimates& want) {
  REQUIRE(got.size() == want.size());
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (!(std::abs(got[i] - want[i].value) <= kErrorMargin * want[i].error)) {
      FAIL("element " << i << " is " << got[i] << ", off by " << got[i] - want[i].value << " from "
                      << want[i].value << "; allowed " << kErrorMargin * want[i].error);
    }
  }
}

}  // namespace lanemath::test
