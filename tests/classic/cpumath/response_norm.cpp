#include <lanemath/cpumath.h>

#include "tests/classic/cpumath/image_cases.h"

using namespace lanemath::test;

namespace {

struct Settings {
  float alpha;
  float beta;
  bool full;
  float shift;
};

void check_layer(Random& random, const Layer& layer, bool add, Placement placement,
                 Settings settings, const std::vector<float>& image) {
  const auto [alpha, beta, full, shift] = settings;
  const int rows = layer.outputs();
  const auto error = random.values(rows);
  const auto stale_out = stale_values(random, rows, add);
  const auto stale_gradient = stale_values(random, layer.pixels, add);
  auto want_out = starting_point(stale_out, add);
  auto want_gradient = starting_point(stale_gradient, add);
  for (int r = 0; r < rows; ++r) {
    const auto taps = taps_of(layer, r);
    const double s = double{alpha} / (full ? layer.windows[0] : static_cast<int>(taps.size()));
    double d = shift;
    for (const Tap tap : taps) {
      d += s * image[tap.pixel] * image[tap.pixel];
    }
    const double centre = image[layer.base[r]];
    const double through_d = error[r] * 2 * s * beta * centre * std::pow(d, -beta - 1.0);
    want_out[r] += centre * std::pow(d, -beta);
    want_gradient[layer.base[r]] += error[r] * std::pow(d, -beta);
    for (const Tap tap : taps) {
      want_gradient[tap.pixel] -= through_d * image[tap.pixel];
    }
  }

  const GuardedTables t(layer);
  const GuardedArray x(image, placement);
  const GuardedArray err(error, placement);
  const GuardedArray out(stale_out, placement);
  const GuardedArray gradient(stale_gradient, placement);
  RespNormU(add, alpha, beta, full, shift, t.base.data(), t.window_at(), t.windows.data(), x.data(),
            out.data(), rows);
  require_close(out, want_out, {4e-7, 1e-6});
  RespNormBackU(add, alpha, beta, full, shift, t.base.data(), t.window_at(), t.windows.data(),
                err.data(), gradient.data(), x.data(), layer.pixels, rows);
  require_close(gradient, want_gradient, {2e-5, 2e-6});
}

}  // namespace

TEST_CASE("Normalization and its back-propagation match the reference", "[response_norm]") {
  Random random(1);
  for (const bool spoilt : {false, true}) {
    CAPTURE(spoilt);
    for_each_case(pooling_cases(), [&](const Layer& layer, bool add, Placement placement) {
      auto image = random.values(layer.pixels, -2, 2);
      if (spoilt) {
        spoil(random, image);
      }
      const auto positive = random.values(3, 0.5, 1.5);
      const Settings settings{positive[0], positive[1], random.flag(), positive[2]};
      check_layer(random, layer, add, placement, settings, image);
    });
  }
}

TEST_CASE("Normalization takes the power of a zero, negative or huge D", "[response_norm]") {
  Random random(2);
  const Layer layer = make_layer({{1, 6, 25}, {1, 3, 3}, 1, {0, 1, 1}});
  auto image = random.values(layer.pixels, 0.5, 1);
  std::fill_n(image.begin(), 60, 0);
  for (const Settings settings : {Settings{9, 0.75F, true, 0},
                                  {9, 0, true, 0},
                                  {1, -1, false, 0},
                                  {1, 2, false, -3},
                                  {1, 0.5F, false, -3},
                                  {1, 4, false, 1e30F}}) {
    CAPTURE(settings.beta, settings.shift);
    check_layer(random, layer, false, kAtEnd, settings, image);
  }
}

TEST_CASE("Normalization's back-propagation matches finite differences", "[response_norm]") {
  Random random(3);
  const Layer layer = make_layer({{3, 4, 11}, {3, 3, 3}, 1, {1, 1, 1}});
  const auto image = random.values(layer.pixels);
  const auto error = random.values(layer.outputs());
  for (const bool full : {false, true}) {
    const auto run = [&](const std::vector<float>& x) {
      std::vector<float> out(layer.outputs());
      RespNormU(false, 3, 0.75F, full, 1, layer.base.data(), layer.window_at.data(),
                layer.windows.data(), x.data(), out.data(), layer.outputs());
      return out;
    };
    std::vector<float> gradient(layer.pixels);
    RespNormBackU(false, 3, 0.75F, full, 1, layer.base.data(), layer.window_at.data(),
                  layer.windows.data(), error.data(), gradient.data(), image.data(), layer.pixels,
                  layer.outputs());
    require_close(gradient, finite_differences(run, image, error, 0x1p-7F), {1e-4, 0});
  }
}

TEST_CASE("Normalization without outputs only clears", "[response_norm]") {
  float pixel = kNan;
  RespNormU(false, 1, 1, true, 1, nullptr, nullptr, nullptr, nullptr, nullptr, 0);
  RespNormBackU(false, 1, 1, true, 1, nullptr, nullptr, nullptr, nullptr, &pixel, nullptr, 1, -1);
  CHECK(pixel == 0);
}
