#include "dispatch/recurrent/rnn/model.h"

#include <algorithm>
#include <utility>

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

NarrowRnnKernels::Run narrow_kernel_of(const RnnConfig& config, Precision precision) {
  const NarrowRnnKernels& all = kernels<NarrowRnnKernels>;
  const bool is_float = precision == Precision::f32 || config.hidden_size <= kMostFloatInputsOfR;
  const bool is_plain = config.proj_size == 0 && !config.peepholes && !config.resets_first();
  if (!is_float || !is_plain || config.hidden_size > all.most_units) {
    return nullptr;
  }
  if (config.cell == RnnCell::rnn) {
    return config.relu ? all.relu_rnn : all.tanh_rnn;
  }
  return config.cell == RnnCell::lstm ? all.lstm : all.gru;
}

// Lays R and its bias out as NarrowRun wants them.
Buffer<float> pack_narrow(WeightView r, const std::vector<float>& bias, size_t gates) {
  const size_t lanes = kernels<GemmKernels<float>>.lanes;
  const size_t units = r.inputs;
  const size_t row_size = round_up(units, lanes) * gates;
  Buffer<float> packed((units + 1) * row_size);
  std::fill_n(packed.data(), (units + 1) * row_size, 0.0F);
  for (size_t output = 0; output < r.outputs; ++output) {
    const size_t gate = output / units;
    const size_t unit = output % units;
    float* column = packed.data() + (unit / lanes * gates + gate) * lanes + unit % lanes;
    for (size_t input = 0; input < units; ++input) {
      column[input * row_size] = r.data[input * r.input_stride + output * r.output_stride];
    }
    column[units * row_size] = bias.empty() ? 0 : bias[output];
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
  packed.input.emplace(precision_for(w, kMostFloatInputsOfW), LoadedMatrix(w).view(),
                       in_bands(units, all_gates, biases.input),
                       is_first_layer ? Inputs::unknown : h);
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
    if (narrow_kernel_of(config, precision) != nullptr) {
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
      run_narrow_(narrow_kernel_of(config(), precision)) {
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
  // That spares them a wait in every step, unless it takes both of their caches to hold an R.
  shape_.splits_by_direction =
      config().bidirectional && directions_[0].state->bytes() <= cache_sizes().l2;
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
