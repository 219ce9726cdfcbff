// One layer of the 2017 SRU, on weights that are neither packed nor kept between calls.
#pragma once

#include <cstddef>

namespace lanemath {

// The arrays are those of sru_inference. No size is zero.
struct ClassicSru {
  std::size_t batch;
  std::size_t steps;
  std::size_t inputs;
  std::size_t units;
  const float* w_x;
  const float* w_f;
  const float* w_r;
  const float* w_skip;  // null if the input is passed through
  const float* b_f;
  const float* b_r;
  const float* c_0;
  const float* x;
  float* h;
  bool return_sequences;
};

// `scratch` has room for at least h and a cache line.
void run_classic_sru(const ClassicSru& call, void* scratch);

}  // namespace lanemath
