#pragma once

#include <cstddef>

namespace lanemath {

// Normalizes each row, on the calling thread. y may be x itself, and weight and bias may be null.
void layer_norm(std::size_t rows, std::size_t width, const float* x, const float* weight,
                const float* bias, float epsilon, float* y) noexcept;

}  // namespace lanemath
