// Softmax along an axis of a matrix, against PyTorch.
#include <lanemath/tensor.h>

#include <array>

#include "bench/harness/case.h"

namespace bench {
namespace {

struct SoftmaxProblem {
  int64_t rows;
  int64_t columns;
  int32_t axis;
  bool logarithm = false;
};

// The operation's name, such as log_softmax-f64-axis0, tells the Python contender what to do.
template <class T>
void softmax(const char* family, SoftmaxProblem problem, int threads, Address address) {
  constexpr bool kIsFloat = std::is_same_v<T, float>;
  const std::string function = problem.logarithm ? "log_softmax" : "softmax";
  const std::array shape{problem.rows, problem.columns};
  const size_t size = problem.rows * problem.columns;
  add({.family = family,
       .operation =
           function + (kIsFloat ? "-f32" : "-f64") + "-axis" + std::to_string(problem.axis),
       .sizes = {problem.rows, problem.columns},
       .threads = threads,
       .bytes = 2.0 * sizeof(T) * static_cast<double>(size)})
      .lanemath([=](Trial& trial) {
        const auto apply = trial.find<decltype(lanemath_softmax)>(("lanemath_" + function).c_str());
        const lanemath_dtype type = kIsFloat ? LANEMATH_FLOAT32 : LANEMATH_FLOAT64;
        const lanemath_tensor x{trial.random<T>(size, address, -4, 4), type, 2, shape.data(),
                                nullptr};
        const lanemath_tensor out{trial.zeros<T>(size, address), type, 2, shape.data(), nullptr};
        trial.measure([&] { apply(&x, problem.axis, &out); });
      })
      .python("softmax", "torch");
}

void add_softmax_family() {
  for (const SoftmaxProblem problem :
       {SoftmaxProblem{1024, 1024, 1}, {1024, 1024, 0}, {10000, 10, 1}, {64, 32000, 1}}) {
    softmax<float>("softmax", problem, 1, Address::aligned);
    softmax<float>("softmax", problem, 2, Address::aligned);
  }
  for (const SoftmaxProblem problem : {SoftmaxProblem{30000, 3, 1},
                                       {3000, 37, 1},
                                       {1500, 77, 1},
                                       {600, 197, 1},
                                       {21, 5003, 0},
                                       {5003, 21, 0},
                                       {1, 1000003, 1},
                                       {300, 1000, 1, true},
                                       {300, 1000, 0, true}}) {
    softmax<float>("softmax-odd", problem, 1, Address::odd);
    softmax<double>("softmax-odd", problem, 1, Address::odd);
  }
}

const Registration softmax_registration(add_softmax_family);

}  // namespace
}  // namespace bench
