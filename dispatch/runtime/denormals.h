// For where FlushDenormals can do nothing, which is in WebAssembly.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "dispatch/runtime/float_mode.h"

namespace lanemath {

// Turns denormals into zeros of their sign, unless FlushDenormals has the CPU take them as such.
inline void flush_unless_mode_does([[maybe_unused]] std::span<float> values) {
  if constexpr (FloatControls::kFlushing == 0) {
    constexpr std::uint32_t kSign = 0x8000'0000;
    constexpr std::uint32_t kExponent = 0x7F80'0000;
    for (float& value : values) {
      const auto bits = std::bit_cast<std::uint32_t>(value);
      value = std::bit_cast<float>((bits & kExponent) == 0 ? bits & kSign : bits);
    }
  }
}

}  // namespace lanemath
