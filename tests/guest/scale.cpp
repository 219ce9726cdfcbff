// Large and slow inputs. The times are the thread's own, the best of several, and the bounds are
// loose: these tests catch a cliff, and the benchmarks measure speed.
#include <lanemath/cpumath.h>
#include <lanemath/lanemath.h>
#include <lanemath/sru_classic.h>
#include <sys/mman.h>

#include <ctime>

#include "tests/guest/workloads.h"
#include "tests/support/outcome.h"
#include "tests/support/sru_model.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

namespace {

double seconds_for(const Workload& workload) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const ScopedThreads serial(1);
  std::vector<float> output = workload.fresh_output();
  double best = kInfinity;
  for (int round = 0; round < 9; ++round) {
    const double start = now();
    must_succeed(workload.call(output.data()));
    best = std::min(best, now() - start);
  }
  return best;
}

// More than 2^31 floats, all 0 but the last, which is 1. Untouched pages take no memory.
class HugeArray {
 public:
  static constexpr int64_t kWidth = 1 << 16;
  static constexpr int64_t kRows = (1 << 15) + 4;
  static constexpr int64_t kCount = kRows * kWidth;

  HugeArray() {
    REQUIRE(memory_ != MAP_FAILED);
    madvise(memory_, kBytes, MADV_HUGEPAGE);
    data()[kCount - 1] = 1;
  }
  ~HugeArray() { munmap(memory_, kBytes); }
  HugeArray(const HugeArray&) = delete;
  HugeArray& operator=(const HugeArray&) = delete;

  [[nodiscard]] float* data() const { return static_cast<float*>(memory_); }

 private:
  static constexpr std::size_t kBytes = kCount * sizeof(float);
  void* memory_ = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
};

}  // namespace

TEST_CASE("ten times the steps or the batch takes about ten times as long", "[timed]") {
  const auto model = [](int steps, int batch) {
    return seconds_for(sru_workload(steps, batch, 256, LANEMATH_PRECISION_F32));
  };
  const auto classic = [](int steps, int batch) {
    return seconds_for(classic_sru_workload(steps, batch, 256));
  };
  CHECK(model(320, 16) < 20 * model(32, 16));
  CHECK(model(32, 160) < 20 * model(32, 16));
  CHECK(classic(320, 16) < 20 * classic(32, 16));
  CHECK(classic(32, 160) < 20 * classic(32, 16));
}

TEST_CASE("a silence does not slow an SRU down, or leave denormals in it", "[timed]") {
  constexpr int kSteps = 4000;
  constexpr int kWidth = 32;
  Random random(1);
  const SruSpec spec{.input_size = kWidth, .hidden_size = kWidth, .use_tanh = true};
  StateDict tensors = random_state_dict(spec, random);
  for (int layer = 0; layer < spec.num_layers; ++layer) {
    // The state then shrinks by an eighth each step, which would never round a denormal to zero.
    std::ranges::fill(tensors.at(spec.layer_key(layer) + "bias").values, 2.0F);
  }
  const Sru model = create_sru(spec, tensors);
  auto weights = random.values(kWidth * kWidth, -0.1, 0.1);
  std::vector twos(2 * kWidth, 2.0F);
  std::vector<char> scratch(sru_get_size(1, kWidth, kSteps));
  std::vector<float> x;

  const Workload handle{"a model", kSteps * kWidth, [&](float* h) {
                          lanemath_sru_io io{};
                          io.struct_size = sizeof io;
                          io.steps = kSteps;
                          io.batch = 1;
                          io.x = x.data();
                          io.c0 = twos.data();
                          io.h = h;
                          return lanemath_sru_run(model.get(), &io);
                        }};
  const Workload classic{"sru_inference", kSteps * kWidth, [&](float* h) {
                           float* w = weights.data();
                           return sru_inference(scratch.data(), 1, kSteps, kWidth, kWidth, w, w, w,
                                                nullptr, twos.data(), nullptr, twos.data(),
                                                x.data(), h, true, 0);
                         }};
  for (const Workload& workload : {handle, classic}) {
    CAPTURE(workload.name);
    x = random.values(kSteps * kWidth);
    const double with_sound = seconds_for(workload);
    std::ranges::fill(x, 0.0F);
    CHECK(seconds_for(workload) < 2 * with_sound);
    CHECK(std::ranges::none_of(workload.run(),
                               [](float h) { return std::fpclassify(h) == FP_SUBNORMAL; }));
  }
}

TEST_CASE("operands may have more than 2^31 elements", "[huge]") {
  const HugeArray huge;
  constexpr int64_t kRows = HugeArray::kRows;
  constexpr int64_t kWidth = HugeArray::kWidth;
  std::vector threes(kWidth, 3.0F);
  std::vector<float> want(kRows);
  want.back() = 3;
  std::vector got(kRows, kNan);

  SECTION("a vector") {
    float result = 0;
    must_succeed(lanemath_sdot(HugeArray::kCount, huge.data(), 1, huge.data(), 1, &result));
    CHECK(result == 1);
  }
  SECTION("MatMulA") {
    MatMulA(false, huge.data(), threes.data(), got.data(), kRows, kWidth);
    require_close(got, want, {0, 0});
  }
  SECTION("a tensor") {
    const int64_t shape[] = {kRows, kWidth};
    const lanemath_tensor a{huge.data(), LANEMATH_FLOAT32, 2, shape, nullptr};
    const lanemath_tensor b{threes.data(), LANEMATH_FLOAT32, 1, shape + 1, nullptr};
    const lanemath_tensor c{got.data(), LANEMATH_FLOAT32, 1, shape, nullptr};
    must_succeed(lanemath_dot(&a, &b, &c));
    require_close(got, want, {0, 0});
  }
  SECTION("an SRU's input") {
    // With no other term, h = (1 - sigmoid(0)) * skip.
    const SruSpec spec{.input_size = kWidth, .hidden_size = 1, .num_layers = 1, .v1 = true};
    Random random(1);
    StateDict tensors = random_state_dict(spec, random);
    std::ranges::fill(tensors.at("rnn_lst.0.bias").values, 0.0F);
    auto& weight = tensors.at("rnn_lst.0.weight").values;
    std::ranges::fill(weight, 0.0F);
    weight.back() = 6;
    lanemath_sru_io io{};
    io.struct_size = sizeof io;
    io.steps = kRows / 2;
    io.batch = 2;
    io.x = huge.data();
    io.h = got.data();
    must_succeed(lanemath_sru_run(create_sru(spec, tensors, LANEMATH_PRECISION_INT8).get(), &io));
    require_close(got, want, {1e-5, 0});
  }
  SECTION("sru_inference's input") {
    constexpr int kBatch = 64;
    constexpr int kInputs = kWidth / kBatch;
    std::vector<float> zeros(kInputs);
    std::vector<char> scratch(sru_get_size(kBatch, 1, kRows));
    float* none = zeros.data();
    REQUIRE(sru_inference(scratch.data(), kBatch, kRows, kInputs, 1, none, none, none,
                          threes.data(), nullptr, nullptr, none, huge.data(), got.data(), false,
                          0) == 0);
    CHECK(got[0] == 0);
    CHECK(got[kBatch - 1] == 1.5F);
  }
}
