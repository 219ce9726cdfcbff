#include "kernels/classic/factorization.h"

#include "kernels/loops/gather.h"
#include "kernels/loops/quad_map.h"
#include "kernels/math/update_rules.h"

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
    for_each_vector_or_quad(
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

void train_linear(float& weight, float& square, float x, const MachineStep& step) {
  const float g = step.weight * mul_add(step.slope, x, step.l2_linear * weight);
  square = mul_add(g, g, square);
  weight -= step.rate * g / __builtin_sqrtf(square);
}

// Steps the latent weights of a feature that has the value x in a field. They are contiguous, but
// the sums that they meet are that field's column, which is gathered so that vectors are full.
LANEMATH_INLINE void train_latent(const Machine& machine, size_t field, size_t feature, float x,
                                  const float* sums, MachineStep step) {
  const size_t dim = machine.dim;
  const size_t width = machine.fields * dim;
  float* latent = machine.weights.latent + feature * width;
  float* squares = step.squares.latent + feature * width;

  size_t offset = field * dim;  // weight i meets sums[offset + i]
  size_t run_end = dim;
  const auto other_entries = [&](size_t i) {
    if (i == run_end) {
      offset += width - dim;
      run_end += dim;
    }
    const Quad sum = load_quad(sums + offset + i);
    return run_end == (field + 1) * dim ? sum - x * load_quad(latent + i) : sum;
  };
  for_each_vector_or_quad(width, [&](auto at) {
    const auto weights = at.load(latent);
    const auto others = gathered(at, other_entries);
    const auto g = step.weight * scale_add(step.slope * x, others, step.l2_latent * weights);
    const auto direction = g / sqrt(adagrad_rule(at, squares, g));
    at.store(scale_add(-step.rate, direction, weights), latent);
  });
}

void train(const Machine& machine, const Example& example, const float* sums,
           const MachineStep& step) {
  for (size_t i = 0; i < example.entries; ++i) {
    const auto feature = static_cast<size_t>(example.feature[i]);
    const float x = example.value[i];
    train_linear(machine.weights.linear[feature], step.squares.linear[feature], x, step);
    train_latent(machine, static_cast<size_t>(example.field[i]), feature, x, sums, step);
  }
}

}  // namespace

template <>
FactorizationKernels table<FactorizationKernels, kLevel>(Extensions /*unused*/) {
  return {.respond = respond, .train = train};
}

}  // namespace lanemath
