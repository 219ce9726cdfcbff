// The work is cut three ways:
// - A group of sequences goes through the whole model before the next group starts.
// - A span of steps goes through every layer before the next span starts. That bounds the memory
//   between layers, except in a bidirectional model, whose span has to be all of the steps.
// - A chunk of a span's rows stays in L2 while a layer's weights pass over it, a block of units at
//   a time, and each block's gates follow its products at once.
//
// Each product is summed in the same order however it is cut, so the cuts never change a bit.
#include "dispatch/recurrent/pass.h"

#include <algorithm>

#include "dispatch/runtime/grids.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/sweep.h"
#include "kernels/arrays/layer_norm.h"
#include "kernels/recurrent/sru.h"

namespace lanemath {
namespace {

// Enough independent cells to hide the wait of each for its previous step, even in a batch of 1.
constexpr size_t kBlockUnits = 64;
constexpr size_t kMostSruTerms = 4;

size_t state_stride(const SruConfig& config) { return round_up(config.hidden_size, kLineFloats); }

// One member's work on one group of sequences.
class GroupPass {
 public:
  GroupPass(const SruModel& model, const SruCall& call, Range group, Member member,
            const CrewMemory& crew, const OwnMemory& own)
      : model_(model),
        config_(model.config),
        call_(call),
        group_(group),
        member_(member),
        crew_(crew),
        own_(own),
        units_(member.share_of(config_.hidden_size, kLineFloats)),
        chunk_steps_(even_block(std::max<size_t>(call.steps, 1), model.chunk_rows / group.size())) {
  }

  void run() {
    load_state();
    const size_t span_steps = config_.bidirectional ? call_.steps : chunk_steps_;
    for (const Range span : Blocks({0, call_.steps}, span_steps)) {
      span_ = span;
      run_layers();
    }
    store_state();
  }

 private:
  // This span of this group, in one of the call's arrays.
  template <class T>
  Grid<T> in_call(T* array, size_t width) const {
    return {array + (span_.begin * call_.batch + group_.begin) * width, call_.batch * width, width};
  }

  // The same in a buffer that holds nothing else.
  Grid<float> in_buffer(float* buffer, size_t width) const {
    return {buffer, group_.size() * width, width};
  }

  // The state of one layer and direction, counted as layer * directions + direction.
  [[nodiscard]] Rows<float> state(size_t index) const {
    return {crew_.state + index * group_.size() * state_stride(config_), state_stride(config_)};
  }

  // Calls visit(our units' state, their offset in the caller's array) for every row of state.
  template <class Visit>
  void for_each_state_row(bool by_direction, const Visit& visit) const {
    const size_t directions = config_.directions();
    for (size_t index = 0; index < config_.num_layers * directions; ++index) {
      for (size_t row = 0; row < group_.size(); ++row) {
        const size_t sequence = group_.begin + row;
        const size_t place =
            by_direction
                ? index * call_.batch + sequence
                : (index / directions * call_.batch + sequence) * directions + index % directions;
        visit(state(index).data + row * state(index).stride + units_.begin,
              place * config_.hidden_size + units_.begin);
      }
    }
  }

  void load_state() const {
    for_each_state_row(false, [&](float* c, size_t place) {
      const size_t given = call_.c0 == nullptr ? 0 : units_.size();
      if (given != 0) {
        std::copy_n(call_.c0 + place, given, c);
      }
      std::fill(c + given, c + round_up(units_.size(), kLineFloats), 0.0F);
    });
  }

  void store_state() const {
    if (call_.c != nullptr) {
      for_each_state_row(config_.nn_rnn_compatible_return, [&](const float* c, size_t place) {
        std::copy_n(c, units_.size(), call_.c + place);
      });
    }
  }

  // A stage reads what all the members wrote in the one before, and reuses what they read there.
  void begin_stage() {
    if (has_begun_) {
      member_.wait_for_team();
    }
    has_begun_ = true;
  }

  void run_layers() {
    const size_t width = config_.output_size();
    Grid<const float> x = in_call(call_.x, config_.input_size);
    size_t x_width = config_.input_size;
    if (model_.input_to_hidden) {
      x = multiply(*model_.input_to_hidden, x, crew_.outputs[1]);
      x_width = width;
    }
    for (size_t index = 0; index < model_.layers.size(); ++index) {
      const bool is_last = index + 1 == model_.layers.size();
      const Grid<float> h =
          is_last ? in_call(call_.h, width) : in_buffer(crew_.outputs[index % 2], width);
      run_layer(index, x, x_width, h);
      x = read_only(h);
      x_width = width;
    }
  }

  void run_layer(size_t index, Grid<const float> x, size_t x_width, Grid<float> h) {
    const SruLayer& layer = model_.layers[index];
    Grid<const float> z = x;
    if (layer.norm && !config_.normalize_after) {
      z = normalize(*layer.norm, x, in_buffer(crew_.normalized, x_width));
    }
    if (layer.projection) {
      z = multiply(*layer.projection, z, crew_.projected);
    }
    begin_stage();
    for (size_t direction = 0; direction < layer.directions.size(); ++direction) {
      recur(index, direction, z, x, h);
    }
    if (layer.norm && config_.normalize_after) {
      normalize(*layer.norm, read_only(h), h);
    }
  }

  Grid<const float> normalize(const NormParameters& norm, Grid<const float> x, Grid<float> y) {
    begin_stage();
    const Range rows = member_.share_of(span_.size() * group_.size());
    for (size_t i = rows.begin; i < rows.end; ++i) {
      const size_t t = i / group_.size();
      const size_t row = i % group_.size();
      kernels<LayerNormKernels>.layer_norm(x.data + t * x.outer + row * x.inner, norm.weight.data(),
                                           norm.bias.data(), y.data + t * y.outer + row * y.inner,
                                           norm.weight.size(), /*epsilon=*/1e-5F, /*origin=*/0);
    }
    return read_only(y);
  }

  Grid<const float> multiply(const PackedMatrix& matrix, Grid<const float> x, float* buffer) {
    begin_stage();
    const Grid<float> y = in_buffer(buffer, matrix.columns());
    const Range columns = member_.share_of(matrix.columns(), kLineFloats);
    for (const Range chunk : Blocks({0, span_.size()}, chunk_steps_)) {
      matrix.convert(offset(x, chunk.begin, 0), chunk.size(), group_.size(), own_.converted);
      matrix.multiply(own_.converted, chunk.size() * group_.size(), columns,
                      {offset(y, chunk.begin, columns.begin).data, y.inner});
    }
    return read_only(y);
  }

  // One direction of a layer: z feeds the products, and x the skip connection.
  void recur(size_t index, size_t direction, Grid<const float> z, Grid<const float> x,
             Grid<float> h) const {
    const SruLayer& layer = model_.layers[index];
    const PackedMatrix& weight = layer.directions[direction].weight;
    const Buffer<float>& weight_c = layer.directions[direction].weight_c;
    const Rows<float> c = state(index * config_.directions() + direction);
    const size_t terms_stride = kBlockUnits * layer.term_count;

    ModelCells cells{};
    cells.rows = group_.size();
    cells.term_count = layer.term_count;
    cells.terms = {own_.terms, cells.rows * terms_stride, terms_stride};
    cells.skip_scale = layer.scale_x;
    cells.backwards = direction == 1;
    cells.use_tanh = config_.use_tanh;

    sweep({0, span_.size()}, chunk_steps_, cells.backwards, [&](Range chunk) {
      cells.steps = chunk.size();
      if (call_.padding != nullptr) {
        cells.padding = {offset(in_call(call_.padding, 1), chunk.begin, 0).data, call_.batch};
      }
      weight.convert(offset(z, chunk.begin, 0), cells.steps, cells.rows, own_.converted);

      sweep(units_, kBlockUnits, call_.reverse_sweep, [&](Range block) {
        const Range columns{
            block.begin * layer.term_count,
            std::min(round_up(block.end, kLineFloats) * layer.term_count, weight.columns())};
        weight.multiply(own_.converted, cells.steps * cells.rows, columns,
                        {own_.terms, terms_stride});

        const size_t first_output = direction * config_.hidden_size + block.begin;
        cells.units = block.size();
        cells.weight_c = weight_c.data() + 2 * block.begin;
        cells.c = {c.data + block.begin, c.stride};
        cells.h = offset(h, chunk.begin, first_output);
        if (config_.has_skip_term && layer.term_count == 3) {
          cells.skip = offset(x, chunk.begin, first_output);
        }
        kernels<SruKernels>.run_model(cells);
      });
    });
  }

  const SruModel& model_;
  const SruConfig& config_;
  const SruCall& call_;
  const Range group_;
  const Member member_;
  const CrewMemory& crew_;
  const OwnMemory& own_;
  const Range units_;
  const size_t chunk_steps_;
  Range span_{};
  bool has_begun_ = false;
};

}  // namespace

CrewMemory take_crew_memory(const SruModel& model, size_t steps, size_t batch, Arena& arena) {
  const SruConfig& config = model.config;
  const size_t group = std::min(batch, model.chunk_rows);
  const size_t span_rows =
      config.bidirectional ? steps * group : std::min(steps * group, model.chunk_rows);
  const auto take_span = [&](bool is_needed, size_t width) {
    return arena.take<float>(is_needed ? checked_product("the workspace", span_rows, width) : 0);
  };
  const size_t width = config.output_size();
  return {.state = arena.take<float>(config.num_layers * config.directions() * group *
                                     state_stride(config)),
          .outputs = {take_span(config.num_layers > 1, width),
                      take_span(config.num_layers > 2 || model.input_to_hidden.has_value(), width)},
          .normalized = take_span(config.layer_norm && !config.normalize_after,
                                  std::max(width, config.input_size)),
          .projected = take_span(true, model.widest_projection)};
}

OwnMemory take_own_memory(const SruModel& model, size_t steps, size_t batch, Arena& arena) {
  const size_t rows = std::min(steps * batch, model.chunk_rows);
  return {.converted = arena.take<float>(rows * model.widest_row_words),
          .terms = arena.take<float>(rows * kBlockUnits * kMostSruTerms)};
}

void run_pass(const SruModel& model, const SruCall& call, Range sequences, Member member,
              const CrewMemory& crew, const OwnMemory& own) {
  for (const Range group : Blocks(sequences, even_block(sequences.size(), model.chunk_rows))) {
    GroupPass(model, call, group, member, crew, own).run();
    if (group.end < sequences.end) {
      member.wait_for_team();
    }
  }
}

}  // namespace lanemath
