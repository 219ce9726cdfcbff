#include "tests/classic/cpumath/image_cases.h"

#include <algorithm>
#include <array>
#include <climits>

namespace lanemath::test {
namespace {

constexpr Order kMajor = Order::channel_major;
constexpr Order kLast = Order::channel_last;

// Windows of up to `size` taps with offsets in any order, repeats included. A masked tap's offset
// leads far outside the image. Returns where each starts.
std::vector<int> add_random_windows(Random& random, int size, bool runs, std::vector<int>& table) {
  std::vector<int> starts;
  const int reach = random.integer(1, 40);
  for (int left = random.flag() ? 1 : 4; left > 0; --left) {
    const bool first = starts.empty();
    starts.push_back(static_cast<int>(table.size()));
    const int count = first ? size : random.integer(runs ? 0 : 1, size);
    if (runs) {
      table.push_back(random.integer(0, size - count));
    }
    table.push_back(count);
    std::vector<int> masks;
    for (int t = 0; t < count; ++t) {
      const bool live = first || !runs || random.integer(0, 3) > 0;
      table.push_back(live ? random.integer(-reach, reach) : INT_MAX / 2);
      masks.push_back(live ? -1 : 0);
    }
    if (runs && !first) {
      table.insert(table.end(), masks.begin(), masks.end());
    }
  }
  return starts;
}

// Moves the bases so that the image is just as large as the outputs need.
void fit_image(Layer& layer) {
  std::vector<int> used = layer.kernel_at.empty() ? layer.base : std::vector{layer.base[0]};
  for (int r = 0; r < layer.outputs(); ++r) {
    for (const Tap tap : taps_of(layer, r)) {
      used.push_back(tap.pixel);
    }
  }
  const auto [lowest, highest] = std::ranges::minmax(used);
  for (int& base : layer.base) {
    base -= lowest;
  }
  layer.pixels = highest - lowest + 1;
}

// Appends `times` copies of the last `period` outputs, each copy `pitch` pixels further on.
void repeat_outputs(Layer& layer, int period, int times, int pitch) {
  for (int left = period * times; left > 0; --left) {
    const int r = layer.outputs() - period;
    layer.base.push_back(layer.base[r] + pitch);
    layer.window_at.push_back(layer.window_at[r]);
    if (!layer.kernel_at.empty()) {
      layer.kernel_at.push_back(layer.kernel_at[r]);
    }
  }
}

// Pieces of any length, whose bases rise, fall or stand still, and may go on from the last piece.
// Some are repeated, as the rows of an image are, but at any distance.
Layer irregular_layer(Random& random, int kernels) {
  constexpr std::array kSteps{-1, 0, 1, 1, 1, 2, 2, 3, 4, 8, 9};
  constexpr std::array kLongest{1, 3, 8, 40, 150};
  Layer layer;
  const int size = random.integer(1, 25);
  layer.weights = kernels * (size + 1);
  const std::vector<int> starts = add_random_windows(random, size, kernels > 0, layer.windows);
  const int longest = kLongest[random.integer(0, kLongest.size() - 1)];
  int base = 0;
  int kernel = 0;
  int window = 0;
  for (int pieces = random.integer(1, 12); pieces > 0; --pieces) {
    if (random.flag()) {
      kernel = random.integer(0, std::max(kernels - 1, 0));
      window = starts[random.integer(0, static_cast<int>(starts.size()) - 1)];
    }
    base += random.integer(-8, 30);
    const int step = kSteps[random.integer(0, kSteps.size() - 1)];
    const int length = random.integer(1, longest);
    for (int i = 0; i < length; ++i, base += step) {
      layer.base.push_back(base);
      layer.window_at.push_back(window);
      if (kernels > 0) {
        layer.kernel_at.push_back(step == 0 ? i % kernels * (size + 1) : kernel * (size + 1));
      }
    }
    if (length < 50 && random.integer(0, 2) == 0) {
      const int period = std::min(length + random.integer(0, 2), layer.outputs());
      repeat_outputs(layer, period, random.integer(1, 12), random.integer(-5, 3 * length + 40));
    }
  }
  fit_image(layer);
  return layer;
}

std::vector<Layer> with_irregular(const std::vector<LayerShape>& shapes, int kernels) {
  std::vector<Layer> layers(shapes.size());
  std::ranges::transform(shapes, layers.begin(), make_layer);
  Random random(kernels);
  for (int i = 0; i < 50; ++i) {
    layers.push_back(irregular_layer(random, kernels));
  }
  return layers;
}

}  // namespace

std::vector<Tap> taps_of(const Layer& layer, int output) {
  const bool is_run = !layer.kernel_at.empty();
  const int* window = &layer.windows[layer.window_at[output]];
  const int first_weight = is_run ? layer.kernel_at[output] + *window++ : 0;
  const int count = *window++;
  std::vector<Tap> taps;
  taps.reserve(count);
  for (int t = 0; t < count; ++t) {
    if (!is_run || layer.window_at[output] == 0 || window[count + t] != 0) {
      taps.push_back({is_run ? first_weight + t : 0, layer.base[output] + window[t]});
    }
  }
  return taps;
}

const std::vector<Layer>& convolution_cases() {
  static const std::vector<Layer> kCases =
      with_irregular({{{1, 3, 3}, {1, 3, 3}, 1, {}, 1},
                      {{1, 28, 28}, {1, 3, 3}, 1, {}, 2},
                      {{8, 4, 4}, {8, 2, 2}, 1, {}, 2},  // bases that span less than a vector
                      {{1, 1, 2200}, {1, 1, 3}, 1, {0, 0, 1}, 1},
                      {{1, 150, 5}, {1, 2, 3}, 1, {}, 1},
                      {{2, 12, 19}, {2, 5, 5}, 1, {0, 2, 2}, 2},
                      {{3, 17, 37}, {3, 3, 3}, 2, {0, 1, 1}, 2},
                      {{1, 20, 41}, {1, 4, 4}, 3, {}, 2},
                      {{4, 5, 9}, {2, 3, 3}, 1, {1, 1, 1}, 2},
                      {{2, 9, 21}, {2, 3, 3}, 1, {0, 1, 1}, 3, kMajor, kLast},
                      {{1, 6, 12}, {1, 3, 3}, 1, {}, 19, kMajor, kLast},
                      {{3, 9, 14}, {3, 3, 3}, 1, {0, 1, 1}, 2, kLast, kMajor},
                      {{8, 7, 8}, {8, 3, 3}, 1, {}, 5, kLast, kLast},
                      {{19, 6, 7}, {19, 3, 3}, 2, {0, 1, 1}, 3, kLast, kLast},
                      {{70, 3, 3}, {70, 3, 3}, 1, {0, 1, 1}, 3, kLast, kLast}},
                     3);
  return kCases;
}

const std::vector<Layer>& pooling_cases() {
  static const std::vector<Layer> kCases =
      with_irregular({{{2, 28, 28}, {1, 2, 2}, 2},
                      {{2, 15, 71}, {1, 3, 3}, 2},
                      {{2, 13, 21}, {1, 3, 3}, 2, {0, 1, 1}},
                      {{2, 22, 27}, {1, 3, 3}, 1, {0, 1, 1}},
                      {{3, 12, 30}, {1, 3, 3}, 3},
                      {{21, 7, 7}, {1, 7, 7}},
                      {{8, 4, 4}, {8, 2, 2}},
                      {{7, 9, 9}, {5, 1, 1}, 1, {2, 0, 0}},
                      {{3, 10, 10}, {1, 2, 2}, 2, {}, 0, kLast, kLast},
                      {{20, 7, 7}, {1, 3, 3}, 2, {0, 1, 1}, 0, kLast, kLast},
                      {{11, 5, 5}, {5, 1, 1}, 1, {2, 0, 0}, 0, kLast, kLast}},
                     0);
  return kCases;
}

void for_each_case(const std::vector<Layer>& layers,
                   const std::function<void(const Layer&, bool, Placement)>& check) {
  for (std::size_t index = 0; index < layers.size(); ++index) {
    for (const bool add : {false, true}) {
      CAPTURE(index, add);
      check(layers[index], add, add ? kAtEnd : kAtStart);
    }
  }
}

void spoil(Random& random, std::vector<float>& values) {
  for (const float special : {kNan, kInfinity, -kInfinity}) {
    if (random.flag()) {
      values[random.integer(0, static_cast<int>(values.size()) - 1)] = special;
    }
  }
}

std::vector<double> finite_differences(
    const std::function<std::vector<float>(const std::vector<float>&)>& forward,
    std::vector<float> x, const std::vector<float>& error, float step) {
  std::vector<double> slopes;
  for (float& value : x) {
    const float middle = value;
    value = middle + step;
    const std::vector<float> above = forward(x);
    value = middle - step;
    const std::vector<float> below = forward(x);
    value = middle;
    double change = 0;
    for (std::size_t r = 0; r < error.size(); ++r) {
      change += error[r] * (double{above[r]} - below[r]);
    }
    slopes.push_back(change / (2 * step));
  }
  return slopes;
}

}  // namespace lanemath::test
