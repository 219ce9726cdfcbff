#pragma once

#include <limits>

namespace lanemath {

template <class T>
inline constexpr T kLeastNormal = std::numeric_limits<T>::min();

// The weights of a running mean or a momentum: it becomes keep * itself + take * a new term. Both
// are given, because 1 - keep is far from exact once keep has been rounded.
template <class T>
struct Decay {
  T keep;
  T take;
  // A smaller one is stored as 0. Once its terms are 0, it would otherwise sink into the denormals,
  // which are slow to multiply, and rounding would hold it there for ever.
  T least = kLeastNormal<T>;
};

}  // namespace lanemath
