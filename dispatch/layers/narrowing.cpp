#include "dispatch/layers/narrowing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "dispatch/runtime/memory.h"

namespace lanemath {
namespace {

double square(double value) { return value * value; }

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
  const auto largest = largest_of_each(strip, inputs_.size());
  for (std::size_t j = 0; j < strip.outputs; ++j) {
    if (largest[j] > 0) {
      squares_of_largest_ += square(largest[j]);
      outputs_ += 1;
      bias_sum_ += bias[j];
      bias_squares_ += square(bias[j]);
    }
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

// Folding a mean into the bias adds a multiple of that input's weights to it. So what the bias has
// along one input's weights is set against what an ordinary input adds to an output, and how much
// it varies against what they all add.
bool NarrowingRisk::has_offset() const {
  constexpr double kMostDeviationsOfOne = 6;  // in int8 each costs 0.25%, by coarsening its row
  constexpr double kMostDeviationsOfAll = 2;  // each costs 0.75%, by the weights' rounding
  std::vector<double> sizes;
  double squares = 0;
  double offset = 0;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (const double size = std::sqrt(inputs_[i].squares); size > 0) {
      sizes.push_back(scales_.empty() ? size : size * scales_[i]);
      squares += square(sizes.back());
      offset = std::max(offset, std::abs(inputs_[i].along_bias) / size);
    }
  }
  if (sizes.empty()) {
    return false;
  }
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  // Weights above 1 more likely belong to small inputs than to large outputs.
  const double ordinary = std::min(*middle, std::sqrt(outputs_));
  return offset > kMostDeviationsOfOne * ordinary ||
         bias_squares_ - square(bias_sum_) / outputs_ > square(kMostDeviationsOfAll) * squares;
}

// The outputs' relative error, for normally distributed inputs that each add as much to them.
bool NarrowingRisk::is_too_uneven_for_int8() const {
  // Training alone leaves inputs a few times apart, and the estimate is then too high. Once they
  // are further apart it is right, and has to leave room for the rest of the model.
  constexpr float kFarApart = 1.0F / 16;
  const bool is_raw = std::ranges::any_of(scales_, [](float s) { return s > 0 && s <= kFarApart; });
  const double most_error = is_raw ? 0.0135 : 0.018;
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
      eighth_powers += square(square(variance));
    }
  }
  const double largest_squared = square(kLargestPerNorm) * std::sqrt(std::sqrt(eighth_powers));
  const double from_weights = kRoundingVariance * variances;
  const double from_inputs = kRoundingVariance * largest_squared * weight_squares;
  return from_weights + from_inputs > square(most_error) * count;
}

}  // namespace lanemath
