#include "kernels/convolution.h"

#include "kernels/gather.h"
#include "kernels/windows/sweep.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// The taps of an output, and where their weights and the bias are.
struct Run : Taps {
  ptrdiff_t weights;
  ptrdiff_t bias;
};

LANEMATH_INLINE Run run_of(const WindowTables& tables, size_t output) {
  const int run_at = entry_or_zero(tables.window_at, output);
  const int* run = tables.windows + run_at;
  const auto count = static_cast<size_t>(run[1]);
  const ptrdiff_t kernel = tables.kernel_at[output];
  return {{run + 2, run_at != 0 ? run + 2 + count : nullptr, count},
          kernel + run[0],
          kernel + tables.windows[1]};
}

struct Forward {
  bool add;
  WindowTables tables;
  const float* w;
  const float* image;
  float* out;

  [[nodiscard]] bool band(const Band& band) const {
    const Run run = run_of(tables, band.stretches[0].first);
    const float* weights = w + run.weights;
    Slots<float> sums;
    fold_taps<8>(
        band, run, image, broadcast(w[run.bias]),
        [=](Floats sum, Floats x, size_t t) { return mul_add(broadcast(weights[t]), x, sum); },
        [&](size_t v, Floats sum) { sums.set(v, sum); });
    collect(band, sums, add, out);
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (size_t r = begin; r < end; ++r) {
      const Run run = run_of(tables, r);
      const float* pixels = image + tables.base[r];
      float sum = w[run.bias];
      if (run.masks == nullptr) {
        sum += gather_dot(w + run.weights, run.offsets, pixels, run.count);
      } else {
        for (size_t t = 0; t < run.count; ++t) {
          if (run.live(t)) sum += w[run.weights + t] * pixels[run.offsets[t]];
        }
      }
      out[r] = add ? out[r] + sum : sum;
    }
  }
};

struct Transposed {
  WindowTables tables;
  const float* w;
  const float* error;
  float* image;

  [[nodiscard]] bool band(const Band& band) const {
    const Run run = run_of(tables, band.stretches[0].first);
    const float* weights = w + run.weights;
    FiniteCheck finite;
    for_each_vector<float>(run.count, [&](auto at) { finite.see(at.load(weights)); });
    if (!finite.passed()) {
      return false;
    }
    Slots<float> errors;
    spread(band, error, errors);
    for (size_t t = 0; t < run.count; ++t) {
      if (run.live(t)) {
        const Floats weight = broadcast(weights[t]);
        add_slots(band, errors, image + run.offsets[t], [=](ptrdiff_t) { return weight; });
      }
    }
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (size_t r = begin; r < end; ++r) {
      const Run run = run_of(tables, r);
      float* pixels = image + tables.base[r];
      const float a = error[r];
      if (run.masks == nullptr) {
        scatter_add(a, w + run.weights, run.offsets, pixels, run.count);
      } else {
        for (size_t t = 0; t < run.count; ++t) {
          if (run.live(t)) pixels[run.offsets[t]] += a * w[run.weights + t];
        }
      }
    }
  }
};

struct Update {
  WindowTables tables;
  float a;
  const float* error;
  const float* image;
  float* w;

  [[nodiscard]] bool band(const Band& band) const {
    const Run run = run_of(tables, band.stretches[0].first);
    Slots<float> errors;
    spread(band, error, errors);
    Floats total{};
    for (size_t v = 0; v < band.vectors; ++v) {
      errors.set(v, a * errors.get(v));
      total += errors.get(v);
    }
    w[run.bias] += sum_lanes(total);
    for (size_t t = 0; t < run.count; ++t) {
      if (run.live(t)) {
        const float* pixels = image + run.offsets[t];
        Floats sums[4] = {};
        size_t v = 0;
        for (; v + 4 <= band.vectors; v += 4) {
          LANEMATH_UNROLL
          for (size_t i = 0; i < 4; ++i) {
            sums[i] = mul_add(errors.get(v + i), load(pixels + band.at[v + i]), sums[i]);
          }
        }
        for (; v < band.vectors; ++v) {
          sums[0] = mul_add(errors.get(v), load(pixels + band.at[v]), sums[0]);
        }
        float sum = sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
        if (sum != sum) {
          sum = 0;
          for (size_t s = 0; s < band.stretch_count; ++s) {
            const Stretch stretch = band.stretches[s];
            sum += a * gather_dot(error + stretch.first, tables.base + stretch.first, pixels,
                                  stretch.count);
          }
        }
        w[run.weights + t] += sum;
      }
    }
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (size_t r = begin; r < end; ++r) {
      const Run run = run_of(tables, r);
      const float* pixels = image + tables.base[r];
      const float scale = a * error[r];
      w[run.bias] += scale;
      if (run.masks == nullptr) {
        gather_update(1, w + run.weights, scale, run.offsets, pixels, run.count);
      } else {
        for (size_t t = 0; t < run.count; ++t) {
          if (run.live(t)) w[run.weights + t] += scale * pixels[run.offsets[t]];
        }
      }
    }
  }
};

void forward(bool add, const WindowTables& tables, const float* w, const float* image, float* out) {
  run_layer(tables, Forward{add, tables, w, image, out});
}

void add_transposed(const WindowTables& tables, const float* w, const float* error, float* image) {
  run_layer(tables, Transposed{tables, w, error, image});
}

void update(const WindowTables& tables, float a, const float* error, const float* image, float* w) {
  run_layer(tables, Update{tables, a, error, image, w});
}

}  // namespace

template <>
ConvolutionKernels table<ConvolutionKernels, kLevel>(Extensions /*unused*/) {
  return {.forward = forward, .add_transposed = add_transposed, .update = update};
}

}  // namespace lanemath
