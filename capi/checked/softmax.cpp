#include "dispatch/tensor/softmax.h"

#include <algorithm>

#include "capi/checked/tensor_view.h"
#include "capi/guard.h"
#include "dispatch/runtime/error.h"

using namespace lanemath;

namespace {

std::optional<std::size_t> axis_of(int32_t axis, const View& x) {
  if (axis == LANEMATH_ALL_AXES) {
    return std::nullopt;
  }
  const auto rank = static_cast<int32_t>(x.rank());
  require(axis >= -rank && axis < rank, "axis is ", axis,
          "; expected an axis of x, whose shape is ", ShapeText{x.shape()},
          ", or LANEMATH_ALL_AXES");
  return axis < 0 ? axis + rank : axis;
}

void checked_softmax(SoftmaxForm form, const lanemath_tensor* x_tensor, int32_t axis,
                     const lanemath_tensor* out_tensor) {
  const View x = view_of(x_tensor, "x");
  const View out = output_view_of(out_tensor, "out");
  require(out.type() == x.type(), "out is ", name_of(out.type()), "; expected x's type, ",
          name_of(x.type()));
  require(std::ranges::equal(out.shape(), x.shape()), "out has the shape ", ShapeText{out.shape()},
          "; expected x's, ", ShapeText{x.shape()});
  require(!may_overlap(x, out) || same_view(x, out), "out overlaps x without being the same view");
  softmax(form, x, axis_of(axis, x), out);
}

}  // namespace

lanemath_status lanemath_softmax(const lanemath_tensor* x, int32_t axis,
                                 const lanemath_tensor* out) {
  return guarded(__func__, [&] { checked_softmax(SoftmaxForm::plain, x, axis, out); });
}

lanemath_status lanemath_log_softmax(const lanemath_tensor* x, int32_t axis,
                                     const lanemath_tensor* out) {
  return guarded(__func__, [&] { checked_softmax(SoftmaxForm::logarithm, x, axis, out); });
}
