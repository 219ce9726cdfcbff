// A libFuzzer target: bytes, then a weight set, then a model, then a short run. Any input may be
// refused, but only for a stated cause, and whatever is accepted has to work.
#include <lanemath/sru.h>
#include <lanemath/weights.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

void require(bool condition) {
  if (!condition) {
    std::fprintf(stderr, "unexpected outcome; the last error is: %s\n", lanemath_last_error());
    std::abort();
  }
}

// The inputs are small, so running out of memory means that a number was taken on trust.
bool accepted(lanemath_status status) {
  require(status != LANEMATH_OUT_OF_MEMORY && status != LANEMATH_INTERNAL_ERROR);
  return status == LANEMATH_OK;
}

void read_every_tensor(const lanemath_weights* weights) {
  lanemath_tensor_info info{};
  for (int64_t index = 0; accepted(lanemath_weights_at(weights, index, &info)); ++index) {
    const std::string_view dtype = info.dtype;
    if (dtype == "F16" || dtype == "BF16" || dtype == "F32" || dtype == "F64") {
      std::vector<float> values(info.count);
      require(accepted(lanemath_weights_read(weights, info.name, values.data(), info.count)));
    }
  }
}

void run(const lanemath_sru* model) {
  lanemath_sru_config config{};
  config.struct_size = sizeof config;
  require(accepted(lanemath_sru_get_config(model, &config)));

  const uint8_t mask_pad[] = {0, 1, 0, 0};
  const std::vector<float> x(4 * config.input_size, 0.5F);
  std::vector<float> h(4 * config.output_size);
  std::vector<float> c(2 * config.num_layers * config.output_size);
  const lanemath_sru_io io{sizeof io, 2,        2,        x.data(), nullptr,
                           mask_pad,  h.data(), c.data(), nullptr,  0};
  require(accepted(lanemath_sru_run(model, &io)));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lanemath_weights* weights = nullptr;
  if (!accepted(lanemath_weights_from_bytes(data, static_cast<int64_t>(size), &weights))) {
    return 0;
  }
  read_every_tensor(weights);

  // The size picks the options. The metadata doubles as a source of the caller's arguments.
  const char* metadata = nullptr;
  require(accepted(lanemath_weights_metadata(weights, &metadata)));
  const lanemath_sru_options options{sizeof options, size % 7 == 0 ? "module.encoder" : nullptr,
                                     size % 2 == 0 ? metadata : nullptr,
                                     static_cast<lanemath_precision>(size % 3), 0};
  lanemath_sru* model = nullptr;
  const bool has_model = accepted(lanemath_sru_create(weights, &options, &model));
  lanemath_weights_destroy(weights);
  if (has_model) {
    run(model);
  }
  lanemath_sru_destroy(model);
  return 0;
}

// A change to the header's length would nearly always stop at the first check. So most mutations
// change the header alone, and keep the size before it true.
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
