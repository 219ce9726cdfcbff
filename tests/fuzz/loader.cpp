// A libFuzzer target: bytes, then a weight set, then a model, then a short run. Any input may be
// refused, but only for a stated cause, and whatever is accepted has to work.
#include <lanemath/lanemath.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "tests/fuzz/outcome.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/torch_file.h"

using namespace lanemath::test;

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

// A few bytes can describe this many elements, by a stride of 0, and converting them shows nothing
// new.
constexpr int64_t kMostElementsRead = 1 << 16;

// Any other fault of a file is found when it is opened, but this one only when the entry is read.
bool is_damaged_entry(lanemath_status status) {
  const std::string_view message = lanemath_last_error();
  return status == LANEMATH_BAD_FILE && message.find(": the entry '") != std::string_view::npos &&
         message.find(" is damaged") != std::string_view::npos;
}

void read_every_tensor(const lanemath_weights* weights) {
  lanemath_tensor_info info{};
  for (int64_t index = 0; accepted(lanemath_weights_at(weights, index, &info)); ++index) {
    const std::string_view dtype = info.dtype;
    const bool is_floating = dtype == "F16" || dtype == "BF16" || dtype == "F32" ||
                             dtype == "F64" || dtype == "F8_E4M3" || dtype == "F8_E5M2";
    if (is_floating && info.count <= kMostElementsRead) {
      std::vector<float> values(info.count);
      const lanemath_status status =
          lanemath_weights_read(weights, info.name, values.data(), info.count);
      require(accepted(status) || is_damaged_entry(status));
    }
  }
}

constexpr int64_t kSteps = 2;
constexpr int64_t kBatch = 2;
constexpr uint8_t kPadding[kSteps * kBatch] = {0, 1, 0, 0};

void run(const lanemath_sru* model) {
  lanemath_sru_config config{.struct_size = sizeof config};
  require(accepted(lanemath_sru_get_config(model, &config)));
  const std::vector<float> x(kSteps * kBatch * config.input_size, 0.5F);
  std::vector<float> h(kSteps * kBatch * config.output_size);
  std::vector<float> c(kBatch * config.num_layers * config.output_size);
  const lanemath_sru_io io{.struct_size = sizeof io,
                           .steps = kSteps,
                           .batch = kBatch,
                           .x = x.data(),
                           .mask_pad = kPadding,
                           .h = h.data(),
                           .c = c.data()};
  require(accepted(lanemath_sru_run(model, &io)));
}

void run(const lanemath_rnn* model) {
  lanemath_rnn_config config{.struct_size = sizeof config};
  require(accepted(lanemath_rnn_get_config(model, &config)));
  const std::vector<float> x(kSteps * kBatch * config.input_size, 0.5F);
  std::vector<float> y(kSteps * kBatch * config.output_size);
  std::vector<float> h(kBatch * config.num_layers * config.output_size);
  const lanemath_rnn_io io{.struct_size = sizeof io,
                           .steps = kSteps,
                           .batch = kBatch,
                           .x = x.data(),
                           .mask_pad = kPadding,
                           .y = y.data(),
                           .h = h.data()};
  require(accepted(lanemath_rnn_run(model, &io)));
}

template <class Options, class Model>
void load_and_run(const lanemath_weights* weights, const Options& options,
                  lanemath_status (*create)(const lanemath_weights*, const Options*, Model**),
                  void (*destroy)(Model*)) {
  Model* model = nullptr;
  if (accepted(create(weights, &options, &model))) {
    run(model);
  }
  destroy(model);
}

// The input's size picks the options. The metadata doubles as a source of the caller's arguments.
void load_every_model(const lanemath_weights* weights, size_t size) {
  const char* metadata = nullptr;
  require(accepted(lanemath_weights_metadata(weights, &metadata)));
  const char* arguments = size % 5 == 0 ? metadata : R"({"assume_defaults": true})";
  const auto precision = static_cast<lanemath_precision>(size % 3);

  lanemath_linear* layer = nullptr;
  accepted(lanemath_linear_load(weights, nullptr, nullptr, &layer));
  lanemath_linear_destroy(layer);

  lanemath_model_info info{.struct_size = sizeof info};
  for (int64_t index = 0; accepted(lanemath_weights_model_at(weights, index, &info)); ++index) {
    const char* prefix = size % 2 == 0 ? info.prefix : nullptr;
    if (info.cell == LANEMATH_CELL_SRU) {
      const lanemath_sru_options options{sizeof options, prefix, arguments, precision};
      load_and_run(weights, options, lanemath_sru_create, lanemath_sru_destroy);
    } else {
      const lanemath_rnn_options options{sizeof options, prefix, arguments, precision};
      load_and_run(weights, options, lanemath_rnn_create, lanemath_rnn_destroy);
    }
  }
}

// Two kinds of input are only a part of a checkpoint. An index needs shards beside it, and a bare
// pickle is put in an archive afterwards, so that a change to its length leaves the archive valid.
lanemath_status open(std::string_view input, std::string& archive, lanemath_weights** weights) {
  if (input.starts_with("{\"")) {
    static const TemporaryDirectory directory;
    directory.write("a", recorded_checkpoint("archive.pt"));
    directory.write("b", recorded_checkpoint("stream.pt"));
    return lanemath_weights_open(directory.file_of(std::string(input)).c_str(), weights);
  }
  if (input.starts_with("\x80\5")) {
    const std::string storage(48, '\x3C');
    archive = zip_of({{"m/data.pkl", std::string(input)},
                      {"m/data/0", storage},
                      {"m/data/1", storage},
                      {"m/data/2", storage},
                      {"m/data/3", storage}});
    input = archive;
  }
  return lanemath_weights_from_bytes(input.data(), std::ssize(input), weights);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string archive;
  lanemath_weights* weights = nullptr;
  if (accepted(open({reinterpret_cast<const char*>(data), size}, archive, &weights))) {
    read_every_tensor(weights);
    load_every_model(weights, size);
  }
  lanemath_weights_destroy(weights);
  return 0;
}

// A change to a safetensors header's length would nearly always stop at the first check. So most
// mutations change the header alone, and keep the size before it true.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  uint64_t length = 0;
  std::memcpy(&length, data, std::min(size, sizeof length));
  if (seed % 4 == 0 || size < sizeof length || length == 0 || length > size - sizeof length) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  uint8_t* header = data + sizeof length;
  const std::vector<uint8_t> tensors(header + length, data + size);
  length = LLVMFuzzerMutate(header, length, max_size - sizeof length - tensors.size());
  std::memcpy(data, &length, sizeof length);
  return std::copy(tensors.begin(), tensors.end(), header + length) - data;
}
