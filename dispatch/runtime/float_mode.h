// The floating-point control bits: rounding, flushing and exception masks.
#pragma once

#include <cstdint>
#include <optional>

namespace lanemath {

// The register that holds them.
struct FloatControls {
#if defined(__aarch64__)
  using Mode = std::uint64_t;
  static constexpr Mode kRounding = 3U << 22;  // all clear for the nearest
  static constexpr Mode kFlushing = 1U << 24;  // of denormal inputs and results alike

  static Mode read() {
    Mode mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#elif defined(__x86_64__)
  using Mode = unsigned;
  static constexpr Mode kRounding = 0x6000;  // all clear for the nearest
  static constexpr Mode kFlushing = 0x8040;  // a bit for results, and one for inputs

  static Mode read() { return __builtin_ia32_stmxcsr(); }
  static void write(Mode mode) { __builtin_ia32_ldmxcsr(mode); }
#elif defined(__wasm__)
  // There is only one mode, which rounds to nearest and keeps denormals.
  using Mode = unsigned;
  static constexpr Mode kRounding = 0;
  static constexpr Mode kFlushing = 0;

  static Mode read() { return 0; }
  static void write(Mode /*mode*/) {}
#else
#error "The floating-point controls of this architecture are unknown"
#endif
};

// Sets this thread's mode until the end of the scope.
class ScopedFloatMode {
 public:
  explicit ScopedFloatMode(FloatControls::Mode mode) { FloatControls::write(mode); }
  ~ScopedFloatMode() { FloatControls::write(saved_); }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;

 private:
  FloatControls::Mode saved_ = FloatControls::read();
};

// Rounds to nearest and sets some more bits, until the end of the scope.
template <FloatControls::Mode bits>
class NearestWith {
 public:
  // Writing the mode is slow, and it is often right already.
  NearestWith() {
    const FloatControls::Mode mode = FloatControls::read();
    if (const FloatControls::Mode wanted = (mode & ~FloatControls::kRounding) | bits;
        wanted != mode) {
      changed_.emplace(wanted);
    }
  }

 private:
  std::optional<ScopedFloatMode> changed_;
};

// For the exponential and whatever follows from it, and for quantizing. Their range reductions add
// a large number to round, and in a directed mode would land up to a whole step off.
using RoundToNearest = NearestWith<0>;

// Also takes denormal inputs and results as zero, since they are slow: a state decays into them,
// and so may weights in training.
using FlushDenormals = NearestWith<FloatControls::kFlushing>;

}  // namespace lanemath
