// Hands each output of a layer to the fastest of the layer's three ways to compute one:
//
//   bool band(const Band&)       may decline, before it has written anything
//   void batch(const Batch&)
//   void loose(const Outputs&)   for outputs with nothing in common
//
// A layer also has its `tables`, and says with kScatters whether it writes to the pixels.
#pragma once

#include "kernels/windows/band.h"
#include "kernels/windows/batch.h"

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
void run_as_batches(const Layer& layer, const Grid& grid) {
  if (grid.period == grid.width) {
    run_batches(layer, {grid.first, grid.lines * grid.width, 1});
    return;
  }
  for (size_t line = 0; line < grid.lines; ++line) {
    run_batches(layer, {grid.first + line * grid.period, grid.width, 1});
  }
}

template <class Layer>
void run_grid(const Layer& layer, const Grid& grid) {
  constexpr ptrdiff_t kWidth = kLanes<float>;
  constexpr ptrdiff_t kSparsest =
      kWidth / 2;  // slots for each output; beyond it, batches are faster
  const ptrdiff_t span = grid.span();
  // A layer that scatters needs its slots laid out just as the image is. For the others, the
  // vectors skip the pixels between two lines.
  const ptrdiff_t slot_pitch =
      Layer::kScatters ? grid.pitch : min(grid.pitch, (span + kWidth - 1) / kWidth * kWidth);
  const bool lines_join =
      grid.pitch >= span && slot_pitch <= static_cast<ptrdiff_t>(grid.width) * kSparsest;
  if (grid.step < 1 || grid.step > kSparsest || (!lines_join && span < kWidth)) {
    run_as_batches(layer, grid);
    return;
  }
  Band band;
  static_cast<Grid&>(band) = grid;
  band.slot_pitch = lines_join ? slot_pitch : kBandSlots;
  const size_t most_lines = (kBandSlots - span) / band.slot_pitch + 1;
  for (size_t line = 0; line < grid.lines; line += most_lines) {
    band.first = grid.first + line * grid.period;
    band.lines = min(grid.lines - line, most_lines);
    if (!cover_with_vectors(band, layer.tables.base) || !layer.band(band)) {
      run_as_batches(layer, band);
    }
  }
}

// The outputs between a grid's lines repeat as well, so each column of them is a batch.
template <class Layer>
void run_borders(const Layer& layer, const Grid& grid) {
  for (size_t column = grid.width; column < grid.period; ++column) {
    run_batches(layer, {grid.first + column, grid.lines - 1, grid.period});
  }
}

// Whether so many outputs repay the search for a grid, which takes some hundred cycles.
LANEMATH_INLINE bool worth_a_grid(const WindowTables& tables, size_t outputs) {
  return outputs >= 8 && outputs * tables.windows[tables.kernel_at != nullptr ? 1 : 0] >= 240;
}

template <class Layer>
void run_layer(const Layer& layer) {
  constexpr size_t kLongestLeap = 256;
  const WindowTables tables = layer.tables;
  const bool searching = worth_a_grid(tables, tables.outputs);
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
    const Grid grid = find_grid(tables, first, kBandSlots);
    if (worth_a_grid(tables, grid.lines * grid.width)) {
      run_grid(layer, grid);
      run_borders(layer, grid);
      done = grid.end();
    } else {
      done = end_of_likeness(tables, first, min(first + kLongestLeap, tables.outputs));
      run_batches(layer, {first, done - first, 1});
    }
    misses = done - first < 12 ? misses + 1 : 0;
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
