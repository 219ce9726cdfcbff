#include <lanemath/tensor.h>

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "tests/support/strided_tensor.h"

using namespace lanemath::test;

namespace {

// A valid call, for a test to spoil: [m, k] by [k, n], with `batch` in front of a and out.
struct DotCall {
  DotCall(const Shape& batch, int64_t m, int64_t n, int64_t k)
      : a_shape(batch), b_shape{k, n}, out_shape(batch), memory(3 * kRoom, 1) {
    a_shape.insert(a_shape.end(), {m, k});
    out_shape.insert(out_shape.end(), {m, n});
    const auto rank = static_cast<int32_t>(a_shape.size());
    a = {memory.data(), LANEMATH_FLOAT32, rank, a_shape.data(), nullptr};
    b = {&memory[kRoom], LANEMATH_FLOAT32, 2, b_shape.data(), nullptr};
    out = {&memory[2 * kRoom], LANEMATH_FLOAT32, rank, out_shape.data(), nullptr};
  }

  // The error text, after checking that nothing was written.
  std::string refusal(lanemath_status status = LANEMATH_INVALID_ARGUMENT) {
    REQUIRE(lanemath_dot(&a, &b, &out) == status);
    REQUIRE(std::ranges::count(memory, 1) == std::ssize(memory));
    return lanemath_last_error();
  }

  static constexpr std::size_t kRoom = 1024;
  Shape a_shape;
  Shape b_shape;
  Shape out_shape;
  Shape strides;
  std::vector<float> memory;
  lanemath_tensor a{};
  lanemath_tensor b{};
  lanemath_tensor out{};
};

struct Spoiler {
  const char* complaint;
  void (*spoil)(DotCall& call, lanemath_tensor& any);
};

void restride(DotCall& call, lanemath_tensor& tensor, int64_t stride) {
  call.strides.assign(tensor.rank, stride);
  tensor.strides = call.strides.data();
}

constexpr Spoiler kSpoilers[] = {
    {"->data is null", [](DotCall&, lanemath_tensor& any) { any.data = nullptr; }},
    {"->shape is null", [](DotCall&, lanemath_tensor& any) { any.shape = nullptr; }},
    {"->rank is -1", [](DotCall&, lanemath_tensor& any) { any.rank = -1; }},
    {"->dtype is 12", [](DotCall&, lanemath_tensor& any) { any.dtype = 12; }},
    {"expected a's type", [](DotCall&, lanemath_tensor& any) { any.dtype = LANEMATH_INT32; }},
    {"not aligned",
     [](DotCall&, lanemath_tensor& any) { any.data = static_cast<char*>(any.data) + 2; }},
    {"offsets overflow",
     [](DotCall& call, lanemath_tensor& any) {
       restride(call, any, std::numeric_limits<int64_t>::max() / 2);
     }},
    {"axes to sum over differ", [](DotCall& call, lanemath_tensor&) { ++call.b_shape[0]; }},
    {"out has the shape", [](DotCall& call, lanemath_tensor&) { --call.out_shape.back(); }},
    {"out has the shape", [](DotCall& call, lanemath_tensor&) { --call.out.rank; }},
    {"negative extent",
     [](DotCall& call, lanemath_tensor&) { call.a_shape.back() = call.b_shape[0] = -2; }},
    {"size overflows",
     [](DotCall& call, lanemath_tensor&) { call.a_shape.back() = call.b_shape[0] = 1LL << 62; }},
    {"may overlap itself", [](DotCall& call, lanemath_tensor&) { restride(call, call.out, 1); }},
    {"may overlap itself", [](DotCall& call, lanemath_tensor&) { restride(call, call.out, 0); }},
    {"out overlaps a", [](DotCall& call, lanemath_tensor&) { call.out.data = call.a.data; }},
    {"out overlaps b",
     [](DotCall& call, lanemath_tensor&) {
       call.out.data = static_cast<float*>(call.b.data) + size_of(call.b_shape) - 1;
     }},
    {"out overlaps b",
     [](DotCall& call, lanemath_tensor&) {
       call.out.data = static_cast<float*>(call.b.data) - size_of(call.out_shape) + 1;
     }},
};

}  // namespace

TEST_CASE("dot refuses a random call that is spoilt in any way", "[dot]") {
  Random random(1);
  for (int round = 0; round < 12; ++round) {
    for (const Spoiler& spoiler : kSpoilers) {
      DotCall call(Shape(round % 2, 2), random.integer(2, 12), random.integer(2, 12),
                   random.integer(2, 12));
      lanemath_tensor* const tensors[] = {&call.a, &call.b, &call.out};
      spoiler.spoil(call, *tensors[round % 3]);
      CAPTURE(round, spoiler.complaint);
      CHECK_THAT(call.refusal(), Contains(spoiler.complaint));
    }
  }
}

TEST_CASE("dot names both of two shapes that do not fit", "[dot]") {
  DotCall call({}, 2, 4, 3);
  call.b_shape[0] = 5;
  CHECK_THAT(call.refusal(), Contains("a has the shape [2, 3] and b has [5, 4]"));
  call.b_shape[0] = 3;
  call.out_shape[0] = 4;
  CHECK_THAT(call.refusal(), Contains("out has the shape [4, 4]; expected [2, 4]"));
}

TEST_CASE("dot refuses null tensors and 16-bit floats", "[dot]") {
  DotCall call({}, 2, 4, 3);
  CHECK(lanemath_dot(nullptr, &call.b, &call.out) == LANEMATH_INVALID_ARGUMENT);
  CHECK(lanemath_dot(&call.a, nullptr, &call.out) == LANEMATH_INVALID_ARGUMENT);
  CHECK(lanemath_dot(&call.a, &call.b, nullptr) == LANEMATH_INVALID_ARGUMENT);
  CHECK_THAT(lanemath_last_error(), Contains("out is null"));
  call.a.dtype = call.b.dtype = call.out.dtype = LANEMATH_BFLOAT16;
  CHECK_THAT(call.refusal(LANEMATH_UNSUPPORTED), Contains("BFLOAT16"));
}

TEST_CASE("dot refuses to scale a tensor onto a shifted copy of itself", "[dot]") {
  DotCall call({}, 3, 3, 3);
  call.b.rank = 0;
  call.out.data = &call.memory[1];
  CHECK_THAT(call.refusal(), Contains("out overlaps a"));
}
