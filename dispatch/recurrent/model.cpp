#include "dispatch/recurrent/model.h"

#include <algorithm>
#include <utility>

#include "dispatch/runtime/resolver.h"

namespace lanemath {
namespace {

std::optional<PackedMatrix> pack(const std::optional<WeightMatrix>& matrix, Precision precision) {
  if (!matrix) {
    return std::nullopt;
  }
  return PackedMatrix(precision, LoadedMatrix(*matrix).view(), nullptr);
}

SruDirection pack_direction(const SruLayerParameters& layer, Range units, size_t term_count,
                            Precision precision) {
  constexpr size_t kGates = 2;  // forget and reset, which are terms 1 and 2
  const size_t lanes = kernels<GemmKernels<float>>.lanes;
  const size_t padded_units = round_up(units.size(), lanes);
  const size_t all_units = layer.bias.size() / kGates;

  std::vector<PackedMatrix::Column> columns(padded_units * term_count);
  Buffer<float> weight_c(padded_units * kGates);
  std::fill_n(weight_c.data(), padded_units * kGates, 0.0F);

  for (size_t i = 0; i < units.size(); ++i) {
    const size_t unit = units.begin + i;
    const auto place = [&](size_t index, size_t count) {
      return (i / lanes * count + index) * lanes + i % lanes;
    };
    for (size_t term = 0; term < term_count; ++term) {
      columns[place(term, term_count)].output = unit * term_count + term;
    }
    for (size_t gate = 0; gate < kGates; ++gate) {
      columns[place(1 + gate, term_count)].bias = layer.bias[gate * all_units + unit];
      weight_c.data()[place(gate, kGates)] = layer.weight_c[gate * all_units + unit];
    }
  }
  return {PackedMatrix(precision, LoadedMatrix(layer.weight).view(), columns), std::move(weight_c)};
}

// Takes the parameters by value, so that each layer's floats are released once it is packed.
SruLayer pack_layer(SruLayerParameters parameters, const SruConfig& config, Precision precision) {
  SruLayer layer{.norm = std::move(parameters.norm),
                 .projection = pack(parameters.projection, precision),
                 .directions = {},
                 .term_count = parameters.weight.outputs / config.output_size(),
                 .scale_x = parameters.scale_x};
  for (const Range units : Blocks({0, config.output_size()}, config.hidden_size)) {
    layer.directions.push_back(pack_direction(parameters, units, layer.term_count, precision));
  }
  return layer;
}

}  // namespace

SruModel pack_sru(SruParameters parameters, Precision precision) {
  SruModel model{.config = parameters.config,
                 .input_to_hidden = pack(parameters.input_to_hidden, precision),
                 .layers = {}};
  for (SruLayerParameters& layer : parameters.layers) {
    if (layer.projection) {
      model.widest_projection = std::max(model.widest_projection, layer.projection->outputs);
    }
    model.packed_bytes += layer.weight_c.size() * sizeof(float);
    model.layers.push_back(pack_layer(std::move(layer), model.config, precision));
  }
  model.for_each_matrix([&](const PackedMatrix& matrix) {
    model.packed_bytes += matrix.bytes();
    model.widest_row_words = std::max(model.widest_row_words, matrix.row_words());
    model.chunk_rows = std::min(model.chunk_rows, matrix.chunk_rows());
  });
  return model;
}

}  // namespace lanemath
