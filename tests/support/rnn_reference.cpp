#include "tests/support/rnn_reference.h"

#include <optional>

namespace lanemath::test {
namespace {

struct State {
  Estimates h;
  Estimates c;
};

// Zeros if there are no values.
Estimates row_of(const std::vector<float>& values, std::size_t row, std::size_t width) {
  return values.empty() ? Estimates(width) : exactly(std::span(values).subspan(row * width, width));
}

void append(Estimates& to, const Estimates& more) { to.insert(to.end(), more.begin(), more.end()); }

// One direction of one layer.
class ReferenceCell {
 public:
  ReferenceCell(const RnnSpec& spec, const StateDict& tensors, const std::string& suffix,
                lanemath_precision precision)
      : spec_(spec), units_(spec.hidden_size) {
    const auto matrix = [&](const char* name) {
      const NamedValues& weights = tensors.at(name + suffix);
      return ReferenceMatrix(weights.values, weights.shape[1], precision);
    };
    const auto vector = [&](const char* name, bool present, std::size_t size) {
      return present ? exactly(tensors.at(name + suffix).values) : Estimates(size);
    };
    input_ = {matrix("weight_ih"), vector("bias_ih", spec.bias, spec.gates() * units_)};
    feedback_ = {matrix("weight_hh"), vector("bias_hh", spec.bias, spec.gates() * units_)};
    peepholes_ = vector("weight_peephole", spec.peepholes, 3 * units_);
    if (spec.proj_size != 0) {
      projection_ = matrix("weight_hr");
    }
  }

  void step(const Estimates& x, State& state) const {
    const Estimates a = input_.of(x);
    const Estimates b = feedback_.of(state.h);
    if (spec_.cell == LANEMATH_CELL_LSTM) {
      state.h = lstm(a, b, state.c);
    } else if (spec_.cell == LANEMATH_CELL_GRU) {
      gru(a, b, state.h);
    } else {
      for (std::size_t j = 0; j < units_; ++j) {
        const Estimate z = a[j] + b[j];
        state.h[j] = spec_.relu ? Estimate{std::max(z.value, 0.0), z.error} : tanh(z);
      }
    }
  }

 private:
  struct Affine {
    ReferenceMatrix weight{{}, 0};
    Estimates bias{};

    [[nodiscard]] Estimates of(const Estimates& x) const {
      Estimates y = weight.times(x);
      for (std::size_t i = 0; i < y.size(); ++i) {
        y[i] = y[i] + bias[i];
      }
      return y;
    }
  };

  Estimates lstm(const Estimates& a, const Estimates& b, Estimates& c) const {
    Estimates h(units_);
    for (std::size_t j = 0; j < units_; ++j) {
      const auto sum = [&](std::size_t gate) {
        return a[gate * units_ + j] + b[gate * units_ + j];
      };
      const auto peep = [&](std::size_t gate) { return peepholes_[gate * units_ + j] * c[j]; };
      c[j] = sigmoid(sum(1) + peep(1)) * c[j] + sigmoid(sum(0) + peep(0)) * tanh(sum(2));
      h[j] = sigmoid(sum(3) + peep(2)) * tanh(c[j]);
    }
    return projection_ ? projection_->times(h) : h;
  }

  void gru(const Estimates& a, const Estimates& b, Estimates& h) const {
    const std::size_t update = units_;
    const std::size_t candidate = 2 * units_;
    Estimates reset(units_);
    for (std::size_t j = 0; j < units_; ++j) {
      reset[j] = sigmoid(a[j] + b[j]) * (spec_.linear_before_reset ? b[candidate + j] : h[j]);
    }
    if (!spec_.linear_before_reset) {
      reset = feedback_.of(reset);
      reset.erase(reset.begin(), reset.end() - spec_.hidden_size);
    }
    for (std::size_t j = 0; j < units_; ++j) {
      h[j] = blend(sigmoid(a[update + j] + b[update + j]), h[j], tanh(a[candidate + j] + reset[j]));
    }
  }

  RnnSpec spec_;
  std::size_t units_;
  Affine input_;
  Affine feedback_;
  Estimates peepholes_;
  std::optional<ReferenceMatrix> projection_;
};

using Rows = std::vector<Estimates>;  // [steps * batch][width]

// Appends the sequence's outputs to its rows of `y`.
void run_sequence(const ReferenceCell& cell, const RecurrentInputs& inputs, std::size_t sequence,
                  bool backwards, const Rows& x, State& state, Rows& y) {
  for (int step = 0; step < inputs.steps; ++step) {
    const std::size_t time = backwards ? inputs.steps - 1 - step : step;
    const std::size_t row = time * inputs.batch + sequence;
    const bool is_real = inputs.mask_pad.empty() || inputs.mask_pad[row] == 0;
    if (is_real) {
      cell.step(x[row], state);
    }
    append(y[row], is_real ? state.h : Estimates(state.h.size()));
  }
}

}  // namespace

RnnEstimates reference_rnn(const RnnSpec& spec, const StateDict& tensors,
                           const RecurrentInputs& inputs, lanemath_precision precision) {
  Rows x(static_cast<std::size_t>(inputs.steps) * inputs.batch);
  for (std::size_t row = 0; row < x.size(); ++row) {
    x[row] = row_of(inputs.x, row, spec.input_size);
  }
  RnnEstimates result;
  std::size_t state_row = 0;
  for (int layer = 0; layer < spec.num_layers; ++layer) {
    Rows y(x.size());
    for (int direction = 0; direction < spec.directions(); ++direction) {
      const ReferenceCell cell(spec, tensors, key_suffix(layer, direction), precision);
      for (int sequence = 0; sequence < inputs.batch; ++sequence, ++state_row) {
        State state{row_of(inputs.h0, state_row, spec.h_size()),
                    row_of(inputs.c0, state_row, spec.c_size())};
        run_sequence(cell, inputs, sequence, spec.reverse || direction == 1, x, state, y);
        append(result.h, state.h);
        append(result.c, state.c);
      }
    }
    x = std::move(y);
  }
  for (const Estimates& row : x) {
    append(result.y, row);
  }
  return result;
}

void require_within(const RecurrentOutputs& got, const RnnEstimates& want) {
  const auto require_array = [](const char* name, const auto& values, const auto& estimates) {
    INFO("in " << name);
    require_within(values, estimates);
  };
  require_array("y", got.y, want.y);
  require_array("h", got.h, want.h);
  require_array("c", got.c, want.c);
}

}  // namespace lanemath::test
