#pragma once

#include <lanemath/core.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "tests/support/values.h"

namespace lanemath::test {

inline constexpr lanemath_precision kPrecisions[] = {
    LANEMATH_PRECISION_F32, LANEMATH_PRECISION_BF16, LANEMATH_PRECISION_INT8};

// Rows that every precision holds exactly: whole numbers up to 127, times a power of two for each
// row. A third of the rows are all 127 and a third all -127, which saturate any 16-bit sum.
inline std::vector<float> extreme_rows(std::size_t rows, std::size_t width, int least_power,
                                       int most_power, Random& random) {
  std::vector<float> values;
  for (std::size_t row = 0; row < rows; ++row) {
    const int power = random.integer(least_power, most_power);
    for (std::size_t i = 0; i < width; ++i) {
      const int extreme = row % 3 == 0 ? 127 : -127;
      const int whole = row % 3 == 2 && i != row % width ? random.integer(-127, 127) : extreme;
      values.push_back(std::ldexp(static_cast<float>(whole), power));
    }
  }
  return values;
}

}  // namespace lanemath::test
