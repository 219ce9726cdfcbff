#include <lanemath/cpumath.h>

#include <array>

#include "tests/classic/cpumath/image_cases.h"

using namespace lanemath::test;

namespace {

constexpr Tolerance kConvolutionTolerance{4e-5, 2e-6};

// Each of these calls the C function if the layer allows and the D function if not, and the X twin
// when adding.

void forward(const Layer& layer, bool add, const float* w, const float* image, float* out) {
  const GuardedTables t(layer);
  if (t.padded) {
    (add ? MatMulDX : MatMulDU)(add, t.kernel_at.data(), t.base.data(), t.window_at(),
                                t.windows.data(), w, image, out, layer.outputs());
  } else {
    (add ? MatMulCX : MatMulCU)(add, t.kernel_at.data(), t.base.data(), t.windows.data(), w, image,
                                out, layer.outputs());
  }
}

void transposed(const Layer& layer, bool add, const float* w, const float* error, float* image) {
  const GuardedTables t(layer);
  if (t.padded) {
    (add ? MatMulTranDX : MatMulTranDU)(add, t.kernel_at.data(), t.base.data(), t.window_at(),
                                        t.windows.data(), w, error, image, layer.pixels,
                                        layer.outputs());
  } else {
    (add ? MatMulTranCX : MatMulTranCU)(add, t.kernel_at.data(), t.base.data(), t.windows.data(), w,
                                        error, image, layer.pixels, layer.outputs());
  }
}

void update(const Layer& layer, bool twin, float a, const float* error, const float* image,
            float* w) {
  const GuardedTables t(layer);
  if (t.padded) {
    (twin ? AddXYTranDX : AddXYTranDU)(a, error, image, t.kernel_at.data(), t.base.data(),
                                       t.window_at(), t.windows.data(), w, layer.outputs());
  } else {
    (twin ? AddXYTranCX : AddXYTranCU)(a, error, image, t.kernel_at.data(), t.base.data(),
                                       t.windows.data(), w, layer.outputs());
  }
}

int bias_of(const Layer& layer, int output) { return layer.kernel_at[output] + layer.windows[1]; }

// Checks all three directions. Whatever is not finite must reach just the results that the
// formulas lead it to.
void check_layer(Random& random, const Layer& layer, bool add, Placement placement, bool spoilt) {
  auto w = random.values(layer.weights);
  auto image = random.values(layer.pixels);
  auto error = random.values(layer.outputs());
  if (spoilt) {
    spoil(random, *std::array{&w, &image, &error}[random.integer(0, 2)]);
  }
  const auto stale_out = stale_values(random, layer.outputs(), add);
  const auto stale_image = stale_values(random, layer.pixels, add);
  auto want_out = starting_point(stale_out, add);
  auto want_image = starting_point(stale_image, add);
  auto want_w = starting_point(w, true);
  for (int r = 0; r < layer.outputs(); ++r) {
    want_out[r] += w[bias_of(layer, r)];
    want_w[bias_of(layer, r)] += 0.3 * error[r];
    for (const auto [k, j] : taps_of(layer, r)) {
      want_out[r] += double{w[k]} * image[j];
      want_image[j] += double{w[k]} * error[r];
      want_w[k] += 0.3 * error[r] * image[j];
    }
  }

  const GuardedArray weights(w, placement);
  const GuardedArray pixels(image, placement);
  const GuardedArray errors(error, placement);
  const GuardedArray out(stale_out, placement);
  const GuardedArray gradient(stale_image, placement);
  forward(layer, add, weights.data(), pixels.data(), out.data());
  require_close(out, want_out, kConvolutionTolerance);
  transposed(layer, add, weights.data(), errors.data(), gradient.data());
  require_close(gradient, want_image, kConvolutionTolerance);
  update(layer, add, 0.3F, errors.data(), pixels.data(), weights.data());
  require_close(weights, want_w, kConvolutionTolerance);
}

}  // namespace

TEST_CASE("Convolution matches the reference in all three directions", "[convolution]") {
  Random random(1);
  for (const bool spoilt : {false, true}) {
    CAPTURE(spoilt);
    for_each_case(convolution_cases(), [&](const Layer& layer, bool add, Placement placement) {
      check_layer(random, layer, add, placement, spoilt);
    });
  }
}

TEST_CASE("Convolution's backward kernels match finite differences", "[convolution]") {
  Random random(2);
  for (const int padding : {0, 1}) {
    const Layer layer = make_layer({{2, 6, 9}, {2, 3, 3}, 1, {0, padding, padding}, 2});
    const auto w = random.values(layer.weights);
    const auto image = random.values(layer.pixels);
    const auto error = random.values(layer.outputs());
    const auto run = [&](const std::vector<float>& weights, const std::vector<float>& pixels) {
      std::vector<float> out(layer.outputs());
      MatMulDU(false, layer.kernel_at.data(), layer.base.data(), layer.window_at.data(),
               layer.windows.data(), weights.data(), pixels.data(), out.data(), layer.outputs());
      return out;
    };
    std::vector<float> by_pixel(layer.pixels);
    transposed(layer, false, w.data(), error.data(), by_pixel.data());
    require_close(by_pixel,
                  finite_differences([&](const auto& x) { return run(w, x); }, image, error, 0.5F),
                  kConvolutionTolerance);
    std::vector<float> by_weight(layer.weights);
    update(layer, false, 1, error.data(), image.data(), by_weight.data());
    require_close(by_weight,
                  finite_differences([&](const auto& x) { return run(x, image); }, w, error, 0.5F),
                  kConvolutionTolerance);
  }
}

TEST_CASE("A masked tap leaves its pixel alone", "[convolution]") {
  // The second tap is masked. It lies on the odd pixels, or on the first tap's own.
  for (const int outputs : {1, 200}) {
    for (const int masked_offset : {0, 1}) {
      Layer layer{.kernel_at = std::vector(outputs, 0),
                  .base = {},
                  .window_at = std::vector(outputs, 4),
                  .windows = {0, 2, 0, 1, 0, 2, 0, masked_offset, -1, 0},
                  .pixels = 2 * outputs};
      std::vector<float> image;
      std::vector<float> want_gradient;
      for (int r = 0; r < outputs; ++r) {
        layer.base.push_back(2 * r);
        image.insert(image.end(), {1, kInfinity});
        want_gradient.insert(want_gradient.end(), {2, -0.0F});
      }
      std::vector<float> w{2, 3, 5};
      const std::vector<float> ones(outputs, 1);
      std::vector<float> out(outputs);
      forward(layer, false, w.data(), image.data(), out.data());
      CHECK(out == std::vector<float>(outputs, 7));
      std::vector<float> gradient(layer.pixels, -0.0F);
      transposed(layer, true, w.data(), ones.data(), gradient.data());
      CHECK(same_bits(gradient, want_gradient));
      update(layer, false, 1, ones.data(), image.data(), w.data());
      CHECK(w == std::vector<float>{2.0F + outputs, 3, 5.0F + outputs});
    }
  }
}

TEST_CASE("Every tap on the same pixel counts in a transposed convolution", "[convolution]") {
  for (const bool twin : {false, true}) {
    const Layer layer{{0}, {0}, {0}, {0, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 1};
    const std::vector<float> ones(10, 1);
    float pixel = 0;
    transposed(layer, twin, ones.data(), ones.data(), &pixel);
    CHECK(pixel == 9);
  }
}

TEST_CASE("A convolution without outputs only clears", "[convolution]") {
  for (const int rows : {0, -1}) {
    std::vector<float> image{1, kNan};
    MatMulCU(false, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, rows);
    AddXYTranDU(1, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, rows);
    MatMulTranCU(false, nullptr, nullptr, nullptr, nullptr, nullptr, image.data(), 2, rows);
    CHECK(image == std::vector<float>{0, 0});
  }
}
