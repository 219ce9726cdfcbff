// The floating-point control bits: rounding, flushing and exception masks.
#pragma once

#include <xmmintrin.h>

namespace lanemath {

// Sets this thread's mode until the end of the scope.
class ScopedFloatMode {
 public:
  static unsigned current() { return _mm_getcsr(); }

  // The current mode, with denormal inputs and results taken as zero.
  static unsigned flushing_denormals() {
    constexpr unsigned kFlushToZero = 0x8000;
    constexpr unsigned kDenormalsAreZero = 0x0040;
    return current() | kFlushToZero | kDenormalsAreZero;
  }

  explicit ScopedFloatMode(unsigned mode) { _mm_setcsr(mode); }
  ~ScopedFloatMode() { _mm_setcsr(saved_); }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;

 private:
  unsigned saved_ = current();
};

}  // namespace lanemath
