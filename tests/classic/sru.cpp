#include <lanemath/core.h>
#include <lanemath/sru_classic.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <vector>

#include "tests/support/estimate.h"
#include "tests/support/guarded_array.h"
#include "tests/support/threads.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

using Floats = std::vector<float>;

struct SruShape {
  int batch;
  int steps;
  int inputs;
  int units;
};

std::ostream& operator<<(std::ostream& text, const SruShape& shape) {
  return text << "N=" << shape.batch << " T=" << shape.steps << " I=" << shape.inputs
              << " H=" << shape.units;
}

// An empty array is passed as null.
struct ClassicLayer {
  SruShape shape;
  Floats w_x, w_f, w_r, w_skip, b_f, b_r, c_0, x;
};

ClassicLayer random_layer(SruShape shape, Random& random) {
  const auto [batch, steps, inputs, units] = shape;
  const auto values = [&](int rows, int columns, double limit = 1) {
    return random.values(static_cast<std::size_t>(rows) * columns, -limit, limit);
  };
  const double limit = std::sqrt(6.0 / inputs);
  return {shape,
          values(units, inputs, limit),
          values(units, inputs, limit),
          values(units, inputs, limit),
          values(inputs == units ? 0 : units, inputs, limit),
          values(units, batch),
          values(units, batch),
          values(units, batch),
          values(steps * inputs, batch)};
}

Estimates reference(const ClassicLayer& layer) {
  const auto [batch, steps, inputs, units] = layer.shape;
  const ReferenceMatrix w_x(layer.w_x, inputs);
  const ReferenceMatrix w_f(layer.w_f, inputs);
  const ReferenceMatrix w_r(layer.w_r, inputs);
  const ReferenceMatrix w_skip(layer.w_skip, inputs);
  Estimates c = exactly(layer.c_0);
  Estimates h(c.size() * steps);
  Estimates x(inputs);
  for (int t = 0; t < steps; ++t) {
    for (int n = 0; n < batch; ++n) {
      for (int i = 0; i < inputs; ++i) {
        x[i] = {layer.x[(t * inputs + i) * batch + n]};
      }
      const Estimates candidate = w_x.times(x);
      const Estimates forget = w_f.times(x);
      const Estimates reset = w_r.times(x);
      const Estimates skip = inputs == units ? x : w_skip.times(x);
      for (int j = 0; j < units; ++j) {
        const int at = j * batch + n;
        const Estimate f = sigmoid(forget[j] + Estimate{layer.b_f.empty() ? 0 : layer.b_f[at]});
        const Estimate r = sigmoid(reset[j] + Estimate{layer.b_r.empty() ? 0 : layer.b_r[at]});
        c[at] = blend(f, c[at], candidate[j]);
        h[t * c.size() + at] = blend(r, tanh(c[at]), skip[j]);
      }
    }
  }
  return h;
}

enum class Output { apart, over_x, over_c_0 };

struct InferenceCall {
  bool return_sequences = true;
  Output output = Output::apart;
  int mode = 0;
  Placement placement = kAtEnd;
};

// Every array lies between guard pages, and the scratch is full of NaNs and of the exact size.
Floats run(const ClassicLayer& layer, InferenceCall call = {}) {
  const auto [batch, steps, inputs, units] = layer.shape;
  const std::size_t size = layer.c_0.size() * (call.return_sequences ? steps : 1);
  const auto guard = [&](Floats values, bool is_output = false) {
    values.resize(std::max(values.size(), is_output ? size : 0), kNan);
    return GuardedArray(values, call.placement);
  };
  const GuardedArray<float> arrays[] = {guard(layer.w_x),
                                        guard(layer.w_f),
                                        guard(layer.w_r),
                                        guard(layer.w_skip),
                                        guard(layer.b_f),
                                        guard(layer.b_r),
                                        guard(layer.c_0, call.output == Output::over_c_0),
                                        guard(layer.x, call.output == Output::over_x),
                                        guard({}, call.output == Output::apart)};
  const auto& [w_x, w_f, w_r, w_skip, b_f, b_r, c_0, x, apart] = arrays;
  const auto& h = call.output == Output::apart ? apart : call.output == Output::over_x ? x : c_0;
  const GuardedBytes scratch(sru_get_size(batch, units, steps), call.placement.at_end,
                             call.placement.offset);

  const auto or_null = [](const auto& array) { return array.size() == 0 ? nullptr : array.data(); };
  REQUIRE(sru_inference(scratch.data(), batch, steps, inputs, units, w_x.data(), w_f.data(),
                        w_r.data(), or_null(w_skip), or_null(b_f), or_null(b_r), c_0.data(),
                        x.data(), h.data(), call.return_sequences, call.mode) == 0);
  REQUIRE((&h == &c_0 || same_bits(c_0.values(), layer.c_0)));
  REQUIRE((&h == &x || same_bits(x.values(), layer.x)));
  return {h.data(), h.data() + size};
}

// Checks the whole sequence, and that every other way to ask gives the same bits.
void check_layer(const ClassicLayer& layer) {
  CAPTURE(layer.shape);
  const Floats all = run(layer);
  require_within(all, reference(layer));
  const Floats last(all.end() - std::ssize(layer.c_0), all.end());
  for (const Output output : {Output::apart, Output::over_x, Output::over_c_0}) {
    CAPTURE(output);
    REQUIRE(same_bits(run(layer, {.output = output, .placement = {false, 1}}), all));
    REQUIRE(same_bits(run(layer, {.return_sequences = false, .output = output}), last));
  }
}

}  // namespace

TEST_CASE("sru_inference sums a million terms to within 1e-5", "[sru_classic][huge]") {
  constexpr int kInputs = 1000000;
  const int batch = GENERATE(1, 4);
  const Floats zeros(kInputs);
  // With the reset gate shut, the output is the skip term.
  const Floats h = run({.shape = {batch, 1, kInputs, 1},
                        .w_x = zeros,
                        .w_f = zeros,
                        .w_r = zeros,
                        .w_skip = Floats(kInputs, 0.1F),
                        .b_f = {},
                        .b_r = Floats(batch, -100),
                        .c_0 = Floats(batch),
                        .x = Floats(zeros.size() * batch, 1)});
  require_close(h, std::vector<double>(batch, 1e5), {0, 1e-5});
}

TEST_CASE("sru_inference is right where it sums in blocks", "[sru_classic][long]") {
  Random random(9);
  for (const SruShape shape : {SruShape{3, 3, 4097, 5}, SruShape{50, 1, 16500, 3}}) {
    check_layer(random_layer(shape, random));
  }
}

TEST_CASE("sru_get_size is right if it fits a long, and 0 for invalid sizes", "[sru_classic]") {
  CHECK(sru_get_size(2, 3, 5) == 96 * 5 + 24 * 5 * 2 * 3);
  const auto if_it_fits = [](uint64_t bytes) { return bytes <= ULONG_MAX ? bytes : 0; };
  CHECK(sru_get_size(64, 1024, 2730) == 4'294'180'800);
  CHECK(sru_get_size(64, 1024, 5462) == if_it_fits(8'591'507'520));
  CHECK(sru_get_size(256, 4096, 4096) == if_it_fits(103'079'608'320));
  CHECK(sru_get_size(65536, 65536, 1) == if_it_fits(103'079'215'200));
  CHECK(sru_get_size(0, 3, 5) == 96 * 5);
  CHECK(sru_get_size(2, 3, 0) == 0);
  CHECK(sru_get_size(-1, 3, 5) == 0);
  CHECK(sru_get_size(2, 0, 5) == 0);
  CHECK(sru_get_size(-2, 3, -5) == 0);
  CHECK(sru_get_size(INT_MAX, INT_MAX, 1) == 0);
  CHECK(sru_get_size(INT_MAX, INT_MAX, INT_MAX) == 0);
}

TEST_CASE("sru_inference matches the reference for every batch up to 35", "[sru_classic]") {
  Random random(1);
  for (int round = 0; round < 105; ++round) {
    const int batch = round < 70 ? 1 + round / 2 : 1;
    const int units = random.integer(1, 37);
    const int inputs = round % 2 == 0 ? units : random.integer(1, 37);
    const int steps = random.integer(1, batch < 4 ? 40 : 4);
    ClassicLayer layer = random_layer({batch, steps, inputs, units}, random);
    for (Floats* bias : {&layer.b_f, &layer.b_r}) {
      bias->resize(random.integer(0, 3) == 0 ? 0 : bias->size());
    }
    check_layer(layer);
  }
}

TEST_CASE("sru_inference matches the reference for long, wide and large calls",
          "[sru_classic][long]") {
  Random random(2);
  for (const SruShape shape : std::initializer_list<SruShape>{{1, 1, 1, 1},
                                                              {1, 1500, 5, 5},
                                                              {1, 700, 3, 11},
                                                              {3, 400, 9, 4},
                                                              {17, 70, 4, 6},
                                                              {64, 3, 9, 9},
                                                              {100, 2, 7, 13},
                                                              {333, 3, 10, 10},
                                                              {1031, 2, 6, 3},
                                                              {1, 1, 301, 301},
                                                              {1, 19, 2100, 7},
                                                              {18, 2, 1300, 5},
                                                              {2, 3, 5, 1100}}) {
    check_layer(random_layer(shape, random));
  }
}

TEST_CASE("every mode and alignment gives the same bits", "[sru_classic]") {
  Random random(3);
  for (const SruShape shape : {SruShape{1, 5, 19, 7}, SruShape{19, 3, 7, 18}}) {
    const ClassicLayer layer = random_layer(shape, random);
    const Floats want = run(layer);
    int mode = -2;
    for (const Placement placement : every_placement()) {
      REQUIRE(same_bits(run(layer, {.mode = mode++, .placement = placement}), want));
    }
  }
}

TEST_CASE("w_skip is ignored when the widths are equal", "[sru_classic]") {
  Random random(4);
  ClassicLayer layer = random_layer({3, 2, 9, 9}, random);
  const Floats want = run(layer);
  layer.w_skip = {kNan};
  CHECK(same_bits(run(layer), want));
}

TEST_CASE("sru_inference saturates cleanly", "[sru_classic]") {
  Random random(5);
  for (const int batch : {1, 18}) {
    for (const float size : {50.0F, 1e4F, 1e30F}) {
      ClassicLayer layer = random_layer({batch, 3, 17, 17}, random);
      for (Floats* values : {&layer.b_f, &layer.b_r, &layer.c_0}) {
        std::generate(values->begin(), values->end(), [&] { return random.flag() ? size : -size; });
      }
      const Floats h = run(layer);
      require_within(h, reference(layer));
      for (std::size_t i = 0; i < h.size(); ++i) {
        const std::size_t at = i % layer.c_0.size();
        if (layer.b_r[at] < 0 || layer.b_f[at] > 0) {
          const float want = layer.b_r[at] < 0 ? layer.x[i] : std::copysign(1.0F, layer.c_0[at]);
          REQUIRE(is_close(h[i], want, {3e-7, 0}));
        }
      }
    }
  }
}

TEST_CASE("a NaN stays in its own sequence, from its own step on", "[sru_classic]") {
  Random random(6);
  for (const int batch : {1, 2, 5, 16, 21}) {
    ClassicLayer layer = random_layer({batch, 4, 6, 9}, random);
    Floats want = run(layer);
    const int spoilt = batch / 2;
    layer.x[(2 * 6 + 3) * batch + spoilt] = kNan;
    for (std::size_t i = 2 * 9 * batch + spoilt; i < want.size(); i += batch) {
      want[i] = kNan;
    }
    require_close(run(layer), want, {0, 0});
  }
}

TEST_CASE("sru_inference gives the same bits on any number of threads", "[sru_classic][long]") {
  Random random(7);
  for (const SruShape shape :
       {SruShape{1, 300, 130, 130}, SruShape{1, 2, 500, 450}, SruShape{5, 60, 90, 140},
        SruShape{40, 9, 150, 101}, SruShape{310, 8, 40, 40}}) {
    const ClassicLayer layer = random_layer(shape, random);
    const ScopedThreads one(1);
    const Floats serial = run(layer);
    for (const int threads : {2, 3, 7}) {
      CAPTURE(shape, threads);
      const ScopedThreads several(threads);
      REQUIRE(same_bits(run(layer), serial));
      REQUIRE(same_bits(run(layer, {.output = threads == 3 ? Output::over_c_0 : Output::over_x}),
                        serial));
    }
  }
}

TEST_CASE("sru_inference writes nothing when it refuses or has nothing to do", "[sru_classic]") {
  const Floats before(2000, 7);
  Floats memory = before;
  enum { kScratch, kWx, kWf, kWr, kWskip, kC0, kX, kH, kNone };
  const auto call = [&](SruShape shape, int null = kNone, bool return_sequences = true) {
    const auto array = [&](int index) { return index == null ? nullptr : &memory[250 * index]; };
    return sru_inference(array(kScratch), shape.batch, shape.steps, shape.inputs, shape.units,
                         array(kWx), array(kWf), array(kWr), array(kWskip), nullptr, nullptr,
                         array(kC0), array(kX), array(kH), return_sequences, 0);
  };
  const auto check_refused = [](int result, const char* cause) {
    CHECK(result == -1);
    CHECK_THAT(lanemath_last_error(), Contains(cause));
  };
  check_refused(call({-1, 2, 3, 4}), "N (the batch) is -1");
  check_refused(call({2, -1, 3, 4}), "T (the steps) is -1");
  check_refused(call({2, 2, 0, 4}), "I (the inputs) is 0");
  check_refused(call({2, 2, 3, 0}), "H (the units) is 0");
  check_refused(call({2, 2, 3, -4}), "H (the units) is -4");
  check_refused(call({2, 0, 3, 4}, kNone, false), "no last step");
  check_refused(call({INT_MAX, INT_MAX, INT_MAX, INT_MAX}), "overflows");
  int null = kScratch;
  for (const std::string name : {"scratch", "w_x", "w_f", "w_r", "w_skip", "c_0", "x", "h_out"}) {
    check_refused(call({2, 2, 3, 4}, null++), (name + " is null").c_str());
  }
  CHECK(call({0, 2, 3, 4}) == 0);
  CHECK(call({0, 2, 3, 4}, kX, false) == 0);
  CHECK(call({2, 0, 3, 4}, kScratch) == 0);
  CHECK(same_bits(memory, before));
}
