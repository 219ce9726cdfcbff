#include "dispatch/layers/narrowing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "dispatch/runtime/memory.h"

namespace lanemath {
namespace {

// No level has wider strips.
std::array<float, kLineFloats> largest_of_each(StripView strip, std::size_t inputs) {
  std::array<float, kLineFloats> largest{};
  for (std::size_t i = 0; i < inputs; ++i) {
    for (std::size_t j = 0; j < strip.outputs; ++j) {
      largest[j] = std::max(largest[j], std::abs(strip.weights[i * strip.stride + j]));
    }
  }
  return largest;
}

}  // namespace

void InputScales::include(StripView strip) {
  constexpr float kLeastDivisor = 0x1p-100F;  // int8 rounds an output with less to 0
  auto largest = largest_of_each(strip, shares_.size());
  for (float& divisor : largest) {
    divisor = divisor < kLeastDivisor ? INFINITY : divisor;
  }
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    float share = shares_[i];
    for (std::size_t j = 0; j < strip.outputs; ++j) {
      share = std::max(share, std::abs(strip.weights[i * strip.stride + j]) / largest[j]);
    }
    shares_[i] = share;
  }
}

std::vector<float> InputScales::scales() const {
  constexpr float kLeastShare = 0x1p-100F;  // with less, a scaled input could be a denormal
  std::vector<float> scales(shares_.size());
  std::ranges::transform(shares_, scales.begin(), [](float share) {
    if (share < kLeastShare) {
      return 0.0F;
    }
    const float below = std::ldexp(1.0F, std::ilogb(share));
    return below == share ? share : 2 * below;
  });
  if (std::ranges::all_of(scales, [](float scale) { return scale == 1; })) {
    return {};
  }
  return scales;
}

void NarrowingRisk::include(StripView strip, const float* bias) {
  for (const double largest : largest_of_each(strip, inputs_.size())) {
    squares_of_largest_ += largest * largest;
    outputs_ += largest > 0 ? 1 : 0;
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Input input = inputs_[i];
    for (std::size_t j = 0; j < strip.outputs; ++j) {
      const double weight = strip.weights[i * strip.stride + j];
      input.squares += weight * weight;
      input.along_bias += weight * bias[j];
    }
    inputs_[i] = input;
  }
}

// Folding a mean into the bias adds a multiple of that input's weights to it. What the bias has
// along them is set against what an ordinary input adds to an output.
bool NarrowingRisk::has_offset() const {
  constexpr double kMostDeviations = 6;  // in int8, each costs about 0.23%
  std::vector<double> sizes;
  double offset = 0;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (const double size = std::sqrt(inputs_[i].squares); size > 0) {
      sizes.push_back(scales_.empty() ? size : size * scales_[i]);
      offset = std::max(offset, std::abs(inputs_[i].along_bias) / size);
    }
  }
  if (sizes.empty()) {
    return false;
  }
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  // Weights above 1 more likely belong to small inputs than to large outputs.
  const double ordinary = std::min(*middle, std::sqrt(static_cast<double>(outputs_)));
  return offset > kMostDeviations * ordinary;
}

// The outputs' relative error, for normally distributed inputs that each add as much to them.
bool NarrowingRisk::is_too_uneven_for_int8() const {
  constexpr double kMostError = 0.018;
  constexpr double kRoundingVariance =
      1.0 / 12 / (127 * 127);               // of a value, where the largest is 1
  constexpr double kLargestPerNorm = 1.45;  // a row's largest, to the 8-norm of its deviations
  double count = 0;
  double weight_squares = 0;
  double variances = 0;
  double eighth_powers = 0;
  for (const Input& input : inputs_) {
    if (input.squares > 0) {
      const double variance = squares_of_largest_ / input.squares;
      count += 1;
      weight_squares += 1 / variance;
      variances += variance;
      eighth_powers += (variance * variance) * (variance * variance);
    }
  }
  const double largest_squared =
      kLargestPerNorm * kLargestPerNorm * std::sqrt(std::sqrt(eighth_powers));
  const double from_weights = kRoundingVariance * variances;
  const double from_inputs = kRoundingVariance * largest_squared * weight_squares;
  return from_weights + from_inputs > kMostError * kMostError * count;
}

}  // namespace lanemath
