// Every family of kernels under each directed rounding mode.
#include <lanemath/cpumath.h>
#include <lanemath/lanemath.h>
#include <lanemath/sru_classic.h>
#include <lanemath/vecopt.h>

#include <cfenv>
#include <functional>
#include <numeric>

#include "tests/checked/optimizer_support.h"
#include "tests/support/image_layers.h"
#include "tests/support/outcome.h"
#include "tests/support/precisions.h"
#include "tests/support/rnn_model.h"
#include "tests/support/sru_model.h"

using namespace lanemath::test;

namespace {

constexpr int kSide = 40;
constexpr int kElements = kSide * kSide;

// Reads x, and updates y. Both have kElements elements.
struct Call {
  const char* name;
  std::function<void(float* x, float* y)> run;
};

std::vector<float> result_in(int mode, const Call& call, std::vector<float> x) {
  std::vector<float> y(kElements, 0.5F);
  std::fesetround(mode);
  call.run(x.data(), y.data());
  // Vector arithmetic has a mode of its own on x86, which fegetround does not read.
  const volatile float third = 1.0F / 3;
  const volatile float tiny = 1e-10F;
  const bool went_up = third + tiny > third;
  const bool went_down = third - tiny < third;
  std::fesetround(FE_TONEAREST);
  CHECK(went_up == (mode == FE_UPWARD));
  CHECK(went_down == (mode == FE_DOWNWARD || mode == FE_TOWARDZERO));
  return y;
}

void require_same_bits(const std::vector<Call>& calls, const std::vector<float>& x) {
  for (const Call& call : calls) {
    const auto nearest = result_in(FE_TONEAREST, call, x);
    for (const int mode : {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}) {
      CAPTURE(call.name, mode);
      CHECK(same_bits(result_in(mode, call, x), nearest));
    }
  }
}

Call softmax(const char* name, decltype(lanemath_softmax)* function, int64_t rows, int32_t axis) {
  return {name, [=](float* x, float* y) {
            const int64_t shape[] = {rows, kElements / rows};
            const lanemath_tensor in{x, LANEMATH_FLOAT32, 2, shape, nullptr};
            const lanemath_tensor out{y, LANEMATH_FLOAT32, 2, shape, nullptr};
            must_succeed(function(&in, axis, &out));
          }};
}

Call linear(lanemath_precision precision, int outputs) {
  return {"a linear layer", [=](float* x, float* y) {
            const lanemath_linear_options options{sizeof options, precision, LANEMATH_TANH};
            lanemath_linear* layer = nullptr;
            must_succeed(lanemath_linear_create(kSide, outputs, x, x, &options, &layer));
            must_succeed(lanemath_linear_run(layer, kSide, x, y));
            lanemath_linear_destroy(layer);
          }};
}

}  // namespace

TEST_CASE("activations and softmax round to nearest in any mode", "[rounding]") {
  // Results near 0 and 1, and exponentials that underflow, are what a directed mode would spoil.
  auto x = Random(1).values(kElements, -8, 8);
  std::ranges::copy(std::vector{1e-10F, -1e-10F, 0.0F, -kInfinity, 88.0F, -88.7F, -200.0F},
                    &x[100]);
  require_same_bits(
      {{"sigmoid", [](float* in, float* y) { ApplySigmoidA(in, y, kElements); }},
       {"tanh", [](float* in, float* y) { ApplyTanhA(in, y, kElements); }},
       {"softplus", [](float* in, float* y) { ApplySoftRectifiedLinearU(in, y, kElements); }},
       {"its derivative",
        [](float* in, float* y) { ApplySoftRectifiedLinearDerivativeU(in, in, y, kElements); }},
       {"checked tanh",
        [](float* in, float* y) { lanemath_activate(LANEMATH_TANH, kElements, in, y); }},
       {"ten values", [](float* in, float* y) { ApplySoftMaxU(in, y, 10); }},
       softmax("rows", lanemath_softmax, kSide, 1),
       softmax("short rows", lanemath_softmax, kElements / 10, 1),
       softmax("columns", lanemath_softmax, kSide, 0),
       softmax("logarithms", lanemath_log_softmax, kSide, 1)},
      x);
}

TEST_CASE("layers and models round to nearest in any mode", "[rounding]") {
  Random random(2);
  const Layer norm = make_layer({.image = {4, 6, 6}, .window = {3, 1, 1}, .padding = {1, 0, 0}});
  std::vector<float> scratch(sru_get_size(4, kSide, 5) / sizeof(float) + 1);
  std::vector<Call> calls{
      {"sru_inference",
       [&](float* x, float* y) {
         sru_inference(scratch.data(), 4, 5, kSide, kSide, x, x, x, nullptr, x, x, x, x, y, true,
                       0);
       }},
      {"RespNormU",
       [&](float* x, float* y) {
         RespNormU(false, 2, 0.75F, true, 1, norm.base.data(), norm.window_at.data(),
                   norm.windows.data(), x, y, norm.outputs());
       }},
      {"RespNormBackU", [&](float* x, float* y) {
         RespNormBackU(false, 2, 0.75F, true, 1, norm.base.data(), norm.window_at.data(),
                       norm.windows.data(), x, y, x, norm.pixels, norm.outputs());
       }}};
  const SruSpec spec{.use_tanh = true, .layer_norm = true};
  const StateDict tensors = random_state_dict(spec, random);
  const SruInputs inputs = random_inputs(spec, 9, 3, random);
  for (const lanemath_precision precision : kPrecisions) {
    calls.push_back(linear(precision, 1));
    calls.push_back(linear(precision, kSide));
    calls.push_back({"an SRU", [&, precision](float* /*x*/, float* y) {
                       std::ranges::copy(run_sru(create_sru(spec, tensors, precision), inputs).h,
                                         y);
                     }});
  }
  require_same_bits(calls, random.values(kElements, -0.3, 0.3));
}

TEST_CASE("an LSTM, GRU or RNN loads and runs alike in any mode", "[rounding]") {
  Random random(4);
  for (const lanemath_cell cell : kRnnCells) {
    const RnnSpec spec{.cell = cell, .input_size = kSide, .hidden_size = kSide};
    const StateDict tensors = random_state_dict(spec, random);
    const RecurrentInputs inputs = random_inputs(recurrent(spec, tensors), 9, 3, random);
    for (const lanemath_precision precision : kPrecisions) {
      CAPTURE(cell, precision);
      const auto load_and_run = [&](float* /*x*/, float* y) {
        std::ranges::copy(run(recurrent(spec, tensors, precision), inputs).y, y);
      };
      require_same_bits({{"a model", load_and_run}}, {});
    }
  }
}

TEST_CASE("the other families follow the mode, and stay accurate", "[rounding]") {
  const Layer image = make_layer({.image = {2, 9, 9}, .window = {2, 3, 3}, .kernels = 3});
  const Layer pool = make_layer({.image = {2, 9, 9}, .window = {1, 3, 3}});
  std::vector<int> indices(kSide);
  std::iota(indices.begin(), indices.end(), 0);
  int* index = indices.data();
  const int starts[] = {0, 7, kSide};
  const int64_t shape[] = {kSide, kSide};
  const lanemath_optimizer_options adam = defaults_of(LANEMATH_ADAM);
  const std::vector<Call> calls{
      {"elementwise", [](float* x, float* y) { AddScaleU(0.3F, x, y, kElements); }},
      {"reduce", [](float* x, float* y) { y[0] = Dist2(x, y, kElements); }},
      {"dense", [](float* x, float* y) { MatMulTranA(true, x, x, y, kSide, kSide); }},
      {"sparse", [=](float* x, float* y) { AddScaleSU(0.3F, x, index, y, kSide); }},
      {"csr", [&](float* x, float* y) { MatMulRU(true, starts, index, x, x, y, 2); }},
      {"sdca", [](float* x, float* y) { SdcaL1UpdateU(0.3F, x, 0.4F, y, y + kSide, kSide); }},
      {"max-norm", [](float* /*x*/, float* y) { ScaleMaxNormA(1, y, kSide, kSide); }},
      {"sqrt", [](float* x, float* y) { ApplySqrtA(x, y, kElements); }},
      {"adadelta",
       [](float* x, float* y) {
         ScaleAdadeltaU(y, y + kSide, y + 2 * kSide, 0.9F, 1e-6F, x, kSide);
       }},
      {"category2vec", [](float* x, float* y) { lib_adagrad(kSide, 0.1F, 2, x, y, y + kSide); }},
      {"factorization",
       [=](float* x, float* y) {
         CalculateIntermediateVariablesNative(4, 8, 4, index, index, x, x, x, y + 4, y);
       }},
      {"convolution",
       [&](float* x, float* y) {
         MatMulCU(true, image.kernel_at.data(), image.base.data(), image.windows.data(), x, x, y,
                  image.outputs());
       }},
      {"pooling",
       [&](float* x, float* y) {
         MeanU(true, pool.base.data(), nullptr, pool.windows.data(), x, y, pool.outputs());
       }},
      {"layer norm",
       [](float* x, float* y) { lanemath_layer_norm(kSide, kSide, x, x, x, 1e-5, y); }},
      {"dot",
       [&](float* x, float* y) {
         const lanemath_tensor a{x, LANEMATH_FLOAT32, 2, shape, nullptr};
         const lanemath_tensor out{y, LANEMATH_FLOAT32, 2, shape, nullptr};
         lanemath_dot(&a, &a, &out);
       }},
      {"Adam", [&](float* x, float* y) {
         step_all<float>(adam, 3, {{kSide, y, x, {y + kSide, y + 2 * kSide}}});
       }}};
  const auto x = Random(3).values(kElements);
  for (const Call& call : calls) {
    CAPTURE(call.name);
    const auto nearest = result_in(FE_TONEAREST, call, x);
    for (const int mode : {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}) {
      require_close(result_in(mode, call, x), nearest, {3e-5, 3e-5});
    }
    CHECK(result_in(FE_UPWARD, call, x) != result_in(FE_DOWNWARD, call, x));
  }
}
