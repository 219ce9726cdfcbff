#include "kernels/arrays/activation.h"

#include "kernels/loops/map.h"
#include "kernels/math/exp.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

constexpr Floats kZero{};

Floats relu(Floats x) { return max(kZero, x); }
Floats rectify(Floats x) { return max(x, kZero); }
Floats rectify_bounded(Floats x) { return min(rectify(x), broadcast(1.0F)); }
Floats rectified_sqrt(Floats x) { return sqrt(rectify(x)); }
Floats square(Floats x) { return x * x; }

template <Floats (*function)(Floats)>
void forward(const float* x, float* y, size_t n) {
  transform(x, y, n, [](Floats v) { return function(v); });
}

Floats sigmoid_gradient(Floats y, Floats g) { return g * y * (1.0F - y); }
Floats tanh_gradient(Floats y, Floats g) { return g * ((1.0F - y) * (1.0F + y)); }
Floats softplus_gradient(Floats y, Floats g) { return g * -expm1(-y); }
Floats rectify_gradient(Floats y, Floats g) { return y > 0.0F ? g : kZero; }

Floats rectify_bounded_gradient(Floats y, Floats g) {
  return y < 1.0F ? rectify_gradient(y, g) : kZero;
}

Floats sqrt_gradient(Floats y, Floats g) {
  return rectify_gradient(y, 0.5F * g / max(y, broadcast(1e-10F)));
}

template <Floats (*gradient)(Floats, Floats)>
void backward(const float* y, float* g, size_t n) {
  for_each_vector<float>(n, [=](auto at) { at.store(gradient(at.load(y), at.load(g)), g); });
}

Floats square_gradient(Floats x, Floats g) { return 2.0F * (x * g); }
Floats signed_gradient(Floats x, Floats g) { return flip_sign(g, x); }
Floats abs_gradient(Floats x, Floats g) { return x != 0.0F ? signed_gradient(x, g) : kZero; }

template <Floats (*gradient)(Floats, Floats), Floats (*kept_gradient)(Floats, Floats) = gradient>
void backward_from_input(const float* x, const float* kept, float* g, size_t n) {
  if (kept == nullptr) {
    backward<gradient>(x, g, n);
    return;
  }
  for_each_vector<float>(n, [=](auto at) {
    at.store(rectify_gradient(at.load(kept), kept_gradient(at.load(x), at.load(g))), g);
  });
}

}  // namespace

template <>
ActivationKernels table<ActivationKernels, kLevel>(Extensions /*unused*/) {
  return {
      .sigmoid = forward<sigmoid>,
      .tanh = forward<tanh>,
      .softplus = forward<softplus>,
      .relu = forward<relu>,
      .rectify = forward<rectify>,
      .rectify_bounded = forward<rectify_bounded>,
      .sqrt = forward<rectified_sqrt>,
      .square = forward<square>,
      .abs = forward<abs<Floats>>,
      .sigmoid_backward = backward<sigmoid_gradient>,
      .tanh_backward = backward<tanh_gradient>,
      .softplus_backward = backward<softplus_gradient>,
      .rectify_backward = backward<rectify_gradient>,
      .rectify_bounded_backward = backward<rectify_bounded_gradient>,
      .sqrt_backward = backward<sqrt_gradient>,
      .square_backward = backward_from_input<square_gradient>,
      .abs_backward = backward_from_input<abs_gradient, signed_gradient>,
  };
}

}  // namespace lanemath
