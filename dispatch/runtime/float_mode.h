// The floating-point control bits: rounding, flushing and exception masks.
#pragma once

#include <xmmintrin.h>

#include <optional>

namespace lanemath {

// Sets this thread's mode until the end of the scope.
class ScopedFloatMode {
 public:
  static constexpr unsigned kRounding = 0x6000;  // all clear for the nearest

  static unsigned current() { return _mm_getcsr(); }

  explicit ScopedFloatMode(unsigned mode) { _mm_setcsr(mode); }
  ~ScopedFloatMode() { _mm_setcsr(saved_); }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;

 private:
  unsigned saved_ = current();
};

// For the exponential and whatever follows from it, and for quantizing. Their range reductions add
// a large number to round, and in a directed mode would land up to a whole step off.
class RoundToNearest {
 public:
  // Nearly every caller rounds to nearest already, and writing the mode is slow.
  RoundToNearest() {
    if (const unsigned mode = ScopedFloatMode::current();
        (mode & ScopedFloatMode::kRounding) != 0) {
      changed_.emplace(mode & ~ScopedFloatMode::kRounding);
    }
  }

 private:
  std::optional<ScopedFloatMode> changed_;
};

// Rounds to nearest too, and takes denormal inputs and results as zero, for a state that would
// otherwise decay into those slow numbers. Use it inside parallel work, not around it: OpenMP's new
// threads would inherit the mode, and keep it in the host's parallel regions.
class FlushDenormals : ScopedFloatMode {
 public:
  FlushDenormals() : ScopedFloatMode((current() & ~kRounding) | kFlushToZero | kDenormalsAreZero) {}

 private:
  static constexpr unsigned kFlushToZero = 0x8000;
  static constexpr unsigned kDenormalsAreZero = 0x0040;
};

}  // namespace lanemath
