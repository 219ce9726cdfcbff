// Plain loops in double precision, which follow ONNX's documents.
#pragma once

#include <functional>
#include <vector>

#include "tests/support/net.h"

namespace lanemath::test {

// The array whose element at each index is `element(index)`.
Array tabulate(const Shape& shape, const std::function<double(const Shape&)>& element);

// With broadcasting: the index may have more axes, and an axis of 1 takes any index.
double at(const Array& array, const Shape& index);

// The elements that differ from `index` only along the axes.
std::vector<double> group_of(const Array& x, const Shape& index, const Shape& axes);

Array exact_matmul(const Array& a, const Array& b);

// Over the last two axes of four.
struct Window {
  Shape kernel;
  Shape strides;
  Shape dilations;
  Shape pads;

  [[nodiscard]] std::string fields() const;
  [[nodiscard]] Shape output_shape(const Shape& x, int64_t channels) const;

  // The elements under an output pixel, in one channel. `padding` stands for those outside.
  [[nodiscard]] std::vector<double> under(const Array& x, const Shape& pixel, int64_t channel,
                                          double padding) const;
};

Array exact_conv(const Array& x, const Array& w, const Array& bias, const Window& window);
Array exact_conv_transpose(const Array& x, const Array& w, int64_t groups, const Window& window);

// Y of an RNN, a GRU or an LSTM, as the weights' gates tell. Two directions are forward and
// reverse.
Array exact_recurrence(const Array& x, const Array& w, const Array& r, const Array& bias,
                       const Array& h0, bool linear_before_reset);

}  // namespace lanemath::test
