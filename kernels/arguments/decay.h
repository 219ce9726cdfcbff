#pragma once

namespace lanemath {

// The weights of a running mean or a momentum: it becomes keep * itself + take * a new term. Both
// are given, because 1 - keep is far from exact once keep has been rounded.
template <class T>
struct Decay {
  T keep;
  T take;
};

}  // namespace lanemath
