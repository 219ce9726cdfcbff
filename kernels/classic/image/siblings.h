// Where kernels are interleaved, neighbouring outputs are siblings: they read the same pixels.
// These are then gathered once, into a patch that is laid out as the weights are.
#pragma once

#include "kernels/classic/image/run.h"

namespace lanemath::LANEMATH_LEVEL {

class Patch {
 public:
  static constexpr size_t kTaps = 512;

  LANEMATH_INLINE Patch(const Taps& taps, const float* pixels) : masked_(taps.masks != nullptr) {
    const size_t last_vector = taps.count / kLanes<float> * kLanes<float>;
    store(Floats{}, values_ + last_vector);
    if (!masked_) {
      for_each_quad(
          taps.count, [&](size_t t) { store(gather_quad(pixels, taps.offsets + t), values_ + t); },
          [&](size_t t) { values_[t] = pixels[taps.offsets[t]]; });
      return;
    }
    for_each_vector<int>(
        taps.count, [&](auto at) { store<Ints>(at.load(taps.masks) != 0, masks_ + at.index); });
    for (size_t t = 0; t < taps.count; ++t) {
      values_[t] = taps.masks[t] != 0 ? pixels[taps.offsets[t]] : 0;
    }
  }

  // The pixels from tap t on; 0 for a masked tap.
  template <size_t lanes = kLanes<float>>
  [[nodiscard]] LANEMATH_INLINE Vec<float, lanes> pixels(size_t t) const {
    return load<float, lanes>(values_ + t);
  }

  template <class V>
  [[nodiscard]] LANEMATH_INLINE V if_live(size_t t, V v, V otherwise) const {
    return masked_ ? (load<int, kLanesOf<V>>(masks_ + t) != 0 ? v : otherwise) : v;
  }

  // weights[t] += a * the pixel of t. The end is not a masked store, which would reach into the
  // next kernel and stall its loads.
  LANEMATH_INLINE void add_to(float* weights, float a, size_t count) const {
    size_t t = 0;
    for (; t + kLanes<float> <= count; t += kLanes<float>) {
      add_lanes<kLanes<float>>(weights, a, t);
    }
    for_each_quad(
        count - t, [&](size_t i) { add_lanes<4>(weights, a, t + i); },
        [&](size_t i) {
          if (!masked_ || masks_[t + i] != 0) {
            weights[t + i] += a * values_[t + i];
          }
        });
  }

 private:
  template <size_t lanes>
  LANEMATH_INLINE void add_lanes(float* weights, float a, size_t t) const {
    const auto old = load<float, lanes>(weights + t);
    store(if_live(t, old + a * pixels<lanes>(t), old), weights + t);
  }

  alignas(kVectorBytes) float values_[kTaps + kLanes<float>];
  alignas(kVectorBytes) int masks_[kTaps];
  bool masked_;
};

// How many of the outputs have the base and the run of the first.
LANEMATH_INLINE size_t count_siblings(const WindowTables& tables, Outputs outputs) {
  const size_t first = outputs.first;
  size_t count = 1;
  while (count < outputs.count && tables.base[outputs[count]] == tables.base[first] &&
         entry_or_zero(tables.window_at, outputs[count]) ==
             entry_or_zero(tables.window_at, first)) {
    ++count;
  }
  return count;
}

// Calls layer.siblings(outputs, part, whether it is the first) for each patch's worth of their run.
template <class Layer>
LANEMATH_INLINE void run_siblings(const Layer& layer, Outputs siblings) {
  const Run run = run_of(layer.tables, siblings.first);
  size_t t = 0;
  do {
    const Taps part = run.slice(t, min(run.count - t, Patch::kTaps));
    layer.siblings(siblings, {part, run.skip + static_cast<ptrdiff_t>(t), run.bias}, t == 0);
    t += part.count;
  } while (t < run.count);
}

// Whether the first output has the base of the one `reach` on.
LANEMATH_INLINE bool may_have_siblings(const int* base, Outputs outputs, size_t reach) {
  return reach < outputs.count && base[outputs.first] == base[outputs[reach]];
}

// Calls layer.alone(output, its run) until an output may have siblings. Returns those left.
template <class Layer, class RunOf>
LANEMATH_INLINE Outputs run_alone(const Layer& layer, Outputs outputs, size_t reach,
                                  RunOf run_for) {
  for (; outputs.count > 0 && !may_have_siblings(layer.tables.base, outputs, reach);
       outputs = outputs.after(1)) {
    layer.alone(outputs.first, run_for(outputs.first));
  }
  return outputs;
}

// A convolution's loose(): sorts the outputs into siblings and those that are alone.
template <class Layer>
[[gnu::flatten, gnu::noinline]] void run_loose(const Layer& shared, const Outputs& all) {
  const Layer layer = shared;  // a copy stays in registers
  const WindowTables& tables = layer.tables;
  // A patch pays from three siblings on, and later if it is small.
  const size_t reach = tables.windows[1] < 20 ? 5 : 2;
  for (Outputs left = all;;) {
    left = tables.window_at == nullptr
               ? run_alone(layer, left, reach, [run = run_of(tables, 0)](size_t) { return run; })
               : run_alone(layer, left, reach, [&](size_t r) { return run_of(tables, r); });
    if (left.count == 0) {
      return;
    }
    const size_t count = count_siblings(tables, left);
    run_siblings(layer, {left.first, count, left.stride});
    left = left.after(count);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
