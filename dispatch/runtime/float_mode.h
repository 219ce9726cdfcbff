// The floating-point control bits: rounding, flushing and exception masks.
#pragma once

#include <cstdint>
#include <optional>

namespace lanemath {

// The register that holds them.
struct FloatControls {
#ifdef __aarch64__
  using Mode = std::uint64_t;
  static constexpr Mode kRounding = 3U << 22;  // all clear for the nearest
  static constexpr Mode kFlushing = 1U << 24;  // of denormal inputs and results alike

  static Mode read() {
    Mode mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
  using Mode = unsigned;
  static constexpr Mode kRounding = 0x6000;  // all clear for the nearest
  static constexpr Mode kFlushing = 0x8040;  // a bit for results, and one for inputs

  static Mode read() { return __builtin_ia32_stmxcsr(); }
  static void write(Mode mode) { __builtin_ia32_ldmxcsr(mode); }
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

// For the exponential and whatever follows from it, and for quantizing. Their range reductions add
// a large number to round, and in a directed mode would land up to a whole step off.
class RoundToNearest {
 public:
  // Nearly every caller rounds to nearest already, and writing the mode is slow.
  RoundToNearest() {
    if (const auto mode = FloatControls::read(); (mode & FloatControls::kRounding) != 0) {
      changed_.emplace(mode & ~FloatControls::kRounding);
    }
  }

 private:
  std::optional<ScopedFloatMode> changed_;
};

// Rounds to nearest too, and takes denormal inputs and results as zero, for a state that would
// otherwise decay into those slow numbers.
class FlushDenormals : ScopedFloatMode {
 public:
  FlushDenormals()
      : ScopedFloatMode((FloatControls::read() & ~FloatControls::kRounding) |
                        FloatControls::kFlushing) {}
};

}  // namespace lanemath
