// One call's arrays, already checked. <lanemath/rnn.h> describes them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanemath {

// Either may be null, and they may be the same array.
struct CarriedState {
  const float* initial = nullptr;
  float* last = nullptr;
};

struct RecurrentCall {
  std::size_t steps;
  std::size_t batch;
  const float* x;
  float* y;
  CarriedState h;
  CarriedState c;
  const uint8_t* padding;
  const int64_t* lengths;
  const uint8_t* restart;
  bool realtime;

  [[nodiscard]] bool may_have_padding() const { return padding != nullptr || lengths != nullptr; }
  [[nodiscard]] bool is_plain() const { return !may_have_padding() && restart == nullptr; }
};

}  // namespace lanemath
