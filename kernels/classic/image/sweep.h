// The loop shapes that run a window over a band or a batch.
#pragma once

#include "kernels/classic/image/layer.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
LANEMATH_INLINE V filled(LaneOf<V> value) {
  return broadcast<LaneOf<V>, kLanesOf<V>>(value);
}

struct Taps {
  const int* offsets;
  const int* masks;  // null if every tap is live
  size_t count;

  [[nodiscard]] LANEMATH_INLINE bool live(size_t t) const {
    return masks == nullptr || masks[t] != 0;
  }

  [[nodiscard]] LANEMATH_INLINE Taps slice(size_t first, size_t size) const {
    return {offsets + first, masks != nullptr ? masks + first : nullptr, size};
  }
};

// A pooling or normalization window is its size, then its offsets.
LANEMATH_INLINE Taps window_taps(const WindowTables& tables, size_t output) {
  const int* window = tables.windows + entry_or_zero(tables.window_at, output);
  return {window + 1, nullptr, static_cast<size_t>(window[0])};
}

// The vectors of a band that are computed together.
template <size_t height>
struct BandTile {
  static constexpr size_t kHeight = height;
  const float* pixels[height];

  LANEMATH_INLINE BandTile(const Band& band, size_t first, const float* image) {
    LANEMATH_UNROLL
    for (size_t i = 0; i < height; ++i) {
      pixels[i] = image + band.at[first + i];
    }
  }

  [[nodiscard]] LANEMATH_INLINE Floats read(size_t i, ptrdiff_t offset) const {
    return load(pixels[i] + offset);
  }
};

// The same for a batch, whose vectors are quads of outputs.
struct BatchTile {
  static constexpr size_t kHeight = kBatchTile / 4;
  const float* pixels[kBatchTile];

  LANEMATH_INLINE BatchTile(const Batch& batch, size_t first, const float* image) {
    LANEMATH_UNROLL
    for (size_t i = 0; i < kBatchTile; ++i) {
      pixels[i] = image + batch.base[4 * first + i];
    }
  }

  [[nodiscard]] LANEMATH_INLINE Quad read(size_t i, ptrdiff_t offset) const {
    const float* const* lanes = pixels + 4 * i;
    return Quad{lanes[0][offset], lanes[1][offset], lanes[2][offset], lanes[3][offset]};
  }
};

// Calls body(tile, its first vector) until the band is covered.
template <size_t tallest, class Body>
LANEMATH_INLINE void for_each_tile(const Band& band, const float* image, Body body) {
  size_t v = 0;
  if constexpr (tallest > 4) {
    for (; v + tallest - 4 < band.vectors; v += tallest) {
      body(BandTile<tallest>(band, v, image), v);
    }
  }
  for (; v < band.vectors; v += 4) {
    body(BandTile<4>(band, v, image), v);
  }
}

template <size_t /*tallest*/, class Body>
LANEMATH_INLINE void for_each_tile(const Batch& batch, const float* image, Body body) {
  for (size_t v = 0; 4 * v < batch.count; v += BatchTile::kHeight) {
    body(BatchTile(batch, v, image), v);
  }
}

// For each vector i of a tile: state = step(state, pixels, t) for each live tap t in order, from
// `start`, then finish(i, state).
template <class Tile, class State, class Step, class Finish>
LANEMATH_INLINE void fold_tile(const Tile& tile, const Taps& taps, State start, Step step,
                               Finish finish) {
  State states[Tile::kHeight];
  LANEMATH_UNROLL
  for (State& state : states) {
    state = start;
  }
  for (size_t t = 0; t < taps.count; ++t) {
    if (taps.live(t)) {
      LANEMATH_UNROLL
      for (size_t i = 0; i < Tile::kHeight; ++i) {
        states[i] = step(states[i], tile.read(i, taps.offsets[t]), t);
      }
    }
  }
  LANEMATH_UNROLL
  for (size_t i = 0; i < Tile::kHeight; ++i) {
    finish(i, states[i]);
  }
}

// The same for a whole band or batch. The vectors finish(state) are stored in `results` one after
// another, up to the end of the last tile.
template <size_t tallest = 4, class Group, class State, class Step, class Finish, class T>
[[gnu::flatten]] LANEMATH_INLINE void fold_taps(const Group& group, const Taps& taps,
                                                const float* image, State start, Step step,
                                                Finish finish, T* results) {
  for_each_tile<tallest>(group, image, [=](const auto& tile, size_t first) {
    fold_tile(tile, taps, start, step, [=](size_t i, State state) {
      const auto result = finish(state);
      store(result, results + (first + i) * (sizeof result / sizeof(T)));
    });
  });
}

// sums[t] += the tile's pixels under tap t, each times its factor. The first tile starts the sums.
template <class Tile, class V>
LANEMATH_INLINE void correlate_tile(const Tile& tile, size_t first, const Taps& taps,
                                    const float* factors, V* sums) {
  V held[Tile::kHeight];
  LANEMATH_UNROLL
  for (size_t i = 0; i < Tile::kHeight; ++i) {
    held[i] = load<float, kLanesOf<V>>(factors + (first + i) * kLanesOf<V>);
  }
  for (size_t t = 0; t < taps.count; ++t) {
    if (taps.live(t)) {
      V sum = first == 0 ? V{} : sums[t];
      LANEMATH_UNROLL
      for (size_t i = 0; i < Tile::kHeight; ++i) {
        sum = mul_add(held[i], tile.read(i, taps.offsets[t]), sum);
      }
      sums[t] = sum;
    }
  }
}

// Calls use(t, the sum over a band's or batch's lanes of factor times pixel) for each live tap.
// The factors reach to the end of the last tile.
template <class V, class Group, class Use>
LANEMATH_INLINE void correlate_taps(const Group& group, const Taps& taps, const float* image,
                                    const float* factors, Use use) {
  constexpr size_t kTapsAtOnce = 32;
  for (size_t begin = 0; begin < taps.count; begin += kTapsAtOnce) {
    const Taps some = taps.slice(begin, min(taps.count - begin, kTapsAtOnce));
    V sums[kTapsAtOnce];
    for_each_tile<8>(group, image, [&](const auto& tile, size_t first) {
      correlate_tile(tile, first, some, factors, sums);
    });
    for (size_t t = 0; t < some.count; ++t) {
      if (some.live(t)) {
        use(begin + t, sum_lanes(sums[t]));
      }
    }
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
