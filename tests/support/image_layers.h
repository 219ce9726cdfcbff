// The index tables of real convolution, pooling and normalization layers. The benchmarks use them
// too.
#pragma once

#include <vector>

namespace lanemath::test {

struct Extent {
  int channels;
  int height;
  int width;
};

enum class Order { channel_major, channel_last };

struct LayerShape {
  Extent image;
  Extent window;
  int stride = 1;    // along the height and the width
  Extent padding{};  // on both sides
  int kernels = 0;   // 0 for pooling and normalization
  Order pixel_order = Order::channel_major;
  Order output_order = Order::channel_major;
};

struct Layer {
  std::vector<int> kernel_at;  // empty for pooling and normalization
  std::vector<int> base;
  std::vector<int> window_at;
  std::vector<int> windows;  // a convolution's runs
  int pixels = 0;
  int weights = 0;

  [[nodiscard]] int outputs() const { return static_cast<int>(base.size()); }
  // Whether any output needs another window than the first.
  [[nodiscard]] bool padded() const;
};

// An output's base is the pixel under its window's element number `padding`: for an odd window
// that is padded to keep the image's size, the centre.
Layer make_layer(const LayerShape& shape);

}  // namespace lanemath::test
