#include <lanemath/cpumath.h>

#include <array>

#include "tests/classic/cpumath/image_cases.h"

using namespace lanemath::test;

TEST_CASE("The CSR functions and their twins match the reference", "[csr]") {
  constexpr Tolerance kTolerance{1e-5, 1e-6};
  Random random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const bool add = random.flag();
    const bool twin = random.flag();
    const int rows = trial % 12;
    const int cols = random.integer(1, 30);  // so few that a row repeats columns
    const float decay = std::array{0.0F, 0.25F, 1.0F}[random.integer(0, 2)];
    CAPTURE(trial, add, twin, decay);
    std::vector<int> row_starts{0};
    for (int r = 0; r < rows; ++r) {
      row_starts.push_back(row_starts.back() + random.integer(0, trial / 3));
    }
    const Placement placement = random.flag() ? kAtEnd : Placement{false, trial % 16U};
    const GuardedArray starts(row_starts, placement);
    const GuardedArray idx(random.indices(row_starts.back(), cols), placement);
    const GuardedArray w(random.values(row_starts.back()), placement);
    const GuardedArray x(random.values(rows), placement);
    auto y_values = random.values(cols);
    if (trial % 4 == 0) {
      spoil(random, y_values);
    }
    const GuardedArray y(y_values, placement);
    const GuardedArray by_row(stale_values(random, rows, add), placement);
    const GuardedArray by_column(stale_values(random, cols, add), placement);

    auto want_by_row = starting_point(by_row.values(), add);
    auto want_by_column = starting_point(by_column.values(), add);
    std::vector<double> want_w;
    for (int r = 0; r < rows; ++r) {
      for (int e = starts[r]; e < starts[r + 1]; ++e) {
        want_by_row[r] += double{w[e]} * y[idx[e]];
        want_by_column[idx[e]] += double{w[e]} * x[r];
        want_w.push_back((1.0 - decay) * w[e] + 0.3 * x[r] * y[idx[e]]);
      }
    }
    (twin ? MatMulRX : MatMulRU)(add, starts.data(), idx.data(), w.data(), y.data(), by_row.data(),
                                 rows);
    require_close(by_row, want_by_row, kTolerance);
    (twin ? MatMulTranRX : MatMulTranRU)(add, starts.data(), idx.data(), w.data(), x.data(),
                                         by_column.data(), cols, rows);
    require_close(by_column, want_by_column, kTolerance);
    (twin ? AddXYTranRX : AddXYTranRU)(0.3F, x.data(), y.data(), starts.data(), idx.data(),
                                       w.data(), rows, decay);
    require_close(w, want_w, kTolerance);
  }
}

TEST_CASE("A CSR matrix of no rows only clears", "[csr]") {
  for (const int rows : {0, -1}) {
    float column = kNan;
    MatMulRU(false, nullptr, nullptr, nullptr, nullptr, nullptr, rows);
    AddXYTranRU(1, nullptr, nullptr, nullptr, nullptr, nullptr, rows, 0);
    MatMulTranRU(false, nullptr, nullptr, nullptr, nullptr, &column, 1, rows);
    CHECK(column == 0);
  }
}
