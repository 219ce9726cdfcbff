#include "kernels/pooling.h"

#include "kernels/gather.h"
#include "kernels/windows/sweep.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

constexpr float kLowest = -__builtin_inff();

// The two ways to pool, on scalars and vectors alike.
struct Mean {
  static constexpr float kStart = 0;

  template <class V>
  LANEMATH_INLINE static V step(V sum, V x) {
    return sum + x;
  }
  template <class V>
  LANEMATH_INLINE static V finish(V sum, float size) {
    return sum / size;
  }
};

struct Maximum {
  static constexpr float kStart = kLowest;

  template <class V>
  LANEMATH_INLINE static V step(V best, V x) {
    return x == x ? max(x, best) : x;
  }
  template <class V>
  LANEMATH_INLINE static V finish(V best, float /*size*/) {
    return best;
  }
};

template <class Pool>
struct Forward {
  bool add;
  WindowTables tables;
  const float* image;
  float* out;

  [[nodiscard]] bool band(const Band& band) const {
    const Taps taps = window_taps(tables, band.window_at);
    const auto size = static_cast<float>(taps.count);
    Slots<float> results;
    fold_taps(
        band, taps, image, broadcast(Pool::kStart),
        [](Floats state, Floats x, size_t) { return Pool::step(state, x); },
        [&](size_t v, Floats state) { results.set(v, Pool::finish(state, size)); });
    collect(band, results, add, out);
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (size_t r = begin; r < end; ++r) {
      const Taps taps = window_taps(tables, entry_or_zero(tables.window_at, r));
      const float* pixels = image + tables.base[r];
      float state = Pool::kStart;
      for_each_entry(taps.count,
                     [&](size_t t) { state = Pool::step(state, pixels[taps.offsets[t]]); });
      const float result = Pool::finish(state, static_cast<float>(taps.count));
      out[r] = add ? out[r] + result : result;
    }
  }
};

struct MeanBack {
  WindowTables tables;
  const float* error;
  float* gradient;

  [[nodiscard]] bool band(const Band& band) const {
    const Taps taps = window_taps(tables, band.window_at);
    const Floats share = broadcast(1 / static_cast<float>(taps.count));
    Slots<float> errors;
    spread(band, error, errors);
    for (size_t t = 0; t < taps.count; ++t) {
      add_slots(band, errors, gradient + taps.offsets[t], [=](ptrdiff_t) { return share; });
    }
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (size_t r = begin; r < end; ++r) {
      const Taps taps = window_taps(tables, entry_or_zero(tables.window_at, r));
      const float share = error[r] / static_cast<float>(taps.count);
      float* pixels = gradient + tables.base[r];
      for_each_entry(taps.count, [=](size_t t) { pixels[taps.offsets[t]] += share; });
    }
  }
};

// The largest pixel so far, and its offset.
template <class V, class Offset>
struct Winner {
  V value;
  Offset offset;

  [[nodiscard]] LANEMATH_INLINE Winner after(V x, Offset x_offset) const {
    const auto stays = (x <= value) | (value != value);
    return {stays ? value : x, stays ? offset : x_offset};
  }
};

struct MaximumBack {
  WindowTables tables;
  const float* error;
  const float* image;
  float* gradient;

  [[nodiscard]] bool band(const Band& band) const {
    using Winners = Winner<Floats, Ints>;
    const Taps taps = window_taps(tables, band.window_at);
    Slots<int> offsets;
    fold_taps(
        band, taps, image, Winners{broadcast(kLowest), broadcast(taps.offsets[0])},
        [=](Winners best, Floats x, size_t t) { return best.after(x, broadcast(taps.offsets[t])); },
        [&](size_t v, Winners best) { offsets.set(v, best.offset); });
    offsets.undo_setback(band);
    for (size_t s = 0; s < band.stretch_count; ++s) {
      const Stretch stretch = band.stretches[s];
      const int* offset = offsets.lanes + stretch.slot;
      float* pixels = gradient + tables.base[stretch.first];
      for_each_entry(stretch.count, [&](size_t i) {
        (pixels + i * stretch.step)[offset[i * stretch.step]] += error[stretch.first + i];
      });
    }
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (size_t r = begin; r < end; ++r) {
      const Taps taps = window_taps(tables, entry_or_zero(tables.window_at, r));
      const ptrdiff_t base = tables.base[r];
      Winner<float, int> best{kLowest, taps.offsets[0]};
      for (size_t t = 0; t < taps.count; ++t) {
        best = best.after(image[base + taps.offsets[t]], taps.offsets[t]);
      }
      gradient[base + best.offset] += error[r];
    }
  }
};

template <class Pool>
void forward(bool add, const WindowTables& tables, const float* image, float* out) {
  run_layer(tables, Forward<Pool>{add, tables, image, out});
}

void mean_back(const WindowTables& tables, const float* error, float* gradient) {
  run_layer(tables, MeanBack{tables, error, gradient});
}

void maximum_back(const WindowTables& tables, const float* error, const float* image,
                  float* gradient) {
  run_layer(tables, MaximumBack{tables, error, image, gradient});
}

}  // namespace

template <>
PoolingKernels table<PoolingKernels, kLevel>(Extensions /*unused*/) {
  return {.mean = forward<Mean>,
          .maximum = forward<Maximum>,
          .mean_back = mean_back,
          .maximum_back = maximum_back};
}

}  // namespace lanemath
