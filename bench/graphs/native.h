// A model called from C, with its states carried and its outputs in arrays that it keeps. Each
// contender's module defines open_model(); native.cpp gives it the door that native.py uses.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "bench/harness/library.h"

namespace bench {

struct Input {
  const char* name;
  const char* fed_by;  // the output that feeds a state, or else null
  void* data;
  int64_t bytes;
  const int64_t* shape;
  int64_t rank;
};

struct Model {
  virtual ~Model() = default;
  virtual void call() = 0;

  // Of one call, if the contender can tell.
  int64_t multiply_adds = 0;
  int64_t weight_bytes = 0;  // counted each time that a product reads them
  int64_t held_bytes = 0;
};

// On one thread. The inputs outlive the model.
std::unique_ptr<Model> open_model(const Library& library, const char* path,
                                  std::span<const Input> inputs);

}  // namespace bench
