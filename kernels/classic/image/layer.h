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
  constexpr ptrdiff_t kSparsest =
      kWidth / 2;  // slots for each output; beyond it, batches are faster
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
  return outputs >= 8 && outputs * tables.windows[tables.kernel_at != nullptr ? 1 : 0] >= 240;
}

template <class Layer>
void run_layer(const Layer& layer) {
  constexpr size_t kLongestLeap = 256;
  const WindowTables tables = layer.tables;
  const bool searching = worth_a_lattice(tables, tables.outputs);
  // Searches in a row that found next to nothing. The corners of a padded image cause two; after
  // more, ever more outputs are passed over unsearched.
  size_t misses = 0;
  for (size_t done = 0; done < tables.outputs;) {
    const size_t leap = misses > 2 ? min(16 * misses, kLongestLeap) : 0;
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
    misses = done - first < 12 ? misses + 1 : 0;
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
