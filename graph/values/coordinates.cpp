#include "graph/values/coordinates.h"

#include <numeric>

namespace lanemath::graph {
namespace {

// The digits of a negative distance are all negative.
Dims digits_of(int64_t distance, const Dims& extents) {
  Dims digits(extents.size());
  for (std::size_t i = extents.size(); i-- > 0;) {
    digits[i] = distance % extents[i];
    distance /= extents[i];
  }
  return digits;
}

int64_t dot(const Dims& a, const Dims& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), int64_t{0});
}

}  // namespace

std::optional<Coordinates> locate(const View& view, const Dims& extents) {
  const Dims first = digits_of(view.offset, extents);
  Coordinates place{first, {}, first, first};
  for (std::size_t axis = 0; axis < view.rank(); ++axis) {
    place.steps.push_back(digits_of(view.shape[axis] > 1 ? view.strides[axis] : 0, extents));
    for (std::size_t i = 0; i < extents.size(); ++i) {
      const int64_t reach = place.steps.back()[i] * (view.shape[axis] - 1);
      (reach < 0 ? place.low : place.high)[i] += reach;
      if (place.low[i] < 0 || place.high[i] >= extents[i]) {
        return std::nullopt;
      }
    }
  }
  return place;
}

std::optional<View> translate(const View& view, const View& from, const View& to) {
  // Axes that lie in one run on both sides count as one, so that a view may wrap around them.
  Dims extents;
  Dims strides;
  for (const int64_t axis : from.order()) {
    if (from.shape[axis] == 1) {
      continue;
    }
    if (!extents.empty() && strides.back() == to.strides[axis] * to.shape[axis]) {
      extents.back() *= to.shape[axis];
      strides.back() = to.strides[axis];
    } else {
      extents.push_back(to.shape[axis]);
      strides.push_back(to.strides[axis]);
    }
  }
  const std::optional<Coordinates> place = locate(view, extents);
  if (!place) {
    return std::nullopt;
  }
  View result{to.memory, to.offset + dot(place->first, strides), view.shape, {}};
  for (const Dims& step : place->steps) {
    result.strides.push_back(dot(step, strides));
  }
  return result;
}

}  // namespace lanemath::graph
