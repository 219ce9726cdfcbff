// One contender's attempt at one case: its library, its operands and its stopwatch.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "bench/harness/library.h"

namespace bench {

// Where an array starts: on a cache line, or one element past one.
enum class Address { aligned, odd };

class Trial {
 public:
  explicit Trial(const Library& library) : library_(library) {}

  // Use LOOKUP(trial, name).
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return library_.find<Function>(name);
  }

  // Arrays last as long as the trial. Every contender gets the same values and page offsets.
  template <class T = float>
  T* zeros(size_t count, Address address = Address::aligned) {
    return static_cast<T*>(allocate((count + 1) * sizeof(T))) + (address == Address::odd ? 1 : 0);
  }

  template <class T = float>
  T* random(size_t count, Address address = Address::aligned, double low = -1, double high = 1) {
    T* values = zeros<T>(count, address);
    const double step = (high - low) / std::minstd_rand::max();
    for (size_t i = 0; i < count; ++i) {
      values[i] = static_cast<T>(low + step * static_cast<double>(generator_()));
    }
    return values;
  }

  // Times `call`, warm. If a body measures several ways of doing the work, the best counts.
  template <class Call>
  void measure(Call call) {
    time_loop(call, [&](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) call();
    });
  }

  // Of one call.
  [[nodiscard]] std::optional<double> seconds() const { return seconds_; }

 private:
  void* allocate(size_t bytes);
  void time_loop(const std::function<void()>& call,
                 const std::function<void(benchmark::State&)>& loop);

  const Library& library_;
  std::vector<std::vector<std::byte>> arrays_;
  std::minstd_rand generator_;
  std::optional<double> seconds_;
};

}  // namespace bench
