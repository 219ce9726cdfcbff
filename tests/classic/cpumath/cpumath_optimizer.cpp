#include <lanemath/cpumath.h>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

constexpr float kDecay = 0.9F;
constexpr float kEps = 1e-4F;

// An array for the library to update, beside the reference's copy of it.
struct Tracked {
  Tracked(const std::vector<float>& start, Placement placement)
      : got(start, placement), want(start.begin(), start.end()) {}

  GuardedArray<float> got;
  std::vector<double> want;
};

struct Momentum {
  Momentum(Random& random, int n, Placement placement)
      : w(random.values(n), placement), delta(random.values(n), placement) {}

  void expect_step(int k, double term) {
    delta.want[k] = kDecay * delta.want[k] + term;
    w.want[k] += delta.want[k];
  }

  void check() const {
    require_close(w.got, w.want, {5e-7, 0});
    require_close(delta.got, delta.want, {3e-7, 0});
  }

  Tracked w;
  Tracked delta;
};

struct Adadelta {
  Adadelta(Random& random, int n, Placement placement = kAtEnd)
      : w(random.values(n), placement),
        g2(random.values(n, 0, 1), placement),
        u2(random.values(n, 0, 1), placement) {}

  void expect_step(int k, double g) {
    g2.want[k] = kDecay * g2.want[k] + (1 - kDecay) * g * g;
    const double u = g * std::sqrt((u2.want[k] + kEps) / (g2.want[k] + kEps));
    w.want[k] += u;
    u2.want[k] = kDecay * u2.want[k] + (1 - kDecay) * u * u;
  }

  void check() const {
    require_close(w.got, w.want, {1e-6, 5e-7});
    require_close(g2.got, g2.want, {0, 1e-6});
    require_close(u2.got, u2.want, {0, 1e-6});
  }

  Tracked w;
  Tracked g2;
  Tracked u2;
};

// Takes turns, since every case at every placement would be slow.
Placement next_placement() {
  static const auto placements = every_placement();
  static std::size_t turn = 0;
  return placements[turn++ % placements.size()];
}

}  // namespace

TEST_CASE("AddScaleMom matches the reference", "[cpumath_optimizer]") {
  Random random(1);
  for (const int n : every_length()) {
    CAPTURE(n);
    const GuardedArray src(random.values(n));
    for (const auto step : {AddScaleMomA, AddScaleMomX}) {
      Momentum state(random, n, step == AddScaleMomA ? kAtEnd : next_placement());
      step(0.75F, src.data(), state.w.got.data(), kDecay, state.delta.got.data(), n);
      for (int i = 0; i < n; ++i) {
        state.expect_step(i, 0.75 * src[i]);
      }
      state.check();
    }
  }
}

TEST_CASE("The Adadelta steps on vectors match the reference", "[cpumath_optimizer]") {
  using Step = void (*)(float* grad, float* w, float* g2, float* u2, int n);
  const Step steps[] = {
      [](auto g, auto w, auto g2, auto u2, int n) { AddScaleGradA(g, w, g2, u2, kDecay, kEps, n); },
      [](auto g, auto w, auto g2, auto u2, int n) { AddScaleGradX(g, w, g2, u2, kDecay, kEps, n); },
      [](auto g, auto w, auto g2, auto u2, int n) {
        ScaleAdadeltaU(w, g2, u2, kDecay, kEps, g, n);
      },
      [](auto g, auto w, auto g2, auto u2, int n) {
        ScaleAdadeltaA(w, g2, u2, kDecay, kEps, g, n);
      },
      [](auto g, auto w, auto g2, auto u2, int n) {
        ScaleAdadeltaX(w, g2, u2, kDecay, kEps, g, n);
      }};
  Random random(2);
  for (const int n : every_length()) {
    CAPTURE(n);
    auto values = random.values(n);
    if (n > 2) {
      values[n / 2] = n % 2 == 0 ? kNan : kInfinity;
    }
    const GuardedArray grad(values);
    for (const Placement placement : {kAtEnd, next_placement()}) {
      Adadelta state(random, n, placement);
      steps[n % 5](grad.data(), state.w.got.data(), state.g2.got.data(), state.u2.got.data(), n);
      for (int i = 0; i < n; ++i) {
        state.expect_step(i, values[i]);
      }
      state.check();
    }
    REQUIRE(same_bits(grad.values(), values));
  }
}

TEST_CASE("Adadelta does not move when u2 + eps is 0", "[cpumath_optimizer]") {
  const std::vector<float> ones(19, 1);
  auto w = ones;
  auto g2 = ones;
  std::vector<float> u2(19);
  ScaleAdadeltaU(w.data(), g2.data(), u2.data(), kDecay, 0, ones.data(), 19);
  REQUIRE(w == ones);
  REQUIRE(u2 == std::vector<float>(19));
}

TEST_CASE("AddScaleMultiA steps with the sum of its gradients", "[cpumath_optimizer]") {
  Random random(3);
  for (int n = 0; n <= 84; n += 4) {
    const int count = n / 4 % 5;
    CAPTURE(n, count);
    const GuardedArray grads(random.values(count * n, 0, 0.5));
    Adadelta state(random, n, next_placement());
    AddScaleMultiA(count, grads.data(), state.w.got.data(), state.g2.got.data(),
                   state.u2.got.data(), kDecay, kEps, n);
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int k = 0; k < count; ++k) {
        sum += grads[k * n + i];
      }
      state.expect_step(i, sum);
    }
    state.check();
  }
}

TEST_CASE("The steps along an outer product match the reference", "[cpumath_optimizer]") {
  Random random(4);
  for (const int rows : {0, 1, 2, 5}) {
    for (int cols = 0; cols <= 72; cols += 4) {
      CAPTURE(rows, cols);
      const GuardedArray x(random.values(rows));
      const GuardedArray y(random.values(cols));
      Momentum momentum(random, rows * cols, next_placement());
      Adadelta adadelta(random, rows * cols);
      (cols % 8 == 0 ? AddXYTranMomX : AddXYTranMomA)(0.75F, x.data(), y.data(),
                                                      momentum.w.got.data(), kDecay,
                                                      momentum.delta.got.data(), rows, cols);
      (cols % 8 == 0 ? AddXYTranGradX : AddXYTranGradA)(
          x.data(), y.data(), adadelta.w.got.data(), adadelta.g2.got.data(), adadelta.u2.got.data(),
          kDecay, kEps, rows, cols);
      for (int k = 0; k < rows * cols; ++k) {
        const double product = double{x[k / cols]} * y[k % cols];
        momentum.expect_step(k, 0.75 * product);
        adadelta.expect_step(k, product);
      }
      momentum.check();
      adadelta.check();
    }
  }
}

TEST_CASE("AddXYTranGradP steps the named columns of the padded rows", "[cpumath_optimizer]") {
  constexpr int kCols = 8;
  constexpr int kOrigin = 10;
  const GuardedArray<int> pos({3, 10, 12, 12, 17});
  const GuardedArray<float> vals({0.5F, kNan, -0.25F, kNan, kNan, kNan, kNan, 0.75F});
  Random random(5);
  for (const int multiple : {4, 8}) {
    for (const int rows : {0, 1, 4, 5, 11}) {
      for (const int end : {0, 1, 2, 5}) {
        CAPTURE(multiple, rows, end);
        const int padded = (rows + multiple - 1) / multiple * multiple;
        const GuardedArray x(random.values(padded));
        Adadelta state(random, padded * kCols);
        (multiple == 4 ? AddXYTranGradPA : AddXYTranGradPX)(
            x.data(), pos.data(), vals.data(), kOrigin, 1, end, state.w.got.data(),
            state.g2.got.data(), state.u2.got.data(), kDecay, kEps, rows, kCols);
        for (int r = 0; r < padded; ++r) {
          for (int k = 1; k < end; ++k) {
            const int slot = pos[k] - kOrigin;
            state.expect_step(r * kCols + slot, double{x[r]} * vals[slot]);
          }
        }
        state.check();
      }
    }
  }
}

TEST_CASE("AddXYTranGradR matches the reference", "[cpumath_optimizer]") {
  constexpr int kCols = 50;
  Random random(6);
  for (const int rows : {0, 1, 2, 7, 150}) {
    for (const int longest : {0, 1, 3, 9, 20, 40, rows < 10 ? 700 : 5}) {
      CAPTURE(rows, longest);
      std::vector<int> starts = {0};
      std::vector<int> idx;
      for (int r = 0; r < rows; ++r) {
        for (int left = random.integer(0, longest); left > 0; --left) {
          idx.push_back(random.integer(0, kCols - 1));
        }
        starts.push_back(static_cast<int>(idx.size()));
      }
      const GuardedArray x(random.values(rows));
      const GuardedArray y(random.values(kCols));
      Adadelta state(random, starts.back());
      (random.flag() ? AddXYTranGradRU : AddXYTranGradRX)(
          x.data(), y.data(), GuardedArray(starts).data(), GuardedArray(idx).data(),
          state.w.got.data(), state.g2.got.data(), state.u2.got.data(), kDecay, kEps, rows);
      for (int r = 0; r < rows; ++r) {
        for (int e = starts[r]; e < starts[r + 1]; ++e) {
          state.expect_step(e, double{x[r]} * y[idx[e]]);
        }
      }
      state.check();
    }
  }
}

TEST_CASE("The updates do nothing for a negative count", "[cpumath_optimizer]") {
  float one = 1;
  const int zeros[2] = {};
  AddScaleMomA(1, &one, &one, 1, &one, -4);
  ScaleAdadeltaU(&one, &one, &one, kDecay, kEps, &one, -1);
  AddXYTranMomA(1, &one, &one, &one, 1, &one, -1, -4);
  AddXYTranGradA(&one, &one, &one, &one, &one, kDecay, kEps, -1, -4);
  AddXYTranGradPA(&one, zeros, &one, 0, 0, 1, &one, &one, &one, kDecay, kEps, -1, 4);
  AddXYTranGradRU(&one, &one, nullptr, nullptr, &one, &one, &one, kDecay, kEps, -1);
  REQUIRE(one == 1);
}
