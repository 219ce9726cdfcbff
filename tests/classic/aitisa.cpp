#include <lanemath/aitisa.h>
#include <lanemath/core.h>

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "tests/support/dot_reference.h"

namespace {

using lanemath::test::kInfinity;
using lanemath::test::kNan;
using lanemath::test::require_close;
using Dims = std::vector<int64_t>;

static_assert(sizeof(Status) == 4 && sizeof(DataType) == 8 && offsetof(DataType, size) == 4);
static_assert(sizeof(Device) == 8 && offsetof(Device, id) == 4);
static_assert(sizeof(Layout) == 16 && offsetof(Layout, min2maj) == 8);
static_assert(sizeof(Shape) == 32 && offsetof(Shape, dims) == 8 && offsetof(Shape, layout) == 16);
static_assert(sizeof(_StorageImpl) == 32 && offsetof(_StorageImpl, device) == 8 &&
              offsetof(_StorageImpl, size) == 16 && offsetof(_StorageImpl, data) == 24);
static_assert(sizeof(_TensorImpl) == 56 && offsetof(_TensorImpl, offset) == 8 &&
              offsetof(_TensorImpl, shape) == 16 && offsetof(_TensorImpl, storage) == 48);

constexpr Device kCpu{DEVICE_CPU, 0};

struct Destroy {
  void operator()(Tensor tensor) const { aitisa_destroy(&tensor); }
};
using Owned = std::unique_ptr<_TensorImpl, Destroy>;

Owned full(DataType dtype, Dims dims, double value, Device device = kCpu) {
  Tensor tensor = nullptr;
  REQUIRE(aitisa_full(dtype, device, dims.data(), std::ssize(dims), value, &tensor) ==
          STATUS_SUCCESS);
  return Owned(tensor);
}

template <class T>
Owned make(DataType dtype, const Dims& dims, std::vector<T> values) {
  Owned tensor = full(dtype, dims, 0);
  for (int64_t i = 0; i < tensor->size; ++i) {
    aitisa_tensor_set_item(tensor.get(), i, &values.at(i));
  }
  return tensor;
}

template <class T>
std::vector<T> values_of(const Owned& tensor) {
  const auto* data = static_cast<T*>(aitisa_tensor_data(tensor.get()));
  return {data, data + aitisa_tensor_size(tensor.get())};
}

Dims dims_of(const Owned& tensor) {
  const int64_t* dims = aitisa_tensor_dims(tensor.get());
  return {dims, dims + aitisa_tensor_ndim(tensor.get())};
}

Owned dot(const Owned& a, const Owned& b) {
  Tensor out = nullptr;
  REQUIRE(aitisa_dot(a.get(), b.get(), &out) == STATUS_SUCCESS);
  return Owned(out);
}

Owned softmax(const Owned& x, int axis) {
  Tensor out = nullptr;
  REQUIRE(aitisa_softmax(x.get(), axis, &out) == STATUS_SUCCESS);
  REQUIRE(dims_of(x) == Dims(out->shape.dims, out->shape.dims + out->shape.ndim));
  return Owned(out);
}

// Checks that `call` gives the status and the complaint, and leaves its output alone.
void check_refusal(Status status, const char* complaint,
                   const std::function<Status(Tensor*)>& call) {
  _TensorImpl untouched{};
  Tensor out = &untouched;
  CAPTURE(complaint);
  CHECK(call(&out) == status);
  CHECK(out == &untouched);
  CHECK_THAT(lanemath_last_error(), Contains(complaint));
}

void check_dot_refusal(Status status, const char* complaint, const Owned& a, const Owned& b) {
  check_refusal(status, complaint, [&](Tensor* out) { return aitisa_dot(a.get(), b.get(), out); });
}

}  // namespace

TEST_CASE("an AITISA tensor is dense and row-major, and remembers its device", "[aitisa]") {
  const Owned tensor = full(kInt16, {2, 3, 4}, -2.7, {DEVICE_CUDA, 3});
  Tensor t = tensor.get();
  CHECK(values_of<int16_t>(tensor) == std::vector<int16_t>(24, -2));
  CHECK(aitisa_tensor_dim(t, 1) == 3);
  CHECK(aitisa_tensor_layout_type(t) == LAYOUT_DENSE);
  const int64_t* order = aitisa_tensor_shape(t).layout.min2maj;
  CHECK(Dims(order, order + 3) == Dims{2, 1, 0});
  CHECK(aitisa_tensor_data_type(t).code == TYPE_INT16);
  CHECK(aitisa_tensor_device(t).id == 3);
  CHECK((t->offset == 0 && aitisa_tensor_storage(t)->size == 24));

  const Owned scalar = full(kDouble, {}, 2.5);
  CHECK(values_of<double>(scalar) == std::vector{2.5});
  CHECK((scalar->shape.dims == nullptr && scalar->shape.layout.min2maj == nullptr));
  CHECK(full(kFloat, {1LL << 62, 1LL << 62, 0}, 1)->size == 0);
  CHECK(values_of<uint64_t>(full(kUint64, {}, 0x1p63))[0] == uint64_t{1} << 63);
  CHECK(values_of<uint8_t>(full(kUint8, {}, 300))[0] == 44);
}

TEST_CASE("aitisa_create adopts data, and aitisa_resolve hands it back", "[aitisa]") {
  Dims dims{2, 3};
  void* data = std::malloc(27);
  check_refusal(STATUS_INVALID_ARGUMENT, "len is 23; expected 24", [&](Tensor* out) {
    return aitisa_create(kFloat, kCpu, dims.data(), 2, data, 23, out);
  });
  Tensor tensor = nullptr;
  REQUIRE(aitisa_create(kFloat, kCpu, dims.data(), 2, data, 27, &tensor) == STATUS_SUCCESS);

  DataType dtype{};
  Device device{};
  int64_t* own_dims = nullptr;
  int64_t ndim = 0;
  void* own_data = nullptr;
  unsigned len = 0;
  const auto resolve = [&](Tensor input) {
    return aitisa_resolve(input, &dtype, &device, &own_dims, &ndim, &own_data, &len);
  };
  CHECK(resolve(tensor) == STATUS_SUCCESS);
  CHECK((dtype.code == TYPE_FLOAT && own_dims == tensor->shape.dims && ndim == 2));
  CHECK((own_data == data && len == 24));
  CHECK(resolve(nullptr) == STATUS_INVALID_ARGUMENT);

  _TensorImpl four_gib = *tensor;
  four_gib.size = 1 << 30;
  CHECK(resolve(&four_gib) == STATUS_OUT_OF_RANGE);
  CHECK_THAT(lanemath_last_error(), Contains("4294967296 bytes"));
  CHECK(len == 24);

  CHECK(aitisa_destroy(&tensor) == STATUS_SUCCESS);
  CHECK(tensor == nullptr);
  CHECK(aitisa_destroy(&tensor) == STATUS_SUCCESS);
  CHECK(aitisa_destroy(nullptr) == STATUS_INVALID_ARGUMENT);
}

TEST_CASE("aitisa_create and aitisa_full refuse bad extents and types", "[aitisa]") {
  const auto check_both = [](const char* complaint, DataType dtype, Dims dims, int64_t ndim) {
    check_refusal(STATUS_INVALID_ARGUMENT, complaint, [&](Tensor* out) {
      return aitisa_create(dtype, kCpu, dims.data(), ndim, nullptr, 0, out);
    });
    check_refusal(STATUS_INVALID_ARGUMENT, complaint,
                  [&](Tensor* out) { return aitisa_full(dtype, kCpu, dims.data(), ndim, 1, out); });
  };
  check_both("[-2, -3]; expected no negative", kFloat, {-2, -3}, 2);
  check_both("overflows", kInt8, {1LL << 32, 1LL << 32}, 2);
  check_both("overflows", kDouble, {1LL << 61}, 1);
  check_both("type code is 10", {TYPE_NTYPES, 4}, {2}, 1);
  check_both("size is 1; expected 8", {TYPE_DOUBLE, 1}, {2}, 1);
  check_both("ndim is -1", kFloat, {2}, -1);
  check_both("dims is null", kFloat, {}, 1);
  CHECK(aitisa_full(kFloat, kCpu, nullptr, 0, 1, nullptr) == STATUS_INVALID_ARGUMENT);
}

TEST_CASE("aitisa_dot reports a result that cannot be allocated", "[aitisa][huge]") {
  check_dot_refusal(STATUS_ALLOC_FAILED, "out of memory", full(kFloat, {1 << 29, 0}, 0),
                    full(kFloat, {0, 1 << 29}, 0));
}

TEST_CASE("aitisa_dot serves every pair of ranks, and a depth of 0", "[aitisa]") {
  namespace test = lanemath::test;
  test::Random random(1);
  for (const int64_t k : {0, 5}) {
    for (const Dims& a : {Dims{}, Dims{k}, Dims{3, k}, Dims{2, 4, k}, Dims{0, k}}) {
      for (const Dims& b : {Dims{}, Dims{k}, Dims{k, 7}, Dims{3, k, 2}, Dims{2, 3, k, 4}}) {
        const auto x = test::exact_values<int32_t>(test::size_of(a), random);
        const auto y = test::exact_values<int32_t>(test::size_of(b), random);
        const Owned out = dot(make(kInt32, a, x), make(kInt32, b, y));
        CHECK(dims_of(out) == (a.size() == 1 && b.size() == 1 ? Dims{1} : test::dot_shape(a, b)));
        CHECK(values_of<int32_t>(out) == test::reference_dot(a, x, b, y));
      }
    }
  }
  CHECK(dims_of(dot(full(kFloat, Dims(70, 1), 1), full(kFloat, Dims(70, 1), 1))) == Dims(138, 1));
}

TEST_CASE("aitisa_dot wraps integers, and loses none of their bits", "[aitisa]") {
  CHECK(values_of<int8_t>(
            dot(make<int8_t>(kInt8, {2}, {100, 100}), make<int8_t>(kInt8, {2}, {2, 1})))[0] == 44);
  const std::vector<int64_t> odd{(1LL << 53) + 1};
  CHECK(values_of<int64_t>(dot(make(kInt64, {}, odd), full(kInt64, {1}, 1))) == odd);
  const std::vector largest{std::numeric_limits<uint64_t>::max()};
  CHECK(values_of<uint64_t>(dot(full(kUint64, {1}, 1), make(kUint64, {}, largest))) == largest);
}

TEST_CASE("aitisa_dot keeps a million terms accurate", "[aitisa]") {
  require_close(values_of<float>(dot(full(kFloat, {1000000}, 0.1), full(kFloat, {1000000}, 1))),
                std::vector{1e5}, {0, 1e-5});
}

TEST_CASE("aitisa_dot counts twenty million ones", "[aitisa][huge]") {
  const Owned ones = full(kFloat, {20000000}, 1);
  CHECK(values_of<float>(dot(ones, ones))[0] == 2e7F);
}

TEST_CASE("aitisa_dot gives the original's status for each mismatch", "[aitisa]") {
  const auto ones = [](const Dims& dims) { return full(kFloat, dims, 1); };
  check_dot_refusal(STATUS_DIMENSIONS_MISMATCH, "[2] and b has [3]", ones({2}), ones({3}));
  check_dot_refusal(STATUS_DIMENSIONS_MISMATCH, "[2, 3]", ones({2, 3}), ones({2, 3}));
  check_dot_refusal(STATUS_INVALID_ARGUMENT, "differ", ones({2, 3}), ones({2}));
  check_dot_refusal(STATUS_INVALID_ARGUMENT, "differ", ones({2, 2, 3}), ones({3, 2, 3}));
  check_dot_refusal(STATUS_NOT_SUPPORTED, "b is FLOAT64", ones({2}), full(kDouble, {3}, 1));
  check_dot_refusal(STATUS_NOT_SUPPORTED, "b is not on the CPU", ones({2}),
                    full(kFloat, {3}, 1, {DEVICE_CUDA, 0}));
  check_dot_refusal(STATUS_INVALID_ARGUMENT, "a is null", nullptr, ones({2}));
  check_dot_refusal(STATUS_INVALID_ARGUMENT, "b is null", ones({2}), nullptr);
  check_dot_refusal(STATUS_INVALID_ARGUMENT, "overflows", ones({1LL << 32, 0}),
                    ones({0, 1LL << 32}));
}

TEST_CASE("aitisa_softmax sums along an axis, or over everything for -1", "[aitisa]") {
  std::vector<double> logs{1, 3, 1, 1, 2, 6, 6, 2};
  std::ranges::transform(logs, logs.begin(), [](double x) { return std::log(x) + 710; });
  const Owned x = make(kDouble, {2, 2, 2}, logs);
  const auto check = [&](int axis, const std::vector<double>& sums) {
    std::vector<double> want;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      want.push_back(std::exp(logs[i] - 710) / sums[i]);
    }
    require_close(values_of<double>(softmax(x, axis)), want, {0, 1e-12});
  };
  check(0, {3, 9, 7, 3, 3, 9, 7, 3});
  check(1, {2, 4, 2, 4, 8, 8, 8, 8});
  check(2, {4, 4, 2, 2, 8, 8, 8, 8});
  check(-1, std::vector<double>(8, 22));
  CHECK(values_of<float>(softmax(full(kFloat, {}, 5, {DEVICE_CUDA, 0}), -1))[0] == 1);
  CHECK(softmax(full(kFloat, {3, 0}, 5), 0)->size == 0);
}

TEST_CASE("aitisa_softmax is stable, and follows the rules for infinities and NaN", "[aitisa]") {
  const auto of = [](float x, float y) {
    return values_of<float>(softmax(make<float>(kFloat, {2}, {x, y}), 0));
  };
  require_close(of(89, 0), std::vector{1.0, 0.0}, {1e-6, 0});
  require_close(of(1000, 1000), std::vector{0.5, 0.5}, {1e-6, 0});
  require_close(of(-104, -104), std::vector{0.5, 0.5}, {1e-6, 0});
  require_close(of(-100, -101), std::vector{0.7310586, 0.2689414}, {1e-6, 0});
  require_close(of(-kInfinity, 3), std::vector{0.0, 1.0}, {0, 1e-6});
  require_close(of(-kInfinity, -kInfinity), std::vector{kNan, kNan}, {0, 0});
  require_close(of(kNan, 1), std::vector{kNan, kNan}, {0, 0});
  require_close(of(kInfinity, 1), std::vector{kNan, kNan}, {0, 0});
}

TEST_CASE("aitisa_softmax refuses integers, bad axes and null", "[aitisa]") {
  const auto check = [](Status status, const char* complaint, const Owned& x, int axis) {
    check_refusal(status, complaint,
                  [&](Tensor* out) { return aitisa_softmax(x.get(), axis, out); });
  };
  check(STATUS_NOT_SUPPORTED, "input is INT32", full(kInt32, {3}, 1), 0);
  check(STATUS_NOT_SUPPORTED, "axis is 1", full(kFloat, {3}, 1), 1);
  check(STATUS_NOT_SUPPORTED, "axis is -2", full(kFloat, {3, 3}, 1), -2);
  check(STATUS_NOT_SUPPORTED, "axis is 0", full(kFloat, {}, 1), 0);
  check(STATUS_INVALID_ARGUMENT, "input is null", nullptr, 0);
}
