#include "tests/support/image_layers.h"

#include <algorithm>
#include <map>

namespace lanemath::test {
namespace {

// Every position of a box, in the order of memory.
std::vector<Extent> positions(Extent size, Order order) {
  std::vector<Extent> all;
  const int area = size.height * size.width;
  for (int i = 0; i < size.channels * area; ++i) {
    const bool major = order == Order::channel_major;
    const int place = major ? i % area : i / size.channels;
    all.push_back({major ? i / area : i % size.channels, place / size.width, place % size.width});
  }
  return all;
}

int index_of(Extent at, Extent size, Order order) {
  const int place = at.height * size.width + at.width;
  return order == Order::channel_major ? at.channels * size.height * size.width + place
                                       : place * size.channels + at.channels;
}

bool inside(Extent at, Extent size) {
  return at.channels >= 0 && at.channels < size.channels && at.height >= 0 &&
         at.height < size.height && at.width >= 0 && at.width < size.width;
}

Extent operator+(Extent a, Extent b) {
  return {a.channels + b.channels, a.height + b.height, a.width + b.width};
}

Extent operator-(Extent a) { return {-a.channels, -a.height, -a.width}; }

// A convolution's run, from its first live tap to its last. The first run has no masks.
std::vector<int> encode_run(const std::vector<int>& offsets, const std::vector<bool>& live) {
  const auto skip = std::find(live.begin(), live.end(), true) - live.begin();
  const auto end = live.rend() - std::find(live.rbegin(), live.rend(), true);
  std::vector<int> run{static_cast<int>(skip), static_cast<int>(end - skip)};
  run.insert(run.end(), offsets.begin() + skip, offsets.begin() + end);
  if (std::count(live.begin(), live.end(), false) > 0) {
    for (auto t = skip; t < end; ++t) {
      run.push_back(live[t] ? -1 : 0);
    }
  }
  return run;
}

std::vector<int> encode_window(const std::vector<int>& offsets, const std::vector<bool>& live) {
  std::vector<int> window{static_cast<int>(std::count(live.begin(), live.end(), true))};
  for (std::size_t t = 0; t < offsets.size(); ++t) {
    if (live[t]) {
      window.push_back(offsets[t]);
    }
  }
  return window;
}

}  // namespace

bool Layer::padded() const {
  return std::any_of(window_at.begin(), window_at.end(), [](int at) { return at != 0; });
}

Layer make_layer(const LayerShape& shape) {
  const auto [image, window, stride, padding, kernels, pixel_order, output_order] = shape;
  std::vector<Extent> taps = positions(window, pixel_order);
  std::vector<int> offsets;
  for (Extent& tap : taps) {
    tap = tap + -padding;
    offsets.push_back(index_of(tap, image, pixel_order));
  }

  Layer layer;
  const int kernel_size = static_cast<int>(taps.size()) + 1;
  layer.pixels = image.channels * image.height * image.width;
  layer.weights = kernels * kernel_size;
  std::map<std::vector<bool>, int> known;
  const auto window_at = [&](const std::vector<bool>& live) {
    const auto [entry, is_new] = known.try_emplace(live, layer.windows.size());
    if (is_new) {
      const auto code = (shape.kernels > 0 ? encode_run : encode_window)(offsets, live);
      layer.windows.insert(layer.windows.end(), code.begin(), code.end());
    }
    return entry->second;
  };
  std::vector<bool> live(taps.size(), true);
  window_at(live);

  const Extent slack = image + padding + padding + -window;
  const int depth = slack.channels + 1;
  const Extent outputs{std::max(kernels, 1) * depth, slack.height / stride + 1,
                       slack.width / stride + 1};
  for (const Extent output : positions(outputs, output_order)) {
    const Extent base{output.channels % depth, output.height * stride, output.width * stride};
    for (std::size_t t = 0; t < taps.size(); ++t) {
      live[t] = inside(base + taps[t], image);
    }
    layer.base.push_back(index_of(base, image, pixel_order));
    layer.window_at.push_back(window_at(live));
    if (kernels > 0) {
      layer.kernel_at.push_back(output.channels / depth * kernel_size);
    }
  }
  return layer;
}

}  // namespace lanemath::test
