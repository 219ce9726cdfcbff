// The tables on which convolution, pooling and normalization are tested, and what they mean.
#pragma once

#include <functional>
#include <vector>

#include "tests/support/guarded_array.h"
#include "tests/support/image_layers.h"
#include "tests/support/values.h"

namespace lanemath::test {

struct Tap {
  int weight;  // 0 where there are no weights
  int pixel;
};

// The live taps of an output.
std::vector<Tap> taps_of(const Layer& layer, int output);

// Real layers in every order, then irregular tables.
const std::vector<Layer>& convolution_cases();
const std::vector<Layer>& pooling_cases();

// A layer's tables against guard pages. window_at() is null if the layer needs none.
struct GuardedTables {
  explicit GuardedTables(const Layer& layer)
      : kernel_at(layer.kernel_at),
        base(layer.base),
        windows(layer.windows),
        all_window_at(layer.window_at),
        padded(layer.padded()) {}

  [[nodiscard]] const int* window_at() const { return padded ? all_window_at.data() : nullptr; }

  GuardedArray<int> kernel_at;
  GuardedArray<int> base;
  GuardedArray<int> windows;
  GuardedArray<int> all_window_at;
  bool padded;
};

// Calls check(layer, add, placement) for each layer twice: adding, with the arrays against the
// guard page after them, and not adding, against the one before.
void for_each_case(const std::vector<Layer>& layers,
                   const std::function<void(const Layer&, bool, Placement)>& check);

// What an output holds before the call: NaN where the call must overwrite it.
inline std::vector<float> stale_values(Random& random, int n, bool add) {
  return add ? random.values(n) : std::vector<float>(n, kNan);
}

// What the call adds to.
inline std::vector<double> starting_point(const std::vector<float>& stale, bool add) {
  return add ? std::vector<double>(stale.begin(), stale.end()) : std::vector<double>(stale.size());
}

// Turns a few values into NaN and infinities.
void spoil(Random& random, std::vector<float>& values);

// The derivative of the sum of error[r] * forward(x)[r] by each x[i], by central differences.
std::vector<double> finite_differences(
    const std::function<std::vector<float>(const std::vector<float>&)>& forward,
    std::vector<float> x, const std::vector<float>& error, float step);

}  // namespace lanemath::test
