#include "dispatch/recurrent/sru/model.h"

#include <algorithm>
#include <utility>

#include "dispatch/runtime/resolver.h"

namespace lanemath {
namespace {

using Column = PackedMatrix::Column;

constexpr size_t kGates = 2;  // forget and reset, which are terms 1 and 2

size_t lanes() { return kernels<GemmKernels<float>>.lanes; }

// Where a unit has the one at `index` of its `count` values.
size_t interleaved(size_t unit, size_t index, size_t count) {
  return (unit / lanes() * count + index) * lanes() + unit % lanes();
}

size_t term_count_of(const SruLayerParameters& layer) {
  return layer.weight.outputs / layer.units();
}

std::vector<Column> columns_of(const SruLayerParameters& layer, Range units) {
  const size_t terms = term_count_of(layer);
  std::vector<Column> columns(round_up(units.size(), lanes()) * terms);
  for (size_t i = 0; i < units.size(); ++i) {
    const size_t unit = units.begin + i;
    for (size_t term = 0; term < terms; ++term) {
      columns[interleaved(i, term, terms)].output = unit * terms + term;
    }
    for (size_t gate = 0; gate < kGates; ++gate) {
      columns[interleaved(i, 1 + gate, terms)].bias = layer.bias[gate * layer.units() + unit];
    }
  }
  return columns;
}

Buffer<float> pack_weight_c(const SruLayerParameters& layer, Range units) {
  const size_t size = round_up(units.size(), lanes()) * kGates;
  Buffer<float> packed(size);
  std::fill_n(packed.data(), size, 0.0F);
  for (size_t i = 0; i < units.size(); ++i) {
    for (size_t gate = 0; gate < kGates; ++gate) {
      packed.data()[interleaved(i, gate, kGates)] =
          layer.weight_c[gate * layer.units() + units.begin + i];
    }
  }
  return packed;
}

// The bias of a layer shows an offset in its input, which also passes through the matrices before
// it that have none. So if the layer stays in f32, they do too. Returns their precision.
Precision pack_layer(SruLayerParameters& parameters, size_t hidden_size, Precision precision,
                     SruLayer& layer) {
  layer.term_count = term_count_of(parameters);

  const LoadedMatrix weight(parameters.weight);
  const Blocks directions({0, parameters.units()}, hidden_size);
  for (const Range units : directions) {
    layer.directions.push_back(
        {PackedMatrix(precision, weight.view(), columns_of(parameters, units)),
         pack_weight_c(parameters, units)});
  }
  parameters.weight.read = [&parameters, &layer, directions](float* values) {
    auto direction = layer.directions.begin();
    for (const Range units : directions) {
      (direction++)->weight.unpack(columns_of(parameters, units), parameters.weight, values);
    }
  };
  for (const SruDirection& direction : layer.directions) {
    precision = std::min(precision, direction.weight.precision());
  }
  return precision;
}

}  // namespace

SruModel::SruModel(SruParameters parameters, Precision precision)
    : parameters_(std::move(parameters)), layers_(parameters_.layers.size()) {
  shape_ = {.input_size = config().input_size,
            .layers = config().num_layers,
            .directions = config().directions(),
            .units = config().hidden_size,
            .output_size = config().output_size(),
            .c = {.width = config().hidden_size,
                  .arrives_joined = true,
                  .leaves_joined = !config().nn_rnn_compatible_return},
            .batch_first = config().batch_first};

  for (size_t index = 0; index < layers_.size(); ++index) {
    SruLayer& layer = layers_[index];
    const Precision before =
        pack_layer(parameters_.layers[index], config().hidden_size, precision, layer);
    pack_in_place_of(parameters_.layers[index].projection, before, layer.projection);
    if (index == 0 && parameters_.input_to_hidden) {
      pack_in_place_of(parameters_.input_to_hidden, before, input_to_hidden_);
      matrices_.push_back(&*input_to_hidden_);
    }
    if (layer.projection) {
      matrices_.push_back(&*layer.projection);
      widest_projection_ = std::max(widest_projection_, layer.projection->columns());
    }
    for (const SruDirection& direction : layer.directions) {
      matrices_.push_back(&direction.weight);
    }
    shape_.packed_bytes += parameters_.layers[index].weight_c.size() * sizeof(float);
  }
  for (const PackedMatrix* matrix : matrices_) {
    shape_.include(*matrix);
  }
}

Cost SruModel::cost(size_t steps, size_t batch) const {
  double microseconds = 0;
  for (const PackedMatrix* matrix : matrices_) {
    microseconds += matrix->microseconds(steps * batch);
  }
  return {microseconds, layers_.size() * divide_up(steps * batch, shape_.chunk_rows)};
}

}  // namespace lanemath
