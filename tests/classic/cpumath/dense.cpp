#include <lanemath/cpumath.h>

#include <numeric>

#include "tests/support/guarded_array.h"
#include "tests/support/huge_zeros.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

using Floats = std::vector<float>;

struct MatrixShape {
  int rows;
  int cols;
};

// Every width up to six of the widest vectors, then shapes that are cut into bands and blocks.
std::vector<MatrixShape> shapes() {
  std::vector<MatrixShape> all{{0, 8},     {8, 0},     {92, 100}, {44, 300},
                               {1028, 12}, {1032, 84}, {12, 4100}};
  for (int cols = 4; cols <= 96; cols += 4) {
    all.push_back({4, cols});
    all.push_back({cols % 8 == 0 ? 20 : 40, cols});
  }
  return all;
}

constexpr Placement kPlacements[] = {kAtEnd, kAtStart, {false, 1}, {false, 12}};

// initial + mat * x, or the same with mat's transpose.
std::vector<double> product(const Floats& mat, MatrixShape shape, bool transposed, const Floats& x,
                            const Floats& initial) {
  std::vector<double> y(initial.begin(), initial.end());
  for (int r = 0; r < shape.rows; ++r) {
    for (int c = 0; c < shape.cols; ++c) {
      y[transposed ? c : r] += static_cast<double>(mat[r * shape.cols + c]) * x[transposed ? r : c];
    }
  }
  return y;
}

// keep * mat + 2 * x * transpose(y)
std::vector<double> outer(const Floats& mat, double keep, const Floats& x, const Floats& y) {
  std::vector<double> result(mat.size());
  for (std::size_t k = 0; k < mat.size(); ++k) {
    result[k] = keep * mat[k] + 2.0 * x[k / y.size()] * y[k % y.size()];
  }
  return result;
}

// Checks call(add, mat, dst), adding and overwriting, against the product with x.
template <class Call>
void check_product(Random& random, MatrixShape shape, bool transposed, const Floats& x, Call call) {
  const auto mat = random.whole_numbers(shape.rows * shape.cols);
  const auto initial = random.whole_numbers(transposed ? shape.cols : shape.rows);
  const auto added = product(mat, shape, transposed, x, initial);
  const auto fresh = product(mat, shape, transposed, x, Floats(initial.size()));
  for (const Placement placement : kPlacements) {
    const GuardedArray matrix(mat, placement);
    for (const bool add : {false, true}) {
      CAPTURE(shape.rows, shape.cols, transposed, placement.offset, add);
      const GuardedArray dst(add ? initial : Floats(initial.size(), kNan), placement);
      call(add, matrix.data(), dst.data());
      require_close(dst, add ? added : fresh, {0, 0});
    }
  }
}

// A partial sparse vector. Its other values are NaN, and its other positions are out of range.
struct Partial {
  static constexpr int kOrigin = 10;
  static constexpr int kFirst = 1;

  Partial(Random& random, int n) : vals(n, kNan), dense(n) {
    for (int p = 0; p < n; ++p) {
      if (random.integer(0, 2) != 0) {
        pos.push_back(kOrigin + p);
        vals[p] = dense[p] = static_cast<float>(random.integer(-7, 7));
      }
    }
    end = static_cast<int>(pos.size());
    pos.push_back(1 << 30);
  }

  std::vector<int> pos{-(1 << 30)};
  int end;
  Floats vals;
  Floats dense;
};

}  // namespace

TEST_CASE("matrix-vector products are right, with counts that round up to 4", "[dense]") {
  Random random(1);
  for (const MatrixShape shape : shapes()) {
    const int rows = shape.rows - random.integer(0, 3);
    const bool twin = shape.cols % 8 == 0;
    const GuardedArray across(random.whole_numbers(shape.cols));
    check_product(random, shape, false, across.values(), [&](bool add, auto mat, auto dst) {
      (twin ? MatMulX : MatMulA)(add, mat, across.data(), dst, rows, shape.cols);
    });
    const GuardedArray down(random.whole_numbers(shape.rows));
    check_product(random, shape, true, down.values(), [&](bool add, auto mat, auto dst) {
      (twin ? MatMulTranX : MatMulTranA)(add, mat, down.data(), dst, shape.cols, rows);
    });
  }
}

TEST_CASE("products with a partial sparse vector use only its slots", "[dense]") {
  Random random(2);
  auto all = shapes();
  all.push_back({1800, 8});  // more slots than one band takes
  for (const MatrixShape shape : all) {
    const bool twin = shape.rows % 8 == 0 && shape.cols % 8 == 0;
    const int rows = shape.rows - random.integer(0, twin ? 7 : 3);
    const Partial v(random, shape.cols);
    check_product(random, shape, false, v.dense, [&](bool add, auto mat, auto dst) {
      (twin ? MatMulPX : MatMulPA)(add, mat, v.pos.data(), v.vals.data(), Partial::kOrigin,
                                   Partial::kFirst, v.end, dst, rows, shape.cols);
    });
    const Partial u(random, shape.rows);
    check_product(random, shape, true, u.dense, [&](bool add, auto mat, auto dst) {
      (twin ? MatMulTranPX : MatMulTranPA)(add, mat, u.pos.data(), u.vals.data(), Partial::kOrigin,
                                           Partial::kFirst, u.end, dst, shape.cols);
    });

    CAPTURE(shape.rows, shape.cols);
    const GuardedArray x(random.whole_numbers(shape.rows));
    const GuardedArray mat(random.whole_numbers(shape.rows * shape.cols));
    const auto want = outer(mat.values(), 1, x.values(), v.dense);
    (twin ? AddXYTranPX : AddXYTranPA)(2, x.data(), v.pos.data(), v.vals.data(), Partial::kOrigin,
                                       Partial::kFirst, v.end, mat.data(), rows, shape.cols);
    require_close(mat, want, {0, 0});
  }
}

TEST_CASE("products of a matrix too large for any L2 cache are right", "[dense]") {
  Random random(5);
  constexpr MatrixShape kShape{604, 900};
  const auto mat = random.whole_numbers(kShape.rows * kShape.cols);
  const auto x = random.whole_numbers(kShape.cols);
  Floats down(kShape.rows);
  Floats across(kShape.cols);
  const auto want_down = product(mat, kShape, false, x, down);
  const auto want_across = product(mat, kShape, true, x, across);
  const GuardedArray matrix(mat);
  MatMul(matrix.data(), x.data(), down.data(), kShape.rows, kShape.cols);
  MatMulTran(matrix.data(), x.data(), across.data(), kShape.cols, kShape.rows);
  require_close(down, want_down, {0, 0});
  require_close(across, want_across, {0, 0});
}

TEST_CASE("the current generation's products overwrite their output", "[dense]") {
  const GuardedArray mat(Floats(8 * 8, 1));
  const GuardedArray src(Floats(8, 2));
  const GuardedArray dst(Floats(8, kNan));
  const int pos[] = {3, 4};
  MatMulP(mat.data(), pos, src.data(), 0, 0, 2, dst.data(), 5, 8);
  CHECK(dst.values() == Floats(8, 4));
  MatMul(mat.data(), src.data(), dst.data(), 5, 8);
  CHECK(dst.values() == Floats(8, 16));
  MatMulTran(mat.data(), src.data(), dst.data(), 8, 3);
  CHECK(dst.values() == Floats(8, 8));
}

TEST_CASE("a product of no terms is zeros, and reads nothing", "[dense]") {
  for (const int n : {8, 200}) {
    const GuardedArray dense(Floats(n, kNan));
    const GuardedArray sparse(Floats(n, kNan));
    MatMulTranA(false, nullptr, nullptr, dense.data(), n, 0);
    MatMulTranPA(false, nullptr, nullptr, nullptr, 0, 2, 2, sparse.data(), n);
    CHECK(dense.values() == Floats(n, 0));
    CHECK(sparse.values() == Floats(n, 0));
  }
}

TEST_CASE("outer products are right at every address, for any number of rows", "[dense]") {
  Random random(3);
  for (int cols = 0; cols <= 148; cols += 4) {
    for (const int rows : {0, 1, 6}) {
      const float decay = random.flag() ? 0 : 0.25F;
      const GuardedArray x(random.whole_numbers(rows));
      const GuardedArray y(random.whole_numbers(cols), rows == 1 ? kAtStart : kAtEnd);
      const auto initial = random.whole_numbers(rows * cols);
      const auto want = outer(initial, 1 - decay, x.values(), y.values());
      for (const Placement placement : every_placement()) {
        CAPTURE(rows, cols, placement.offset);
        const GuardedArray mat(initial, placement);
        (cols % 8 == 0 ? AddXYTranX : AddXYTranA)(2, x.data(), y.data(), mat.data(), rows, cols,
                                                  decay);
        require_close(mat, want, {0, 0});
      }
    }
  }
}

TEST_CASE("an infinity in a matrix reaches its own row and column, and no other", "[dense]") {
  for (const MatrixShape shape : {MatrixShape{16, 4}, {16, 8}, {12, 20}, {12, 84}}) {
    const Floats ones(std::max(shape.rows, shape.cols), 1);
    for (int c = 0; c < shape.cols; ++c) {
      CAPTURE(shape.cols, c);
      Floats mat(shape.rows * shape.cols, 1);
      mat[c % shape.rows * shape.cols + c] = kInfinity;
      Floats down(shape.rows);
      Floats across(shape.cols);
      const auto want_down = product(mat, shape, false, ones, down);
      const auto want_across = product(mat, shape, true, ones, across);
      MatMul(mat.data(), ones.data(), down.data(), shape.rows, shape.cols);
      MatMulTran(mat.data(), ones.data(), across.data(), shape.cols, shape.rows);
      require_close(down, want_down, {0, 0});
      require_close(across, want_across, {0, 0});
    }
  }
}

TEST_CASE("the bits of a matrix operation do not depend on the matrix's address", "[dense]") {
  Random random(4);
  for (const MatrixShape shape : {MatrixShape{16, 8}, {12, 20}, {44, 300}}) {
    const auto values = random.values(shape.rows * shape.cols);
    const auto x = random.values(300);
    const auto results_at = [&](Placement placement) {
      const GuardedArray mat(values, placement);
      const GuardedArray dst(Floats(shape.rows + shape.cols), placement);
      AddXYTranA(0.3F, x.data(), x.data(), mat.data(), shape.rows, shape.cols, 0.1F);
      MatMul(mat.data(), x.data(), dst.data(), shape.rows, shape.cols);
      MatMulTran(mat.data(), x.data(), dst.data() + shape.rows, shape.cols, shape.rows);
      return dst.values();
    };
    const auto first = results_at(kAtStart);
    for (const Placement placement : every_placement()) {
      CHECK(same_bits(results_at(placement), first));
    }
  }
}

TEST_CASE("matrix-vector sums of a million terms are within 2e-5", "[dense][long]") {
  constexpr int kCount = 1'000'000;
  const Floats mat(4 * kCount, 0.1F);
  const Floats ones(kCount, 1);
  std::vector<int> pos(kCount);
  std::iota(pos.begin(), pos.end(), 0);
  Floats sums(16);
  MatMul(mat.data(), ones.data(), &sums[0], 4, kCount);
  MatMulTran(mat.data(), ones.data(), &sums[4], 4, kCount);
  MatMulP(mat.data(), pos.data(), ones.data(), 0, 0, kCount, &sums[8], 4, kCount);
  MatMulTranPA(false, mat.data(), pos.data(), ones.data(), 0, 0, kCount, &sums[12], 4);
  require_close(sums, std::vector(16, 1e5), {0, 2e-5});
}

TEST_CASE("partial sparse products reach elements past 2^31", "[dense][huge]") {
  constexpr int kLong = 1 << 30;
  const auto mat = huge_zeros(std::size_t{4} * kLong);
  const auto vals = huge_zeros(kLong);
  const int pos[] = {kLong - 1};
  const float x[] = {1, 2, 3, 4};
  vals[kLong - 1] = 2;
  Floats dst(4);

  AddXYTranPA(1, x, pos, vals.get(), 0, 0, 1, mat.get(), 4, kLong);
  MatMulP(mat.get(), pos, vals.get(), 0, 0, 1, dst.data(), 4, kLong);
  CHECK(dst == Floats{4, 8, 12, 16});
  MatMulTranPA(false, mat.get(), pos, vals.get(), 0, 0, 1, dst.data(), 4);
  CHECK(dst == Floats{0, 0, 0, 16});
}
