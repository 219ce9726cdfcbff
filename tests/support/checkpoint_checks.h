// What the tests of every format ask of a set.
#pragma once

#include <lanemath/weights.h>

#include <string>
#include <vector>

#include "tests/support/checkpoint.h"
#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/values.h"

namespace lanemath::test {

inline Weights open_weights(const std::string& path) {
  lanemath_weights* weights = nullptr;
  must_succeed(lanemath_weights_open(path.c_str(), &weights));
  return Weights(weights);
}

inline lanemath_tensor_info info_of(const Weights& weights, const char* name) {
  lanemath_tensor_info info{};
  must_succeed(lanemath_weights_find(weights.get(), name, &info));
  return info;
}

inline std::vector<float> values_of(const Weights& weights, const char* name) {
  const GuardedArray values(std::vector(info_of(weights, name).count, kNan));
  must_succeed(lanemath_weights_read(weights.get(), name, values.data(), std::ssize(values)));
  return values.values();
}

// With a space after each.
inline std::string names_of(const Weights& weights) {
  std::string names;
  lanemath_tensor_info info{};
  for (int64_t i = 0; lanemath_weights_at(weights.get(), i, &info) == LANEMATH_OK; ++i) {
    names.append(info.name).append(" ");
  }
  return names;
}

inline std::string metadata_of(const Weights& weights) {
  const char* json = nullptr;
  must_succeed(lanemath_weights_metadata(weights.get(), &json));
  return json;
}

inline std::string format_of(const Weights& weights) {
  const char* format = nullptr;
  must_succeed(lanemath_weights_format(weights.get(), &format));
  return format;
}

inline void check_bad_file(const std::string& file, const std::string& cause,
                           lanemath_status status = LANEMATH_BAD_FILE) {
  const GuardedArray bytes(std::vector(file.begin(), file.end()));
  lanemath_weights* weights = nullptr;
  check_refusal(lanemath_weights_from_bytes(bytes.data(), std::ssize(bytes), &weights), cause,
                status);
  CHECK(weights == nullptr);
}

inline void check_bad_path(const std::string& path, const std::string& cause,
                           lanemath_status status = LANEMATH_BAD_FILE) {
  lanemath_weights* weights = nullptr;
  check_refusal(lanemath_weights_open(path.c_str(), &weights), cause, status);
  CHECK(weights == nullptr);
}

}  // namespace lanemath::test
