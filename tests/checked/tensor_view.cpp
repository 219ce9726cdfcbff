// What a lanemath_tensor may and may not be, seen through softmax.
#include <lanemath/tensor.h>

#include "tests/support/huge_zeros.h"
#include "tests/support/outcome.h"
#include "tests/support/strided_tensor.h"

using namespace lanemath::test;

namespace {

// A valid call on [2, 3] floats, for a test to spoil.
struct ViewCall {
  std::vector<float> memory = std::vector<float>(32, 2);
  Shape shape{2, 3};
  Shape other{3, 2};
  lanemath_tensor x{memory.data(), LANEMATH_FLOAT32, 2, shape.data(), nullptr};
  lanemath_tensor out{memory.data() + 16, LANEMATH_FLOAT32, 2, shape.data(), nullptr};
  int32_t axis = 1;

  const int64_t* pair(int64_t first, int64_t second) {
    other = {first, second};
    return other.data();
  }
};

struct Fault {
  const char* message;
  void (*spoil)(ViewCall&);
  lanemath_status status = LANEMATH_INVALID_ARGUMENT;
};

const Fault kFaults[] = {
    {"x->data is null", [](ViewCall& c) { c.x.data = nullptr; }},
    {"out->data is not aligned",
     [](ViewCall& c) { c.out.data = static_cast<char*>(c.out.data) + 2; }},
    {"x->dtype is 12", [](ViewCall& c) { c.x.dtype = 12; }},
    {"out->dtype is -1", [](ViewCall& c) { c.out.dtype = -1; }},
    {"x->rank is -1", [](ViewCall& c) { c.x.rank = -1; }},
    {"out->rank is 65", [](ViewCall& c) { c.out.rank = 65; }},
    {"x->shape is null", [](ViewCall& c) { c.x.shape = nullptr; }},
    {"[-2, -3]; expected no negative", [](ViewCall& c) { c.x.shape = c.pair(-2, -3); }},
    {"size overflows", [](ViewCall& c) { c.x.shape = c.pair(int64_t{1} << 32, int64_t{1} << 32); }},
    {"offsets overflow", [](ViewCall& c) { c.x.strides = c.pair(INT64_MIN, 1); }},
    {"offsets overflow", [](ViewCall& c) { c.out.strides = c.pair(1, int64_t{1} << 58); }},
    {"offsets overflow", [](ViewCall& c) { c.x.strides = c.pair(-(int64_t{1} << 50), 1); }},
    {"[0, 1], so it may overlap itself", [](ViewCall& c) { c.out.strides = c.pair(0, 1); }},
    {"[2, -1], so it may overlap itself", [](ViewCall& c) { c.out.strides = c.pair(2, -1); }},
    {"out is INT32; expected x's type, FLOAT32", [](ViewCall& c) { c.out.dtype = LANEMATH_INT32; }},
    {"[3, 2]; expected x's, [2, 3]", [](ViewCall& c) { c.out.shape = c.pair(3, 2); }},
    {"[2]; expected x's, [2, 3]", [](ViewCall& c) { c.out.rank = 1; }},
    {"axis is 2", [](ViewCall& c) { c.axis = 2; }},
    {"axis is -3", [](ViewCall& c) { c.axis = -3; }},
    {"out overlaps x", [](ViewCall& c) { c.out.data = c.memory.data() + 5; }},
    {"out overlaps x",
     [](ViewCall& c) {
       c.out.data = c.x.data;
       c.out.strides = c.pair(1, 2);
     }},
    {"is INT32; expected FLOAT32 or FLOAT64",
     [](ViewCall& c) { c.x.dtype = c.out.dtype = LANEMATH_INT32; }, LANEMATH_UNSUPPORTED},
};

}  // namespace

TEST_CASE("a bad tensor is refused with its cause, and nothing is written", "[softmax][view]") {
  for (const Fault& fault : kFaults) {
    for (const auto function : {lanemath_softmax, lanemath_log_softmax}) {
      ViewCall call;
      fault.spoil(call);
      check_refusal(function(&call.x, call.axis, &call.out), fault.message, fault.status);
      CHECK(call.memory == ViewCall().memory);
    }
  }
  const ViewCall call;
  check_refusal(lanemath_softmax(nullptr, 0, &call.out), "x is null");
  check_refusal(lanemath_softmax(&call.x, 0, nullptr), "out is null");
}

TEST_CASE("a call with random arguments is either right or refused", "[softmax][view]") {
  Random random(1);
  int served = 0;
  for (int round = 0; round < 2000; ++round) {
    // Small strides from the middle of one array: some views collide, and none leaves it.
    std::vector<float> memory(400, 2);
    const Shape shape{random.integer(-1, 4), random.integer(0, 4)};
    const Shape x_strides{random.integer(-6, 6), random.integer(-6, 6)};
    const Shape out_strides{random.integer(-6, 6), random.integer(-6, 6)};
    const auto tensor = [&](const Shape& strides) {
      return lanemath_tensor{&memory[random.integer(150, 250)],
                             random.integer(0, 9) == 0 ? random.integer(-1, 8) : LANEMATH_FLOAT32,
                             2, shape.data(), strides.data()};
    };
    const lanemath_tensor x = tensor(x_strides);
    const lanemath_tensor out = tensor(out_strides);
    const int32_t axis = random.integer(-3, 2);

    auto want = memory;
    if (lanemath_softmax(&x, axis, &out) == LANEMATH_OK) {
      ++served;
      const auto origin = static_cast<float*>(out.data) - memory.data();
      for (int64_t i = 0; i < shape[0] * shape[1]; ++i) {
        float& element =
            want[origin + i / shape[1] * out_strides[0] + i % shape[1] * out_strides[1]];
        REQUIRE(element == 2);  // no element is named twice
        element = 1.0F / static_cast<float>(shape[(axis + 2) % 2]);
      }
    }
    require_close(memory, want, {1e-7, 0});
  }
  CHECK(served > 400);
  CHECK(served < 1600);
}

TEST_CASE("an empty tensor needs no data, and a scalar no shape", "[softmax][view]") {
  const Shape shape{INT64_MAX, 0, INT64_MAX};
  const lanemath_tensor empty{nullptr, LANEMATH_FLOAT64, 3, shape.data(), nullptr};
  CHECK(lanemath_softmax(&empty, 1, &empty) == LANEMATH_OK);

  double value = -7.3;
  const lanemath_tensor scalar{&value, LANEMATH_FLOAT64, 0, nullptr, nullptr};
  CHECK(lanemath_softmax(&scalar, 0, &scalar) == LANEMATH_INVALID_ARGUMENT);
  CHECK(lanemath_softmax(&scalar, LANEMATH_ALL_AXES, &scalar) == LANEMATH_OK);
  CHECK(value == 1);
}

TEST_CASE("softmax reaches offsets past 2^31 elements", "[softmax][view][huge]") {
  constexpr int64_t kFar = (int64_t{1} << 31) + 5;
  const auto memory = far_rows(4, kFar);
  float* last_row = memory.get() + 3 * kFar;
  const Shape strides{-kFar, 1};
  for (const int64_t width : {8, 1000}) {
    const Shape shape{4, width};
    const lanemath_tensor view{last_row, LANEMATH_FLOAT32, 2, shape.data(), strides.data()};
    for (const auto& [axis, n] :
         {std::pair<int32_t, int64_t>{0, 4}, {1, width}, {LANEMATH_ALL_AXES, 4 * width}}) {
      for (int64_t row = 0; row < 4; ++row) {
        std::fill_n(last_row - row * kFar, width, 3);
      }
      REQUIRE(lanemath_softmax(&view, axis, &view) == LANEMATH_OK);
      for (int64_t row = 0; row < 4; ++row) {
        CHECK(is_close(last_row[width - 1 - row * kFar], 1.0 / static_cast<double>(n), {0, 1e-6}));
      }
    }
  }
}
