// A loaded model takes little more than its packed weights, and loading one float matrix more.
#include <lanemath/models.h>
#include <malloc.h>

#include <fstream>
#include <functional>
#include <memory>
#include <string>

#include "tests/support/loading.h"
#include "tests/support/onnx_file.h"
#include "tests/support/precisions.h"
#include "tests/support/sru_model.h"
#include "tests/support/temporary_directory.h"

using namespace lanemath::test;

namespace {

constexpr int kWidth = 768;
constexpr double kGateBytes = sizeof(float) * kWidth * kWidth;

double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) {
      return 1024 * std::stod(line.substr(field.size()));
    }
  }
  throw std::runtime_error("/proc/self/status has no " + field);
}

struct Loaded {
  std::shared_ptr<void> handle;
  int64_t packed_bytes;
};

void check_memory(const std::string& file, double matrix_bytes,
                  const std::function<Loaded(const Weights&, lanemath_precision)>& load_from) {
  // As in a process that has freed a large array: from then on the heap keeps blocks of this size.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  const TemporaryDirectory directory;
  const std::string path = directory.file_of(file);
  for (const lanemath_precision precision : kPrecisions) {
    load_from(open_weights(path), precision);  // so that the code is resident
    malloc_trim(0);
    REQUIRE(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);  // resets the peak
    const double before = status_bytes("VmRSS:");

    const Loaded loaded = load_from(open_weights(path), precision);
    const double allowed = 1.15 * static_cast<double>(loaded.packed_bytes) + (2 << 20);
    const double kept = status_bytes("VmRSS:") - before;
    CAPTURE(precision, loaded.packed_bytes);
    CHECK(kept >= 0.8 * static_cast<double>(loaded.packed_bytes));
    CHECK(kept <= allowed);
    CHECK(status_bytes("VmHWM:") - before <= allowed + matrix_bytes);
  }
}

Loaded load_rnn(const Weights& weights, lanemath_precision precision) {
  const Rnn model = load(weights, {.precision = precision});
  return {model, config_of(model).packed_bytes};
}

}  // namespace

TEST_CASE("loading an SRU keeps no floats") {
  Random random(1);
  const SruSpec spec{.input_size = kWidth, .hidden_size = kWidth, .num_layers = 4};
  check_memory(to_safetensors(random_state_dict(spec, random)), 3 * kGateBytes,
               [](const Weights& weights, lanemath_precision precision) {
                 Sru model = create_sru(weights, nullptr, nullptr, precision);
                 const int64_t bytes = config_of(model).packed_bytes;
                 return Loaded{std::move(model), bytes};
               });
}

TEST_CASE("loading an LSTM or a GRU keeps no floats") {
  Random random(2);
  for (const lanemath_cell cell : {LANEMATH_CELL_LSTM, LANEMATH_CELL_GRU}) {
    const RnnSpec spec{.cell = cell, .input_size = kWidth, .hidden_size = kWidth, .num_layers = 2};
    check_memory(to_safetensors(random_state_dict(spec, random)), spec.gates() * kGateBytes,
                 load_rnn);
  }
}

TEST_CASE("loading an ONNX node reads one direction's matrix at a time") {
  const NamedValues matrices{{2, 3 * kWidth, kWidth}, Random(3).values(2 * 3 * kWidth * kWidth)};
  const std::string gru =
      onnx::node("GRU", {"x", "w", "r"}, {"y"}, onnx::text("direction", "bidirectional"));
  check_memory(onnx::model(gru + onnx::initializers({{"w", matrices}, {"r", matrices}})),
               3 * kGateBytes, load_rnn);
}

TEST_CASE("loading a linear layer keeps no floats") {
  const StateDict tensors = {
      {"weight", {{8 * kWidth, kWidth}, Random(4).values(8 * kWidth * kWidth)}}};
  check_memory(
      to_safetensors(tensors), 8 * kGateBytes,
      [](const Weights& weights, lanemath_precision precision) {
        const lanemath_linear_options options{sizeof options, precision, LANEMATH_IDENTITY};
        lanemath_linear* layer = nullptr;
        must_succeed(lanemath_linear_load(weights.get(), nullptr, &options, &layer));
        lanemath_linear_config config{};
        config.struct_size = sizeof config;
        must_succeed(lanemath_linear_get_config(layer, &config));
        return Loaded{{layer, lanemath_linear_destroy}, config.packed_bytes};
      });
}
