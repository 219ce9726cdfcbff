// What must not change a single bit of any cell's results: splits, padding, layouts, addresses,
// threads and workspaces.
#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/support/outcome.h"
#include "tests/support/precisions.h"
#include "tests/support/rnn_model.h"
#include "tests/support/sru_model.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

namespace {

// Twelve rounds meet each cell in each precision.
constexpr int kEveryKind = 12;

struct Wishes {
  bool forward_only = false;
  bool flipped = false;  // batch_first is the opposite of what chance gave
};

Recurrent random_model(int round, Random& random, Wishes wishes = {}) {
  const lanemath_precision precision = kPrecisions[round % 3];
  if (round % 4 == 3) {
    SruSpec spec = random_spec(random);
    spec.nn_rnn_compatible_return = false;
    spec.bidirectional &= !wishes.forward_only;
    spec.batch_first = random.flag() != wishes.flipped;
    return recurrent(spec, random_state_dict(spec, random), precision);
  }
  RnnSpec spec = random_rnn_spec(kRnnCells[round % 4], random);
  spec.bidirectional &= !wishes.forward_only;
  spec.reverse &= !wishes.forward_only;
  spec.batch_first ^= wishes.flipped;
  return recurrent(spec, random_state_dict(spec, random), precision);
}

// Large enough for threads, and for more than one block of steps. `turn` rotates the precisions.
std::vector<Recurrent> large_models(int turn, Random& random) {
  std::vector<Recurrent> models;
  const auto add = [&](const auto& spec) {
    models.push_back(recurrent(spec, random_state_dict(spec, random), kPrecisions[++turn % 3]));
  };
  add(SruSpec{.input_size = 150, .hidden_size = 150, .use_tanh = true});
  add(SruSpec{.input_size = 70,
              .hidden_size = 210,
              .projection_size = 90,
              .layer_norm = true,
              .batch_first = true});
  add(SruSpec{.input_size = 33,
              .hidden_size = 100,
              .bidirectional = true,
              .layer_norm = true,
              .normalize_after = true,
              .proj_input_to_hidden_first = true,
              .nn_rnn_compatible_return = true});
  add(RnnSpec{.input_size = 20, .hidden_size = 260});
  add(RnnSpec{.input_size = 40,
              .hidden_size = 150,
              .num_layers = 2,
              .proj_size = 70,
              .batch_first = true,
              .peepholes = true});
  add(RnnSpec{.cell = LANEMATH_CELL_GRU,
              .input_size = 33,
              .hidden_size = 70,
              .num_layers = 2,
              .bidirectional = true});
  add(RnnSpec{.cell = LANEMATH_CELL_GRU,
              .input_size = 9,
              .hidden_size = 250,
              .reverse = true,
              .linear_before_reset = false});
  add(RnnSpec{.cell = LANEMATH_CELL_RNN, .input_size = 50, .hidden_size = 330});
  add(RnnSpec{.cell = LANEMATH_CELL_GRU, .input_size = 8, .hidden_size = 8, .bidirectional = true});
  return models;
}

// The rows of sequence `b` in an array [...][batch][width], leaving out its padding.
std::vector<float> sequence_of(const std::vector<float>& values, std::size_t width, int batch,
                               int b, const std::vector<uint8_t>& mask_pad = {}) {
  std::vector<float> rows;
  for (std::size_t row = b; row * width < values.size(); row += batch) {
    if (mask_pad.empty() || mask_pad[row] == 0) {
      rows.insert(rows.end(), &values[row * width], &values[row * width] + width);
    }
  }
  return rows;
}

void require_same_alone(const Recurrent& model, const RecurrentInputs& all,
                        const RecurrentOutputs& together, int b) {
  const std::vector<float> x = sequence_of(all.x, model.input_size, all.batch, b, all.mask_pad);
  const RecurrentInputs alone{.steps = static_cast<int>(x.size()) / model.input_size,
                              .batch = 1,
                              .x = x,
                              .h0 = sequence_of(all.h0, model.h_size, all.batch, b),
                              .c0 = sequence_of(all.c0, model.c_size, all.batch, b)};
  CAPTURE(model.description, all.steps, all.batch, b);
  REQUIRE(same_bits(run(model, alone),
                    {sequence_of(together.y, model.output_size, all.batch, b, all.mask_pad),
                     sequence_of(together.h, model.h_size, all.batch, b),
                     sequence_of(together.c, model.c_size, all.batch, b)}));
}

template <class T>
std::vector<T> steps_of(const std::vector<T>& values, int all_steps, int first, int count) {
  const auto width = std::ssize(values) / all_steps;
  return {values.begin() + first * width, values.begin() + (first + count) * width};
}

// Runs chunks of random lengths up to `longest`, with the states updated in place.
RecurrentOutputs stream(const Recurrent& model, const RecurrentInputs& inputs, int longest,
                        Random& random) {
  std::vector<float> y;
  RecurrentInputs chunk = inputs;
  for (int step = 0; step < inputs.steps; step += chunk.steps) {
    chunk.steps = std::min(random.integer(0, longest), inputs.steps - step);
    chunk.x = steps_of(inputs.x, inputs.steps, step, chunk.steps);
    chunk.mask_pad = steps_of(inputs.mask_pad, inputs.steps, step, chunk.steps);
    const RecurrentOutputs outputs = run(model, chunk, {.in_place = true});
    y.insert(y.end(), outputs.y.begin(), outputs.y.end());
    chunk.h0 = outputs.h;
    chunk.c0 = outputs.c;
  }
  return {y, chunk.h0, chunk.c0};
}

RecurrentInputs maybe_padded_inputs(const Recurrent& model, int steps, int batch, Random& random) {
  RecurrentInputs inputs = random_inputs(model, steps, batch, random);
  if (random.integer(0, 2) != 0) {
    pad_at_random(inputs, random);
  }
  return inputs;
}

// Sets the states of the sequences that restart.
void fill_restarted(RecurrentInputs& inputs, const Recurrent& model, float value) {
  for (int row = 0; row < model.states * inputs.batch; ++row) {
    if (inputs.restart[row % inputs.batch] != 0) {
      std::fill_n(inputs.h0.begin() + row * model.h_size, model.h_size, value);
      std::fill_n(inputs.c0.begin() + row * model.c_size, model.c_size, value);
    }
  }
}

}  // namespace

TEST_CASE("any split of a sequence gives the bits of one call", "[recurrent]") {
  Random random(1);
  for (int round = 0; round < 5 * kEveryKind; ++round) {
    const Recurrent model = random_model(round, random, {.forward_only = true});
    const bool is_long = round < kEveryKind;
    const RecurrentInputs inputs =
        maybe_padded_inputs(model, is_long ? 300 : 13, random.integer(1, is_long ? 2 : 5), random);
    CAPTURE(model.description, inputs.batch);
    const RecurrentOutputs whole = run(model, inputs);
    REQUIRE(same_bits(stream(model, inputs, is_long ? 150 : 1, random), whole));
    REQUIRE(same_bits(stream(model, inputs, 12, random), whole));
  }
}

TEST_CASE("a padded batch gives each sequence the bits that it gets alone", "[recurrent]") {
  Random random(2);
  for (int round = 0; round < 6 * kEveryKind; ++round) {
    const Recurrent model = random_model(round, random);
    RecurrentInputs all = random_inputs(model, 5, random.integer(2, 11), random);
    pad_at_random(all, random);
    // The first sequence is spoilt, which must not show in the others.
    all.mask_pad[0] = 0;
    all.x[0] = random.flag() ? kNan : kInfinity;
    const RecurrentOutputs together = run(model, all);
    CAPTURE(model.description);
    REQUIRE((std::isnan(together.y[0]) || !std::isnan(all.x[0])));
    for (int b = 1; b < all.batch; ++b) {
      require_same_alone(model, all, together, b);
    }
  }
}

TEST_CASE("so does a batch in which a few sequences far outlast the rest", "[recurrent]") {
  constexpr int kSteps = 40;
  constexpr int kBatch = 70;
  Random random(20);
  for (int round = 0; round < kEveryKind; ++round) {
    const Recurrent model = random_model(round, random);
    RecurrentInputs inputs = random_inputs(model, kSteps, kBatch, random);
    for (int row = 0; row < kSteps * kBatch; ++row) {
      inputs.mask_pad.push_back(row / kBatch >= 3 && row % kBatch % 30 != 7 ? 1 : 0);
    }
    const RecurrentOutputs together = run(model, inputs);
    for (const int b : {0, 7, 67, kBatch - 1}) {
      require_same_alone(model, inputs, together, b);
    }
  }
}

TEST_CASE("so does a batch of hundreds, and one of wide layers", "[recurrent][long]") {
  Random random(3);
  const auto try_some = [&](const Recurrent& model, int steps, int batch) {
    const RecurrentInputs all = maybe_padded_inputs(model, steps, batch, random);
    const RecurrentOutputs together = run(model, all);
    for (const int b : {0, random.integer(0, batch - 1), batch - 1}) {
      require_same_alone(model, all, together, b);
    }
  };
  for (int round = 0; round < kEveryKind; ++round) {
    try_some(random_model(round, random), 3, random.integer(250, 600));
  }
  for (int turn = 0; turn < 3; ++turn) {
    for (const Recurrent& model : large_models(turn, random)) {
      // The bidirectional SRU among them returns its state in another layout.
      if (model.runs_forward || model.h_size != 0) {
        try_some(model, 3, random.integer(2, 20));
      }
    }
  }
}

TEST_CASE("lengths give the bits of the mask that they stand for", "[recurrent]") {
  Random random(4);
  for (int round = 0; round < 4 * kEveryKind; ++round) {
    const Recurrent model = random_model(round, random);
    const bool is_long = round % 11 == 0;
    RecurrentInputs masked =
        random_inputs(model, is_long ? 150 : 6, random.integer(1, is_long ? 4 : 19), random);
    std::vector<int64_t> lengths;
    for (const int length : random.indices(masked.batch, masked.steps + 1)) {
      lengths.push_back(length);
    }
    RecurrentInputs counted = masked;
    counted.lengths = lengths;
    for (int row = 0; row < masked.steps * masked.batch; ++row) {
      masked.mask_pad.push_back(row / masked.batch >= lengths[row % masked.batch] ? 1 : 0);
      if (masked.mask_pad.back() != 0) {
        std::fill_n(counted.x.begin() + row * model.input_size, model.input_size, kInfinity);
      }
    }
    CAPTURE(model.description, lengths);
    REQUIRE(same_bits(run(model, counted), run(model, masked)));
  }
}

TEST_CASE("a restarted sequence starts from zeros, whatever its state held", "[recurrent]") {
  Random random(5);
  for (int round = 0; round < 4 * kEveryKind; ++round) {
    const Recurrent model = random_model(round, random);
    const int steps = round % 11 == 0 ? 150 : random.integer(0, 3);
    RecurrentInputs inputs = maybe_padded_inputs(model, steps, random.integer(1, 6), random);
    for (int b = 0; b < inputs.batch; ++b) {
      inputs.restart.push_back(random.flag() ? random.integer(1, 255) : 0);
    }
    RecurrentInputs zeroed = inputs;
    fill_restarted(zeroed, model, 0);
    zeroed.restart.clear();
    fill_restarted(inputs, model, kNan);
    CAPTURE(model.description, steps, inputs.restart);
    REQUIRE(same_bits(run(model, inputs, {.in_place = random.flag()}), run(model, zeroed)));
  }
}

TEST_CASE("batch_first changes the layout and nothing else", "[recurrent]") {
  Random random(6);
  for (int round = 0; round < 4 * kEveryKind; ++round) {
    Random same = random;
    const Recurrent flipped = random_model(round, same, {.flipped = true});
    const Recurrent model = random_model(round, random);
    const int steps = round % 11 == 0 ? 150 : random.integer(1, 6);
    const RecurrentInputs inputs = maybe_padded_inputs(model, steps, random.integer(1, 6), random);
    CAPTURE(model.description, steps, inputs.batch);
    REQUIRE(flipped.batch_first != model.batch_first);
    REQUIRE(same_bits(run(flipped, inputs), run(model, inputs)));
  }
}

TEST_CASE("results depend on no array's address, nor on asking for the states", "[recurrent]") {
  Random random(7);
  for (int round = 0; round < kEveryKind; ++round) {
    Recurrent model = random_model(round, random);
    const RecurrentInputs inputs = maybe_padded_inputs(model, 2, random.integer(1, 3), random);
    const RecurrentOutputs want = run(model, inputs);
    for (const Placement placement : every_placement()) {
      CAPTURE(model.description, placement.offset);
      REQUIRE(same_bits(run(model, inputs, {.placement = placement}), want));
    }
    model.call = [call = model.call](lanemath_rnn_io io) {
      io.h = io.c = nullptr;
      return call(io);
    };
    REQUIRE(same_bits(run(model, inputs).y, want.y));
  }
}

TEST_CASE("a model gives the same bits on any number of threads", "[recurrent][long]") {
  Random random(8);
  int turn = 0;
  for (const int batch : {1, 3, 29}) {
    for (const Recurrent& model : large_models(turn++, random)) {
      const RecurrentInputs inputs = maybe_padded_inputs(model, 120 / batch, batch, random);
      const ScopedThreads one(1);
      const RecurrentOutputs serial = run(model, inputs);
      for (const int threads : {2, 3, 7}) {
        CAPTURE(model.description, batch, threads);
        const ScopedThreads several(threads);
        const int64_t bytes = model.workspace_size(inputs.steps, batch);
        REQUIRE(same_bits(run(model, inputs, {.workspace_bytes = bytes}), serial));
      }
    }
  }
}

TEST_CASE("a workspace of the stated size serves every smaller call, in real time too",
          "[recurrent]") {
  Random random(9);
  for (int round = 0; round < 3 * kEveryKind; ++round) {
    const Recurrent model = random_model(round, random);
    const int steps = random.integer(1, round % 5 == 0 ? 90 : 9);
    const int batch = random.integer(1, 9);
    const ScopedThreads one(1);
    const int64_t bytes = model.workspace_size(steps, batch);
    const ScopedThreads raised_later(random.integer(1, 3));
    CAPTURE(model.description, steps, batch);
    for (const RecurrentInputs& inputs :
         {maybe_padded_inputs(model, steps, batch, random),
          maybe_padded_inputs(model, (steps + 1) / 2, (batch + 1) / 2, random)}) {
      const RunOptions options{.workspace_bytes = bytes, .realtime = random.flag()};
      REQUIRE(same_bits(run(model, inputs, options), run(model, inputs)));
    }
  }
}

TEST_CASE("the workspace never shrinks as a call grows, and stops growing with the steps",
          "[recurrent]") {
  Random random(10);
  for (const Recurrent& model : large_models(0, random)) {
    for (const int threads : {1, 3}) {
      const ScopedThreads scope(threads);
      for (const int64_t steps : {1, 7, 100, 5000}) {
        std::vector<int64_t> by_batch;
        std::vector<int64_t> by_steps;
        for (int64_t n = 0; n < 700; n += 1 + n / 16) {
          by_batch.push_back(model.workspace_size(steps, n));
          by_steps.push_back(model.workspace_size(n, steps));
        }
        CAPTURE(model.description, threads, steps);
        CHECK(std::is_sorted(by_batch.begin(), by_batch.end()));
        CHECK(std::is_sorted(by_steps.begin(), by_steps.end()));
        if (model.runs_forward) {
          CHECK(model.workspace_size(1'000'000'000, steps) == model.workspace_size(1000, steps));
        }
      }
    }
  }
}
