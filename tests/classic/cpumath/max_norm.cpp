#include <lanemath/cpumath.h>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

// Groups of `size` elements: element i of group g is at g * outer + i * inner.
struct Groups {
  int count;
  int size;
  int outer;
  int inner;
};

std::vector<double> limited(const std::vector<float>& values, Groups groups, double limit) {
  std::vector<double> result(values.begin(), values.end());
  for (int g = 0; g < groups.count; ++g) {
    const auto element = [&](int i) -> double& {
      return result[g * groups.outer + i * groups.inner];
    };
    double norm = 0;
    for (int i = 0; i < groups.size; ++i) {
      norm += element(i) * element(i);
    }
    norm = std::sqrt(norm);
    for (int i = 0; i < groups.size && norm > limit; ++i) {
      element(i) *= limit / norm;
    }
  }
  return result;
}

// Runs each function on the same rows * cols values.
void check_all(const std::vector<float>& values, int rows, int cols, float limit) {
  const auto check = [&](const char* name, Groups groups, auto call) {
    CAPTURE(name, rows, cols, limit);
    const GuardedArray w(values);
    call(w.data());
    require_close(w, limited(values, groups, limit), {0, 1e-7});
  };
  std::vector<int> starts;
  for (int r = 0; r <= rows; ++r) {
    starts.push_back(r * cols);
  }
  const Groups by_row{rows, cols, cols, 1};
  check("R", by_row, [&](float* w) { ScaleMaxNormRU(limit, starts.data(), w, rows); });
  check("C", {rows, cols - 1, cols, 1},
        [&](float* w) { ScaleMaxNormCU(limit, rows, cols - 1, w); });
  check("Tran", {cols, rows, 1, cols}, [&](float* w) { ScaleMaxNormTranU(limit, w, rows, cols); });
  if (cols % 4 == 0) {
    check("A or X", by_row,
          [&](float* w) { (cols % 8 == 0 ? ScaleMaxNormX : ScaleMaxNormA)(limit, w, rows, cols); });
  }
}

}  // namespace

TEST_CASE("max-norm shortens the long groups, and only those", "[max_norm]") {
  Random random(1);
  for (const int cols : every_length()) {
    for (const int rows : {0, 5}) {
      const auto values = random.values(rows * cols);
      check_all(values, rows, cols, std::sqrt(static_cast<float>(cols) / 3));  // a typical row's
      check_all(values, rows, cols, 1.25F);                                    // and column's
    }
  }
}

TEST_CASE("max-norm serves weights whose squares do not fit in a float", "[max_norm]") {
  const std::pair<float, float> cases[] = {{1e20F, 2}, {3e38F, 1e-10F}, {1e-25F, 1e-26F}};
  for (const auto& [weight, limit] : cases) {
    check_all(std::vector(3 * 20, weight), 3, 20, limit);
  }
}

TEST_CASE("max-norm follows its formula for NaN and infinity", "[max_norm]") {
  for (const float special : {kNan, kInfinity}) {
    auto values = Random(2).values(3 * 20);
    values[23] = special;
    check_all(values, 3, 20, 0.5F);
  }
}

TEST_CASE("max-norm takes CSR rows of different lengths", "[max_norm]") {
  const int starts[] = {0, 2, 2, 3, 4};
  const GuardedArray w(std::vector<float>{6, -8, 4, -7});
  ScaleMaxNormRU(5, starts, w.data(), 4);
  CHECK(w.values() == std::vector<float>{3, -4, 4, -5});
}
