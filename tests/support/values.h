// Seeded inputs, and the comparison of results with a double-precision reference.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include "tests/support/catch.h"

namespace lanemath::test {

inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  // Both ends included.
  int integer(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }
  bool flag() { return integer(0, 1) == 1; }

  template <class T = float>
  std::vector<T> values(std::size_t n, double least = -1, double most = 1) {
    std::uniform_real_distribution uniform(least, most);
    std::vector<T> result(n);
    for (T& value : result) {
      value = static_cast<T>(uniform(engine_));
    }
    return result;
  }

  // In any order, repeats included.
  std::vector<int> indices(std::size_t n, int size) {
    std::vector<int> result(n);
    for (int& index : result) {
      index = integer(0, size - 1);
    }
    return result;
  }

  // Small whole numbers. Their products and sums are exact, in whatever order they are taken.
  template <class T = float>
  std::vector<T> whole_numbers(std::size_t n) {
    std::vector<T> result(n);
    for (T& value : result) {
      value = static_cast<T>(static_cast<int>(engine_() % 15) - 7);
    }
    return result;
  }

 private:
  std::mt19937_64 engine_;
};

// Every length up to five of the widest vectors, then both sides of the unrolled loops' limits.
inline std::vector<int> every_length() {
  std::vector<int> lengths{127, 128, 129, 191, 255, 256, 257, 300, 511, 513, 1031};
  for (int n = 0; n <= 80; ++n) {
    lengths.push_back(n);
  }
  return lengths;
}

struct Tolerance {
  double absolute;
  double relative;
};

// NaN and infinities must match exactly.
inline bool is_close(double got, double want, Tolerance tolerance) {
  if (!std::isfinite(want)) {
    return got == want || (std::isnan(got) && std::isnan(want));
  }
  return std::abs(got - want) <= tolerance.absolute + tolerance.relative * std::abs(want);
}

// Fails the test at the first element that is off. `got` is a vector or a GuardedArray.
template <class Got, class Want>
void require_close(const Got& got, const std::vector<Want>& want, Tolerance tolerance) {
  REQUIRE(got.size() == want.size());
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (!is_close(got[i], want[i], tolerance)) {
      FAIL("element " << i << " is " << got[i] << ", off by " << got[i] - want[i] << " from "
                      << want[i]);
    }
  }
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

}  // namespace lanemath::test
