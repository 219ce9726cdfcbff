#include <lanemath/tensor.h>

#include <array>
#include <vector>

#include "tests/support/dot_reference.h"
#include "tests/support/huge_zeros.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

namespace {

using Sizes = std::array<int64_t, 3>;  // rows, columns, depth

Layout matrix(int64_t rows, int64_t columns, bool column_major) {
  return {{rows, columns}, column_major ? Shape{1, rows} : Shape{columns, 1}};
}

// Bit i of `forms` makes the i-th of a, b and out column-major.
void check_matrices(lanemath_dtype dtype, Sizes sizes, int forms, Random& random) {
  const auto [m, n, k] = sizes;
  check_dot(dtype, matrix(m, k, (forms & 1) != 0), matrix(k, n, (forms & 2) != 0),
            matrix(m, n, (forms & 4) != 0), random);
}

std::vector<float> float_dot(const Layout& a, std::vector<float> a_values, const Layout& b,
                             std::vector<float> b_values) {
  const Shape shape = dot_shape(a.shape, b.shape);
  std::vector<float> result(size_of(shape));
  const auto view = [](std::vector<float>& values, const Shape& extents, const int64_t* strides) {
    return lanemath_tensor{values.data(), LANEMATH_FLOAT32, static_cast<int32_t>(extents.size()),
                           extents.data(), strides};
  };
  const lanemath_tensor x = view(a_values, a.shape, a.strides.data());
  const lanemath_tensor y = view(b_values, b.shape, b.strides.data());
  const lanemath_tensor out = view(result, shape, nullptr);
  REQUIRE(lanemath_dot(&x, &y, &out) == LANEMATH_OK);
  return result;
}

}  // namespace

TEST_CASE("dot serves every pair of ranks in every type", "[dot]") {
  Random random(1);
  for (const int64_t k : {0, 1, 19}) {
    for (const Shape& a : {Shape{}, Shape{k}, Shape{3, k}, Shape{2, 5, k}, Shape{2, 0, 3, k}}) {
      for (const Shape& b : {Shape{}, Shape{k}, Shape{k, 7}, Shape{3, k, 2}, Shape{2, 2, k, 1}}) {
        for (lanemath_dtype dtype = LANEMATH_INT8; dtype <= LANEMATH_FLOAT64; ++dtype) {
          check_dot(dtype, dense(a), dense(b), dense(dot_shape(a, b)), random);
        }
      }
    }
  }
}

TEST_CASE("dot covers every shape of tile, with any operand transposed", "[dot]") {
  Random random(2);
  for (const lanemath_dtype dtype : {LANEMATH_INT8, LANEMATH_INT16, LANEMATH_INT32, LANEMATH_INT64,
                                     LANEMATH_FLOAT32, LANEMATH_FLOAT64}) {
    for (const int64_t m : {1, 2, 3, 4, 5, 6, 7, 8, 17}) {
      for (const int64_t n : {1, 3, 8, 16, 21, 32, 47, 64, 131}) {
        check_matrices(dtype, {m, n, random.integer(1, 40)}, 0, random);
        check_matrices(dtype, {m, n, random.integer(1, 40)}, random.integer(1, 7), random);
      }
    }
  }
}

TEST_CASE("dot is exact on both sides of its limits for small products", "[dot]") {
  Random random(6);
  for (const Sizes sizes : {Sizes{33, 33, 128}, Sizes{18, 128, 64}, Sizes{17, 81, 65},
                            Sizes{9, 129, 20}, Sizes{9, 20, 129}, Sizes{1024, 2, 50}}) {
    for (const lanemath_dtype dtype : {LANEMATH_INT16, LANEMATH_FLOAT32, LANEMATH_FLOAT64}) {
      for (const int forms : {0, 1, 2, 3}) {
        check_matrices(dtype, sizes, forms, random);
      }
    }
  }
}

TEST_CASE("dot is exact across the edges of its blocks", "[dot][long]") {
  Random random(3);
  const ScopedThreads threads(GENERATE(1, 3));
  for (const Sizes sizes : {Sizes{53, 35, 530}, Sizes{3, 515, 130}, Sizes{300, 2, 290},
                            Sizes{1, 1, 20000}, Sizes{2, 1100, 3}, Sizes{270, 260, 2}}) {
    for (const lanemath_dtype dtype : {LANEMATH_UINT8, LANEMATH_FLOAT32, LANEMATH_FLOAT64}) {
      check_matrices(dtype, sizes, 0, random);
      check_matrices(dtype, sizes, random.integer(1, 7), random);
    }
  }
  check_matrices(LANEMATH_FLOAT64, {19, 600, 400}, 1, random);
  check_matrices(LANEMATH_FLOAT32, {3, 35, 70000}, 0, random);
  check_dot(LANEMATH_INT32, dense({270, 3}), dense({3, 260}), {{270, 260}, {-520, 2}}, random);
  check_dot(LANEMATH_FLOAT32, dense({4, 5, 60}), dense({40, 60, 20}), dense({4, 5, 40, 20}),
            random);
  check_dot(LANEMATH_FLOAT64, dense({}), dense({150001}), dense({150001}), random);
}

TEST_CASE("dot takes matrices whose elements lie a step apart", "[dot]") {
  Random random(7);
  for (const lanemath_dtype dtype :
       {LANEMATH_INT8, LANEMATH_INT32, LANEMATH_FLOAT32, LANEMATH_FLOAT64}) {
    for (const int64_t step : {2, 3, -1, -2}) {
      const Layout stepping{{37, 144}, {144 * std::abs(step), step}};
      const Layout turned{{144, 37}, {step, 144 * std::abs(step)}};
      for (const int64_t few : {1, 3, 9}) {
        check_dot(dtype, dense({few, 37}), stepping, dense({few, 144}), random);
        check_dot(dtype, stepping, dense({144, few}), dense({37, few}), random);
        check_dot(dtype, dense({few, 144}), turned, dense({few, 37}), random);
      }
      check_dot(dtype, {{531}, {step}}, dense({531}), dense({}), random);
      check_dot(dtype, {{531}, {2}}, {{531}, {step}}, dense({}), random);
      check_dot(dtype, dense({}), stepping, dense({37, 144}), random);
    }
  }
}

TEST_CASE("dot scales a tensor into another order of axes", "[dot]") {
  Random random(8);
  const ScopedThreads threads(GENERATE(1, 3));
  for (const lanemath_dtype dtype : {LANEMATH_INT8, LANEMATH_FLOAT32, LANEMATH_FLOAT64}) {
    check_dot(dtype, dense({}), matrix(131, 70, true), dense({131, 70}), random);
    check_dot(dtype, {{9, 3, 65}, {1, 9, 27}}, dense({}), {{9, 3, 65}, {390, -130, 2}}, random);
  }
}

TEST_CASE("dot agrees with the reference on random views", "[dot]") {
  Random random(4);
  for (int round = 0; round < 600; ++round) {
    const auto random_shape = [&] {
      Shape shape(random.integer(0, 4));
      for (int64_t& extent : shape) {
        extent = random.integer(random.integer(0, 15) == 0 ? 0 : 1, shape.size() > 2 ? 3 : 35);
      }
      return shape;
    };
    const auto input = [&](const Shape& shape) {
      Layout layout{shape, random_strides(shape, random)};
      for (int64_t& stride : layout.strides) {
        stride = random.integer(0, 11) == 0 ? random.integer(0, 1) : stride;
      }
      return layout;
    };
    Shape a = random_shape();
    Shape b = random_shape();
    if (!a.empty() && !b.empty()) {
      a.back() = b.end()[b.size() == 1 ? -1 : -2] = random.integer(0, 24);
    }
    const Shape out = dot_shape(a, b);
    check_dot(random.integer(LANEMATH_INT8, LANEMATH_FLOAT64), input(a), input(b),
              {out, random_strides(out, random)}, random);
  }
}

TEST_CASE("dot keeps long sums accurate", "[dot][long]") {
  constexpr int64_t kMillion = 1000000;
  const std::vector<float> tenths(kMillion + 16, 0.1F);
  const std::vector<float> ones(kMillion + 16, 1);
  const Tolerance tolerance{0, 1e-5};
  require_close(float_dot(dense({kMillion}), tenths, dense({kMillion}), ones),
                std::vector<double>{1e5}, tolerance);
  // The rows overlap, so that these take little memory.
  require_close(float_dot({{2, kMillion}, {1, 1}}, tenths, {{kMillion, 16}, {0, 1}}, ones),
                std::vector<double>(32, 1e5), tolerance);
  require_close(float_dot({{20 * kMillion}, {0}}, {1}, {{20 * kMillion}, {0}}, {1}),
                std::vector<double>{2e7}, {0, 0});
}

TEST_CASE("dot gives the same bits at any thread count", "[dot][long]") {
  Random random(5);
  for (const Sizes sizes : {Sizes{131, 149, 301}, Sizes{2, 1001, 600}, Sizes{1001, 3, 600},
                            Sizes{1, 2100, 300}, Sizes{1003, 1, 600}}) {
    const auto [m, n, k] = sizes;
    const auto a = random.values(m * k);
    const auto b = random.values(k * n);
    const auto with_threads = [&](int count) {
      const ScopedThreads threads(count);
      return float_dot(dense({sizes[0], sizes[2]}), a, dense({sizes[2], sizes[1]}), b);
    };
    const auto serial = with_threads(1);
    require_close(serial, reference_dot({m, k}, a, {k, n}, b), {1e-4, 0});
    for (const int count : {2, 3, 7}) {
      CHECK(same_bits(with_threads(count), serial));
    }
  }
}

TEST_CASE("dot spreads NaN and infinity only where they belong", "[dot]") {
  for (const int64_t n : {1, 5, 37}) {
    std::vector<float> a(3 * 21, 1);
    std::vector<float> b(21 * n, 1);
    a[20] = kNan;
    a[21] = kInfinity;
    b[0] = 0;
    require_close(float_dot(dense({3, 21}), a, dense({21, n}), b),
                  reference_dot({3, 21}, a, {21, n}, b), {0, 0});
  }
}

TEST_CASE("dot scales a tensor in place, even by one of its own elements", "[dot]") {
  std::vector<int16_t> values{-3, 20000, 7};
  const int64_t length = 3;
  const lanemath_tensor vector{values.data(), LANEMATH_INT16, 1, &length, nullptr};
  const lanemath_tensor factor{values.data(), LANEMATH_INT16, 0, nullptr, nullptr};
  REQUIRE(lanemath_dot(&factor, &vector, &vector) == LANEMATH_OK);
  CHECK(values == std::vector<int16_t>{9, 5536, -21});
}

TEST_CASE("dot reaches elements more than 2^31 apart", "[dot][huge]") {
  constexpr int64_t kFar = (int64_t{1} << 31) + 5;
  constexpr int64_t kSide = 2;
  const auto memory = far_rows(4, kFar);
  const Shape shape{kSide, kSide};
  for (const Shape& strides : {Shape{kFar, 1}, Shape{1, kFar}, Shape{-kFar, 1}}) {
    std::array<lanemath_tensor, 3> views{};
    const auto element = [&](int view, int index) -> float& {
      return static_cast<float*>(views[view].data)[index / 2 * strides[0] + index % 2 * strides[1]];
    };
    for (int view = 0; view < 3; ++view) {
      views[view] = {memory.get() + view * (kFar + kSide) + (strides[0] < 0 ? kFar : 0),
                     LANEMATH_FLOAT32, 2, shape.data(), strides.data()};
      for (int index = 0; index < 4; ++index) {
        element(view, index) = static_cast<float>(4 * view + index + 1);
      }
    }
    REQUIRE(lanemath_dot(&views[0], &views[1], &views[2]) == LANEMATH_OK);
    CHECK(std::vector{element(2, 0), element(2, 1), element(2, 2), element(2, 3)} ==
          std::vector<float>{19, 22, 43, 50});
  }
}
