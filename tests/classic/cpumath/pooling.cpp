#include <lanemath/cpumath.h>

#include <array>

#include "tests/classic/cpumath/image_cases.h"

using namespace lanemath::test;

namespace {

constexpr Tolerance kPoolingTolerance{1e-5, 2e-6};

// The first NaN, or else the first of the largest.
int winner(const std::vector<Tap>& taps, const std::vector<float>& image) {
  int best = taps[0].pixel;
  for (const Tap tap : taps) {
    if (std::isnan(image[tap.pixel])) {
      return tap.pixel;
    }
    best = image[tap.pixel] > image[best] ? tap.pixel : best;
  }
  return best;
}

void check_layer(Random& random, const Layer& layer, bool add, Placement placement,
                 const std::vector<float>& image) {
  const int rows = layer.outputs();
  const auto error = random.values(rows);
  const auto stale_out = stale_values(random, rows, add);
  const auto stale_gradient = stale_values(random, layer.pixels, add);
  const GuardedTables t(layer);
  const GuardedArray x(image, placement);
  const GuardedArray err(error, placement);
  for (const bool is_max : {false, true}) {
    CAPTURE(is_max);
    auto want_out = starting_point(stale_out, add);
    auto want_gradient = starting_point(stale_gradient, add);
    for (int r = 0; r < rows; ++r) {
      const auto taps = taps_of(layer, r);
      const auto counted = is_max ? std::vector<Tap>{{0, winner(taps, image)}} : taps;
      const auto size = static_cast<double>(counted.size());
      for (const Tap tap : counted) {
        want_out[r] += image[tap.pixel] / size;
        want_gradient[tap.pixel] += error[r] / size;
      }
    }
    const GuardedArray out(stale_out, placement);
    const GuardedArray gradient(stale_gradient, placement);
    (is_max ? MaxU : MeanU)(add, t.base.data(), t.window_at(), t.windows.data(), x.data(),
                            out.data(), rows);
    if (is_max) {
      MaxBackU(add, t.base.data(), t.window_at(), t.windows.data(), err.data(), gradient.data(),
               x.data(), layer.pixels, rows);
    } else {
      MeanBackU(add, t.base.data(), t.window_at(), t.windows.data(), err.data(), gradient.data(),
                layer.pixels, rows);
    }
    require_close(out, want_out, kPoolingTolerance);
    require_close(gradient, want_gradient, kPoolingTolerance);
  }
}

}  // namespace

TEST_CASE("Pooling and its back-propagation match the reference", "[pooling]") {
  Random random(1);
  for_each_case(pooling_cases(), [&](const Layer& layer, bool add, Placement placement) {
    check_layer(random, layer, add, placement, random.values(layer.pixels));
  });
}

TEST_CASE("The maximum is the first NaN, or the first pixel of a tie", "[pooling]") {
  constexpr std::array kFew{-kInfinity, -kInfinity, -kInfinity, -1.0F, 2.0F, 2.0F, kInfinity, kNan};
  Random random(2);
  for_each_case(pooling_cases(), [&](const Layer& layer, bool add, Placement placement) {
    std::vector<float> image(layer.pixels);
    for (float& pixel : image) {
      pixel = kFew[random.integer(0, kFew.size() - 1)];
    }
    check_layer(random, layer, add, placement, image);
  });
}

TEST_CASE("Pooling's back-propagation matches finite differences", "[pooling]") {
  Random random(3);
  for (const int stride : {1, 2}) {
    const Layer layer = make_layer({{1, 11, 19}, {1, 3, 3}, stride, {0, 1, 1}});
    const int rows = layer.outputs();
    const int* base = layer.base.data();
    const int* window_at = layer.window_at.data();
    const int* windows = layer.windows.data();
    // Distinct whole numbers, so that a quarter more or less changes no window's winner.
    std::vector<float> image(layer.pixels);
    for (int j = 0; j < layer.pixels; ++j) {
      image[j] = static_cast<float>(j * 47 % layer.pixels);
    }
    const auto error = random.values(rows);
    const auto slopes = [&](decltype(MeanU) pool) {
      const auto run = [&](const std::vector<float>& x) {
        std::vector<float> out(rows);
        pool(false, base, window_at, windows, x.data(), out.data(), rows);
        return out;
      };
      return finite_differences(run, image, error, 0.25F);
    };
    std::vector<float> gradient(layer.pixels);
    MeanBackU(false, base, window_at, windows, error.data(), gradient.data(), layer.pixels, rows);
    require_close(gradient, slopes(MeanU), {1e-4, 0});
    MaxBackU(false, base, window_at, windows, error.data(), gradient.data(), image.data(),
             layer.pixels, rows);
    require_close(gradient, slopes(MaxU), {1e-6, 0});
  }
}

TEST_CASE("Every tap on the same pixel counts in MeanBackU", "[pooling]") {
  const std::vector<int> window{8, 0, 0, 0, 0, 0, 0, 0, 0};
  const int base = 0;
  const float error = 8;
  float pixel = kNan;
  MeanBackU(false, &base, nullptr, window.data(), &error, &pixel, 1, 1);
  CHECK(pixel == 8);
}

TEST_CASE("Pooling without outputs only clears", "[pooling]") {
  for (const int rows : {0, -1}) {
    std::vector<float> gradient{1, kNan, 3};
    MeanU(false, nullptr, nullptr, nullptr, nullptr, nullptr, rows);
    MaxU(false, nullptr, nullptr, nullptr, nullptr, nullptr, rows);
    MeanBackU(false, nullptr, nullptr, nullptr, nullptr, gradient.data(), 1, rows);
    MaxBackU(false, nullptr, nullptr, nullptr, nullptr, &gradient[1], nullptr, 1, rows);
    CHECK(gradient == std::vector<float>{0, 0, 3});
  }
}
