// What must not change a single bit of an SRU's results: splits, padding, threads and workspaces.
#include <lanemath/sru.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/precisions.h"
#include "tests/support/sru_model.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

namespace {

// The rows of sequence `b` in an array [steps][batch][width], leaving out its padding.
std::vector<float> sequence_of(const std::vector<float>& values, int width, int batch, int b,
                               const std::vector<uint8_t>& mask_pad = {}) {
  std::vector<float> rows;
  for (std::size_t row = b; row < values.size() / width; row += batch) {
    if (mask_pad.empty() || mask_pad[row] == 0) {
      rows.insert(rows.end(), &values[row * width], &values[row * width] + width);
    }
  }
  return rows;
}

// Runs chunks of random lengths up to `longest`, with the state updated in place.
SruOutputs stream(const Sru& model, const SruInputs& inputs, int longest, Random& random) {
  const lanemath_sru_config config = config_of(model);
  const GuardedArray state(inputs.c0);
  std::vector<float> h(config.output_size * inputs.steps * inputs.batch);
  lanemath_sru_io io{};
  io.struct_size = sizeof io;
  io.batch = inputs.batch;
  io.c0 = io.c = state.data();
  for (int64_t step = 0; step < inputs.steps; step += io.steps) {
    const int64_t row = step * inputs.batch;
    io.steps = std::min<int64_t>(random.integer(0, longest), inputs.steps - step);
    io.x = &inputs.x[row * config.input_size];
    io.mask_pad = &inputs.mask_pad[row];
    io.h = &h[row * config.output_size];
    must_succeed(lanemath_sru_run(model.get(), &io));
  }
  return {h, state.values()};
}

// Large enough for threads, and for more than one block of steps.
std::vector<SruSpec> large_specs() {
  return {{.input_size = 150, .hidden_size = 150, .use_tanh = true},
          {.input_size = 70, .hidden_size = 210, .projection_size = 90, .layer_norm = true},
          {.input_size = 33,
           .hidden_size = 100,
           .bidirectional = true,
           .layer_norm = true,
           .normalize_after = true,
           .proj_input_to_hidden_first = true,
           .nn_rnn_compatible_return = true}};
}

}  // namespace

TEST_CASE("any split of a sequence gives the bits of one call", "[sru]") {
  Random random(5);
  for (int round = 0; round < 45; ++round) {
    SruSpec spec = random_spec(random);
    spec.bidirectional = false;
    const Sru model = create_sru(spec, random_state_dict(spec, random), kPrecisions[round % 3]);
    const bool is_long = round % 5 == 0;
    SruInputs inputs = random_inputs(spec, is_long ? 400 : 23, random.integer(1, 5), random);
    pad_at_random(inputs, random);
    CAPTURE(round, spec.arguments());
    const SruOutputs whole = run_sru(model, inputs);
    REQUIRE(same_bits(stream(model, inputs, is_long ? 150 : 1, random), whole));
    REQUIRE(same_bits(stream(model, inputs, 12, random), whole));
  }
}

TEST_CASE("a padded batch gives each sequence the bits that it gets alone", "[sru]") {
  Random random(6);
  for (int round = 0; round < 45; ++round) {
    SruSpec spec = random_spec(random);
    spec.nn_rnn_compatible_return = false;
    const int units = spec.output_size();
    const Sru model = create_sru(spec, random_state_dict(spec, random), kPrecisions[round % 3]);
    SruInputs all = random_inputs(spec, 5, random.integer(2, 11), random);
    pad_at_random(all, random);
    // The first sequence is spoilt, which must not show in the others.
    all.mask_pad[0] = 0;
    all.x[0] = round % 2 == 0 ? kNan : kInfinity;
    const SruOutputs together = run_sru(model, all);
    CAPTURE(round, spec.arguments());
    if (std::isnan(all.x[0])) {
      REQUIRE(std::isnan(together.h[0]));
    }
    for (int b = 1; b < all.batch; ++b) {
      const std::vector<float> x = sequence_of(all.x, spec.input_size, all.batch, b, all.mask_pad);
      const SruInputs alone{.steps = static_cast<int>(x.size()) / spec.input_size,
                            .batch = 1,
                            .x = x,
                            .c0 = sequence_of(all.c0, units, all.batch, b)};
      REQUIRE(same_bits(run_sru(model, alone),
                        {sequence_of(together.h, units, all.batch, b, all.mask_pad),
                         sequence_of(together.c, units, all.batch, b)}));
    }
  }
}

TEST_CASE("a model gives the same bits on any number of threads", "[sru][long]") {
  Random random(8);
  int round = 0;
  for (const SruSpec& spec : large_specs()) {
    const StateDict tensors = random_state_dict(spec, random);
    for (const int batch : {1, 3, 29}) {
      const Sru model = create_sru(spec, tensors, kPrecisions[(round + round / 3) % 3]);
      SruInputs inputs = random_inputs(spec, 150 / batch, batch, random);
      pad_at_random(inputs, random);
      const ScopedThreads one(1);
      const SruOutputs serial = run_sru(model, inputs);
      for (const int threads : {2, 3, 7}) {
        CAPTURE(spec.arguments(), round, threads);
        const ScopedThreads several(threads);
        const int64_t workspace = workspace_size(model, inputs.steps, batch);
        REQUIRE(same_bits(run_sru(model, inputs, workspace), serial));
      }
      ++round;
    }
  }
}

TEST_CASE("a workspace of the stated size serves every smaller call", "[sru]") {
  Random random(9);
  for (int round = 0; round < 30; ++round) {
    const SruSpec spec = random_spec(random);
    const Sru model = create_sru(spec, random_state_dict(spec, random), kPrecisions[round % 3]);
    const int steps = random.integer(1, round % 2 == 0 ? 9 : 90);
    const int batch = random.integer(1, 9);
    const ScopedThreads one(1);
    const int64_t bytes = workspace_size(model, steps, batch);
    const ScopedThreads raised_later(random.integer(1, 3));
    CAPTURE(round, spec.arguments());
    for (const SruInputs& inputs :
         {random_inputs(spec, steps, batch, random),
          random_inputs(spec, (steps + 1) / 2, (batch + 1) / 2, random)}) {
      REQUIRE(same_bits(run_sru(model, inputs, bytes), run_sru(model, inputs)));
    }
  }
}

TEST_CASE("the workspace never shrinks as a call grows, and stops growing with the steps",
          "[sru]") {
  Random random(10);
  for (const SruSpec& spec : large_specs()) {
    const Sru model = create_sru(spec, random_state_dict(spec, random));
    for (const int threads : {1, 3}) {
      const ScopedThreads scope(threads);
      for (const int64_t steps : {1, 7, 100, 5000}) {
        std::vector<int64_t> by_batch;
        std::vector<int64_t> by_steps;
        for (int64_t n = 0; n < 700; n += 1 + n / 16) {
          by_batch.push_back(workspace_size(model, steps, n));
          by_steps.push_back(workspace_size(model, n, steps));
        }
        CAPTURE(spec.arguments(), threads, steps);
        CHECK(std::is_sorted(by_batch.begin(), by_batch.end()));
        CHECK(std::is_sorted(by_steps.begin(), by_steps.end()));
        if (!spec.bidirectional) {
          CHECK(workspace_size(model, 1'000'000'000, steps) == workspace_size(model, 1000, steps));
        }
      }
    }
  }
}
