// Hands each output of a layer to the fastest of the layer's three ways to compute one:
//
//   bool band(const Band&)       may decline, before it has written anything
//   void batch(const Batch&)
//   void loose(const Outputs&)   for outputs with nothing in common
//
// A layer also has its `tables`, and says with kScatters whether it writes to the pixels.
#pragma once

#include "kernels/classic/image/band.h"
#include "kernels/classic/image/batch.h"

namespace lanemath::LANEMATH_LEVEL {

// For outputs that share a kernel and a window.
template <class Layer>
void run_batches(const Layer& layer, const Outputs& outputs) {
  if (outputs.count <= kBatchTile / 2) {
    layer.loose(outputs);
    return;
  }
  const int* base = layer.tables.base;
  Batch batch;
  batch.stride = outputs.stride;
  for (size_t done = 0; done < outputs.count; done += kBatchSize) {
    batch.first = outputs[done];
    batch.count = min(outputs.count - done, kBatchSize);
    spread(batch, base, base[batch[batch.count - 1]], batch.base);
    layer.batch(batch);
  }
}

template <class Layer>
void run_as_batches(const Layer& layer, const Lattice& lattice) {
  if (lattice.period == lattice.width) {
    run_batches(layer, {lattice.first, lattice.lines * lattice.width, 1});
    return;
  }
  for (size_t line = 0; line < lattice.lines; ++line) {
    run_batches(layer, {lattice.first + line * lattice.period, lattice.width, 1});
  }
}

template <class Layer>
void run_lattice(const Layer& layer, const Lattice& lattice) {
  constexpr ptrdiff_t kWidth = kLanes<float>;
  // With more slots than this for each output, batches are faster.
  constexpr ptrdiff_t kSparsest = kWidth / 2;
  const ptrdiff_t span = lattice.span();
  // A layer that scatters needs its slots laid out just as the image is. For the others, the
  // vectors skip the pixels between two lines.
  const ptrdiff_t slot_pitch =
      Layer::kScatters ? lattice.pitch : min(lattice.pitch, (span + kWidth - 1) / kWidth * kWidth);
  const bool lines_join =
      lattice.pitch >= span && slot_pitch <= static_cast<ptrdiff_t>(lattice.width) * kSparsest;
  if (lattice.step < 1 || lattice.step > kSparsest || (!lines_join && span < kWidth)) {
    run_as_batches(layer, lattice);
    return;
  }
  Band band;
  static_cast<Lattice&>(band) = lattice;
  band.slot_pitch = lines_join ? slot_pitch : kBandSlots;
  const size_t most_lines = (kBandSlots - span) / band.slot_pitch + 1;
  for (size_t line = 0; line < lattice.lines; line += most_lines) {
    band.first = lattice.first + line * lattice.period;
    band.lines = min(lattice.lines - line, most_lines);
    if (!cover_with_vectors(band, layer.tables.base) || !layer.band(band)) {
      run_as_batches(layer, band);
    }
  }
}

// The outputs between a lattice's lines repeat as well, so each column of them is a batch.
template <class Layer>
void run_borders(const Layer& layer, const Lattice& lattice) {
  for (size_t column = lattice.width; column < lattice.period; ++column) {
    run_batches(layer, {lattice.first + column, lattice.lines - 1, lattice.period});
  }
}

// Whether so many outputs repay the search for a lattice, which takes some hundred cycles.
LANEMATH_INLINE bool worth_a_lattice(const WindowTables& tables, size_t outputs) {
  constexpr size_t kFewestOutputs = 8;  // fewer leave most lanes of a band empty
  constexpr size_t kFewestTaps = 240;   // in all; taken one by one, they cost as much as the search
  if (outputs < kFewestOutputs) {
    return false;  // and with none at all, the tables may be null
  }
  const size_t taps_each = tables.windows[tables.kernel_at != nullptr ? 1 : 0];
  return outputs * taps_each >= kFewestTaps;
}

// The most outputs that are taken together without a search for a lattice among them.
inline constexpr size_t kLongestLeap = 256;

// How many outputs to pass over unsearched, after so many searches in a row found next to nothing.
// That keeps irregular tables from paying for a search at every output.
LANEMATH_INLINE size_t leap_after(size_t misses) {
  constexpr size_t kMissesAtCorners = 2;  // of a padded image, which is regular otherwise
  constexpr size_t kLeapPerMiss = 16;
  return misses > kMissesAtCorners ? min(kLeapPerMiss * misses, kLongestLeap) : 0;
}

template <class Layer>
void run_layer(const Layer& layer) {
  constexpr size_t kSmallestFind = 12;  // a search that finds fewer outputs alike is a miss
  const WindowTables tables = layer.tables;
  const bool searching = worth_a_lattice(tables, tables.outputs);
  size_t misses = 0;
  for (size_t done = 0; done < tables.outputs;) {
    const size_t leap = leap_after(misses);
    const size_t first = searching ? find_likeness(tables, done + leap) : tables.outputs;
    if (done < first) {
      layer.loose({done, first - done, 1});
    }
    if (first == tables.outputs) {
      return;
    }
    const Lattice lattice = find_lattice(tables, first, kBandSlots);
    if (worth_a_lattice(tables, lattice.lines * lattice.width)) {
      run_lattice(layer, lattice);
      run_borders(layer, lattice);
      done = lattice.end();
    } else {
      done = end_of_likeness(tables, first, min(first + kLongestLeap, tables.outputs));
      run_batches(layer, {first, done - first, 1});
    }
    misses = done - first < kSmallestFind ? misses + 1 : 0;
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
