// An SRU's products do not depend on its state, so those of a whole chunk are one matrix product.
// It is cut into blocks of units, and each block's gates follow its products at once. Threads
// never wait for each other between steps.
#include <algorithm>

#include "dispatch/recurrent/pass.h"
#include "dispatch/recurrent/sru/model.h"
#include "dispatch/runtime/resolver.h"
#include "kernels/arrays/layer_norm.h"
#include "kernels/recurrent/sru.h"

namespace lanemath {

class SruLayerRun {
 public:
  struct Memory {
    float* widened;  // the model's input, as wide as its layers
    float* normalized;
    float* projected;
    float* terms;
  };

  static Memory take_memory(const SruModel& model, const PassExtent& extent, Scratch& scratch) {
    const SruConfig& config = model.config();
    const auto take_span = [&](bool is_needed, size_t width) {
      return scratch.shared.take<float>(
          is_needed ? checked_product("the workspace", extent.span_rows, width) : 0);
    };
    return {.widened = take_span(model.input_to_hidden_.has_value(), config.output_size()),
            .normalized = take_span(config.layer_norm && !config.normalize_after,
                                    std::max(config.output_size(), config.input_size)),
            .projected = take_span(true, model.widest_projection_),
            .terms = scratch.own.take<float>(extent.chunk_rows * kBlockUnits * kMostTerms)};
  }

  SruLayerRun(const SruModel& model, size_t index, Pass& pass, Scratch scratch)
      : model_(model),
        config_(model.config()),
        index_(index),
        layer_(model.layers_[index]),
        parameters_(model.parameters_.layers[index]),
        pass_(pass),
        memory_(take_memory(model, pass.extent(), scratch)) {}

  void run(Grid<const float> x, Grid<float> h) const {
    if (index_ == 0 && model_.input_to_hidden_) {
      x = multiply(*model_.input_to_hidden_, x, memory_.widened);
    }
    Grid<const float> z = x;
    if (parameters_.norm && !config_.normalize_after) {
      z = normalize(x, pass_.in_buffer(memory_.normalized, parameters_.inputs()));
    }
    if (layer_.projection) {
      z = multiply(*layer_.projection, z, memory_.projected);
    }
    pass_.begin_stage();
    pass_.for_each_direction(
        [&](size_t direction, Member member) { recur(direction, member, z, x, h); });
    if (parameters_.norm && config_.normalize_after) {
      normalize(read_only(h), h);
    }
  }

 private:
  // Enough independent cells to hide the wait of each for its previous step, even in a batch of 1.
  static constexpr size_t kBlockUnits = 64;
  static constexpr size_t kMostTerms = 4;
  static constexpr float kNormEpsilon = 1e-5F;  // torch.nn.LayerNorm's default

  Grid<const float> normalize(Grid<const float> x, Grid<float> y) const {
    pass_.begin_stage();
    const NormParameters& norm = *parameters_.norm;
    const Range rows = pass_.member().share_of(pass_.span_steps() * pass_.sequences());
    for (size_t i = rows.begin; i < rows.end; ++i) {
      const size_t t = i / pass_.sequences();
      const size_t row = i % pass_.sequences();
      kernels<LayerNormKernels>.layer_norm(x.data + t * x.outer + row * x.inner, norm.weight.data(),
                                           norm.bias.data(), y.data + t * y.outer + row * y.inner,
                                           norm.weight.size(), kNormEpsilon, /*origin=*/0);
    }
    return read_only(y);
  }

  Grid<const float> multiply(const PackedMatrix& matrix, Grid<const float> x, float* buffer) const {
    pass_.begin_stage();
    const Grid<float> y = pass_.in_buffer(buffer, matrix.columns());
    const Range columns = pass_.member().share_of(matrix.columns(), kLineFloats);
    pass_.for_each_chunk(0, [&](const Chunk& chunk) {
      const Grid<float> out = offset(y, chunk.steps.begin, columns.begin);
      matrix.multiply(pass_.convert(matrix, chunk, x), chunk.places.size(), columns,
                      {out.data, out.inner});
      // The rows came out close together. Those after some padding move up to their places.
      for (size_t i = chunk.places.size(); i-- > 0;) {
        const float* row = out.data + i * out.inner;
        if (row == row_at(out, chunk.places[i])) {
          break;
        }
        std::copy_n(row, columns.size(), row_at(out, chunk.places[i]));
      }
      pass_.zero_padding(chunk, y, columns);
    });
    return read_only(y);
  }

  // One direction of a layer: z feeds the products, and x the skip connection.
  void recur(size_t direction, Member member, Grid<const float> z, Grid<const float> x,
             Grid<float> h) const {
    const PackedMatrix& weight = layer_.directions[direction].weight;
    const Buffer<float>& weight_c = layer_.directions[direction].weight_c;
    const Rows<float> c = pass_.c(index_, direction);
    const Range units = member.share_of(config_.hidden_size, kLineFloats);
    const size_t first_output = direction * config_.hidden_size;

    SruCells cells{};
    cells.term_count = layer_.term_count;
    cells.terms = {memory_.terms, kBlockUnits * layer_.term_count};
    cells.skip_scale = parameters_.scale_x;
    cells.use_tanh = config_.use_tanh;

    pass_.for_each_chunk(direction, [&](const Chunk& chunk) {
      pass_.zero_padding(chunk, h, {first_output + units.begin, first_output + units.end});
      cells.places = chunk.places.data();
      cells.count = chunk.places.size();
      const float* converted = pass_.convert(weight, chunk, z);

      sweep(units, kBlockUnits, pass_.reverse_sweep(), [&](Range block) {
        const Range columns{
            block.begin * layer_.term_count,
            std::min(round_up(block.end, kLineFloats) * layer_.term_count, weight.columns())};
        weight.multiply(converted, cells.count, columns, cells.terms);

        cells.units = block.size();
        cells.weight_c = weight_c.data() + 2 * block.begin;
        cells.c = {c.data + block.begin, c.stride};
        cells.h = offset(h, chunk.steps.begin, first_output + block.begin);
        if (config_.has_skip_term && layer_.term_count == 3) {
          cells.skip = offset(x, chunk.steps.begin, first_output + block.begin);
        }
        kernels<SruKernels>.run(cells);
      });
    });
  }

  const SruModel& model_;
  const SruConfig& config_;
  const size_t index_;
  const SruLayer& layer_;
  const SruLayerParameters& parameters_;
  Pass& pass_;
  const Memory memory_;
};

void SruModel::reserve(const PassExtent& extent, Scratch& scratch) const {
  SruLayerRun::take_memory(*this, extent, scratch);
}

void SruModel::run_layer(Pass& pass, size_t index, Grid<const float> x, Grid<float> y) const {
  SruLayerRun(*this, index, pass, pass.scratch()).run(x, y);
}

}  // namespace lanemath
