#include "dispatch/recurrent/rnn/model.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "dispatch/recurrent/layout.h"
#include "dispatch/runtime/caches.h"
#include "dispatch/runtime/resolver.h"

namespace lanemath {
namespace {

using Column = PackedMatrix::Column;

// A matrix with no more inputs than this stays in f32 at any precision. Converting so short a row
// takes longer than the smaller weights would save, and each step has to wait for R's.
constexpr size_t kMostFloatInputsOfW = 16;
constexpr size_t kMostFloatInputsOfR = 32;

constexpr size_t kGruCandidateGate = 2;

// Some of a matrix's gates in bands, up to a whole number of vectors. `bias` may be empty.
std::vector<Column> in_bands(size_t units, Range gates, const std::vector<float>& bias) {
  std::vector<Column> columns;
  for (const Range band : Blocks({0, units}, kBandUnits)) {
    for (size_t gate = gates.begin; gate < gates.end; ++gate) {
      for (size_t output = gate * units + band.begin; output < gate * units + band.end; ++output) {
        columns.push_back({output, bias.empty() ? 0 : bias[output]});
      }
    }
  }
  columns.resize(round_up(columns.size(), kBandUnits));
  return columns;
}

struct Biases {
  std::vector<float> input;
  std::vector<float> state;
};

// Adds R's bias to W's, except where a GRU's reset gate has to multiply it.
Biases join_biases(const RnnDirectionParameters& parameters, const RnnConfig& config) {
  Biases biases{parameters.bias_ih, parameters.bias_hh};
  const bool is_reset = config.cell == RnnCell::gru && config.linear_before_reset;
  const size_t joined = is_reset ? kGruCandidateGate * config.hidden_size : SIZE_MAX;
  for (size_t i = 0; i < std::min(joined, biases.input.size()); ++i) {
    biases.input[i] += std::exchange(biases.state[i], 0.0F);
  }
  return biases;
}

template <class Kernels>
typename Kernels::Run kernel_of_cell(const RnnConfig& config) {
  const Kernels& all = kernels<Kernels>;
  if (config.cell == RnnCell::rnn) {
    return config.relu ? all.relu_rnn : all.tanh_rnn;
  }
  return config.cell == RnnCell::lstm ? all.lstm : all.gru;
}

bool is_narrow(const RnnConfig& config, Precision precision) {
  const bool is_float = precision == Precision::f32 || config.hidden_size <= kMostFloatInputsOfR;
  const bool is_plain = config.proj_size == 0 && !config.peepholes && !config.resets_first();
  return is_float && is_plain && config.hidden_size <= kernels<NarrowRnnKernels>.most_units;
}

// A tiny kernel reads all of a layer's weights in each step, so they must stay in L1. It takes the
// inputs' products in time that it would spend waiting for the gates, which holds only a few.
bool is_tiny_layer(const RnnConfig& config, size_t inputs) {
  constexpr size_t kMostInputs = 32;
  const size_t row_size =
      round_up(config.hidden_size, kernels<GemmKernels<float>>.lanes) * config.gates();
  const size_t floats = config.directions() * (inputs + config.hidden_size) * row_size;
  return inputs <= kMostInputs && floats * sizeof(float) <= cache_sizes().l1 / 4 * 3;
}

// Lays a matrix and its bias out as NarrowRun wants them.
Buffer<float> pack_narrow(WeightView matrix, const std::vector<float>& bias, size_t gates) {
  const size_t lanes = kernels<GemmKernels<float>>.lanes;
  const size_t units = matrix.outputs / gates;
  const size_t period = std::clamp(std::bit_ceil(units), kLeastNarrowPeriod, lanes);
  const size_t row_size = round_up(units, lanes) * gates;
  Buffer<float> packed((matrix.inputs + 1) * row_size);
  std::fill_n(packed.data(), (matrix.inputs + 1) * row_size, 0.0F);
  for (size_t output = 0; output < matrix.outputs; ++output) {
    const size_t gate = output / units;
    const size_t unit = output % units;
    for (size_t lane = unit % lanes; lane < lanes; lane += period) {
      float* column = packed.data() + (unit / lanes * gates + gate) * lanes + lane;
      for (size_t input = 0; input < matrix.inputs; ++input) {
        column[input * row_size] =
            matrix.data[input * matrix.input_stride + output * matrix.output_stride];
      }
      column[matrix.inputs * row_size] = bias.empty() ? 0 : bias[output];
    }
  }
  return packed;
}

void pack_direction(RnnDirectionParameters& parameters, const RnnConfig& config,
                    Precision precision, bool is_first_layer, RnnDirection& packed) {
  using Inputs = PackedMatrix::Inputs;
  const Inputs h = config.relu || config.proj_size != 0 ? Inputs::unknown : Inputs::bounded;
  const size_t units = config.hidden_size;
  const Range all_gates{0, config.gates()};
  const Biases biases = join_biases(parameters, config);
  const auto precision_for = [=](const WeightMatrix& matrix, size_t most_float_inputs) {
    return matrix.inputs <= most_float_inputs ? Precision::f32 : precision;
  };

  WeightMatrix& w = parameters.weight_ih;
  {
    const LoadedMatrix loaded(w);
    packed.input.emplace(precision_for(w, kMostFloatInputsOfW), loaded.view(),
                         in_bands(units, all_gates, biases.input),
                         is_first_layer ? Inputs::unknown : h);
    if (is_narrow(config, precision) && packed.input->precision() == Precision::f32 &&
        is_tiny_layer(config, w.inputs)) {
      packed.tiny_input = pack_narrow(loaded.view(), biases.input, config.gates());
    }
  }
  w.read = [=, &w, &packed](float* values) {
    packed.input->unpack(in_bands(units, all_gates, {}), w, values);
  };

  WeightMatrix& r = parameters.weight_hh;
  const Range first_gates{0, config.resets_first() ? kGruCandidateGate : config.gates()};
  const Range last_gate{first_gates.end, config.gates()};
  {
    const LoadedMatrix loaded(r);
    const Precision chosen = precision_for(r, kMostFloatInputsOfR);
    packed.state.emplace(chosen, loaded.view(), in_bands(units, first_gates, biases.state), h);
    if (config.resets_first()) {
      packed.candidate.emplace(chosen, loaded.view(), in_bands(units, last_gate, {}), h);
    }
    if (is_narrow(config, precision)) {
      packed.narrow_state = pack_narrow(loaded.view(), biases.state, config.gates());
    }
  }
  r.read = [=, &r, &packed](float* values) {
    packed.state->unpack(in_bands(units, first_gates, {}), r, values);
    if (packed.candidate) {
      packed.candidate->unpack(in_bands(units, last_gate, {}), r, values);
    }
  };

  pack_in_place_of(parameters.weight_hr, units <= kMostFloatInputsOfR ? Precision::f32 : precision,
                   packed.projection, Inputs::bounded);
  const Range peephole_gates{0, parameters.peepholes.size() / units};
  for (const Column& column : in_bands(units, peephole_gates, parameters.peepholes)) {
    packed.peepholes.push_back(column.bias);
  }
}

RnnKernels::Gates gates_of(const RnnConfig& config) {
  const RnnKernels& all = kernels<RnnKernels>;
  switch (config.cell) {
    case RnnCell::lstm:
      return config.peepholes ? all.lstm_with_peepholes : all.lstm;
    case RnnCell::gru:
      return config.resets_first() ? all.reset_gru : all.gru;
    case RnnCell::rnn:
      break;
  }
  return config.relu ? all.relu_rnn : all.tanh_rnn;
}

}  // namespace

RnnModel::RnnModel(RnnParameters parameters, Precision precision)
    : parameters_(std::move(parameters)),
      directions_(parameters_.directions.size()),
      gates_(gates_of(config())),
      run_narrow_(is_narrow(config(), precision) ? kernel_of_cell<NarrowRnnKernels>(config())
                                                 : nullptr),
      run_tiny_(kernel_of_cell<TinyRnnKernels>(config())) {
  shape_ = {.input_size = config().input_size,
            .layers = config().num_layers,
            .directions = config().directions(),
            .units = config().hidden_size,
            .output_size = config().output_size(),
            .h = {.width = config().h_size()},
            .c = {.width = config().cell == RnnCell::lstm ? config().hidden_size : 0},
            .reverse = config().reverse,
            .batch_first = config().batch_first};

  for (size_t index = 0; index < directions_.size(); ++index) {
    RnnDirection& packed = directions_[index];
    const bool is_first_layer = index < shape_.directions;
    pack_direction(parameters_.directions[index], config(), precision, is_first_layer, packed);
    for (const auto* matrix :
         {&packed.input, &packed.state, &packed.candidate, &packed.projection}) {
      if (*matrix) {
        shape_.include(**matrix);
      }
    }
    has_remainders_ |= is_first_layer && packed.input->has_remainders();
    shape_.packed_bytes += packed.peepholes.size() * sizeof(float);
  }
  shape_.runs_directly = shape_.layers == 1 && is_tiny(0);
  shape_.one_step_workspace = RecurrentLayout(*this, 1, 1, {1, 1}).bytes();
  // That spares them a wait in every step, unless it takes both of their caches to hold an R.
  shape_.splits_by_direction =
      config().bidirectional && directions_[0].state->bytes() <= cache_sizes().l2;
}

bool RnnModel::is_tiny(size_t layer) const {
  return std::ranges::all_of(
      std::span(directions_).subspan(layer * shape_.directions, shape_.directions),
      [](const RnnDirection& direction) { return direction.tiny_input.data() != nullptr; });
}

Cost RnnModel::cost(size_t steps, size_t batch) const {
  constexpr double kGateMicrosecondsPerUnit = 1e-3;
  const RnnDirection& first = directions_[0];
  double step = first.state->microseconds(batch) +
                kGateMicrosecondsPerUnit * static_cast<double>(batch * shape_.units);
  size_t waits_per_step = 1;
  for (const auto* second : {&first.candidate, &first.projection}) {
    if (*second) {
      step += (*second)->microseconds(batch);
      ++waits_per_step;
    }
  }
  double microseconds = 0;
  for (const RnnDirection& direction : directions_) {
    microseconds +=
        direction.input->microseconds(steps * batch) + static_cast<double>(steps) * step;
  }
  return {microseconds, directions_.size() * (steps * waits_per_step + 1)};
}

}  // namespace lanemath
