#include "kernels/vector.h"

#include "kernels/map.h"
#include "kernels/simd/arithmetic.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

template <class T>
void scale(T a, const T* x, T* out, size_t n) {
  for_each_aligned_vector(n, out, [=](auto at) { at.store(a * at.load(x), out); });
}

template <class T>
void add_scaled(T a, const T* x, const T* y, T* out, size_t n) {
  for_each_aligned_vector(
      n, out, [=](auto at) { at.store(mul_add(broadcast(a), at.load(x), at.load(y)), out); });
}

void shift_and_scale(float a, float b, float* x, size_t n) {
  for_each_aligned_vector(n, x, [=](auto at) { at.store(a * (at.load(x) + b), x); });
}

void multiply(const float* x, const float* y, float* out, size_t n) {
  for_each_aligned_vector(n, out, [=](auto at) { at.store(at.load(x) * at.load(y), out); });
}

}  // namespace

template <>
ScaleKernels<float> table<ScaleKernels<float>, kLevel>(Extensions /*unused*/) {
  return {.scale = scale<float>, .add_scaled = add_scaled<float>};
}

template <>
ScaleKernels<double> table<ScaleKernels<double>, kLevel>(Extensions /*unused*/) {
  return {.scale = scale<double>, .add_scaled = add_scaled<double>};
}

template <>
VectorKernels table<VectorKernels, kLevel>(Extensions /*unused*/) {
  return {.shift_and_scale = shift_and_scale, .multiply = multiply};
}

}  // namespace lanemath
