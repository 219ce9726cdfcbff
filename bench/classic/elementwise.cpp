// CpuMath's elementwise updates and reductions, in L1, against what its bandwidth allows.
#include <lanemath/cpumath.h>

#include <tuple>

#include "bench/harness/case.h"

namespace bench {
namespace {

constexpr int kCount = 2048;

// How many arrays a call reads and writes.
struct Traffic {
  int loads;
  int stores;
};

// Any factor but this would drive an array that is scaled in place to zero or infinity.
constexpr float kFactor = -1;

template <class Parameter>
Parameter argument_for(Trial& trial) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return trial.random(kCount, Address::odd);
  } else if constexpr (std::is_same_v<Parameter, int>) {
    return kCount;
  } else {
    return kFactor;
  }
}

template <class Result, class... Parameters>
void measure_export(Trial& trial, Result (*function)(Parameters...)) {
  const std::tuple arguments{argument_for<Parameters>(trial)...};
  trial.measure([=] { std::apply(function, arguments); });
}

template <class Function>
void add_export(const char* name, Traffic traffic) {
  constexpr double kBytes = kCount * sizeof(float);
  add({.family = traffic.stores == 0 ? "reduce" : "elementwise",
       .operation = name,
       .sizes = {kCount},
       .bytes = kBytes * (traffic.loads + traffic.stores),
       .demands = {{"read-l1", kBytes * traffic.loads}, {"store-l1", kBytes * traffic.stores}}})
      .classic([=](Trial& trial) { measure_export(trial, trial.find<Function>(name)); });
}

void add_vector_family() {
  add_export<decltype(AddScalarU)>("AddScalarU", {1, 1});
  add_export<decltype(Scale)>("Scale", {1, 1});
  add_export<decltype(ScaleSrcU)>("ScaleSrcU", {1, 1});
  add_export<decltype(ScaleAddU)>("ScaleAddU", {1, 1});
  add_export<decltype(AddU)>("AddU", {2, 1});
  add_export<decltype(AddScaleU)>("AddScaleU", {2, 1});
  add_export<decltype(AddScaleCopyU)>("AddScaleCopyU", {2, 1});
  add_export<decltype(MulElementWiseU)>("MulElementWiseU", {2, 1});

  add_export<decltype(Sum)>("Sum", {1, 0});
  add_export<decltype(SumSqU)>("SumSqU", {1, 0});
  add_export<decltype(SumSqDiffU)>("SumSqDiffU", {1, 0});
  add_export<decltype(SumAbsU)>("SumAbsU", {1, 0});
  add_export<decltype(SumAbsDiffU)>("SumAbsDiffU", {1, 0});
  add_export<decltype(MaxAbsU)>("MaxAbsU", {1, 0});
  add_export<decltype(MaxAbsDiffU)>("MaxAbsDiffU", {1, 0});
  add_export<decltype(DotU)>("DotU", {2, 0});
  add_export<decltype(Dist2)>("Dist2", {2, 0});
}

const Registration vector_registration(add_vector_family);

}  // namespace
}  // namespace bench
