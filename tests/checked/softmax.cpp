#include <lanemath/tensor.h>

#include "tests/support/softmax_reference.h"
#include "tests/support/strided_tensor.h"
#include "tests/support/threads.h"
#include "tests/support/ulps.h"

using namespace lanemath::test;

namespace {

constexpr int32_t kAll = LANEMATH_ALL_AXES;

template <class T>
constexpr lanemath_dtype kType = std::is_same_v<T, float> ? LANEMATH_FLOAT32 : LANEMATH_FLOAT64;

struct Problem {
  Shape shape;
  int32_t axis;
  Shape x_strides = dense_strides(shape);
  Shape out_strides = dense_strides(shape);
  bool logarithm = false;
  bool in_place = false;
};

// A small problem for each way that the driver can take.
std::vector<Problem> every_route() {
  return {
      {{3, 50}, 1},                               // rows
      {{21, 5}, 1},                               // short rows
      {{6, 21}, 0},                               // columns
      {{9, 11}, 1, {1, 9}},                       // a copy
      {{5, 7}, 1, {1, 5}, {14, 2}},               // tiles
      {{2, 2500}, kAll, {-2500, -1}, {5000, 2}},  // pieces
  };
}

template <class T>
std::vector<T> solve(const Problem& problem, const std::vector<T>& values,
                     Placement placement = kAtEnd) {
  const StridedTensor x(problem.shape, problem.x_strides, values, placement);
  const StridedTensor apart(problem.shape, problem.out_strides, std::vector<T>(values.size(), 5),
                            placement);
  const auto& out = problem.in_place ? x : apart;
  const lanemath_tensor x_view = x.view(kType<T>);
  const lanemath_tensor out_view = out.view(kType<T>);
  const auto function = problem.logarithm ? lanemath_log_softmax : lanemath_softmax;
  REQUIRE(function(&x_view, problem.axis, &out_view) == LANEMATH_OK);
  REQUIRE(out.gaps_are_untouched());
  return out.values();
}

// The logarithm's error counts in ulps of its result or of 1, whichever is larger.
template <class T>
double error_of(T got, long double want, bool logarithm) {
  return logarithm && want > -1
             ? static_cast<double>(std::abs(got - want) / std::numeric_limits<T>::epsilon())
             : ulps_off(got, want);
}

template <class T>
void require_right(const Problem& problem, const std::vector<T>& values) {
  CAPTURE(sizeof(T), problem.shape, problem.axis, problem.x_strides, problem.out_strides,
          problem.logarithm, problem.in_place);
  const auto got = solve(problem, values);
  const std::size_t axis = problem.axis + (problem.axis < 0 ? problem.shape.size() : 0);
  const std::size_t n = problem.axis == kAll ? values.size() : problem.shape[axis];
  const std::size_t step = problem.axis == kAll ? 1 : dense_strides(problem.shape)[axis];
  for (std::size_t g = 0; n != 0 && g < values.size() / n; ++g) {
    const std::size_t first = g / step * step * n + g % step;
    std::vector<T> group(n);
    for (std::size_t i = 0; i < n; ++i) {
      group[i] = values[first + i * step];
    }
    const auto want = exact_softmax(group, problem.logarithm);
    for (std::size_t i = 0; i < n; ++i) {
      const T result = got[first + i * step];
      if (!(error_of(result, want[i], problem.logarithm) <= 6)) {
        FAIL("element " << i << " of group " << g << " is " << result << ", not " << want[i]);
      }
    }
  }
}

// In both types and both forms.
void require_all_right(Problem problem, const std::vector<double>& values) {
  for (const bool logarithm : {false, true}) {
    problem.logarithm = logarithm;
    require_right(problem, values);
    require_right(problem, std::vector<float>(values.begin(), values.end()));
  }
}

Problem random_problem(Random& random) {
  Shape shape(random.integer(0, 4));
  for (int64_t& extent : shape) {
    extent = random.integer(0, 30) == 0 ? 0 : random.integer(1, shape.size() <= 2 ? 40 : 6);
  }
  const auto rank = static_cast<int>(shape.size());
  const int axis = random.integer(-rank, rank);
  Problem problem{shape,
                  axis == rank ? kAll : axis,
                  random_strides(shape, random),
                  random_strides(shape, random),
                  random.flag(),
                  random.flag()};
  if (!problem.in_place && rank > 0 && random.integer(0, 5) == 0) {
    problem.x_strides[random.integer(0, rank - 1)] = 0;
  }
  return problem;
}

// Read back through the input's strides, since one of 0 repeats values.
template <class T>
std::vector<T> random_input(const Problem& problem, Random& random) {
  const auto values = random.values<T>(size_of(problem.shape), -30, 30);
  return StridedTensor(problem.shape, problem.x_strides, values).values();
}

}  // namespace

TEST_CASE("softmax serves rows and columns of every length", "[softmax]") {
  Random random(1);
  for (int64_t n = 1; n <= 35; ++n) {
    require_all_right({{n + 2, n}, 1}, random.values<double>((n + 2) * n, -20, 20));
    require_all_right({{n % 10 + 1, n}, 0}, random.values<double>((n % 10 + 1) * n, -20, 20));
  }
  for (const Problem& problem : {Problem{{133, 3}, 1}, {{2, 1031}, 1}, {{3, 1100}, 0}}) {
    require_all_right(problem, random.values<double>(size_of(problem.shape), -20, 20));
  }
}

TEST_CASE("softmax agrees with the reference on random views", "[softmax]") {
  Random random(2);
  for (int round = 0; round < 250; ++round) {
    const Problem problem = random_problem(random);
    require_right(problem, random_input<float>(problem, random));
    require_right(problem, random_input<double>(problem, random));
  }
}

TEST_CASE("softmax serves the highest rank", "[softmax]") {
  Random random(3);
  Shape shape(LANEMATH_MAX_RANK, 1);
  shape[0] = shape[20] = shape[63] = 3;
  for (const int32_t axis : {0, 20, 40, -1, kAll}) {
    require_all_right({shape, axis, random_strides(shape, random)}, random.values<double>(27));
  }
}

TEST_CASE("softmax neither overflows nor underflows", "[softmax]") {
  Random random(4);
  for (const Problem& problem : every_route()) {
    for (const double centre : {89.0, -104.0, 710.0, -746.0, 2040.0, -1e6, 1e30}) {
      require_all_right(problem,
                        random.values<double>(size_of(problem.shape), centre - 20, centre + 20));
    }
  }
}

TEST_CASE("infinities and NaN affect their own group alone", "[softmax]") {
  Random random(5);
  for (const Problem& problem : every_route()) {
    const std::size_t size = size_of(problem.shape);
    for (const double special : {-kInfinity, kInfinity, kNan}) {
      for (const std::size_t place : {std::size_t{0}, size / 2, size - 1}) {
        auto values = random.values<double>(size);
        values[place] = special;
        require_all_right(problem, values);
      }
    }
    std::vector<double> masked(size, -kInfinity);
    require_all_right(problem, masked);
    masked.back() = 3;
    require_all_right(problem, masked);
  }
}

TEST_CASE("softmax loses no small terms beside a large one", "[softmax]") {
  // Each is just under half the last digit of the first, so a plain sum would drop them all. The
  // result is just under a power of two, where an ulp is least.
  for (const int64_t n : {16, 32, 33, 128, 129, 1100}) {
    for (const double gap : {16.7, 36.8}) {  // for float and for double
      std::vector<double> values(n * 4, -gap);
      std::fill_n(values.begin(), 4, 0);
      require_all_right({{n, 4}, 0}, values);
      values.resize(n);
      std::fill_n(values.begin() + 1, 3, -gap);
      require_all_right({{n}, 0}, values);
    }
  }
}

TEST_CASE("long sums of equal terms do not drift", "[softmax][long]") {
  for (const Problem& problem : {Problem{{1 << 20}, 0}, {{1 << 15, 4}, 0}}) {
    std::vector<float> values(size_of(problem.shape), 0.1F);
    const auto got = solve(problem, values);
    CHECK(ulps_off(got.front(), 1.0 / static_cast<double>(problem.shape[0])) <= 4);
    CHECK(std::ranges::count(got, got.front()) == std::ssize(got));
  }
}

TEST_CASE("softmax gives the same bits at any thread count and address", "[softmax][long]") {
  const std::vector<Problem> problems{
      {{301, 700}, 1},
      {{21001, 10}, 1},
      {{3, 100, 701}, 1},
      {{301, 700}, 1, {1, 301}},
      {{3, 70001}, 1},
      {{301, 700}, kAll, {-700, 1}, {701, 1}},
      {{301, 700}, 1, {1, 301}, {1400, 2}},
  };
  Random random(6);
  for (const Problem& problem : problems) {
    const auto values = random.values(size_of(problem.shape), -9, 9);
    const ScopedThreads one(1);
    require_right(problem, values);
    const auto serial = solve(problem, values);
    for (const int count : {2, 3, 7}) {
      CAPTURE(problem.shape, problem.axis, count);
      const ScopedThreads several(count);
      CHECK(same_bits(solve(problem, values, {false, static_cast<std::size_t>(count)}), serial));
    }
  }
}
