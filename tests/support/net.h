// Builds whole ONNX models together with their inputs. Nothing here calls the library.
#pragma once

#include <lanemath/core.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/support/onnx_file.h"

namespace lanemath::test {

using Shape = std::vector<int64_t>;

int64_t count_of(const Shape& shape);

// Its elements are doubles, whatever its type.
struct Array {
  Shape shape;
  std::vector<double> values;
  lanemath_dtype dtype = LANEMATH_FLOAT32;

  [[nodiscard]] std::string bytes() const;
  static Array from_bytes(const Shape& shape, lanemath_dtype dtype, const void* bytes);

  // The same bits, with any NaN as good as another.
  bool operator==(const Array& other) const;
};

int onnx_type(lanemath_dtype dtype);

// The order in which a call's arguments are computed differs between compilers, but not that of a
// list in braces. So nest calls only there.
class Net {
 public:
  // `prefix` keeps the names of a body apart from those outside it.
  explicit Net(std::string prefix = "v") : prefix_(std::move(prefix)) {}

  // The same on every platform: from -limit to limit, which is a power of two.
  Array floats(const Shape& shape, double limit = 1);
  Array whole_numbers(const Shape& shape, int least, int most,
                      lanemath_dtype dtype = LANEMATH_FLOAT32);

  // These return the names of new values.
  std::string input(const Array& array);
  std::string constant(const Array& array);
  std::string operand(const Array& array, bool is_constant);
  std::string weights(const Shape& shape, double limit = 0.25);
  std::string scalar(double value, lanemath_dtype dtype = LANEMATH_FLOAT32);
  std::string list(const Shape& integers);
  std::string op(const std::string& type, const onnx::Names& inputs,
                 const std::string& fields = "");
  onnx::Names ops(int count, const std::string& type, const onnx::Names& inputs,
                  const std::string& fields = "");

  [[nodiscard]] const std::vector<Array>& inputs() const { return inputs_; }
  [[nodiscard]] std::string graph(const onnx::Names& outputs) const;
  [[nodiscard]] std::string model(const onnx::Names& outputs) const;

 private:
  std::string new_name() { return prefix_ + std::to_string(names_++); }

  std::string prefix_;
  int names_ = 0;
  std::string fields_;
  std::vector<Array> inputs_;
  std::mt19937 engine_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
};

}  // namespace lanemath::test
