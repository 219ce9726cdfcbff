#include <lanemath/cpumath.h>

#include "tests/support/guarded_array.h"
#include "tests/support/huge_zeros.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

constexpr int kFeatures = 6;

std::vector<int> indices(Random& random, int n, int limit) {
  std::vector<int> result(n);
  for (int& index : result) {
    index = random.integer(0, limit - 1);
  }
  return result;
}

std::vector<double> widened(const GuardedArray<float>& array) {
  return {array.data(), array.data() + array.size()};
}

// A machine and an example of n entries, in which both fields and features repeat.
struct Case {
  int fields;
  int dim;
  int n;
  Random random{static_cast<unsigned>(fields + dim + n)};
  GuardedArray<int> field{indices(random, n, fields)};
  GuardedArray<int> feature{indices(random, n, kFeatures)};
  GuardedArray<float> value{random.values(n)};
  GuardedArray<float> linear{random.values(kFeatures)};
  GuardedArray<float> latent{random.values(at(kFeatures, 0))};
  GuardedArray<float> sums{random.values(at(fields, 0))};

  // Where the run for a field starts, in a row of the latent weights or of the sums.
  [[nodiscard]] int at(int row, int h) const { return (row * fields + h) * dim; }
};

// The response by its definition, pair by pair, which needs no sums.
void check_response(const Case& c) {
  std::vector<double> sums(c.sums.size());
  double want = 0;
  for (int i = 0; i < c.n; ++i) {
    const double x = c.value[i];
    want += x * c.linear[c.feature[i]];
    for (int k = 0; k < c.fields * c.dim; ++k) {
      sums[c.at(c.field[i], 0) + k] += x * c.latent[c.at(c.feature[i], 0) + k];
    }
    for (int j = 0; j < i; ++j) {
      for (int k = 0; k < c.dim; ++k) {
        want += x * c.value[j] * c.latent[c.at(c.feature[i], c.field[j]) + k] *
                c.latent[c.at(c.feature[j], c.field[i]) + k];
      }
    }
  }
  float response = kNan;
  CalculateIntermediateVariablesNative(c.fields, c.dim, c.n, c.field.data(), c.feature.data(),
                                       c.value.data(), c.linear.data(), c.latent.data(),
                                       c.sums.data(), &response);
  require_close(c.sums, sums, {1e-6, 0});
  REQUIRE(is_close(response, want, {1e-7 * c.n * c.dim, 1e-6}));
}

void check_training(Case& c) {
  constexpr float kL2Linear = 0.25F;
  constexpr float kL2Latent = 0.125F;
  constexpr float kRate = 0.1F;
  constexpr float kWeight = 1.5F;
  constexpr float kSlope = -0.7F;
  const GuardedArray linear_g2(c.random.values(c.linear.size(), 1, 2));
  const GuardedArray latent_g2(c.random.values(c.latent.size(), 1, 2));
  auto linear = widened(c.linear);
  auto latent = widened(c.latent);
  auto linear_squares = widened(linear_g2);
  auto latent_squares = widened(latent_g2);

  const auto adagrad = [&](double& weight, double& square, double l2, double others) {
    const double g = kWeight * (l2 * weight + kSlope * others);
    square += g * g;
    weight -= kRate * g / std::sqrt(square);
  };
  for (int i = 0; i < c.n; ++i) {
    const double x = c.value[i];
    adagrad(linear[c.feature[i]], linear_squares[c.feature[i]], kL2Linear, x);
    for (int h = 0; h < c.fields; ++h) {
      for (int k = 0; k < c.dim; ++k) {
        const int j = c.at(c.feature[i], h) + k;
        const double q = c.sums[c.at(h, c.field[i]) + k] - (h == c.field[i] ? x * latent[j] : 0);
        adagrad(latent[j], latent_squares[j], kL2Latent, x * q);
      }
    }
  }

  CalculateGradientAndUpdateNative(kL2Linear, kL2Latent, kRate, c.fields, c.dim, kWeight, c.n,
                                   c.field.data(), c.feature.data(), c.value.data(), c.sums.data(),
                                   kSlope, c.linear.data(), c.latent.data(), linear_g2.data(),
                                   latent_g2.data());
  require_close(c.linear, linear, {4e-7, 0});
  require_close(c.latent, latent, {4e-7, 0});
  require_close(linear_g2, linear_squares, {0, 1e-6});
  require_close(latent_g2, latent_squares, {0, 1e-6});
}

}  // namespace

TEST_CASE("The factorization machine matches the reference", "[factorization]") {
  for (const int fields : {1, 2, 3, 7, 15}) {
    for (const int dim : {0, 4, 8, 12, 16, 20, 44, fields < 4 ? 300 : 32}) {
      for (const int n : {0, 1, 11}) {
        CAPTURE(fields, dim, n);
        Case c{fields, dim, n};
        check_response(c);
        check_training(c);
      }
    }
  }
}

TEST_CASE("The factorization machine reaches weights past 2^31", "[factorization][huge]") {
  int feature = 1 << 29;
  constexpr std::size_t kFirst = std::size_t{1} << 31;
  const auto linear = huge_zeros(feature + 1);
  const auto latent = huge_zeros(kFirst + 4);
  const auto linear_g2 = huge_zeros(feature + 1);
  const auto latent_g2 = huge_zeros(kFirst + 4);
  linear[feature] = 5;
  latent[kFirst] = 3;
  latent_g2[kFirst] = 16;
  int field = 0;
  float value = 2;
  float sums[4];
  float response = 0;
  CalculateIntermediateVariablesNative(1, 4, 1, &field, &feature, &value, linear.get(),
                                       latent.get(), sums, &response);
  REQUIRE(sums[0] == 6);
  REQUIRE(response == 10);

  CalculateGradientAndUpdateNative(1, 1, 1, 1, 4, 1, 1, &field, &feature, &value, sums, 0,
                                   linear.get(), latent.get(), linear_g2.get(), latent_g2.get());
  REQUIRE(latent_g2[kFirst] == 25);
  REQUIRE(is_close(latent[kFirst], 3 - 3.0 / 5, {0, 1e-7}));
}
