// Each direction is a layer, as kernels/classic/image/layer.h describes them.
#include "kernels/classic/image/convolution.h"

#include "kernels/classic/image/scatter.h"
#include "kernels/classic/image/siblings.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

struct Forward {
  static constexpr bool kScatters = false;
  WindowTables tables;
  bool add;
  const float* w;
  const float* image;
  float* out;

  [[nodiscard]] const float* kernel(size_t output) const { return w + tables.kernel_at[output]; }

  template <class V, class Group>
  LANEMATH_INLINE void convolve(const Group& group, float* sums) const {
    const Run run = run_of(tables, group.first);
    const float* weights = kernel(group.first) + run.skip;
    fold_taps<8>(
        group, run, image, filled<V>(kernel(group.first)[run.bias]),
        [=](V sum, V x, size_t t) { return mul_add(filled<V>(weights[t]), x, sum); },
        [](V sum) { return sum; }, sums);
  }

  [[nodiscard]] bool band(const Band& band) const {
    BandBuffer<float> sums;
    convolve<Floats>(band, sums.data());
    collect(band, sums, add, out);
    return true;
  }

  void batch(const Batch& batch) const {
    BatchValues<float> sums;
    convolve<Quad>(batch, sums);
    collect(batch, sums, add, out);
  }

  void loose(const Outputs& outputs) const { run_loose(*this, outputs); }

  void alone(size_t r, const Run& run) const {
    const float sum =
        kernel(r)[run.bias] + dot_taps(run, kernel(r) + run.skip, image + tables.base[r]);
    out[r] = add ? out[r] + sum : sum;
  }

  void siblings(Outputs outputs, const Run& part, bool is_first_part) const {
    const Patch patch(part, image + tables.base[outputs.first]);
    for (size_t i = 0; i < outputs.count; ++i) {
      const size_t r = outputs[i];
      const float* weights = kernel(r) + part.skip;
      Floats sums{};
      for_each_vector<float>(part.count, [&](auto at) {
        sums += patch.if_live(at.index, at.load(weights), Floats{}) * patch.pixels(at.index);
      });
      const float sum = sum_lanes(sums) + (is_first_part ? kernel(r)[part.bias] : 0);
      out[r] = add || !is_first_part ? out[r] + sum : sum;
    }
  }
};

struct Transposed {
  static constexpr bool kScatters = true;
  WindowTables tables;
  const float* w;
  const float* error;
  float* image;

  [[nodiscard]] const float* kernel(size_t output) const { return w + tables.kernel_at[output]; }

  [[nodiscard]] bool band(const Band& band) const {
    const Run run = run_of(tables, band.first);
    const float* weights = kernel(band.first) + run.skip;
    FiniteCheck finite;
    for_each_vector<float>(run.count, [&](auto at) { finite.see(at.load(weights)); });
    if (!finite.passed()) {  // such a weight would turn the gaps' zeros into NaN
      return false;
    }
    BandBuffer<float> errors;
    spread(band, error, scatter_margin(band), errors);
    subtract_scattered(
        band, run, errors, image,
        [=](Floats sum, Floats x, size_t t) { return mul_add(-broadcast(weights[t]), x, sum); },
        [](Floats sum, auto, ptrdiff_t) { return sum; });
    return true;
  }

  void batch(const Batch& batch) const {
    const Run run = run_of(tables, batch.first);
    const float* weights = kernel(batch.first) + run.skip;
    BatchValues<float> errors;
    spread(batch, error, 0.0F, errors);
    for (size_t t = 0; t < run.count; ++t) {
      if (run.live(t)) {
        scatter_add(weights[t], errors, batch.base, image + run.offsets[t], batch.count);
      }
    }
  }

  void loose(const Outputs& outputs) const { run_loose(*this, outputs); }

  void alone(size_t r, const Run& run) const {
    add_to_pixels(run, error[r], kernel(r) + run.skip, image + tables.base[r]);
  }

  void siblings(Outputs outputs, const Run& part, bool /*is_first_part*/) const {
    alignas(kVectorBytes) float sums[Patch::kTaps];
    for_each_vector<float>(part.count, [&](auto at) {
      Floats sum{};
      for (size_t i = 0; i < outputs.count; ++i) {
        sum += error[outputs[i]] * at.load(kernel(outputs[i]) + part.skip);
      }
      store(sum, sums + at.index);
    });
    add_to_pixels(part, 1, sums, image + tables.base[outputs.first]);
  }
};

struct Update {
  static constexpr bool kScatters = false;
  WindowTables tables;
  float a;
  const float* error;
  const float* image;
  float* w;

  [[nodiscard]] float* kernel(size_t output) const { return w + tables.kernel_at[output]; }

  // `errors` has a vector for each of the group's, with zeros wherever there is no output.
  // `lattice` lists the same outputs.
  template <class V, class Group>
  [[gnu::flatten]] void descend(const Group& group, const Lattice& lattice, const float* errors,
                                size_t vectors) const {
    const Run run = run_of(tables, group.first);
    V total{};
    for (size_t v = 0; v < vectors; ++v) {
      total += load<float, kLanesOf<V>>(errors + v * kLanesOf<V>);
    }
    kernel(group.first)[run.bias] += a * sum_lanes(total);
    float* weights = kernel(group.first) + run.skip;
    correlate_taps<V>(group, run, image, errors, [&](size_t t, float sum) {
      // A NaN may come from a gap's zero and a pixel that is not finite.
      weights[t] += a * (__builtin_isnan(sum) ? sum_without_gaps(lattice, run.offsets[t]) : sum);
    });
  }

  [[nodiscard, gnu::noinline]] float sum_without_gaps(const Lattice& lattice,
                                                      ptrdiff_t offset) const {
    float sum = 0;
    for (size_t r = lattice.first; r < lattice.end(); r += lattice.period) {
      sum += gather_dot(error + r, tables.base + r, image + offset, lattice.width);
    }
    return sum;
  }

  [[nodiscard]] bool band(const Band& band) const {
    BandBuffer<float> errors;
    spread(band, error, 3 * kLanes<float>, errors);  // the margin fills the last tile
    errors.apply_setback(band);
    descend<Floats>(band, band, errors.data(), band.vectors);
    return true;
  }

  void batch(const Batch& batch) const {
    BatchValues<float> errors;
    spread(batch, error, 0.0F, errors);
    const Lattice column{batch.first, 1, batch.count, batch.stride, 0, 0};
    descend<Quad>(batch, column, errors, (batch.count + 3) / 4);
  }

  void loose(const Outputs& outputs) const { run_loose(*this, outputs); }

  void alone(size_t r, const Run& run) const {
    const float scale = a * error[r];
    kernel(r)[run.bias] += scale;
    add_to_weights(run, scale, image + tables.base[r], kernel(r) + run.skip);
  }

  void siblings(Outputs outputs, const Run& part, bool is_first_part) const {
    const Patch patch(part, image + tables.base[outputs.first]);
    for (size_t i = 0; i < outputs.count; ++i) {
      const float scale = a * error[outputs[i]];
      patch.add_to(kernel(outputs[i]) + part.skip, scale, part.count);
      if (is_first_part) {
        kernel(outputs[i])[part.bias] += scale;
      }
    }
  }
};

void forward(bool add, const WindowTables& tables, const float* w, const float* image, float* out) {
  run_layer(Forward{tables, add, w, image, out});
}

void add_transposed(const WindowTables& tables, const float* w, const float* error, float* image) {
  run_layer(Transposed{tables, w, error, image});
}

void update(const WindowTables& tables, float a, const float* error, const float* image, float* w) {
  run_layer(Update{tables, a, error, image, w});
}

}  // namespace

template <>
ConvolutionKernels table<ConvolutionKernels, kLevel>(Extensions /*unused*/) {
  return {.forward = forward, .add_transposed = add_transposed, .update = update};
}

}  // namespace lanemath
