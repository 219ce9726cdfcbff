// The floating-point control bits: rounding, flushing and exception masks.
#pragma once

#include <xmmintrin.h>

namespace lanemath {

// Sets this thread's mode until the end of the scope.
class ScopedFloatMode {
 public:
  static unsigned current() { return _mm_getcsr(); }

  explicit ScopedFloatMode(unsigned mode) { _mm_setcsr(mode); }
  ~ScopedFloatMode() { _mm_setcsr(saved_); }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;

 private:
  unsigned saved_ = current();
};

// Takes denormal inputs and results as zero, for a state that would otherwise decay into those
// slow numbers. Use it inside parallel work, not around it: OpenMP's new threads would inherit the
// mode, and keep it in the host's parallel regions.
class FlushDenormals : ScopedFloatMode {
 public:
  FlushDenormals() : ScopedFloatMode(current() | kFlushToZero | kDenormalsAreZero) {}

 private:
  static constexpr unsigned kFlushToZero = 0x8000;
  static constexpr unsigned kDenormalsAreZero = 0x0040;
};

}  // namespace lanemath
