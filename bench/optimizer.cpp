// The checked optimizers against PyTorch's fused ones.
#include <lanemath/optimizer.h>

#include "bench/harness/case.h"

namespace bench {
namespace {

// An arbitrary step, past the first.
constexpr int64_t kStep = 100;

lanemath_optimizer_options defaults(const Trial& trial, lanemath_algorithm algorithm) {
  lanemath_optimizer_options options = {.struct_size = sizeof options};
  LOOKUP(trial, lanemath_optimizer_defaults)(algorithm, &options);
  options.momentum = algorithm == LANEMATH_SGD ? 0.9 : 0;
  return options;
}

lanemath_parameter parameter(Trial& trial, int64_t size, int64_t grad_size) {
  return {
      size, trial.random(size), trial.random(grad_size), {trial.zeros(size), trial.zeros(size)}};
}

// Sizes are tensors x elements.
void step(const char* family, const char* name, lanemath_algorithm algorithm, int tensors, int n,
          int threads) {
  const int arrays = algorithm == LANEMATH_SGD || algorithm == LANEMATH_ADAGRAD ? 3 : 4;
  const double read = 4.0 * arrays * tensors * n;
  add({.family = family,
       .operation = name,
       .sizes = {tensors, n},
       .threads = threads,
       .bytes = read + 4.0 * (arrays - 1) * tensors * n,
       .demands = {reading(read)}})
      .lanemath([=](Trial& trial) {
        const auto step_all = LOOKUP(trial, lanemath_optimizer_step);
        const auto options = defaults(trial, algorithm);
        std::vector<lanemath_parameter> list(tensors);
        for (lanemath_parameter& tensor : list) tensor = parameter(trial, n, n);
        trial.measure([&] { step_all(&options, kStep, LANEMATH_FLOAT32, tensors, list.data()); });
      })
      .python("optimizer", "torch");
}

// Once the gradients have long been 0, the moments have decayed as far as they can.
void idle_step(int n) {
  add({.family = "adam", .operation = "Adam-idle", .sizes = {1, n}, .bytes = 28.0 * n})
      .lanemath([=](Trial& trial) {
        const auto step_all = LOOKUP(trial, lanemath_optimizer_step);
        const auto options = defaults(trial, LANEMATH_ADAM);
        const auto denormals = [&] { return trial.random(n, Address::aligned, 1e-44, 1e-44); };
        const lanemath_parameter idle{
            n, trial.random(n), trial.zeros(n), {denormals(), denormals()}};
        trial.measure([&] { step_all(&options, kStep, LANEMATH_FLOAT32, 1, &idle); });
      })
      .python("optimizer", "torch");
}

// Sizes are the table's rows x its width x the rows chosen, which differ from call to call.
void step_rows(int height, int width, int count, int threads) {
  constexpr int kBatches = 64;
  add({.family = "optimizer",
       .operation = "Adam-rows",
       .sizes = {height, width, count},
       .threads = threads,
       .bytes = 28.0 * width * count})
      .lanemath([=](Trial& trial) {
        const auto step_chosen = LOOKUP(trial, lanemath_optimizer_step_rows);
        const auto options = defaults(trial, LANEMATH_ADAM);
        const auto table = parameter(trial, int64_t{height} * width, int64_t{count} * width);
        const int64_t* rows =
            trial.random<int64_t>(kBatches * count, Address::aligned, 0, height - 1);
        int64_t batch = 0;
        trial.measure([&] {
          step_chosen(&options, kStep, LANEMATH_FLOAT32, &table, width, count,
                      rows + batch++ % kBatches * count);
        });
      })
      .python("optimizer", "torch");
}

void add_optimizer_family() {
  idle_step(65536);
  for (const int threads : {1, 2}) {
    for (const int n : {65536, 1 << 20}) step("adam", "Adam", LANEMATH_ADAM, 1, n, threads);
    step("optimizer", "AdamW", LANEMATH_ADAMW, 1, 150'001, threads);
    step("optimizer", "AdamW", LANEMATH_ADAMW, 200, 100, threads);
    step("optimizer", "AdamW", LANEMATH_ADAMW, 40, 10'000, threads);
    step("optimizer", "SGD", LANEMATH_SGD, 1, 65536, threads);
    step("optimizer", "Adagrad", LANEMATH_ADAGRAD, 1, 65536, threads);
    step("optimizer", "Adadelta", LANEMATH_ADADELTA, 1, 65536, threads);
    step_rows(2000, 20, 256, threads);
    step_rows(5000, 64, 2000, threads);
    step_rows(100'000, 64, 4096, threads);
  }
}

const Registration optimizer_registration(add_optimizer_family);

}  // namespace
}  // namespace bench
