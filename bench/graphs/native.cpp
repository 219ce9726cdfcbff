#include "bench/graphs/native.h"

#include <iostream>

extern "C" {

// Makes one call, so that a fault shows here. Null if there was one.
bench::Model* model_open(const char* library, const char* path, const bench::Input* inputs,
                         size_t count) try {
  auto model = bench::open_model(bench::Library(library), path, {inputs, count});
  model->call();
  return model.release();
} catch (const std::exception& error) {
  std::cerr << path << ": " << error.what() << '\n';
  return nullptr;
}

void model_repeat(bench::Model* model, int64_t calls) {
  for (int64_t i = 0; i < calls; ++i) model->call();
}

void model_work(const bench::Model* model, int64_t* multiply_adds, int64_t* weight_bytes,
                int64_t* held_bytes) {
  *multiply_adds = model->multiply_adds;
  *weight_bytes = model->weight_bytes;
  *held_bytes = model->held_bytes;
}

void model_close(bench::Model* model) { delete model; }
}
