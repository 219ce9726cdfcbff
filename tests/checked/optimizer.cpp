// optimizer_torch.cpp pins the arithmetic. These tests show that an element takes the same step,
// bit for bit, however it is reached.
#include <map>

#include "tests/checked/optimizer_support.h"
#include "tests/support/huge_zeros.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

namespace {

// One for each kernel but AMSGrad's, whose state cannot be cut into parts.
std::vector<lanemath_optimizer_options> every_rule() {
  std::vector<lanemath_optimizer_options> rules;
  for (const auto algorithm : {LANEMATH_SGD, LANEMATH_SGD, LANEMATH_SGD, LANEMATH_ADAGRAD,
                               LANEMATH_ADADELTA, LANEMATH_ADAM}) {
    rules.push_back(defaults_of(algorithm));
    rules.back().weight_decay = 0.125;
  }
  rules[1].momentum = rules[2].momentum = 0.9;
  rules[2].nesterov = 1;
  return rules;
}

// n elements from `first` on, as a parameter of their own.
template <class T>
lanemath_parameter part_of(const Trained<T>& whole, int64_t first, int64_t n, const T* grad) {
  return {n, &whole.values[first], grad, {&whole.first[first], &whole.second[first]}};
}

template <class T>
void check_lengths(const lanemath_optimizer_options& options) {
  Random random(1);
  const auto placements = every_placement();
  for (const int n :
       {0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 31, 33, 47, 64, 79, 130, 257, 2051}) {
    CAPTURE(options.algorithm, sizeof(T), n);
    const auto start = random.values<T>(n);
    const GuardedArray grad(random.values<T>(n));
    const Trained<T> want(start);
    std::vector<lanemath_parameter> singles;
    for (int i = 0; i < n; ++i) {
      singles.push_back(part_of(want, i, 1, &grad[i]));
    }
    step_all<T>(options, 1, singles);
    step_all<T>(options, 2, singles);
    for (const Placement placement : {kAtEnd, kAtStart, placements[n % placements.size()]}) {
      const Trained<T> got(start, placement);
      step_all<T>(options, 1, {got.with_grad(grad.data())});
      step_all<T>(options, 2, {got.with_grad(grad.data())});
      REQUIRE(got.same_bits_as(want));
    }
  }
}

template <class T>
void check_rows(const lanemath_optimizer_options& options, int height, int width, int count) {
  CAPTURE(options.algorithm, sizeof(T), height, width, count);
  Random random(2);
  const auto start = random.values<T>(height * width);
  const GuardedArray grad(random.values<T>(count * width));
  std::vector<int64_t> rows(count);
  std::map<int64_t, std::vector<T>> sums;
  for (int k = 0; k < count; ++k) {
    rows[k] = random.integer(0, height - 1);
    auto& sum = sums.try_emplace(rows[k], width).first->second;
    for (int i = 0; i < width; ++i) {
      sum[i] += grad[k * width + i];
    }
  }
  const Trained<T> want(start);
  for (const auto& [row, sum] : sums) {
    step_all<T>(options, 3, {part_of(want, row * width, width, sum.data())});
  }

  const Trained<T> got(start);
  const auto table = got.with_grad(grad.data());
  REQUIRE(lanemath_optimizer_step_rows(&options, 3, kDtype<T>, &table, width, count,
                                       GuardedArray(rows).data()) == LANEMATH_OK);
  REQUIRE(got.same_bits_as(want));
}

}  // namespace

TEST_CASE("A step depends on neither the length nor the address", "[optimizer]") {
  for (const auto& options : every_rule()) {
    check_lengths<float>(options);
    check_lengths<double>(options);
  }
}

TEST_CASE("Each chosen row takes one step, with the sum of its gradients", "[optimizer]") {
  for (const auto& options : every_rule()) {
    check_rows<float>(options, 5, 3, 0);
    check_rows<float>(options, 1, 1, 4);
    check_rows<float>(options, 300, 9, 200);
    check_rows<float>(options, 4, 1100, 6);
    check_rows<double>(options, 40, 21, 30);
  }
}

TEST_CASE("Threads do not change a step", "[optimizer][long]") {
  const auto options = defaults_of(LANEMATH_ADAM);
  Random random(3);
  constexpr int kSize = 200'003;
  const auto start = random.values<double>(kSize);
  const auto grad = random.values<double>(kSize);
  const auto step_with = [&](int threads, const Trained<double>& trained) {
    const ScopedThreads scope(threads);
    const auto part = [&](int first, int n) { return part_of(trained, first, n, &grad[first]); };
    step_all<double>(options, 1, {part(150'001, 50'002), part(7, 0), part(0, 5), part(5, 149'996)});
    // Parameters that share memory are stepped in turn.
    step_all<double>(options, 2, {part(0, 100'000), part(1, 100'000)});
  };
  const Trained<double> want(start);
  step_with(1, want);
  for (const int threads : {2, 3, 7}) {
    const Trained<double> got(start);
    step_with(threads, got);
    REQUIRE(got.same_bits_as(want));
  }

  const ScopedThreads scope(3);
  check_rows<double>(options, 500, 100, 1000);
}

TEST_CASE("A gradient that is not finite spoils only its own element", "[optimizer]") {
  const std::vector<float> grad = {kNan, 0, kInfinity};
  for (auto options : every_rule()) {
    options.weight_decay = 0;
    const Trained<float> trained({1, kInfinity, 1});
    step_all<float>(options, 1, {trained.with_grad(grad.data())});
    const float after_infinity = options.algorithm == LANEMATH_SGD ? -kInfinity : kNan;
    require_close(trained.values, std::vector{kNan, kInfinity, after_infinity}, {0, 0});
  }
}

TEST_CASE("AMSGrad keeps each element's largest mean square, densely and by rows", "[optimizer]") {
  auto options = defaults_of(LANEMATH_ADAM);
  options.amsgrad = 1;
  options.lr = 1;
  options.eps = options.beta1 = options.beta2 = 0;
  for (const int n : every_length()) {
    CAPTURE(n);
    const auto large = Random(n).values(2 * n, 1, 2);
    const std::vector<float> small(2 * n, 0.5F);
    const Trained<float> trained(std::vector<float>(2 * n), kAtEnd, true);
    step_all<float>(options, 1, {trained.with_grad(large.data())});
    const auto table = trained.with_grad(small.data());
    const int64_t row = 1;
    if (n > 0) {
      REQUIRE(lanemath_optimizer_step_rows(&options, 2, LANEMATH_FLOAT32, &table, n, 1, &row) ==
              LANEMATH_OK);
    }
    std::vector<double> values(2 * n);
    std::vector<double> squares(4 * n);
    for (int i = 0; i < 2 * n; ++i) {
      squares[2 * n + i] = large[i] * large[i];
      squares[i] = i < n ? squares[2 * n + i] : 0.25;
      values[i] = i < n ? -1 : -1 - 0.5 / large[i];
    }
    require_close(trained.values, values, {0, 1e-6});
    require_close(trained.second, squares, {0, 1e-6});
  }
}

TEST_CASE("Adagrad's sum starts from its initial value at any step", "[optimizer]") {
  auto options = defaults_of(LANEMATH_ADAGRAD);
  options.initial_accumulator_value = 7;
  const Trained<float> trained({0});
  const float grad = 3;
  step_all<float>(options, 5, {trained.with_grad(&grad)});
  REQUIRE(trained.first[0] == 16);
  step_all<float>(options, 6, {trained.with_grad(&grad)});
  REQUIRE(trained.first[0] == 25);
}

TEST_CASE("Without gradients, the state decays to 0 and not into the denormals", "[optimizer]") {
  for (auto options : every_rule()) {
    if (options.algorithm == LANEMATH_ADAGRAD) {
      continue;  // its sums do not decay
    }
    CAPTURE(options.algorithm);
    options.weight_decay = 0;
    options.beta2 = options.beta1;
    const Trained<float> trained(std::vector<float>(19, 1));
    for (int step = 1; step <= 1000; ++step) {
      const std::vector<float> grad(19, step == 1 ? -1 : 0);
      step_all<float>(options, step, {trained.with_grad(grad.data())});
    }
    require_close(trained.first, std::vector<float>(19), {0, 0});
    require_close(trained.second, std::vector<float>(19), {0, 0});
  }
}

TEST_CASE("Without eps, Adam keeps a denormal mean square", "[optimizer]") {
  auto options = defaults_of(LANEMATH_ADAM);
  options.eps = 0;
  const Trained<float> trained({0});
  const float grad = 1e-18F;
  for (int step = 1; step <= 10; ++step) {
    step_all<float>(options, step, {trained.with_grad(&grad)});
  }
  require_close(trained.values, std::vector{-10 * options.lr}, {0, 1e-4});
}

TEST_CASE("State that an algorithm lacks may be null", "[optimizer]") {
  auto options = defaults_of(LANEMATH_SGD);
  options.lr = 0.5;
  float value = 1;
  const float grad = 4;
  step_all<float>(options, 1, {{1, &value, &grad, {}}, {0, nullptr, nullptr, {}}});
  REQUIRE(value == -1);
}

TEST_CASE("A chosen row may lie past 2^32 elements", "[optimizer][huge]") {
  constexpr int64_t kSize = (int64_t{1} << 32) + 2;
  auto options = defaults_of(LANEMATH_SGD);
  options.lr = 1;
  const auto values = huge_zeros(kSize);
  const float grad[] = {3, 4};
  const lanemath_parameter table = {kSize, values.get(), grad, {}};
  const int64_t last = kSize / 2 - 1;
  REQUIRE(lanemath_optimizer_step_rows(&options, 1, LANEMATH_FLOAT32, &table, 2, 1, &last) ==
          LANEMATH_OK);
  REQUIRE(values[kSize - 2] == -3);
  REQUIRE(values[kSize - 1] == -4);
}
