// Packing the weights would cost more than a short call does, so the roles are swapped: the weights
// are the side of the product that is broadcast, read where they lie, and the inputs are the side
// in vectors, with a column for each step of each sequence.
//
// A chunk of columns stays in L2 while the weights pass over it, a block of units at a time, and
// each block's gates follow its products at once. Threads take different sequences, or else
// share each chunk's blocks.
#include "dispatch/classic/sru.h"

#include <algorithm>
#include <array>

#include "dispatch/layers/deep_product.h"
#include "dispatch/runtime/caches.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/grids.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/sweep.h"
#include "dispatch/runtime/team.h"
#include "dispatch/runtime/thread_count.h"
#include "kernels/classic/sru.h"
#include "kernels/classic/transpose.h"
#include "kernels/gemm/gemm.h"

namespace lanemath {
namespace {

constexpr size_t kClassicBlockUnits = 2 * kTileRowsMultiple;
constexpr size_t kPanelColumns = 48;  // a whole number of tiles at every level
constexpr size_t kMostColumns = 4 * kPanelColumns;
constexpr size_t kLeastSequencesEach = 2 * kPanelColumns;  // for threads to share a batch out

enum Term { kCandidate, kGate, kSkip, kTermCount };

struct Plan {
  size_t threads;
  bool split_by_sequence;
  bool reversed;
  size_t chunk_sequences;
  size_t chunk_steps;
  size_t column_stride;
};

// The number of steps, up to `most`, whose columns leave the fewest lanes of a vector empty.
size_t steps_that_fill_vectors(size_t sequences, size_t most, size_t lanes) {
  const auto filled = [=](size_t steps) {
    return static_cast<double>(steps * sequences) /
           static_cast<double>(round_up(steps * sequences, lanes));
  };
  size_t best = most;
  for (size_t steps = most; steps > most / 2; --steps) {
    best = filled(steps) > filled(best) ? steps : best;
  }
  return best;
}

// How many of a chunk's last columns to compute as dot products, rather than in a part-filled
// vector. Those waste no lanes, but each ends with a sum across its vector.
size_t leftover_columns(const ClassicSru& call, size_t columns) {
  constexpr size_t kSumAcrossCost = 8;
  const size_t lanes = kernels<GemmKernels<float>>.lanes;
  const size_t left = columns % lanes;
  const bool is_cheaper = left * (divide_up(call.inputs, lanes) + kSumAcrossCost) < call.inputs;
  const bool is_accurate = call.inputs <= kMostInputsInOneSum * lanes;  // a lane has one sum
  // The two ways round differently, so the choice must not depend on how threads cut the batch.
  return is_cheaper && is_accurate && call.batch < kLeastSequencesEach ? left : 0;
}

Plan make_plan(const ClassicSru& call, size_t threads) {
  const size_t lanes = kernels<GemmKernels<float>>.lanes;
  const size_t columns = call.steps * call.batch;
  const size_t fit_in_cache = cache_sizes().l2 / 2 / (call.inputs * sizeof(float));
  const size_t most_columns =
      std::clamp(fit_in_cache / kPanelColumns * kPanelColumns, kPanelColumns, kMostColumns);

  Plan plan{};
  plan.reversed = next_sweep_is_reversed(call.w_x);
  plan.chunk_sequences = std::min(call.batch, even_block(call.batch, most_columns, kLineFloats));
  plan.chunk_steps = columns <= most_columns
                         ? call.steps
                         : steps_that_fill_vectors(
                               plan.chunk_sequences,
                               std::min(call.steps, most_columns / plan.chunk_sequences), lanes);
  plan.column_stride = round_up(plan.chunk_steps * plan.chunk_sequences, kLineFloats);

  plan.threads = threads;
  plan.split_by_sequence = call.batch >= kLeastSequencesEach * plan.threads;
  if (!plan.split_by_sequence) {
    plan.threads = std::min(plan.threads, divide_up(call.units, kLineFloats));
  }
  return plan;
}

// One thread's share of a call.
class Worker {
 public:
  Worker(const ClassicSru& call, const Plan& plan, Arena& arena)
      : call_(call),
        plan_(plan),
        inputs_(arena.take<float>(call.inputs * plan.column_stride)),
        leftovers_(arena.take<float>(kLineFloats * leftover_stride())),
        state_(arena.take<float>(call.units * plan.chunk_sequences)),
        products_(arena.take<float>(kClassicBlockUnits * plan.column_stride)) {
    for (float*& term : terms_) {
      term = arena.take<float>(kClassicBlockUnits * plan.column_stride);
    }
  }

  // Any member may take a block on from where another left it.
  void share_state_with(const Worker& other) { state_ = other.state_; }

  void run(Member member, Range sequences) const {
    for (const Range group : Blocks(sequences, plan_.chunk_sequences)) {
      for (const Range steps : Blocks({0, call_.steps}, plan_.chunk_steps)) {
        if (group.begin > sequences.begin || steps.begin > 0) {
          member.wait_or_disband();
        }
        if (member.has_left()) {
          return;
        }
        const Chunk chunk{steps, group, leftover_columns(call_, steps.size() * group.size())};
        gather_inputs(chunk);
        member.share_blocks(call_.units, kLineFloats / 2, kClassicBlockUnits, plan_.reversed,
                            [&](Range block) { run_block(chunk, block); });
      }
    }
  }

 private:
  struct Chunk {
    Range steps;
    Range sequences;
    size_t leftovers;

    [[nodiscard]] size_t columns() const { return steps.size() * sequences.size(); }
  };

  // A batch too small to fill a vector: the gates then take a block's units as one long run.
  [[nodiscard]] bool is_narrow() const { return call_.batch < kernels<GemmKernels<float>>.lanes; }

  // Part of an array laid out as [step][width][batch].
  template <class T>
  [[nodiscard]] Grid<T> part(T* array, size_t width, Chunk chunk, size_t first) const {
    const size_t step = width * call_.batch;
    return {array + chunk.steps.begin * step + first * call_.batch + chunk.sequences.begin, step,
            call_.batch};
  }

  [[nodiscard]] size_t leftover_stride() const { return round_up(call_.inputs, kLineFloats); }

  // Lays the inputs out as [input][column], and the leftover columns also as [column][input].
  void gather_inputs(Chunk chunk) const {
    const auto transpose = kernels<TransposeKernels>.transpose;
    transpose(chunk.steps.size(), call_.inputs, chunk.sequences.size(),
              part(call_.x, call_.inputs, chunk, 0),
              {inputs_, plan_.column_stride, chunk.sequences.size()});
    transpose(call_.inputs, chunk.leftovers, 1,
              {inputs_ + chunk.columns() - chunk.leftovers, plan_.column_stride, 1},
              {leftovers_, leftover_stride(), 1});
  }

  // Multiplies a block of one weight matrix by the chunk.
  [[nodiscard]] Grid<float> compute(Term term, const float* weights, Chunk chunk,
                                    Range block) const {
    const GemmKernels<float>& gemm = kernels<GemmKernels<float>>;
    const Rows<const float> w{weights + block.begin * call_.inputs, call_.inputs};
    const Rows<float> by_unit{is_narrow() ? products_ : terms_[term], plan_.column_stride};
    const size_t in_strips = chunk.columns() - chunk.leftovers;
    const Strips<float> x{inputs_, gemm.lanes, plan_.column_stride};
    const Product<float> product{.rows = block.size(),
                                 .columns = in_strips,
                                 .depth = call_.inputs,
                                 .a = {w.data, w.stride, 1},
                                 .b = x,
                                 .addend = {},
                                 .c = by_unit};
    if (call_.inputs > kMostInputsInOneSum) {
      multiply_deep(kernels<PrecisionKernels>.f32, product);
    } else {
      gemm.multiply(product);
    }
    gemm.multiply_rows({block.size(),
                        chunk.leftovers,
                        call_.inputs,
                        w,
                        {leftovers_, leftover_stride()},
                        {by_unit.data + in_strips, by_unit.stride}});

    const size_t sequences = chunk.sequences.size();
    if (!is_narrow()) {
      return {by_unit.data, sequences, by_unit.stride};
    }
    const Grid<float> by_step{terms_[term], block.size() * sequences, sequences};
    kernels<TransposeKernels>.transpose(block.size(), chunk.steps.size(), sequences,
                                        {by_unit.data, by_unit.stride, sequences}, by_step);
    return by_step;
  }

  void run_block(Chunk chunk, Range block) const {
    const size_t sequences = chunk.sequences.size();
    const size_t first_cell = block.begin * call_.batch + chunk.sequences.begin;
    const auto cells_of = [&](const float* array) {
      return Rows<const float>{array == nullptr ? nullptr : array + first_cell, call_.batch};
    };
    const Rows<float> state{state_ + block.begin * sequences, sequences};

    const ClassicExtent extent{.steps = chunk.steps.size(),
                               .rows = is_narrow() ? 1 : block.size(),
                               .width = is_narrow() ? block.size() * sequences : sequences};

    const Grid<float> c = compute(kCandidate, call_.w_x, chunk, block);
    kernels<ClassicSruKernels>.advance(
        extent, {.candidate = c,
                 .forget = read_only(compute(kGate, call_.w_f, chunk, block)),
                 .bias = cells_of(call_.b_f),
                 .before = chunk.steps.begin == 0 ? cells_of(call_.c_0)
                                                  : Rows<const float>{state.data, state.stride},
                 .after = state});
    if (!call_.return_sequences && chunk.steps.end < call_.steps) {
      return;
    }
    kernels<ClassicSruKernels>.emit(
        extent,
        {.state = read_only(c),
         .reset = read_only(compute(kGate, call_.w_r, chunk, block)),
         .bias = cells_of(call_.b_r),
         .skip = call_.w_skip == nullptr ? part(call_.x, call_.inputs, chunk, block.begin)
                                         : read_only(compute(kSkip, call_.w_skip, chunk, block)),
         // With a stride of 0 the steps overwrite each other, and the last one stays.
         .h = call_.return_sequences ? part(call_.h, call_.units, chunk, block.begin)
                                     : Grid<float>{call_.h + first_cell, 0, call_.batch}});
  }

  const ClassicSru& call_;
  const Plan& plan_;
  float* inputs_;
  float* leftovers_;
  float* state_;
  float* products_;
  std::array<float*, kTermCount> terms_{};
};

void run_on_threads(const ClassicSru& call) {
  Team team(product_microseconds(call.steps * call.batch, call.inputs, 3 * call.units));
  const Plan plan = make_plan(call, team.size());
  const size_t bytes_each = Arena::measure([&](Arena& arena) { Worker(call, plan, arena); });
  const CallBuffer<std::byte> memory(bytes_each * plan.threads);
  const auto worker_of = [&](size_t index) {
    Arena arena(memory.data() + index * bytes_each);
    return Worker(call, plan, arena);
  };

  team.run(plan.threads, [&](Member member) {
    const FlushDenormals flushing;
    Worker worker = worker_of(member.index);
    if (plan.split_by_sequence) {
      worker.run(Member{}, member.share_of(call.batch, kLineFloats));
    } else {
      worker.share_state_with(worker_of(0));
      worker.run(member, {0, call.batch});
    }
  });
}

}  // namespace

void run_classic_sru(const ClassicSru& call, void* scratch) {
  const size_t cells = call.units * call.batch;
  const size_t outputs = call.return_sequences ? call.steps * cells : cells;
  const auto overwrites = [&](const float* input, size_t count) {
    return overlap(call.h, outputs * sizeof(float), input, count * sizeof(float));
  };
  if (!overwrites(call.x, call.steps * call.inputs * call.batch) && !overwrites(call.c_0, cells)) {
    run_on_threads(call);
    return;
  }
  ClassicSru staged = call;
  staged.h = Arena(scratch).take<float>(outputs);
  run_on_threads(staged);
  std::copy_n(staged.h, outputs, call.h);
}

}  // namespace lanemath
