#include "tests/support/graph_reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/ulps.h"

namespace lanemath::test {

Array tabulate(const Shape& shape, const std::function<double(const Shape&)>& element) {
  Array array{shape, std::vector<double>(count_of(shape))};
  Shape index(shape.size());
  for (double& value : array.values) {
    value = element(index);
    for (auto axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis]) {
        break;
      }
      index[axis] = 0;
    }
  }
  return array;
}

double at(const Array& array, const Shape& index) {
  const int64_t* position = index.data() + index.size() - array.shape.size();
  int64_t offset = 0;
  for (const int64_t size : array.shape) {
    offset = offset * size + (size == 1 ? 0 : *position);
    ++position;
  }
  return array.values[offset];
}

std::vector<double> group_of(const Array& x, const Shape& index, const Shape& axes) {
  Shape sizes;
  for (const int64_t axis : axes) {
    sizes.push_back(x.shape[axis]);
  }
  Shape moved = index;
  const auto element = [&](const Shape& inner) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
      moved[axes[i]] = inner[i];
    }
    return at(x, moved);
  };
  return tabulate(sizes, element).values;
}

Array exact_matmul(const Array& a, const Array& b) {
  const int64_t depth = a.shape.back();
  const int64_t columns = b.shape.back();
  Array y{a.shape, {}};
  y.shape.back() = columns;
  y.values.resize(count_of(y.shape));
  for (int64_t i = 0; i < std::ssize(y.values); ++i) {
    for (int64_t k = 0; k < depth; ++k) {
      y.values[i] += a.values[i / columns * depth + k] * b.values[k * columns + i % columns];
    }
  }
  return y;
}

std::string Window::fields() const {
  return onnx::integers("kernel_shape", kernel) + onnx::integers("strides", strides) +
         onnx::integers("dilations", dilations) + onnx::integers("pads", pads);
}

Shape Window::output_shape(const Shape& x, int64_t channels) const {
  Shape shape{x[0], channels};
  for (const int i : {0, 1}) {
    const int64_t span = (kernel[i] - 1) * dilations[i] + 1;
    shape.push_back((x[2 + i] + pads[i] + pads[2 + i] - span) / strides[i] + 1);
  }
  return shape;
}

std::vector<double> Window::under(const Array& x, const Shape& pixel, int64_t channel,
                                  double padding) const {
  const int64_t height = x.shape[2];
  const int64_t width = x.shape[3];
  const double* plane = &x.values[(pixel[0] * x.shape[1] + channel) * height * width];
  std::vector<double> values(kernel[0] * kernel[1], padding);
  for (int64_t tap = 0; tap < std::ssize(values); ++tap) {
    const int64_t row = pixel[2] * strides[0] - pads[0] + tap / kernel[1] * dilations[0];
    const int64_t column = pixel[3] * strides[1] - pads[1] + tap % kernel[1] * dilations[1];
    if (row >= 0 && row < height && column >= 0 && column < width) {
      values[tap] = plane[row * width + column];
    }
  }
  return values;
}

Array exact_conv(const Array& x, const Array& w, const Array& bias, const Window& window) {
  const int64_t inputs = w.shape[1];
  const int64_t outputs = w.shape[0] / (x.shape[1] / inputs);
  return tabulate(window.output_shape(x.shape, w.shape[0]), [&](const Shape& pixel) {
    double sum = bias.values[pixel[1]];
    for (int64_t input = 0; input < inputs; ++input) {
      const auto terms = window.under(x, pixel, pixel[1] / outputs * inputs + input, 0);
      const double* weights = &w.values[(pixel[1] * inputs + input) * terms.size()];
      sum = std::inner_product(terms.begin(), terms.end(), weights, sum);
    }
    return sum;
  });
}

Array exact_conv_transpose(const Array& x, const Array& w, int64_t groups, const Window& window) {
  const int64_t inputs = w.shape[0] / groups;
  const int64_t outputs = w.shape[1];
  Shape shape{x.shape[0], groups * outputs};
  for (const int i : {0, 1}) {
    const int64_t span = (window.kernel[i] - 1) * window.dilations[i] + 1;
    shape.push_back((x.shape[2 + i] - 1) * window.strides[i] + span - window.pads[i] -
                    window.pads[2 + i]);
  }
  return tabulate(shape, [&](const Shape& pixel) {
    // The input's place that reaches the pixel through a tap, or -1.
    const auto source = [&](int axis, int64_t tap) {
      const int64_t place = pixel[2 + axis] + window.pads[axis] - tap * window.dilations[axis];
      const bool hits =
          place % window.strides[axis] == 0 && place / window.strides[axis] < x.shape[2 + axis];
      return hits ? place / window.strides[axis] : -1;
    };
    double sum = 0;
    for (int64_t tap = 0; tap < window.kernel[0] * window.kernel[1]; ++tap) {
      const int64_t row = source(0, tap / window.kernel[1]);
      const int64_t column = source(1, tap % window.kernel[1]);
      for (int64_t i = 0; i < inputs && row >= 0 && column >= 0; ++i) {
        const int64_t input = pixel[1] / outputs * inputs + i;
        sum +=
            x.values[((pixel[0] * x.shape[1] + input) * x.shape[2] + row) * x.shape[3] + column] *
            w.values[(input * outputs + pixel[1] % outputs) * window.kernel[0] * window.kernel[1] +
                     tap];
      }
    }
    return sum;
  });
}

Array exact_recurrence(const Array& x, const Array& w, const Array& r, const Array& bias,
                       const Array& h0, bool linear_before_reset) {
  const int64_t steps = x.shape[0];
  const int64_t batch = x.shape[1];
  const int64_t ways = r.shape[0];
  const int64_t units = r.shape[2];
  const int64_t gates = r.shape[1] / units;
  Array y{{steps, ways, batch, units}, std::vector<double>(steps * ways * batch * units)};
  for (int64_t lane = 0; lane < ways * batch; ++lane) {
    const int64_t way = lane / batch;
    const auto affine = [&](const Array& matrix, const double* vector, int64_t gate, int64_t unit) {
      const int64_t row = gate * units + unit;
      const int64_t width = matrix.shape[2];
      const double start = bias.values[(2 * way + (&matrix == &r ? 1 : 0)) * gates * units + row];
      return std::inner_product(vector, vector + width,
                                &matrix.values[(way * gates * units + row) * width], start);
    };
    const double* h = &h0.values[lane * units];
    std::vector<double> kept(units);  // an LSTM's cells, or a GRU's state after its reset gate
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t time = way == 0 ? step : steps - 1 - step;
      const double* input = &x.values[(time * batch + lane % batch) * x.shape[2]];
      const auto sum = [&](int64_t gate, int64_t unit) {
        return affine(w, input, gate, unit) + affine(r, h, gate, unit);
      };
      const auto open = [&](int64_t gate, int64_t unit) { return exact_sigmoid(sum(gate, unit)); };
      for (int64_t unit = 0; gates == 3 && unit < units; ++unit) {
        kept[unit] = open(1, unit) * h[unit];
      }
      double* next = &y.values[(time * ways * batch + lane) * units];
      for (int64_t unit = 0; unit < units; ++unit) {
        if (gates == 1) {
          next[unit] = std::tanh(sum(0, unit));
        } else if (gates == 3) {
          const double past = linear_before_reset ? open(1, unit) * affine(r, h, 2, unit)
                                                  : affine(r, kept.data(), 2, unit);
          next[unit] =
              std::lerp(std::tanh(affine(w, input, 2, unit) + past), h[unit], open(0, unit));
        } else {
          kept[unit] = open(2, unit) * kept[unit] + open(0, unit) * std::tanh(sum(3, unit));
          next[unit] = open(1, unit) * std::tanh(kept[unit]);
        }
      }
      h = next;
    }
  }
  return y;
}

}  // namespace lanemath::test
