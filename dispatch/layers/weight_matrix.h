// A linear map's weights as floats, on their way to being packed.
#pragma once

#include <cstddef>
#include <functional>

#include "dispatch/os/os.h"
#include "dispatch/runtime/sizes.h"

namespace lanemath {

// The weight from input i to output j is data[i * input_stride + j * output_stride].
struct WeightView {
  const float* data;
  std::size_t inputs;
  std::size_t outputs;
  std::size_t input_stride;
  std::size_t output_stride;
};

// Stored whichever way round the checkpoint had it, and read only when its turn comes, so that
// loading a model holds one matrix of floats at a time.
struct WeightMatrix {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  bool output_major = false;  // [outputs][inputs] as in torch.nn.Linear, else [inputs][outputs]
  std::function<void(float* values)> read;  // gives finite values, or fails
};

// Holds a matrix's values for as long as it lives, outside the heap, which would keep the memory.
class LoadedMatrix {
 public:
  explicit LoadedMatrix(const WeightMatrix& matrix)
      : pages_(os::allocate_pages(
            checked_product("a matrix", matrix.inputs, matrix.outputs, sizeof(float)))),
        view_{.data = values(),
              .inputs = matrix.inputs,
              .outputs = matrix.outputs,
              .input_stride = matrix.output_major ? 1 : matrix.outputs,
              .output_stride = matrix.output_major ? matrix.inputs : 1} {
    matrix.read(values());
  }

  [[nodiscard]] WeightView view() const { return view_; }

 private:
  [[nodiscard]] float* values() const { return reinterpret_cast<float*>(pages_.get()); }

  os::Pages pages_;
  WeightView view_;
};

}  // namespace lanemath
