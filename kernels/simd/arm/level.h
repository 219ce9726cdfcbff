// What the one level of 64-bit Arm can do.
#pragma once

#include <arm_neon.h>

#include <cstddef>

namespace lanemath::LANEMATH_LEVEL {

inline constexpr std::size_t kVectorBytes = 16;
inline constexpr std::size_t kRegisters = 32;
inline constexpr bool kHasFma = true;
inline constexpr bool kHasMasks = false;
inline constexpr bool kCanRotate = true;
inline constexpr bool kMultipliersCanAdd = false;  // the same pipes do both
inline constexpr bool kMultipliesBytes = true;

}  // namespace lanemath::LANEMATH_LEVEL
