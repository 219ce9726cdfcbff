// A view's place in the coordinates of the dense array that it lies in.
#pragma once

#include <optional>
#include <vector>

#include "graph/values/view.h"

namespace lanemath::graph {

struct Coordinates {
  Dims first;               // of the view's first element
  std::vector<Dims> steps;  // how they change along each of its axes
  Dims low;                 // the least and the greatest that it reaches
  Dims high;
};

// In a row-major array of these extents. Empty if an axis of the view wraps around one of the
// array.
std::optional<Coordinates> locate(const View& view, const Dims& extents);

// `from` has each element of its memory once, and `to` has the same shape. Gives the elements of
// `to` that stand where `view`, in that memory, has its own, if strides can.
std::optional<View> translate(const View& view, const View& from, const View& to);

}  // namespace lanemath::graph
