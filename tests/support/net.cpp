#include "tests/support/net.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>

namespace lanemath::test {
namespace {

constexpr int kOpset = 21;

// Calls `use` with a zero of the type.
template <class Use>
void with_type(lanemath_dtype dtype, Use use) {
  switch (dtype) {
    case LANEMATH_FLOAT32:
      return use(float{});
    case LANEMATH_FLOAT64:
      return use(double{});
    case LANEMATH_INT64:
      return use(int64_t{});
    case LANEMATH_INT32:
      return use(int32_t{});
    case LANEMATH_INT8:
      return use(int8_t{});
    default:
      return use(uint8_t{});
  }
}

}  // namespace

int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

int onnx_type(lanemath_dtype dtype) {
  static const std::map<lanemath_dtype, int> types{
      {LANEMATH_FLOAT32, 1}, {LANEMATH_UINT8, 2}, {LANEMATH_INT8, 3},    {LANEMATH_INT32, 6},
      {LANEMATH_INT64, 7},   {LANEMATH_BOOL, 9},  {LANEMATH_FLOAT64, 11}};
  return types.at(dtype);
}

std::string Array::bytes() const {
  std::string bytes;
  with_type(dtype,
            [&]<class T>(T) { bytes = onnx::raw(std::vector<T>(values.begin(), values.end())); });
  return bytes;
}

Array Array::from_bytes(const Shape& shape, lanemath_dtype dtype, const void* bytes) {
  Array array{shape, {}, dtype};
  with_type(dtype, [&]<class T>(T) {
    const auto* elements = static_cast<const T*>(bytes);
    array.values.assign(elements, elements + count_of(shape));
  });
  return array;
}

bool Array::operator==(const Array& other) const {
  const auto same = [](double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  };
  return shape == other.shape && dtype == other.dtype &&
         std::ranges::equal(values, other.values, same);
}

Array Net::floats(const Shape& shape, double limit) {
  Array array{shape, std::vector<double>(count_of(shape))};
  for (double& value : array.values) {
    value = (static_cast<double>(engine_() >> 8) * 0x1p-23 - 1) * limit;
  }
  return array;
}

Array Net::whole_numbers(const Shape& shape, int least, int most, lanemath_dtype dtype) {
  Array array{shape, std::vector<double>(count_of(shape)), dtype};
  for (double& value : array.values) {
    value = least + static_cast<int>(engine_() % (most - least + 1));
  }
  return array;
}

std::string Net::input(const Array& array) {
  std::string name = new_name();
  fields_ += onnx::input(name, array.shape, onnx_type(array.dtype));
  inputs_.push_back(array);
  return name;
}

std::string Net::constant(const Array& array) {
  std::string name = new_name();
  fields_ += onnx::initializer(onnx::tensor_head(name, array.shape, onnx_type(array.dtype)) +
                               onnx::bytes(9, array.bytes()));
  return name;
}

std::string Net::operand(const Array& array, bool is_constant) {
  return is_constant ? constant(array) : input(array);
}

std::string Net::weights(const Shape& shape, double limit) {
  return constant(floats(shape, limit));
}

std::string Net::scalar(double value, lanemath_dtype dtype) {
  return constant({{}, {value}, dtype});
}

std::string Net::list(const Shape& integers) {
  std::string name = new_name();
  fields_ += onnx::initializer(onnx::tensor(name, integers));
  return name;
}

std::string Net::op(const std::string& type, const onnx::Names& inputs, const std::string& fields) {
  return ops(1, type, inputs, fields).front();
}

onnx::Names Net::ops(int count, const std::string& type, const onnx::Names& inputs,
                     const std::string& fields) {
  onnx::Names outputs(count);
  std::ranges::generate(outputs, [&] { return new_name(); });
  fields_ += onnx::node(type, inputs, outputs, fields);
  return outputs;
}

std::string Net::graph(const onnx::Names& outputs) const {
  std::string fields = fields_;
  for (const std::string& name : outputs) {
    fields += onnx::output(name);
  }
  return fields;
}

std::string Net::model(const onnx::Names& outputs) const {
  return onnx::model(graph(outputs), kOpset);
}

}  // namespace lanemath::test
