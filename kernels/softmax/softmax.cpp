#include "kernels/softmax/softmax.h"

#include "kernels/softmax/columns.h"
#include "kernels/softmax/rows.h"
#include "kernels/softmax/short_rows.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL::softmax;

template <class Form, class T = typename Form::Element>
SoftmaxSteps<T> steps() {
  return {
      .rows = rows<Form>,
      .short_rows = short_rows<Form>,
      .columns = columns<Form>,
      .longest_short_row = kLongestShortRow,
      .largest = largest<T>,
      .exponentiate = exponentiate<Form>,
      .normalize = normalize<Form>,
  };
}

}  // namespace

template <>
SoftmaxKernels<float> table<SoftmaxKernels<float>, LANEMATH_LEVEL::kLevel>(Extensions /*unused*/) {
  return {.plain = steps<Plain<float>>(), .logarithm = steps<Logarithm<float>>()};
}

template <>
SoftmaxKernels<double> table<SoftmaxKernels<double>, LANEMATH_LEVEL::kLevel>(
    Extensions /*unused*/) {
  return {.plain = steps<Plain<double>>(), .logarithm = steps<Logarithm<double>>()};
}

}  // namespace lanemath
