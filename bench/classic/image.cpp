// Convolution, pooling and normalization against plain loops.
//
// The sizes are the image's channels and side, the window's side, the stride and the padding.
// Tiny images, long strides and channel-last orders are scored apart, as unusual.
#include <lanemath/cpumath.h>

#include "bench/harness/case.h"
#include "tests/support/image_layers.h"

namespace bench {
namespace {

using lanemath::test::LayerShape;
using lanemath::test::Order;

constexpr int kKernels = 8;

struct WindowOperands {
  const int* kernel_at;
  const int* base;
  const int* window_at;  // null without padding
  const int* windows;
  int rows;
  int pixels;
  float* w;
  float* image;
  float* gradient;
  float* by_output;
};

using Run = void (*)(Trial&, const WindowOperands&);

std::string order_suffix(const LayerShape& shape) {
  const bool outputs_last = shape.output_order == Order::channel_last;
  if (shape.pixel_order == Order::channel_last) return outputs_last ? "-nhwc" : "-from-nhwc";
  return outputs_last ? "-to-nhwc" : "";
}

void add_case(const std::string& family, const std::string& operation, const LayerShape& shape,
              Run run) {
  const Body body = [=](Trial& trial) {
    const auto layer = make_layer(shape);
    run(trial,
        {layer.kernel_at.data(), layer.base.data(),
         layer.padded() ? layer.window_at.data() : nullptr, layer.windows.data(), layer.outputs(),
         layer.pixels, trial.random(layer.weights), trial.random(layer.pixels),
         trial.zeros(layer.pixels), trial.random(layer.outputs())});
  };
  const std::string orders = order_suffix(shape);
  const bool ordinary = orders.empty() && shape.image.width >= 28 && shape.stride <= 2;
  add({.family = ordinary ? family : family + "-unusual",
       .operation = operation + orders,
       .sizes = {shape.image.channels, shape.image.width, shape.window.width, shape.stride,
                 shape.padding.width}})
      .classic(body)
      .plain(body);
}

void add_plain_convolution(const LayerShape& shape) {
  add_case("convolution", "MatMulCU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MatMulCU)] {
      f(false, o.kernel_at, o.base, o.windows, o.w, o.image, o.by_output, o.rows);
    });
  });
  add_case("convolution", "MatMulTranCU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MatMulTranCU)] {
      f(false, o.kernel_at, o.base, o.windows, o.w, o.by_output, o.gradient, o.pixels, o.rows);
    });
  });
  add_case("convolution", "AddXYTranCU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, AddXYTranCU)] {
      f(0.5F, o.by_output, o.image, o.kernel_at, o.base, o.windows, o.w, o.rows);
    });
  });
}

void add_padded_convolution(const LayerShape& shape) {
  add_case("convolution", "MatMulDU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MatMulDU)] {
      f(false, o.kernel_at, o.base, o.window_at, o.windows, o.w, o.image, o.by_output, o.rows);
    });
  });
  add_case("convolution", "MatMulTranDU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MatMulTranDU)] {
      f(false, o.kernel_at, o.base, o.window_at, o.windows, o.w, o.by_output, o.gradient, o.pixels,
        o.rows);
    });
  });
  add_case("convolution", "AddXYTranDU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, AddXYTranDU)] {
      f(0.5F, o.by_output, o.image, o.kernel_at, o.base, o.window_at, o.windows, o.w, o.rows);
    });
  });
}

void add_convolution(int channels, int side, int window, int stride, int padding,
                     Order pixels = Order::channel_major, Order outputs = Order::channel_major) {
  (padding > 0 ? add_padded_convolution : add_plain_convolution)({{channels, side, side},
                                                                  {channels, window, window},
                                                                  stride,
                                                                  {0, padding, padding},
                                                                  kKernels,
                                                                  pixels,
                                                                  outputs});
}

void add_pooling(int channels, int side, int window, int stride, int padding,
                 Order order = Order::channel_major) {
  const LayerShape shape{
      {channels, side, side}, {1, window, window}, stride, {0, padding, padding}, 0, order, order};
  add_case("pooling", "MeanU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MeanU)] {
      f(false, o.base, o.window_at, o.windows, o.image, o.by_output, o.rows);
    });
  });
  add_case("pooling", "MaxU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MaxU)] {
      f(false, o.base, o.window_at, o.windows, o.image, o.by_output, o.rows);
    });
  });
  add_case("pooling", "MeanBackU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MeanBackU)] {
      f(false, o.base, o.window_at, o.windows, o.by_output, o.gradient, o.pixels, o.rows);
    });
  });
  add_case("pooling", "MaxBackU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, MaxBackU)] {
      f(false, o.base, o.window_at, o.windows, o.by_output, o.gradient, o.image, o.pixels, o.rows);
    });
  });
}

// Over a square within each channel, or over `depth` neighbouring channels.
void add_normalization(int channels, int side, int window, int depth,
                       Order order = Order::channel_major) {
  const LayerShape shape{{channels, side, side},
                         {depth, window, window},
                         1,
                         {depth / 2, window / 2, window / 2},
                         0,
                         order,
                         order};
  add_case("normalization", "RespNormU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, RespNormU)] {
      f(false, 0.1F, 0.75F, true, 2, o.base, o.window_at, o.windows, o.image, o.by_output, o.rows);
    });
  });
  add_case("normalization", "RespNormBackU", shape, [](Trial& trial, const WindowOperands& o) {
    trial.measure([&, f = LOOKUP(trial, RespNormBackU)] {
      f(false, 0.1F, 0.75F, true, 2, o.base, o.window_at, o.windows, o.by_output, o.gradient,
        o.image, o.pixels, o.rows);
    });
  });
}

void add_windows_family() {
  for (const int window : {3, 5}) {
    for (const int padding : {0, window / 2}) {
      add_convolution(1, 28, window, 1, padding);
      add_convolution(3, 56, window, 1, padding);
      add_convolution(32, 28, window, 1, padding);
    }
  }
  add_convolution(8, 45, 3, 2, 1);
  add_convolution(16, 7, 3, 1, 1);
  add_convolution(1, 7, 3, 1, 1);
  for (const int channels : {3, 32}) {
    add_convolution(channels, 28, 3, 1, 1, Order::channel_last, Order::channel_last);
  }
  add_convolution(8, 28, 3, 1, 0, Order::channel_last, Order::channel_major);
  add_convolution(1, 28, 3, 1, 0, Order::channel_major, Order::channel_last);

  for (const int window : {2, 3}) {
    for (const int stride : {1, 2}) {
      add_pooling(1, 28, window, stride, 0);
      add_pooling(32, 56, window, stride, 0);
    }
  }
  add_pooling(8, 45, 3, 2, 1);
  add_pooling(8, 45, 3, 3, 0);
  add_pooling(32, 7, 7, 1, 0);
  add_pooling(32, 6, 3, 1, 1);
  add_pooling(3, 28, 2, 2, 0, Order::channel_last);
  add_pooling(32, 28, 3, 2, 1, Order::channel_last);

  add_normalization(1, 28, 3, 1);
  add_normalization(8, 56, 5, 1);
  add_normalization(32, 28, 1, 5);
  add_normalization(32, 28, 1, 5, Order::channel_last);
}

const Registration windows_registration(add_windows_family);

}  // namespace
}  // namespace bench
