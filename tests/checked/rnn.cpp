// LSTM, GRU and RNN against the reference. recurrent_invariance.cpp builds on these results.
#include <lanemath/rnn.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tests/support/precisions.h"
#include "tests/support/rnn_reference.h"

using namespace lanemath::test;

namespace {

// Every kind of step that the library computes.
std::vector<RnnSpec> every_variant(int inputs, int units) {
  std::vector<RnnSpec> specs{{.cell = LANEMATH_CELL_LSTM},
                             {.cell = LANEMATH_CELL_LSTM, .proj_size = units * 2 / 3},
                             {.cell = LANEMATH_CELL_LSTM, .peepholes = true},
                             {.cell = LANEMATH_CELL_GRU},
                             {.cell = LANEMATH_CELL_GRU, .linear_before_reset = false},
                             {.cell = LANEMATH_CELL_RNN},
                             {.cell = LANEMATH_CELL_RNN, .relu = true}};
  for (RnnSpec& spec : specs) {
    spec.input_size = inputs;
    spec.hidden_size = units;
  }
  return specs;
}

// A model with random weights, which a test may change before it runs it.
struct Subject {
  Subject(const RnnSpec& chosen, int steps, int batch, Random& random)
      : spec(chosen),
        tensors(random_state_dict(spec, random)),
        inputs(random_inputs(recurrent(spec, tensors), steps, batch, random)) {}

  [[nodiscard]] RecurrentOutputs outputs(lanemath_precision precision) const {
    return run(recurrent(spec, tensors, precision), inputs);
  }

  // `allowed` is the precision whose errors are allowed for.
  void require_right(lanemath_precision precision, lanemath_precision allowed) const {
    const Recurrent model = recurrent(spec, tensors, precision);
    CAPTURE(model.description, inputs.steps, inputs.batch);
    require_within(run(model, inputs), reference_rnn(spec, tensors, inputs, allowed));
  }

  void require_right(lanemath_precision precision) const { require_right(precision, precision); }

  RnnSpec spec;
  StateDict tensors;
  RecurrentInputs inputs;
};

bool all_are(const std::vector<float>& values, auto predicate) {
  return std::all_of(values.begin(), values.end(), predicate);
}

}  // namespace

TEST_CASE("random LSTMs, GRUs and RNNs match the reference in every precision", "[rnn]") {
  Random random(1);
  for (int round = 0; round < 135; ++round) {
    const RnnSpec spec = random_rnn_spec(kRnnCells[round / 3 % 3], random);
    const int steps = random.integer(1, 5);
    Subject subject(spec, steps, random.integer(1, 4), random);
    if (random.flag()) {
      subject.inputs.h0.clear();
    }
    if (random.flag()) {
      subject.inputs.c0.clear();
    }
    if (random.flag()) {
      pad_at_random(subject.inputs, random);
    }
    subject.require_right(kPrecisions[round % 3]);
  }
}

TEST_CASE("every width up to several vectors matches the reference", "[rnn][long]") {
  Random random(2);
  for (int units = 1; units <= 66; ++units) {
    int round = units;
    for (const RnnSpec& spec : every_variant(random.integer(1, 20), units)) {
      const Subject subject(spec, 3, ++round % 2 == 0 ? 1 : random.integer(2, 7), random);
      subject.require_right(LANEMATH_PRECISION_F32);
      subject.require_right(kPrecisions[1 + round / 2 % 2]);
    }
  }
}

TEST_CASE("one sequence through a narrow layer matches the reference", "[rnn]") {
  Random random(3);
  for (const int units : {1, 4, 8, 12, 16, 20, 24, 32, 40}) {
    for (const RnnSpec& spec : every_variant(random.flag() ? 1 : units, units)) {
      Subject(spec, 9, 1, random).require_right(LANEMATH_PRECISION_F32);
    }
  }
}

TEST_CASE("a narrow layer is right at every width and batch, with a mask's bits", "[rnn]") {
  Random random(11);
  for (int units = 1; units <= 49; units += units < 18 ? 1 : 3) {
    for (RnnSpec spec :
         every_variant(random.integer(0, 3) == 0 ? 70 : random.integer(1, 9), units)) {
      if (spec.proj_size != 0 || spec.peepholes || !spec.linear_before_reset) {
        continue;
      }
      spec.num_layers = random.integer(0, 3) == 0 ? 2 : 1;
      spec.bias = random.integer(0, 3) != 0;
      spec.batch_first = random.flag();
      spec.bidirectional = random.flag();
      spec.reverse = !spec.bidirectional && random.flag();
      for (const int batch : {1, random.integer(2, 8), 9}) {
        Subject subject(spec, random.integer(1, 3), batch, random);
        subject.require_right(LANEMATH_PRECISION_F32);
        const RecurrentOutputs plain = subject.outputs(LANEMATH_PRECISION_F32);
        // A mask takes a call through the kernels of wider layers, even if it masks nothing.
        subject.inputs.mask_pad.resize(subject.inputs.x.size() / spec.input_size);
        CAPTURE(spec.cell, units, batch);
        REQUIRE(same_bits(subject.outputs(LANEMATH_PRECISION_F32), plain));
      }
    }
  }
}

TEST_CASE("a NaN stays out of the sequences that share its vector", "[rnn]") {
  constexpr int kBatch = 8;
  Random random(12);
  for (const int units : {3, 4, 7, 8}) {
    for (const RnnSpec& spec : every_variant(1, units)) {
      Subject subject(spec, 2, kBatch, random);
      const std::vector<float> clean = subject.outputs(LANEMATH_PRECISION_F32).y;
      const std::size_t spoiled = random.integer(0, kBatch - 1);
      subject.inputs.x[spoiled] = kNan;
      const std::vector<float> y = subject.outputs(LANEMATH_PRECISION_F32).y;
      for (std::size_t i = 0; i < y.size(); ++i) {
        REQUIRE((i / spec.h_size() % kBatch == spoiled ? std::isnan(y[i]) : y[i] == clean[i]));
      }
    }
  }
}

TEST_CASE("long sequences, large batches and wide layers of each cell match the reference",
          "[rnn][long]") {
  struct Size {
    int steps;
    int batch;
    int inputs;
    int units;
    int layers;
  };
  const Size sizes[] = {{1100, 1, 2, 5, 2}, {290, 2, 3, 3, 2},  {2, 531, 3, 4, 2},
                        {3, 67, 5, 17, 1},  {3, 2, 2100, 5, 1}, {2, 13, 9, 100, 1},
                        {2, 1, 7, 275, 1}};
  Random random(4);
  int round = 0;
  for (const auto [steps, batch, inputs, units, layers] : sizes) {
    for (RnnSpec spec : every_variant(inputs, units)) {
      spec.num_layers = layers;
      spec.batch_first = random.flag();
      spec.bidirectional = layers > 1 && random.flag();
      spec.reverse = !spec.bidirectional && random.flag();
      Subject subject(spec, steps, batch, random);
      if (random.flag()) {
        pad_at_random(subject.inputs, random);
      }
      subject.require_right(LANEMATH_PRECISION_F32);
      if (steps < 10) {
        subject.require_right(kPrecisions[1 + ++round % 2]);
      }
    }
  }
}

TEST_CASE("a step on extreme but exact operands is as accurate in every precision", "[rnn]") {
  Random random(5);
  for (const int width : {3, 34, 67}) {
    for (const RnnSpec& spec : every_variant(width + 2, width)) {
      // Their second products take values that no longer are exact.
      if (spec.proj_size != 0 || !spec.linear_before_reset) {
        continue;
      }
      const int batch = random.integer(1, 5);
      Subject subject(spec, 1, batch, random);
      for (const char* name : {"weight_ih_l0", "weight_hh_l0"}) {
        NamedValues& weight = subject.tensors[name];
        weight.values = extreme_rows(weight.shape[0], weight.shape[1], -13, -10, random);
      }
      subject.inputs.x = extreme_rows(batch, spec.input_size, -9, -6, random);
      subject.inputs.h0 = extreme_rows(batch, width, -9, -7, random);
      for (const lanemath_precision precision : kPrecisions) {
        subject.require_right(precision, LANEMATH_PRECISION_F32);
      }
    }
  }
}

TEST_CASE("each cell's gates saturate cleanly, at any size of input", "[rnn]") {
  Random random(6);
  for (const float size : {20.F, 50.F, 100.F, 1e4F, 1e30F}) {
    for (const RnnSpec& spec : every_variant(3, random.flag() ? 8 : 41)) {
      Subject subject(spec, 3, random.integer(1, 2), random);
      for (float& bias : subject.tensors["bias_ih_l0"].values) {
        bias = static_cast<float>(random.integer(-1, 1)) * size;
      }
      // c grows by 1 a step at the most, so it never gets as large as an input can be.
      const float c_limit = std::min(size, 1e4F);
      subject.inputs.c0 = random.values(subject.inputs.c0.size(), -c_limit, c_limit);
      std::fill_n(subject.inputs.x.begin(), spec.input_size, 0);
      CAPTURE(size);
      for (const lanemath_precision precision : kPrecisions) {
        subject.require_right(precision);
      }
    }
  }
}

TEST_CASE("an infinite input saturates the gates, as in PyTorch", "[rnn]") {
  Random random(7);
  for (const int units : {8, 41}) {
    for (const RnnSpec& spec : every_variant(3, units)) {
      if (spec.relu) {
        continue;
      }
      Subject subject(spec, 3, 1, random);
      CAPTURE(spec.arguments());
      subject.inputs.x[4] = 1e30F;
      const RecurrentOutputs huge = subject.outputs(LANEMATH_PRECISION_F32);
      subject.inputs.x[4] = kInfinity;
      require_close(subject.outputs(LANEMATH_PRECISION_F32).y, huge.y, {1e-6, 0});
    }
  }
}

TEST_CASE("a NaN spoils every unit from its step on, and nothing before it", "[rnn]") {
  Random random(8);
  for (const int units : {8, 41}) {
    for (const RnnSpec& spec : every_variant(19, units)) {
      for (const lanemath_precision precision : kPrecisions) {
        CAPTURE(spec.arguments(), precision);
        Subject subject(spec, 3, 1, random);
        std::vector<float> want = subject.outputs(precision).y;
        std::fill(want.begin() + spec.output_size(), want.end(), kNan);
        subject.inputs.x[spec.input_size + random.integer(0, spec.input_size - 1)] = kNan;
        require_close(subject.outputs(precision).y, want, {0, 0});
      }
    }
  }
}

TEST_CASE("denormal inputs count as zero, and a decaying state ends at zero", "[rnn]") {
  Random random(9);
  for (RnnSpec spec : every_variant(2, 9)) {
    spec.bias = false;
    for (const lanemath_precision precision : kPrecisions) {
      CAPTURE(spec.arguments(), precision);
      Subject subject(spec, 700, 1, random);
      std::ranges::fill(subject.inputs.x, 0);
      const RecurrentOutputs silence = subject.outputs(precision);
      CHECK(all_are(silence.y, [](float y) { return std::fpclassify(y) != FP_SUBNORMAL; }));
      CHECK(all_are(silence.h, [](float h) { return std::abs(h) < 1e-30F; }));
      std::ranges::fill(subject.inputs.x, 1e-39F);
      require_close(subject.outputs(precision).y, silence.y, {0, 0});
    }
  }
}

TEST_CASE("a cell's run of no steps hands its states on, and an empty batch does nothing",
          "[rnn]") {
  Random random(10);
  for (int round = 0; round < 12; ++round) {
    Subject subject(random_rnn_spec(kRnnCells[round % 3], random), 0, 3, random);
    subject.require_right(LANEMATH_PRECISION_F32);
    subject.inputs = {.steps = 0, .batch = 2};
    subject.require_right(LANEMATH_PRECISION_F32);
    subject.inputs = {.steps = 4, .batch = 0};
    subject.require_right(LANEMATH_PRECISION_F32);
  }
}

// The input repeats, so the true state falls into a cycle, and one period of it serves for ever.
TEST_CASE("the state does not drift over a million steps", "[rnn][long]") {
  constexpr int kPeriod = 5000;
  constexpr int kPeriods = 200;
  Random random(11);
  for (const lanemath_cell cell : {LANEMATH_CELL_LSTM, LANEMATH_CELL_GRU}) {
    Subject subject({.cell = cell, .input_size = 1, .hidden_size = 2}, kPeriod, 1, random);
    // Gate 1 keeps the old state in both cells. This gives them a memory of some fifty steps.
    std::fill_n(&subject.tensors["bias_ih_l0"].values[2], 2, 4.F);
    const Recurrent model = recurrent(subject.spec, subject.tensors);
    RecurrentInputs inputs = subject.inputs;
    RecurrentOutputs got;
    for (int period = 0; period < kPeriods; ++period) {
      got = run(model, inputs);
      inputs.h0 = got.h;
      inputs.c0 = got.c;
    }
    subject.inputs.steps = 2 * kPeriod;
    subject.inputs.x.insert(subject.inputs.x.end(), inputs.x.begin(), inputs.x.end());
    const Estimates cycles = reference_rnn(subject.spec, subject.tensors, subject.inputs).y;
    std::vector<double> want;
    for (const Estimate& y : std::span(cycles).last(got.y.size())) {
      want.push_back(y.value);
    }
    CAPTURE(cell);
    require_close(got.y, want, {1e-5, 0});
  }
}

// In a cell that never forgets, an error in a saturated gate would compound with every step.
TEST_CASE("a state behind closed gates is kept for as long as the run lasts", "[rnn]") {
  Random random(12);
  for (const int units : {8, 41}) {
    for (const lanemath_cell cell : {LANEMATH_CELL_LSTM, LANEMATH_CELL_GRU}) {
      Subject subject({.cell = cell, .input_size = 1, .hidden_size = units}, 1000, 1, random);
      std::vector<float>& bias = subject.tensors["bias_ih_l0"].values;
      std::fill_n(bias.begin(), units, -40.F);
      std::fill_n(bias.begin() + units, units, 40.F);
      const RecurrentOutputs got = subject.outputs(LANEMATH_PRECISION_F32);
      const bool is_lstm = cell == LANEMATH_CELL_LSTM;
      CAPTURE(cell, units);
      require_close(is_lstm ? got.c : got.h, is_lstm ? subject.inputs.c0 : subject.inputs.h0,
                    {2e-7, 0});
    }
  }
}

TEST_CASE("a model finds its cell and sizes from the weights, and reports them", "[rnn]") {
  Random random(13);
  for (int round = 0; round < 30; ++round) {
    const RnnSpec spec = random_rnn_spec(kRnnCells[round % 3], random);
    const StateDict tensors = random_state_dict(spec, random);
    const lanemath_precision precision = kPrecisions[round / 3 % 3];
    CAPTURE(spec.arguments());
    const lanemath_rnn_config shown = config_of(create_rnn(tensors, nullptr, precision));
    CHECK(std::vector<int64_t>{shown.cell, shown.precision, shown.input_size, shown.hidden_size,
                               shown.proj_size, shown.h_size, shown.output_size, shown.num_layers,
                               shown.bias, shown.bidirectional, shown.peepholes} ==
          std::vector<int64_t>{spec.cell, precision, spec.input_size, spec.hidden_size,
                               spec.proj_size, spec.h_size(), spec.output_size(), spec.num_layers,
                               spec.bias, spec.bidirectional, spec.peepholes});
    const lanemath_rnn_config told = config_of(create_rnn(tensors, spec.arguments().c_str()));
    CHECK(
        std::vector{told.batch_first, told.relu, told.reverse, told.linear_before_reset} ==
        std::vector<int32_t>{spec.batch_first, spec.relu, spec.reverse, spec.linear_before_reset});
  }
}

TEST_CASE("each cell's packed weights take at most 1.15 times 4, 2 and 1 bytes each",
          "[rnn][long]") {
  Random random(14);
  for (const lanemath_cell cell : kRnnCells) {
    const RnnSpec spec{.cell = cell, .input_size = 256, .hidden_size = 300};
    const StateDict tensors = random_state_dict(spec, random);
    const int64_t weights =
        int64_t{spec.gates()} * spec.hidden_size * (spec.input_size + spec.hidden_size);
    for (const lanemath_precision precision : kPrecisions) {
      const int64_t bytes = config_of(create_rnn(tensors, nullptr, precision)).packed_bytes;
      CAPTURE(cell, precision);
      CHECK(bytes >= weights * (4 >> precision));
      CHECK(bytes <= weights * (4 >> precision) * 115 / 100);
    }
  }
}
