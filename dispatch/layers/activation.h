#pragma once

#include <cstddef>

namespace lanemath {

// Numbered as the public constants are.
enum class Activation { identity, relu, sigmoid, tanh, softplus };

// y = activation(x), on the calling thread. y may be x itself.
void activate(Activation activation, const float* x, float* y, std::size_t n) noexcept;

}  // namespace lanemath
