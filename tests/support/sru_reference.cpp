#include "tests/support/sru_reference.h"

#include <cmath>

namespace lanemath::test {
namespace {

using Rows = std::vector<Estimates>;  // [steps * batch][width]

Rows rows_of(const std::vector<float>& values, std::size_t width) {
  Rows rows;
  for (std::size_t first = 0; first < values.size(); first += width) {
    rows.push_back(exactly(std::span(values).subspan(first, width)));
  }
  return rows;
}

std::vector<float> transposed(const NamedValues& matrix) {
  std::vector<float> values;
  for (int64_t column = 0; column < matrix.shape[1]; ++column) {
    for (int64_t row = 0; row < matrix.shape[0]; ++row) {
      values.push_back(matrix.values[row * matrix.shape[1] + column]);
    }
  }
  return values;
}

void normalise(Estimates& row, const Estimates& weight, const Estimates& bias) {
  const auto width = static_cast<double>(row.size());
  double mean = 0;
  double squared_error = 0;
  for (const Estimate& z : row) {
    const double error = rounded(z.value, z.error).error;
    mean += z.value / width;
    squared_error += error * error / width;
  }
  double variance = 0;
  for (const Estimate& z : row) {
    variance += (z.value - mean) * (z.value - mean) / width;
  }
  // Both the mean and the deviation average the elements' errors.
  const double shared_error = std::sqrt(squared_error / width);
  const double scale = 1 / std::sqrt(variance + 1e-5);
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = (row[i] + rounded(-mean, shared_error)) *
                 Estimate{scale, scale * (scale * shared_error + 2 * kRounding)} * weight[i] +
             bias[i];
  }
}

class Reference {
 public:
  Reference(const SruSpec& spec, const StateDict& tensors, const SruInputs& inputs,
            lanemath_precision precision)
      : spec_(spec), tensors_(tensors), inputs_(inputs), precision_(precision) {}

  [[nodiscard]] SruEstimates run() const {
    Rows x = rows_of(inputs_.x, spec_.input_size);
    multiply_if_present(spec_.prefix + "input_to_hidden.weight", true, x);

    std::vector<float> c0 = inputs_.c0;
    c0.resize(static_cast<std::size_t>(spec_.num_layers) * inputs_.batch * spec_.output_size());
    Rows states = rows_of(c0, spec_.output_size());

    SruEstimates result;
    for (int layer = 0; layer < spec_.num_layers; ++layer) {
      const auto state = std::span(states).subspan(layer * inputs_.batch, inputs_.batch);
      x = run_layer(spec_.layer_key(layer), x, state);
      append_state(state, result.c);
    }
    for (const Estimates& row : x) {
      result.h.insert(result.h.end(), row.begin(), row.end());
    }
    return result;
  }

 private:
  [[nodiscard]] Estimates vector(const std::string& name) const {
    return exactly(tensors_.at(name).values);
  }

  void multiply_if_present(const std::string& name, bool output_major, Rows& rows) const {
    if (tensors_.contains(name)) {
      const NamedValues& tensor = tensors_.at(name);
      const ReferenceMatrix matrix(output_major ? tensor.values : transposed(tensor),
                                   tensor.shape[output_major ? 1 : 0], precision_);
      for (Estimates& row : rows) {
        row = matrix.times(row);
      }
    }
  }

  void normalise_if(bool wanted, const std::string& key, Rows& rows) const {
    if (spec_.layer_norm && wanted) {
      const Estimates weight = vector(key + "layer_norm.weight");
      const Estimates bias = vector(key + "layer_norm.bias");
      for (Estimates& row : rows) {
        normalise(row, weight, bias);
      }
    }
  }

  [[nodiscard]] Rows run_layer(const std::string& key, const Rows& x,
                               std::span<Estimates> state) const {
    Rows u = x;
    normalise_if(!spec_.normalize_after, key, u);
    for (const char* name : {"weight_proj", "weight"}) {
      multiply_if_present(key + name, false, u);
    }
    for (const char* name : {"weight", "0.weight", "1.weight"}) {
      multiply_if_present(key + "transform_module." + name, true, u);
    }
    Rows h = recur(key, x, u, state);
    normalise_if(spec_.normalize_after, key, h);
    return h;
  }

  [[nodiscard]] Rows recur(const std::string& key, const Rows& x, const Rows& u,
                           std::span<Estimates> state) const {
    const int units = spec_.output_size();
    const Estimates v = vector(key + "weight_c");
    const Estimates bias = vector(key + "bias");
    const Estimate scale_x = vector(key + "scale_x")[0];

    Rows h(x.size(), Estimates(units));
    for (int step = 0; step < inputs_.steps; ++step) {
      for (int b = 0; b < inputs_.batch; ++b) {
        for (int j = 0; j < units; ++j) {
          const int t = j < spec_.hidden_size ? step : inputs_.steps - 1 - step;
          const int row = t * inputs_.batch + b;
          if (!inputs_.mask_pad.empty() && inputs_.mask_pad[row] != 0) {
            continue;
          }
          const std::size_t terms = u[row].size() / units;
          const Estimate* term = &u[row][j * terms];
          const Estimate skip = !spec_.has_skip_term ? Estimate{}
                                : terms == 4         ? term[3]
                                                     : x[row][j] * scale_x;
          Estimate& c = state[b][j];
          const Estimate f = sigmoid(term[1] + v[j] * c + bias[j]);
          const Estimate r = sigmoid(term[2] + v[units + j] * c + bias[units + j]);
          c = blend(f, c, term[0]);
          h[row][j] = blend(r, spec_.use_tanh ? tanh(c) : c, skip);
        }
      }
    }
    return h;
  }

  void append_state(std::span<const Estimates> state, Estimates& c) const {
    const int width = spec_.nn_rnn_compatible_return ? spec_.hidden_size : spec_.output_size();
    for (int first = 0; first < spec_.output_size(); first += width) {
      for (const Estimates& row : state) {
        c.insert(c.end(), row.begin() + first, row.begin() + first + width);
      }
    }
  }

  const SruSpec& spec_;
  const StateDict& tensors_;
  const SruInputs& inputs_;
  lanemath_precision precision_;
};

}  // namespace

SruEstimates reference_sru(const SruSpec& spec, const StateDict& tensors, const SruInputs& inputs,
                           lanemath_precision precision) {
  return Reference(spec, tensors, inputs, precision).run();
}

}  // namespace lanemath::test
