#include <lanemath/weights.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "tests/support/checkpoint_checks.h"
#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

using Extents = std::vector<int64_t>;

std::vector<float> read_view(void* data, lanemath_dtype dtype, const Extents& shape,
                             const Extents& strides = {}) {
  const lanemath_named_tensor tensor{"t",
                                     {data, dtype, static_cast<int32_t>(shape.size()), shape.data(),
                                      strides.empty() ? nullptr : strides.data()}};
  lanemath_weights* weights = nullptr;
  must_succeed(lanemath_weights_from_tensors(&tensor, 1, &weights));
  return values_of(Weights(weights), "t");
}

double half_value(int bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double magnitude = exponent == 0   ? std::ldexp(fraction, -24)
                           : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                           : fraction == 0 ? kInfinity
                                           : kNan;
  return bits >> 15 == 0 ? magnitude : -magnitude;
}

}  // namespace

TEST_CASE("a set lists its tensors in the order of their names", "[weights]") {
  const std::string file = safetensors_with(
      R"({"mask": {"dtype": "BOOL", "shape": [1, 3], "data_offsets": [4, 7]},
          "gr\u00f6\u00dfe": {"dtype": "F32", "shape": [], "data_offsets": [0, 4], "note": [1]},
          "empty": {"dtype": "F16", "shape": [9000000000000000000, 0], "data_offsets": [4, 4]},
          "__metadata__": {"b": "say \"hi\"\n", "a": ""}}   )",
      std::string("\0\0\xC0\x3F\1\0\1", 7));
  const Weights weights = weights_of(file);

  int64_t count = 0;
  must_succeed(lanemath_weights_count(weights.get(), &count));
  std::vector<std::string> listed;
  lanemath_tensor_info info{};
  for (int64_t index = 0; index < count; ++index) {
    must_succeed(lanemath_weights_at(weights.get(), index, &info));
    listed.push_back(std::string(info.name) + " " + info.dtype + " " + std::to_string(info.count));
  }
  CHECK(listed == std::vector<std::string>{"empty F16 0", "größe F32 1", "mask BOOL 3"});
  CHECK(Extents(info.shape, info.shape + info.rank) == Extents{1, 3});
  CHECK(values_of(weights, "größe") == std::vector{1.5F});
  CHECK(values_of(weights, "empty").empty());

  const char* metadata = nullptr;
  must_succeed(lanemath_weights_metadata(weights.get(), &metadata));
  CHECK(std::string(metadata) == R"({"a":"","b":"say \"hi\"\n"})");

  std::vector<float> values(3, 7);
  check_refusal(lanemath_weights_read(weights.get(), "mask", values.data(), 3),
                "'mask' has type 'BOOL'", LANEMATH_UNSUPPORTED);
  check_refusal(lanemath_weights_read(weights.get(), "größe", values.data(), 3), "count is 3");
  check_refusal(lanemath_weights_read(weights.get(), "größe", nullptr, 1), "values is null");
  check_refusal(lanemath_weights_read(weights.get(), "mas", values.data(), 3), "'mas' is missing");
  check_refusal(lanemath_weights_find(weights.get(), nullptr, &info), "name is null");
  check_refusal(lanemath_weights_at(weights.get(), 3, &info), "index is 3");
  check_refusal(lanemath_weights_at(weights.get(), -1, &info), "index is -1");
  check_refusal(lanemath_weights_count(nullptr, &count), "weights is null");
  CHECK(values == std::vector<float>(3, 7));
  lanemath_weights_destroy(nullptr);
}

TEST_CASE("every F16 and BF16 value converts exactly", "[weights]") {
  std::vector<uint16_t> patterns(1 << 16);
  std::iota(patterns.begin(), patterns.end(), 0);
  std::vector<double> halves;
  std::vector<float> brain_floats;
  for (const uint16_t bits : patterns) {
    halves.push_back(half_value(bits));
    brain_floats.push_back(std::bit_cast<float>(uint32_t{bits} << 16));
  }
  const std::vector<float> got = read_view(patterns.data(), LANEMATH_FLOAT16, {1 << 16});
  require_close(got, halves, {0, 0});
  CHECK(std::signbit(got[0x8000]));
  CHECK(same_bits(read_view(patterns.data(), LANEMATH_BFLOAT16, {1 << 16}), brain_floats));
}

TEST_CASE("a file's four floating-point types are read at any alignment", "[weights]") {
  const std::string file = safetensors_with(
      R"({"pad": {"dtype": "U8", "shape": [1], "data_offsets": [0, 1]},
          "f16": {"dtype": "F16", "shape": [1], "data_offsets": [1, 3]},
          "bf16": {"dtype": "BF16", "shape": [1], "data_offsets": [3, 5]},
          "f32": {"dtype": "F32", "shape": [1], "data_offsets": [5, 9]},
          "f64": {"dtype": "F64", "shape": [1], "data_offsets": [9, 17]}, "__metadata__": null})",
      std::string("\0\0\xC1\x20\xC0\0\0\x20\xC0\0\0\0\0\0\0\x04\xC0", 17));
  const Weights weights = weights_of(file);
  for (const char* name : {"f16", "bf16", "f32", "f64"}) {
    CHECK(values_of(weights, name) == std::vector{-2.5F});
  }
}

TEST_CASE("tensors in memory may have strides of any sign", "[weights]") {
  const GuardedArray<double> data({0, 1, 2, 3, 4, 5});
  const auto read = [&](std::size_t first, const Extents& shape, const Extents& strides) {
    return read_view(&data[first], LANEMATH_FLOAT64, shape, strides);
  };
  using Values = std::vector<float>;
  CHECK(read(0, {3, 2}, {1, 3}) == Values{0, 3, 1, 4, 2, 5});
  CHECK(read(5, {2, 3}, {-3, -1}) == Values{5, 4, 3, 2, 1, 0});
  CHECK(read(3, {2, 2, 2}, {-3, 0, 2}) == Values{3, 5, 3, 5, 0, 2, 0, 2});
  CHECK(read(4, {2, 1}, {1, INT64_MIN}) == Values{4, 5});
  CHECK(read(2, {}, {}) == Values{2});
  CHECK(read(0, {2, 0}, {1, 1}).empty());
}

TEST_CASE("a malformed tensor in memory is refused by name", "[weights]") {
  float value = 0;
  const int64_t fine[] = {2, 2};
  const int64_t negative[] = {0, -2};
  const int64_t huge[] = {1LL << 40, 1LL << 40};
  const int64_t far[] = {INT64_MIN, 1};
  lanemath_weights* weights = nullptr;
  const auto make = [&](lanemath_tensor view, const char* name = "t") {
    const lanemath_named_tensor tensors[] = {
        {"first", {&value, LANEMATH_FLOAT32, 0, nullptr, nullptr}}, {name, view}};
    return lanemath_weights_from_tensors(tensors, 2, &weights);
  };
  constexpr lanemath_dtype kType = LANEMATH_FLOAT32;
  check_refusal(make({&value, 12, 2, fine, nullptr}), "'t' has dtype 12");
  check_refusal(make({&value, kType, 65, fine, nullptr}), "'t' has rank 65");
  check_refusal(make({&value, kType, 2, nullptr, nullptr}), "shape of tensor 't' is null");
  check_refusal(make({&value, kType, 2, negative, nullptr}), "'t' has shape [0, -2]");
  check_refusal(make({&value, kType, 2, huge, nullptr}), "overflows");
  check_refusal(make({&value, kType, 2, fine, far}), "'t' has strides");
  check_refusal(make({nullptr, kType, 2, fine, nullptr}), "data of tensor 't' is null");
  check_refusal(make({&value, kType, 0, fine, nullptr}, nullptr), "tensors[1].name is null");
  check_refusal(make({&value, kType, 0, fine, nullptr}, "first"), "two tensors are named 'first'");
  check_refusal(lanemath_weights_from_tensors(nullptr, 1, &weights), "tensors is null");
  check_refusal(lanemath_weights_from_tensors(nullptr, -1, &weights), "count is -1");
  CHECK(weights == nullptr);
}

TEST_CASE("every 8-bit float converts exactly", "[weights]") {
  std::string patterns;
  std::vector<double> e4m3;
  std::vector<double> e5m2;
  for (int bits = 0; bits < 256; ++bits) {
    patterns += static_cast<char>(bits);
    const int exponent = bits >> 3 & 15;
    const double magnitude =
        exponent == 0 ? std::ldexp(bits & 7, -9) : std::ldexp(8 + (bits & 7), exponent - 10);
    e4m3.push_back(bits % 128 == 127 ? kNan : bits < 128 ? magnitude : -magnitude);
    e5m2.push_back(half_value(bits << 8));
  }
  const std::string file = safetensors_with(
      R"({"e4m3": {"dtype": "F8_E4M3", "shape": [256], "data_offsets": [0, 256]},
          "e5m2": {"dtype": "F8_E5M2", "shape": [256], "data_offsets": [256, 512]}})",
      patterns + patterns);
  require_close(values_of(weights_of(file), "e4m3"), e4m3, {0, 0});
  require_close(values_of(weights_of(file), "e5m2"), e5m2, {0, 0});
}

TEST_CASE("a set can be given metadata", "[weights]") {
  const StateDict tensors{{"t", {{1}, {5}}}};
  Weights plain = weights_of(tensors);
  lanemath_weights* result = nullptr;
  check_refusal(lanemath_weights_with_metadata(plain.get(), R"({"v1": true})", &result),
                "'v1' in json is not a string");
  check_refusal(lanemath_weights_with_metadata(plain.get(), "{", &result), "not valid JSON");
  check_refusal(lanemath_weights_with_metadata(plain.get(), nullptr, &result), "json is null");
  must_succeed(lanemath_weights_with_metadata(plain.get(), R"({"v1": "true"})", &result));
  const Weights described(result);
  CHECK(metadata_of(plain) == "{}");
  plain.reset();
  CHECK(metadata_of(described) == R"({"v1":"true"})");
  CHECK(format_of(described) == "tensors");
  CHECK(values_of(described, "t") == std::vector{5.0F});
}

TEST_CASE("a count of tensors that no memory holds is refused before one is read", "[weights]") {
  const GuardedArray<lanemath_named_tensor> one(std::vector<lanemath_named_tensor>(1));
  lanemath_weights* weights = nullptr;
  check_refusal(lanemath_weights_from_tensors(one.data(), int64_t{1} << 61, &weights),
                "the size of tensors overflows");
}
