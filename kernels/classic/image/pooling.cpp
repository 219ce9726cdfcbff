#include "kernels/classic/image/pooling.h"

#include "kernels/classic/image/scatter.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

constexpr float kLowest = -__builtin_inff();

// The two ways to pool, on scalars and vectors alike.
template <class V>
struct Mean {
  V sum{};

  [[nodiscard]] LANEMATH_INLINE Mean with(V x) const { return {sum + x}; }
  [[nodiscard]] LANEMATH_INLINE V result(float size) const { return sum / size; }
};

template <class V>
struct Maximum {
  V largest = V{} + kLowest;  // of the pixels that are not NaN
  V squares{};  // NaN if a pixel is, and in no other case: one operation, where a test takes two

  [[nodiscard]] LANEMATH_INLINE Maximum with(V x) const {
    return {max(x, largest), mul_add(x, x, squares)};
  }
  [[nodiscard]] LANEMATH_INLINE V result(float /*size*/) const {
    return squares == squares ? largest : squares;
  }
};

template <template <class> class Pool>
struct Pooling {
  static constexpr bool kScatters = false;
  WindowTables tables;
  bool add;
  const float* image;
  float* out;

  template <class V, class Group>
  LANEMATH_INLINE void pool(const Group& group, float* results) const {
    const Taps taps = window_taps(tables, group.first);
    const auto size = static_cast<float>(taps.count);
    fold_taps(
        group, taps, image, Pool<V>{}, [](Pool<V> state, V x, size_t) { return state.with(x); },
        [=](Pool<V> state) { return state.result(size); }, results);
  }

  [[nodiscard]] bool band(const Band& band) const {
    BandBuffer<float> results;
    pool<Floats>(band, results.data());
    collect(band, results, add, out);
    return true;
  }

  void batch(const Batch& batch) const {
    BatchValues<float> results;
    pool<Quad>(batch, results);
    collect(batch, results, add, out);
  }

  void loose(const Outputs& outputs) const {
    for (size_t i = 0; i < outputs.count; ++i) {
      const size_t r = outputs[i];
      const Taps taps = window_taps(tables, r);
      const float* pixels = image + tables.base[r];
      Pool<float> state;
      for_each_entry(taps.count, [&](size_t t) { state = state.with(pixels[taps.offsets[t]]); });
      const float result = state.result(static_cast<float>(taps.count));
      out[r] = add ? out[r] + result : result;
    }
  }
};

LANEMATH_INLINE void add_to_window(const Taps& taps, float amount, float* pixels) {
  for_each_entry(taps.count, [=](size_t t) { pixels[taps.offsets[t]] += amount; });
}

struct MeanBack {
  static constexpr bool kScatters = true;
  WindowTables tables;
  const float* error;
  float* gradient;

  [[nodiscard]] bool band(const Band& band) const {
    const Taps taps = window_taps(tables, band.first);
    const float share = 1 / static_cast<float>(taps.count);
    BandBuffer<float> errors;
    spread(band, error, scatter_margin(band), errors);
    subtract_scattered(
        band, taps, errors, gradient, [](Floats sum, Floats x, size_t) { return sum - x; },
        [=](Floats sum, auto, ptrdiff_t) { return sum * share; });
    return true;
  }

  void batch(const Batch& batch) const {
    const Taps taps = window_taps(tables, batch.first);
    const float share = 1 / static_cast<float>(taps.count);
    for (size_t i = 0; i < batch.count; ++i) {
      add_to_window(taps, share * error[batch[i]], gradient + batch.base[i]);
    }
  }

  void loose(const Outputs& outputs) const {
    for (size_t i = 0; i < outputs.count; ++i) {
      const size_t r = outputs[i];
      const Taps taps = window_taps(tables, r);
      add_to_window(taps, error[r] / static_cast<float>(taps.count), gradient + tables.base[r]);
    }
  }
};

int first_nan(const Taps& taps, const float* pixels) {
  const int* offset = taps.offsets;
  while (!__builtin_isnan(pixels[*offset])) {
    ++offset;
  }
  return *offset;
}

struct MaximumBack {
  static constexpr bool kScatters = false;
  WindowTables tables;
  const float* error;
  const float* image;
  float* gradient;

  // The offset of each output's largest pixel. Returns false if it met a NaN.
  template <class V, class Group>
  LANEMATH_INLINE bool find_winners(const Group& group, int* offsets) const {
    using Offsets = Vec<int, kLanesOf<V>>;
    struct Best {
      Maximum<V> pixel;
      Offsets offset;
    };
    const Taps taps = window_taps(tables, group.first);
    const auto step = [=](Best best, V x, size_t t) {
      return Best{best.pixel.with(x),
                  x > best.pixel.largest ? filled<Offsets>(taps.offsets[t]) : best.offset};
    };
    V squares{};
    const auto finish = [&](Best best) {
      squares += best.pixel.squares;
      return best.offset;
    };
    fold_taps(group, taps, image, Best{{}, filled<Offsets>(taps.offsets[0])}, step, finish,
              offsets);
    return !__builtin_isnan(sum_lanes(squares));
  }

  [[nodiscard]] bool band(const Band& band) const {
    BandBuffer<int> offsets;
    if (!find_winners<Floats>(band, offsets.data())) {
      return false;
    }
    offsets.undo_setback(band);
    const size_t step = band.step;
    const int* base = tables.base + band.first;
    for_each_line(band, offsets, error, [&](const int* offset, const float* errors, size_t width) {
      float* pixels = gradient + *base;
      for_each_entry(width, [=](size_t i) { (pixels + i * step)[offset[i * step]] += errors[i]; });
      base += band.period;
    });
    return true;
  }

  void batch(const Batch& batch) const {
    BatchValues<int> offsets;
    if (!find_winners<Quad>(batch, offsets)) {
      loose(batch);
      return;
    }
    for (size_t i = 0; i < batch.count; ++i) {
      gradient[ptrdiff_t{batch.base[i]} + offsets[i]] += error[batch[i]];
    }
  }

  void loose(const Outputs& outputs) const {
    for (size_t i = 0; i < outputs.count; ++i) {
      const size_t r = outputs[i];
      const Taps taps = window_taps(tables, r);
      const ptrdiff_t base = tables.base[r];
      Maximum<float> best;
      int winner = taps.offsets[0];
      for_each_entry(taps.count, [&](size_t t) {
        const float x = image[base + taps.offsets[t]];
        winner ^= (winner ^ taps.offsets[t]) & -int{x > best.largest};  // a branch would mispredict
        best = best.with(x);
      });
      if (__builtin_isnan(best.squares)) {
        winner = first_nan(taps, image + base);
      }
      gradient[base + winner] += error[r];
    }
  }
};

void mean(bool add, const WindowTables& tables, const float* image, float* out) {
  run_layer(Pooling<Mean>{tables, add, image, out});
}

void maximum(bool add, const WindowTables& tables, const float* image, float* out) {
  run_layer(Pooling<Maximum>{tables, add, image, out});
}

void mean_back(const WindowTables& tables, const float* error, float* gradient) {
  run_layer(MeanBack{tables, error, gradient});
}

void maximum_back(const WindowTables& tables, const float* error, const float* image,
                  float* gradient) {
  run_layer(MaximumBack{tables, error, image, gradient});
}

}  // namespace

template <>
PoolingKernels table<PoolingKernels, kLevel>(Extensions /*unused*/) {
  return {.mean = mean, .maximum = maximum, .mean_back = mean_back, .maximum_back = maximum_back};
}

}  // namespace lanemath
