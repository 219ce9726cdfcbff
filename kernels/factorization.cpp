#include "kernels/factorization.h"

#include "kernels/gather.h"
#include "kernels/update_rules.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// A vector whose lanes add up to the dot product.
LANEMATH_INLINE Floats products(const float* x, const float* y, size_t dim) {
  Floats sum{};
  // Rounding tells the compiler which tails cannot occur.
  for_each_vector<float>(dim / 4 * 4, [&](auto at) { sum = mul_add(at.load(x), at.load(y), sum); });
  return sum;
}

float respond(const Machine& machine, const Example& example, float* sums) {
  const auto [fields, dim, weights] = machine;
  const size_t width = fields * dim;
  for_each_vector<float>(fields * width, [=](auto at) { at.store(Floats{}, sums); });

  float linear = 0;
  Floats within_fields{};  // twice the interactions between the entries of one field
  for (size_t i = 0; i < example.entries; ++i) {
    const auto field = static_cast<size_t>(example.field[i]);
    const auto feature = static_cast<size_t>(example.feature[i]);
    const float x = example.value[i];
    const float* latent = weights.latent + feature * width;
    float* row = sums + field * width;
    linear = mul_add(x, weights.linear[feature], linear);
    within_fields -= x * x * products(latent + field * dim, latent + field * dim, dim);
    for_each_vector<float>(
        width, [=](auto at) { at.store(scale_add(x, at.load(latent), at.load(row)), row); });
  }

  Floats between_fields{};
  for (size_t f = 0; f < fields; ++f) {
    const float* row = sums + f * width;
    const float* column = sums + f * dim;
    within_fields += products(row + f * dim, row + f * dim, dim);
    for (size_t h = f + 1; h < fields; ++h) {
      between_fields += products(row + h * dim, column + h * width, dim);
    }
  }
  return linear + sum_lanes(scale_add(0.5F, within_fields, between_fields));
}

// Steps n latent weights from `first` on. `others` is what the entry x multiplies each of them by.
LANEMATH_INLINE void train_latent(float* latent, float* squares, const float* others, size_t n,
                                  float x, MachineStep step) {
  const float slope = step.slope * x;
  for_each_vector<float>(n, [=](auto at) {
    const Floats weights = at.load(latent);
    const Floats g = step.weight * scale_add(slope, at.load(others), step.l2_latent * weights);
    const Floats root = sqrt(at.or_else(adagrad_rule(at, squares, g), 1));
    at.store(scale_add(-step.rate, g / root, weights), latent);
  });
}

void train_linear(float& weight, float& square, float x, const MachineStep& step) {
  const float g = step.weight * mul_add(step.slope, x, step.l2_linear * weight);
  square = mul_add(g, g, square);
  weight -= step.rate * g / __builtin_sqrtf(square);
}

// A feature's latent weights are contiguous, but the sums that they meet are a column of short
// runs. These are gathered a block at a time, so that the square roots fill whole vectors.
void train(const Machine& machine, const Example& example, const float* sums,
           const MachineStep& step) {
  constexpr size_t kBlock = 256;
  alignas(kVectorBytes) float others[kBlock];
  const auto [fields, dim, weights] = machine;
  const size_t width = fields * dim;
  for (size_t i = 0; i < example.entries; ++i) {
    const auto field = static_cast<size_t>(example.field[i]);
    const auto feature = static_cast<size_t>(example.feature[i]);
    const float x = example.value[i];
    train_linear(weights.linear[feature], step.squares.linear[feature], x, step);

    float* latent = weights.latent + feature * width;
    float* squares = step.squares.latent + feature * width;
    size_t h = 0;
    size_t k = 0;
    for (size_t first = 0; first < width; first += kBlock) {
      const size_t n = min(kBlock, width - first);
      for (size_t j = 0; j < n; j += 4) {
        const Quad sum = load_quad(sums + h * width + field * dim + k);
        store(h == field ? sum - x * load_quad(latent + first + j) : sum, others + j);
        k += 4;
        if (k == dim) {
          k = 0;
          ++h;
        }
      }
      train_latent(latent + first, squares + first, others, n, x, step);
    }
  }
}

}  // namespace

template <>
FactorizationKernels table<FactorizationKernels, kLevel>(Extensions /*unused*/) {
  return {.respond = respond, .train = train};
}

}  // namespace lanemath
