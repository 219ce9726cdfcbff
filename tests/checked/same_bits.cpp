// Models, graphs and linear layers in f32 and int8 give the same bits at every level that has FMA,
// on every platform. tests/data/same_bits.txt pins a hash of each case's outputs. After a
// deliberate change to the arithmetic, `LANEMATH_TEST_PIN=1 api_tests [same_bits]` writes that file
// anew.
#include <lanemath/linear.h>

#include <bit>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <string_view>

#include "tests/support/graph_run.h"
#include "tests/support/rnn_model.h"
#include "tests/support/sample_graphs.h"
#include "tests/support/sru_model.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

namespace {

constexpr char kPinned[] = LANEMATH_SOURCE_DIR "/tests/data/same_bits.txt";

using Hashes = std::map<std::string, uint64_t>;

// Unlike the standard's distributions, its engines give the same numbers everywhere.
class Numbers {
 public:
  // From -limit to limit, which is a power of two, so that nothing is rounded.
  std::vector<float> next(std::size_t n, float limit) {
    std::vector<float> values(n);
    for (float& value : values) {
      value = (static_cast<float>(engine_() >> 8) * 0x1p-23F - 1) * limit;
    }
    return values;
  }

  // One feature in each fifth row dwarfs the others, which int8 treats apart.
  std::vector<float> inputs(std::size_t rows, std::size_t width) {
    std::vector<float> x = next(rows * width, 2);
    for (std::size_t row = 4; row < rows; row += 5) {
      x[row * width] = 64;
    }
    return x;
  }

 private:
  std::mt19937 engine_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
};

// FNV-1a, a float at a time.
struct Hash {
  uint64_t value = 0xCBF29CE484222325;

  void add(const std::vector<float>& outputs) {
    REQUIRE(std::ranges::all_of(outputs, [](float v) { return std::isfinite(v); }));
    for (const float output : outputs) {
      value = (value ^ std::bit_cast<uint32_t>(output)) * 0x100000001B3;
    }
  }
};

// A bias far above the weights would pass for an offset, and keep the matrix out of int8.
float bias_limit(lanemath_precision precision) {
  return precision == LANEMATH_PRECISION_INT8 ? 0.125F : 1;
}

template <class Spec>
uint64_t hash_of_model(const Spec& spec, lanemath_precision precision) {
  Numbers numbers;
  Random only_for_shapes(0);
  StateDict tensors = random_state_dict(spec, only_for_shapes);
  for (auto& [name, tensor] : tensors) {
    const bool states_an_option = name.ends_with("scale_x") || tensor.values.front() == 0;
    if (!states_an_option) {
      tensor.values = numbers.next(tensor.values.size(),
                                   tensor.shape.size() == 2 ? 0.125F : bias_limit(precision));
    }
  }
  const Recurrent model = recurrent(spec, tensors, precision);

  const auto inputs_for = [&](int steps, int batch) {
    const auto sequences = static_cast<std::size_t>(batch);
    return RecurrentInputs{.steps = steps,
                           .batch = batch,
                           .x = numbers.inputs(sequences * steps, model.input_size),
                           .h0 = numbers.next(sequences * model.states * model.h_size, 1),
                           .c0 = numbers.next(sequences * model.states * model.c_size, 1)};
  };
  const RecurrentInputs one_step = inputs_for(1, 1);
  const RecurrentInputs batch = inputs_for(4, 11);
  RecurrentInputs ragged = inputs_for(6, 3);
  ragged.lengths = {6, 0, 4};
  ragged.restart = {0, 0, 1};
  RecurrentInputs masked = inputs_for(3, 2);
  masked.mask_pad = {1, 0, 0, 1, 0, 0};

  Hash hash;
  for (const RecurrentInputs& inputs : {one_step, batch, ragged, masked}) {
    const RecurrentOutputs outputs = run(model, inputs);
    hash.add(outputs.y);
    hash.add(outputs.h);
    hash.add(outputs.c);
  }
  return hash.value;
}

uint64_t hash_of_model(const SampleGraph& sample, lanemath_precision precision) {
  lanemath_graph_options options{};
  options.precision = precision;
  const Plan plan = make_plan(load_graph(sample.model, options), sample.inputs);
  Hash hash;
  for (const Array& output : run_plan(plan, sample.inputs)) {
    hash.add({output.values.begin(), output.values.end()});
  }
  return hash.value;
}

struct LinearSpec {
  int inputs;
  int outputs;
  lanemath_activation activation = LANEMATH_IDENTITY;
};

uint64_t hash_of_model(const LinearSpec& spec, lanemath_precision precision) {
  Numbers numbers;
  const auto weight = numbers.next(static_cast<std::size_t>(spec.outputs) * spec.inputs, 0.125F);
  const auto bias = numbers.next(spec.outputs, bias_limit(precision));
  const lanemath_linear_options options{sizeof options, precision, spec.activation};
  lanemath_linear* layer = nullptr;
  REQUIRE(lanemath_linear_create(spec.inputs, spec.outputs, weight.data(), bias.data(), &options,
                                 &layer) == LANEMATH_OK);
  Hash hash;
  for (const int rows : {1, 3, 53}) {
    const auto x = numbers.inputs(rows, spec.inputs);
    std::vector<float> y(static_cast<std::size_t>(rows) * spec.outputs);
    CHECK(lanemath_linear_run(layer, rows, x.data(), y.data()) == LANEMATH_OK);
    hash.add(y);
  }
  lanemath_linear_destroy(layer);
  return hash.value;
}

template <class Spec>
void add_case(Hashes& hashes, const std::string& name, const Spec& spec) {
  hashes[name + ".f32"] = hash_of_model(spec, LANEMATH_PRECISION_F32);
  hashes[name + ".int8"] = hash_of_model(spec, LANEMATH_PRECISION_INT8);
}

// The sizes fill no whole vector at any level, and are large enough to be quantized.
constexpr int kInputs = 21;
constexpr int kUnits = 43;
constexpr int kProjection = 35;
constexpr int kUnitsForThreads = 200;

template <class Spec, class Value>
Spec with(Spec spec, Value Spec::*option, Value value) {
  spec.*option = value;
  return spec;
}

void add_rnn_cases(Hashes& hashes, const std::string& name, lanemath_cell cell) {
  const RnnSpec plain{.cell = cell, .input_size = kInputs, .hidden_size = kUnits, .num_layers = 2};
  const auto add = [&](const char* option_name, auto option, auto value) {
    add_case(hashes, name + "." + option_name, with(plain, option, value));
  };
  add_case(hashes, name, plain);
  add("narrow", &RnnSpec::hidden_size, 5);
  add("half_narrow", &RnnSpec::hidden_size, kInputs);
  add("wide", &RnnSpec::hidden_size, kUnitsForThreads);
  add("no_bias", &RnnSpec::bias, false);
  add("batch_first", &RnnSpec::batch_first, true);
  add("bidirectional", &RnnSpec::bidirectional, true);
  add("reverse", &RnnSpec::reverse, true);
  if (cell == LANEMATH_CELL_LSTM) {
    add("projection", &RnnSpec::proj_size, kProjection);
    add("peepholes", &RnnSpec::peepholes, true);
  } else if (cell == LANEMATH_CELL_GRU) {
    add("reset_first", &RnnSpec::linear_before_reset, false);
  } else {
    add("relu", &RnnSpec::relu, true);
  }
}

void add_sru_cases(Hashes& hashes) {
  const SruSpec plain{.input_size = kInputs, .hidden_size = kUnits};
  const SruSpec normed = with(plain, &SruSpec::layer_norm, true);
  const SruSpec both_ways = with(plain, &SruSpec::bidirectional, true);
  for (const auto& [name, spec] : std::map<std::string, SruSpec>{
           {"sru", plain},
           {"sru.wide", with(normed, &SruSpec::hidden_size, kUnitsForThreads)},
           {"sru.bidirectional", both_ways},
           {"sru.compatible_return", with(both_ways, &SruSpec::nn_rnn_compatible_return, true)},
           {"sru.projection", with(plain, &SruSpec::projection_size, kProjection)},
           {"sru.tanh", with(plain, &SruSpec::use_tanh, true)},
           {"sru.no_skip", with(plain, &SruSpec::has_skip_term, false)},
           {"sru.layer_norm", normed},
           {"sru.normalize_after", with(normed, &SruSpec::normalize_after, true)},
           {"sru.rescale", with(plain, &SruSpec::rescale, true)},
           {"sru.v1", with(plain, &SruSpec::v1, true)},
           {"sru.input_first", with(plain, &SruSpec::proj_input_to_hidden_first, true)},
           {"sru.version_3", with(plain, &SruSpec::version_3, true)}}) {
    add_case(hashes, name, spec);
  }
}

Hashes hash_every_case() {
  Hashes hashes;
  add_rnn_cases(hashes, "lstm", LANEMATH_CELL_LSTM);
  add_rnn_cases(hashes, "gru", LANEMATH_CELL_GRU);
  add_rnn_cases(hashes, "rnn", LANEMATH_CELL_RNN);
  add_sru_cases(hashes);
  for (const int width : {5, 16, 67}) {
    for (const SampleGraph& sample : sample_graphs(width)) {
      add_case(hashes, "graph." + sample.name + '.' + std::to_string(width), sample);
    }
  }
  for (const auto& [name, spec] : std::map<std::string, LinearSpec>{
           {"linear", {301, 203}},
           {"linear.short_rows", {kInputs, kUnits}},
           {"linear.few_outputs", {301, 3}},
           {"linear.one_output", {9, 1}},
           {"linear.few_deep_outputs", {20011, 2}},
           {"linear.deep", {20011, 19}},
           {"linear.relu", {kInputs, kUnits, LANEMATH_RELU}},
           {"linear.sigmoid", {kInputs, kUnits, LANEMATH_SIGMOID}},
           {"linear.tanh", {kInputs, kUnits, LANEMATH_TANH}},
           {"linear.softplus", {kInputs, kUnits, LANEMATH_SOFTPLUS}}}) {
    add_case(hashes, name, spec);
  }
  return hashes;
}

bool has_fma() {
  const std::string_view level = lanemath_isa();
  return level != "baseline" && level != "sse4";
}

}  // namespace

TEST_CASE("models give the pinned bits", "[same_bits]") {
  if (!has_fma()) {
    WARN("skipped: a level without FMA has bits of its own");
    return;
  }
  if (std::getenv("LANEMATH_TEST_PIN") != nullptr) {
    std::ofstream file(kPinned, std::ios::binary);
    for (const auto& [name, hash] : hash_every_case()) {
      file << name << ' ' << std::hex << hash << '\n';
    }
  }
  Hashes pinned;
  std::ifstream file(kPinned);
  for (std::string name; file >> name;) {
    file >> std::hex >> pinned[name];
  }

  const ScopedThreads threads(GENERATE(1, 3));
  const Hashes hashes = hash_every_case();
  REQUIRE(hashes.size() == pinned.size());
  for (const auto& [name, hash] : hashes) {
    CAPTURE(name);
    CHECK(hash == pinned[name]);
  }
}
