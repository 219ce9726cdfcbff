#include "bench/harness/trial.h"

#include <algorithm>
#include <chrono>

namespace bench {
namespace {

constexpr double kWarmUpSeconds = 0.005;
constexpr double kRepetitionSeconds = 0.002;
constexpr double kBudgetSeconds = 0.06;  // long calls get fewer repetitions
constexpr double kMostRepetitions = 8;

// Returns how long the last call took.
double warm_up(const std::function<void()>& call) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const auto start = Clock::now();
  for (auto before = start;;) {
    call();
    const auto after = Clock::now();
    if (Seconds(after - start).count() >= kWarmUpSeconds) return Seconds(after - before).count();
    before = after;
  }
}

class BestTime : public benchmark::BenchmarkReporter {
 public:
  explicit BestTime(std::optional<double>& best) : best_(best) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double seconds = run.real_accumulated_time / static_cast<double>(run.iterations);
      best_ = std::min(seconds, best_.value_or(seconds));
    }
  }

 private:
  std::optional<double>& best_;
};

}  // namespace

void* Trial::allocate(size_t bytes) {
  // Arrays at the same offset in their pages would make loads wait for unrelated stores.
  constexpr size_t kPage = 4096;
  constexpr size_t kStagger = size_t{21} * 64;
  const size_t offset = arrays_.size() * kStagger % kPage;

  size_t space = kPage + offset + bytes;
  void* start = arrays_.emplace_back(space).data();
  return static_cast<std::byte*>(std::align(kPage, offset + bytes, start, space)) + offset;
}

void Trial::time_loop(const std::function<void()>& call,
                      const std::function<void(benchmark::State&)>& loop) {
  const double repetitions = std::clamp(kBudgetSeconds / warm_up(call), 1.0, kMostRepetitions);
  benchmark::RegisterBenchmark("trial", loop)
      ->UseRealTime()
      ->MinTime(kRepetitionSeconds)
      ->Repetitions(static_cast<int>(repetitions));
  BestTime reporter(seconds_);
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace bench
