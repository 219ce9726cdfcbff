#include <lanemath/blas.h>

#include <array>

#include "tests/support/guarded_array.h"
#include "tests/support/huge_zeros.h"
#include "tests/support/outcome.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

template <class T>
constexpr auto pick(auto for_float, auto for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

// Random elements laid out by BLAS's rules, with NaN between them.
template <class T>
class Strided {
 public:
  Strided(Random& random, int n, int inc, Placement placement = kAtEnd)
      : n_(n),
        inc_(inc),
        array_(std::vector<T>(n == 0 ? 0 : (n - 1) * std::abs(inc) + 1, kNan), placement) {
    const auto values = random.whole_numbers<T>(n);
    for (int i = 0; i < n; ++i) {
      (*this)[i] = values[i];
    }
  }

  T& operator[](int i) const { return array_[offset(i)]; }
  [[nodiscard]] T* data() const { return array_.data(); }

  // call() must set element i to element(i), and leave the gaps alone.
  void require_update(auto element, auto call) const {
    auto want = array_.values();
    for (int i = 0; i < n_; ++i) {
      want[offset(i)] = element(i);
    }
    must_succeed(call());
    require_close(array_, want, {0, 0});
  }

 private:
  [[nodiscard]] int offset(int i) const { return inc_ < 0 ? (n_ - 1 - i) * -inc_ : i * inc_; }

  int n_;
  int inc_;
  GuardedArray<T> array_;
};

struct Strides {
  int x;
  int y;
};

constexpr Strides kStrides[] = {{1, 1}, {2, 1}, {1, -3}, {-1, -1}, {0, 2}};

template <class T>
void check_vector_steps(Random& random, int n, Strides inc, Placement placement) {
  CAPTURE(sizeof(T), n, inc.x, inc.y, placement.offset);
  const Strided<T> x(random, n, inc.x, placement);
  const Strided<T> y(random, n, inc.y, placement);

  double want = 0;
  for (int i = 0; i < n; ++i) {
    want += x[i] * y[i];
  }
  T sum = kNan;
  must_succeed(pick<T>(lanemath_sdot, lanemath_ddot)(n, x.data(), inc.x, y.data(), inc.y, &sum));
  double wide = kNan;
  must_succeed(pick<T>(lanemath_dsdot, lanemath_ddot)(n, x.data(), inc.x, y.data(), inc.y, &wide));
  require_close(std::vector<double>{sum, wide}, std::vector{want, want}, {0, 0});

  const auto axpy = pick<T>(lanemath_saxpy, lanemath_daxpy);
  const auto scal = pick<T>(lanemath_sscal, lanemath_dscal);
  const auto copy = pick<T>(lanemath_scopy, lanemath_dcopy);
  y.require_update([&](int i) { return y[i] + 3 * x[i]; },
                   [&] { return axpy(n, 3, x.data(), inc.x, y.data(), inc.y); });
  y.require_update([&](int i) { return 4 * y[i]; },
                   [&] { return axpy(n, 3, y.data(), inc.y, y.data(), inc.y); });
  y.require_update([&](int i) { return -2 * y[i]; }, [&] { return scal(n, -2, y.data(), inc.y); });
  y.require_update([&](int i) { return x[i]; },
                   [&] { return copy(n, x.data(), inc.x, y.data(), inc.y); });
}

template <class T>
void check_gemv(Random& random, bool transpose, int m, int n, Strides inc) {
  const int lda = n + random.integer(0, 1) * 3;
  const auto beta = static_cast<T>(random.integer(0, 2));
  CAPTURE(sizeof(T), transpose, m, n, lda, beta, inc.x, inc.y);
  auto values = random.whole_numbers<T>(m == 0 || n == 0 ? 0 : (m - 1) * lda + n);
  for (std::size_t k = n; k < values.size() && lda > n; k += lda) {
    std::fill_n(&values[k], lda - n, kNan);
  }
  const GuardedArray a(values, random.flag() ? kAtEnd : kAtStart);
  const int terms = transpose ? m : n;
  const Strided<T> x(random, terms, inc.x);
  const Strided<T> y(random, transpose ? n : m, inc.y);
  const auto element = [&](int i) {
    T sum = 0;
    for (int k = 0; k < terms; ++k) {
      sum += (transpose ? a[k * lda + i] : a[i * lda + k]) * x[k];
    }
    return 3 * sum + beta * (beta == 0 ? std::exchange(y[i], kNan) : y[i]);
  };
  y.require_update(element, [&] {
    return pick<T>(lanemath_sgemv, lanemath_dgemv)(transpose, m, n, 3, a.data(), lda, x.data(),
                                                   inc.x, beta, y.data(), inc.y);
  });
}

}  // namespace

TEST_CASE("copy, axpy, scal and dot follow BLAS's stride rules", "[blas]") {
  Random random(1);
  for (const int n : every_length()) {
    for (const Strides inc : kStrides) {
      const Placement placement{random.flag(), static_cast<std::size_t>(random.integer(0, 7))};
      check_vector_steps<float>(random, n, inc, placement);
      check_vector_steps<double>(random, n, inc, placement);
    }
  }
}

TEST_CASE("gemv is right for every shape and stride", "[blas]") {
  Random random(2);
  const auto check = [&](int m, int n, Strides inc) {
    for (const bool transpose : {false, true}) {
      check_gemv<float>(random, transpose, m, n, inc);
      check_gemv<double>(random, transpose, m, n, inc);
    }
  };
  for (int n = 0; n <= 82; ++n) {
    check(n % 19, n, {1, 1});
    check(23, n, {1, 1});
  }
  for (const Strides inc : kStrides) {
    for (const auto& [m, n] : {std::pair{0, 3}, {3, 0}, {7, 9}, {515, 19}, {19, 515}}) {
      check(m, n, inc);
    }
  }
  check(1027, 3, {1, 1});
  check(3, 4099, {1, 1});
  check_gemv<double>(random, true, 1025, 513, {1, 1});  // tall, and wider than a chunk
}

TEST_CASE("a zero alpha leaves the inputs unread, but scal still multiplies", "[blas]") {
  const std::array<float, 1> nan{kNan};
  float y = 2;
  must_succeed(lanemath_saxpy(1, 0, nan.data(), 1, &y, 1));
  must_succeed(lanemath_sgemv(0, 1, 1, 0, nan.data(), 1, nan.data(), 1, 3, &y, 1));
  CHECK(y == 6);
  y = kInfinity;
  must_succeed(lanemath_sscal(1, 0, &y, 1));
  CHECK(std::isnan(y));
}

TEST_CASE("dsdot keeps what a float would lose", "[blas]") {
  const std::array<float, 5> x{1e30F, 4097, 1, 4097, 1e30F};
  const std::array<float, 5> y{0, 4097, 0, 0, 1e30F};
  double sum = 0;
  must_succeed(lanemath_dsdot(4, x.data(), 1, y.data(), 1, &sum));
  CHECK(sum == 4097.0 * 4097.0);
  must_succeed(lanemath_dsdot(3, x.data(), 2, y.data(), 2, &sum));
  CHECK(sum == static_cast<double>(1e30F) * 1e30F);
}

TEST_CASE("strided sums of a million terms are within 2e-5", "[blas][long]") {
  constexpr int kCount = 1'000'000;
  const std::vector tenths(kCount, 0.1F);
  const float one = 1;
  std::vector<float> sums(3);
  must_succeed(lanemath_sdot(kCount, tenths.data(), 1, &one, 0, sums.data()));
  must_succeed(lanemath_sgemv(0, 1, kCount, 1, tenths.data(), kCount, &one, 0, 0, &sums[1], 1));
  must_succeed(lanemath_sgemv(1, kCount, 1, 1, tenths.data(), 1, &one, 0, 0, &sums[2], 1));
  require_close(sums, std::vector(3, 1e5), {0, 2e-5});
}

TEST_CASE("two columns of one matrix may be input and output", "[blas]") {
  std::vector<float> matrix{1, 10, 2, 20, 3, 30};
  must_succeed(lanemath_saxpy(3, 1, matrix.data(), 2, &matrix[1], -2));
  CHECK(matrix == std::vector<float>{1, 13, 2, 22, 3, 31});
}

TEST_CASE("BLAS steps refuse bad arguments, and write nothing", "[blas]") {
  std::vector<float> memory(32, 1);
  float* a = memory.data();
  float* x = a + 16;
  float* y = a + 24;
  check_refusal(lanemath_scopy(-1, x, 1, y, 1), "n is -1; expected at least 0");
  check_refusal(lanemath_scopy(2, nullptr, 1, y, 1), "x is null");
  check_refusal(lanemath_saxpy(2, 1, x, 1, nullptr, 1), "y is null");
  check_refusal(lanemath_saxpy(2, 1, x, 1, y, 0), "incy is 0");
  check_refusal(lanemath_sscal(2, 2, x, 0), "incx is 0");
  check_refusal(lanemath_sscal(INT64_MAX, 2, x, 1), "the size of x overflows");
  check_refusal(lanemath_sdot(2, x, 1, y, INT64_MIN, a), "the size of y overflows");
  check_refusal(lanemath_sdot(2, x, 1, y, 1, nullptr), "result is null");
  check_refusal(lanemath_dscal(1, 2, reinterpret_cast<double*>(x + 1), 1), "x is not aligned");

  check_refusal(lanemath_saxpy(4, 1, x, 1, x + 3, 1), "y overlaps x");
  check_refusal(lanemath_saxpy(4, 1, x, 2, x + 2, 2), "y overlaps x");
  check_refusal(lanemath_saxpy(4, 1, x, 1, x, -1), "y overlaps x");
  check_refusal(lanemath_saxpy(4, 1, x + 1, 0, x, 1), "y overlaps x");

  check_refusal(lanemath_sgemv(2, 4, 4, 1, a, 4, x, 1, 0, y, 1), "transpose is 2");
  check_refusal(lanemath_sgemv(0, -4, 4, 1, a, 4, x, 1, 0, y, 1), "m is -4");
  check_refusal(lanemath_sgemv(0, 4, 4, 1, a, 3, x, 1, 0, y, 1), "lda is 3; expected at least 4");
  check_refusal(lanemath_sgemv(0, 4, 4, 1, a, INT64_MAX, x, 1, 0, y, 1), "size of a overflows");
  check_refusal(lanemath_sgemv(0, 4, 4, 1, nullptr, 4, x, 1, 0, y, 1), "a is null");
  check_refusal(lanemath_sgemv(0, 4, 4, 1, a, 4, x, 1, 0, x, 1), "y overlaps x");
  check_refusal(lanemath_sgemv(1, 4, 4, 1, a, 4, y, 1, 0, a + 15, 1), "y overlaps a");
  CHECK(memory == std::vector<float>(32, 1));
}

TEST_CASE("BLAS steps reach elements more than 2^31 apart", "[blas][huge]") {
  constexpr int64_t kFar = (int64_t{1} << 31) + 5;
  const auto memory = huge_zeros(kFar + 2);
  float* a = memory.get();
  const std::array<float, 2> x{1, 2};
  must_succeed(lanemath_scopy(2, x.data(), 1, a, kFar));
  must_succeed(lanemath_saxpy(2, 3, a, kFar, a + 1, -kFar));
  std::vector<float> y(4);
  must_succeed(lanemath_sgemv(0, 2, 2, 1, a, kFar, x.data(), 1, 0, y.data(), 1));
  must_succeed(lanemath_sgemv(1, 2, 2, 1, a, kFar, x.data(), 1, 0, &y[2], 1));
  CHECK(y == std::vector<float>{13, 8, 5, 12});
}
