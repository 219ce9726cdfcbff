#include "kernels/normalization.h"

#include "kernels/gather.h"
#include "kernels/math/log.h"
#include "kernels/windows/sweep.h"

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

// What both directions compute first.
struct Divisors : Normalization {
  WindowTables tables;
  const float* image;

  [[nodiscard]] LANEMATH_INLINE float scale(Taps taps) const {
    return alpha / static_cast<float>(full ? tables.windows[0] : taps.count);
  }

  // D for each slot.
  void of_band(const Band& band, Slots<float>& d) const {
    const Taps taps = window_taps(tables, band.window_at);
    const Floats s = broadcast(scale(taps));
    const Floats shifts = broadcast(shift);
    fold_taps(
        band, taps, image, Floats{},
        [](Floats sum, Floats x, size_t) { return mul_add(x, x, sum); },
        [&](size_t v, Floats sum) { d.set(v, mul_add(s, sum, shifts)); });
  }

  // D for up to a vector of outputs; 1 in the other lanes.
  [[nodiscard]] Floats of_outputs(size_t first, size_t count) const {
    Floats d = broadcast(1.0F);
    for (size_t i = 0; i < count; ++i) {
      const Taps taps = window_taps(tables, entry_or_zero(tables.window_at, first + i));
      const float* pixels = image + tables.base[first + i];
      float sum = 0;
      for_each_entry(taps.count, [&](size_t t) {
        sum = mul_add(pixels[taps.offsets[t]], pixels[taps.offsets[t]], sum);
      });
      d[i] = mul_add(scale(taps), sum, shift);
    }
    return d;
  }
};

struct Forward : Divisors {
  bool add;
  float* out;

  [[nodiscard]] bool band(const Band& band) const {
    Slots<float> slots;
    of_band(band, slots);
    for (size_t v = 0; v < band.vectors; ++v) {
      slots.set(v, load(image + band.at[v]) * power(slots.get(v), -beta));
    }
    collect(band, slots, add, out);
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (; begin < end; begin += kWidth) {
      const size_t count = min(end - begin, kWidth);
      const Floats factors = power(of_outputs(begin, count), -beta);
      for (size_t i = 0, r = begin; i < count; ++i, ++r) {
        const float result = image[tables.base[r]] * factors[i];
        out[r] = add ? out[r] + result : result;
      }
    }
  }
};

struct Back : Divisors {
  const float* error;
  float* gradient;

  [[nodiscard]] bool band(const Band& band) const {
    const Taps taps = window_taps(tables, band.window_at);
    const float slope = -2 * scale(taps) * beta;
    Slots<float> direct;
    Slots<float> through_d;
    spread(band, error, direct);
    of_band(band, through_d);
    FiniteCheck finite;
    for (size_t v = 0; v < band.vectors; ++v) {
      const Floats d = through_d.get(v);
      direct.set(v, direct.get(v) * power(d, -beta));
      through_d.set(v, slope * load(image + band.at[v]) * direct.get(v) / d);
      finite.see(d * through_d.get(v));
    }
    if (!finite.passed()) {
      return false;
    }
    add_slots(band, direct, gradient, [](ptrdiff_t) { return broadcast(1.0F); });
    for (size_t t = 0; t < taps.count; ++t) {
      const float* pixels = image + taps.offsets[t];
      add_slots(band, through_d, gradient + taps.offsets[t],
                [=](ptrdiff_t j) { return load(pixels + j); });
    }
    return true;
  }

  [[gnu::noinline]] void loose(size_t begin, size_t end) const {
    for (; begin < end; begin += kWidth) {
      const size_t count = min(end - begin, kWidth);
      const Floats d = of_outputs(begin, count);
      const Floats factors = power(d, -beta);
      const Floats steeper = power(d, -beta - 1);
      for (size_t i = 0, r = begin; i < count; ++i, ++r) {
        const Taps taps = window_taps(tables, entry_or_zero(tables.window_at, r));
        const float* pixels = image + tables.base[r];
        float* to = gradient + tables.base[r];
        const float through_d = -2 * scale(taps) * beta * error[r] * pixels[0] * steeper[i];
        to[0] += error[r] * factors[i];
        for_each_entry(taps.count, [=](size_t t) {
          to[taps.offsets[t]] += through_d * pixels[taps.offsets[t]];
        });
      }
    }
  }
};

void forward(bool add, const Normalization& settings, const WindowTables& tables,
             const float* image, float* out) {
  run_layer(tables, Forward{{settings, tables, image}, add, out});
}

void back(const Normalization& settings, const WindowTables& tables, const float* error,
          const float* image, float* gradient) {
  run_layer(tables, Back{{settings, tables, image}, error, gradient});
}

}  // namespace

template <>
NormalizationKernels table<NormalizationKernels, kLevel>(Extensions /*unused*/) {
  return {.forward = forward, .back = back};
}

}  // namespace lanemath
