#include "kernels/classic/image/response_norm.h"

#include "kernels/classic/image/scatter.h"
#include "kernels/math/log.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

constexpr size_t kWidth = kLanes<float>;

[[gnu::noinline]] Floats power_by_lanes(Floats d, float exponent) {
  for (size_t i = 0; i < kWidth; ++i) {
    d[i] = __builtin_powf(d[i], exponent);
  }
  return d;
}

// d^exponent. The C library has the cases that a sane layer never meets: zero, negative and
// non-finite d, and results near the ends of the range.
LANEMATH_INLINE Floats power(Floats d, float exponent) {
  const Floats logarithm = exponent * scaled_log(d);
  const Ints ordinary = (d >= __FLT_MIN__) & (d <= __FLT_MAX__) & (abs(logarithm) < 80.0F);
  const Floats result = scaled_exp(logarithm);
  return any(~ordinary) ? (ordinary ? result : power_by_lanes(d, exponent)) : result;
}

void powers(const float* d, float exponent, float* results, size_t n) {
  for_each_vector<float>(
      n, [=](auto at) { at.store(power(at.or_else(at.load(d), 1), exponent), results); });
}

// What both directions compute first.
struct Divisors : Normalization {
  WindowTables tables;
  const float* image;

  [[nodiscard]] LANEMATH_INLINE float scale(const Taps& taps) const {
    return alpha / static_cast<float>(full ? tables.windows[0] : taps.count);
  }

  // D for each output of a band or a batch.
  template <class V, class Group>
  void of_group(const Group& group, float* d) const {
    const Taps taps = window_taps(tables, group.first);
    const V s = filled<V>(scale(taps));
    const V shifts = filled<V>(shift);
    fold_taps(
        group, taps, image, V{}, [](V sum, V x, size_t) { return mul_add(x, x, sum); },
        [=](V sum) { return mul_add(s, sum, shifts); }, d);
  }

  // Calls finish(some outputs, their D) until all are done.
  template <class Finish>
  LANEMATH_INLINE void of_loose(const Outputs& outputs, Finish finish) const {
    for (size_t done = 0; done < outputs.count; done += kBatchSize) {
      const Outputs some{outputs[done], min(outputs.count - done, kBatchSize), outputs.stride};
      BatchValues<float> d;
      for (size_t i = 0; i < some.count; ++i) {
        const Taps taps = window_taps(tables, some[i]);
        const float* pixels = image + tables.base[some[i]];
        float sum = 0;
        for_each_entry(taps.count, [&](size_t t) {
          sum = mul_add(pixels[taps.offsets[t]], pixels[taps.offsets[t]], sum);
        });
        d[i] = mul_add(scale(taps), sum, shift);
      }
      finish(some, d);
    }
  }
};

struct Normalizing : Divisors {
  static constexpr bool kScatters = false;
  bool add;
  float* out;

  [[nodiscard]] bool band(const Band& band) const {
    BandBuffer<float> slots;
    of_group<Floats>(band, slots.data());
    for (size_t v = 0; v < band.vectors; ++v) {
      slots.set(v, load(image + band.at[v]) * power(slots.get(v), -beta));
    }
    collect(band, slots, add, out);
    return true;
  }

  void finish(const Outputs& outputs, const float* d) const {
    BatchValues<float> factors;
    powers(d, -beta, factors, outputs.count);
    for (size_t i = 0; i < outputs.count; ++i) {
      const size_t r = outputs[i];
      const float result = image[tables.base[r]] * factors[i];
      out[r] = add ? out[r] + result : result;
    }
  }

  void batch(const Batch& batch) const {
    BatchValues<float> d;
    of_group<Quad>(batch, d);
    finish(batch, d);
  }

  void loose(const Outputs& outputs) const {
    of_loose(outputs, [this](Outputs some, const float* d) { finish(some, d); });
  }
};

// An output depends on its base's pixel directly, and on its window's pixels through D.
struct Back : Divisors {
  static constexpr bool kScatters = true;
  const float* error;
  float* gradient;

  [[nodiscard]] bool band(const Band& band) const {
    const Taps taps = window_taps(tables, band.first);
    const float slope = 2 * scale(taps) * beta;
    BandBuffer<float> direct;     // holds D at first
    BandBuffer<float> through_d;  // holds the errors at first
    of_group<Floats>(band, direct.data());
    spread(band, error, scatter_margin(band), through_d);
    through_d.apply_setback(band);
    FiniteCheck finite;
    for (size_t v = 0; v < band.vectors; ++v) {
      const Floats d = direct.get(v);
      direct.set(v, through_d.get(v) * power(d, -beta));
      through_d.set(v, slope * load(image + band.at[v]) * direct.get(v) / d);
      finite.see(d * through_d.get(v));
    }
    if (!finite.passed()) {  // the gaps may not be zeros
      return false;
    }
    through_d.undo_setback(band);
    for (size_t v = 0; v < band.vectors; ++v) {
      float* to = gradient + band.at[v];
      store(load(to) - (0 - direct.get(v)), to);  // unlike a sum, keeps a gap's -0
    }
    subtract_scattered(
        band, taps, through_d, gradient, [](Floats sum, Floats x, size_t) { return sum + x; },
        [this](Floats sum, auto at, ptrdiff_t first) {
          return sum != 0 ? sum * at.load(image + first) : Floats{};
        });
    return true;
  }

  void finish(const Outputs& outputs, const float* d) const {
    BatchValues<float> factors;
    BatchValues<float> steeper;
    powers(d, -beta, factors, outputs.count);
    powers(d, -beta - 1, steeper, outputs.count);
    for (size_t i = 0; i < outputs.count; ++i) {
      const size_t r = outputs[i];
      const Taps taps = window_taps(tables, r);
      const float* pixels = image + tables.base[r];
      float* to = gradient + tables.base[r];
      const float through_d = 2 * scale(taps) * beta * error[r] * pixels[0] * steeper[i];
      to[0] += error[r] * factors[i];
      for_each_entry(taps.count,
                     [=](size_t t) { to[taps.offsets[t]] -= through_d * pixels[taps.offsets[t]]; });
    }
  }

  void batch(const Batch& batch) const {
    BatchValues<float> d;
    of_group<Quad>(batch, d);
    finish(batch, d);
  }

  void loose(const Outputs& outputs) const {
    of_loose(outputs, [this](Outputs some, const float* d) { finish(some, d); });
  }
};

void forward(bool add, const Normalization& settings, const WindowTables& tables,
             const float* image, float* out) {
  run_layer(Normalizing{{settings, tables, image}, add, out});
}

void back(const Normalization& settings, const WindowTables& tables, const float* error,
          const float* image, float* gradient) {
  run_layer(Back{{settings, tables, image}, error, gradient});
}

}  // namespace

template <>
ResponseNormKernels table<ResponseNormKernels, kLevel>(Extensions /*unused*/) {
  return {.forward = forward, .back = back};
}

}  // namespace lanemath
