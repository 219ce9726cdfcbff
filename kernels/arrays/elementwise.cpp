#include "kernels/arrays/elementwise.h"

#include "kernels/loops/map.h"
#include "kernels/simd/arithmetic.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Stores value(at) throughout out.
template <class T, class Value>
LANEMATH_INLINE void assign(T* out, size_t n, Value value) {
  for_each_aligned_vector<Edges::in_pieces>(n, out, [=](auto at) { at.store(value(at), out); });
}

template <class T>
[[gnu::flatten]] void scale(T a, const T* x, T* out, size_t n) {
  assign(out, n, [=](auto at) { return a * at.load(x); });
}

template <class T>
[[gnu::flatten]] void add_scaled(T a, const T* x, const T* y, T* out, size_t n) {
  assign(out, n, [=](auto at) { return mul_add(broadcast(a), at.load(x), at.load(y)); });
}

[[gnu::flatten]] void shift_and_scale(float a, float b, float* x, size_t n) {
  assign(x, n, [=](auto at) { return a * (at.load(x) + b); });
}

[[gnu::flatten]] void multiply(const float* x, const float* y, float* out, size_t n) {
  assign(out, n, [=](auto at) { return at.load(x) * at.load(y); });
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
ElementwiseKernels table<ElementwiseKernels, kLevel>(Extensions /*unused*/) {
  return {.shift_and_scale = shift_and_scale, .multiply = multiply};
}

}  // namespace lanemath
