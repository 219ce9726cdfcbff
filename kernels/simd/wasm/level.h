// What WebAssembly's SIMD128 can do.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>

namespace lanemath::LANEMATH_LEVEL {

inline constexpr std::size_t kVectorBytes = 16;
// The engine maps vectors to the CPU's registers, of which x86 has 16. V8 keeps one for itself, and
// needs another for a product.
inline constexpr std::size_t kRegisters = 14;
inline constexpr bool kHasFma = false;  // only some engines fuse
inline constexpr bool kHasMasks = false;
inline constexpr bool kCanRotate = true;
inline constexpr bool kMultipliersCanAdd = false;
inline constexpr bool kMultipliesBytes = false;

}  // namespace lanemath::LANEMATH_LEVEL
