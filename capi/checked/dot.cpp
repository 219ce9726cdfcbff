#include "dispatch/tensor/dot/dot.h"

#include <algorithm>
#include <array>
#include <span>

#include "capi/checked/plain_product.h"
#include "capi/checked/tensor_view.h"
#include "capi/guard.h"
#include "dispatch/runtime/error.h"
#include "dispatch/tensor/dot/openblas.h"

using namespace lanemath;

namespace {

void require_shapes(const View& a, const View& b, const View& out) {
  const auto [a_depth, b_depth] = dot_depths(a.shape(), b.shape());
  require(a_depth == b_depth, "a has the shape ", ShapeText{a.shape()}, " and b has ",
          ShapeText{b.shape()}, ", so the axes to sum over differ: ", a_depth, " and ", b_depth);
  std::array<int64_t, 2 * kMaxRank> extents;
  const std::span expected(extents.data(), dot_shape(a.shape(), b.shape(), extents.data()));
  require(std::ranges::equal(out.shape(), expected), "out has the shape ", ShapeText{out.shape()},
          "; expected ", ShapeText{expected}, " for the dot of ", ShapeText{a.shape()}, " and ",
          ShapeText{b.shape()});
}

// A factor of rank 0 is read before anything is written, and lets its partner be scaled in place.
void require_apart(const View& out, const View& input, const char* name, const View& partner) {
  require(!may_overlap(input, out) || input.rank() == 0 ||
              (partner.rank() == 0 && same_view(input, out)),
          "out overlaps ", name);
}

[[gnu::noinline]] void checked_dot(const lanemath_tensor* a_tensor, const lanemath_tensor* b_tensor,
                                   const lanemath_tensor* out_tensor) {
  const View a = view_of(a_tensor, "a");
  const View b = view_of(b_tensor, "b");
  const View out = output_view_of(out_tensor, "out");
  require(b.type() == a.type(), "b is ", name_of(b.type()), "; expected a's type, ",
          name_of(a.type()));
  require(out.type() == a.type(), "out is ", name_of(out.type()), "; expected a's type, ",
          name_of(a.type()));
  require_shapes(a, b, out);
  require_apart(out, a, "a", b);
  require_apart(out, b, "b", a);
  dot(a, b, out);
}

}  // namespace

lanemath_status lanemath_dot(const lanemath_tensor* a, const lanemath_tensor* b,
                             const lanemath_tensor* out) {
  return guarded(__func__, [&] {
    if (!try_plain_product(a, b, out)) {
      checked_dot(a, b, out);
    }
  });
}

const char* lanemath_openblas() { return usable_openblas(); }
