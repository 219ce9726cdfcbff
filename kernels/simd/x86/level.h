// What the x86-64 level being compiled can do.
#pragma once

// GCC 12 warns about the deliberately undefined operands in its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#ifdef __AVX2__
#include <immintrin.h>
#else
#include <nmmintrin.h>  // much quicker to compile
#endif
#pragma GCC diagnostic pop

#include <cstddef>

// Picks this level's spelling of an intrinsic that every level has at its own width.
#if defined(__AVX512F__)
#define LANEMATH_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#define LANEMATH_INTRINSIC(name) _mm256_##name
#else
#define LANEMATH_INTRINSIC(name) _mm_##name
#endif

namespace lanemath::LANEMATH_LEVEL {

inline constexpr std::size_t kVectorBytes = sizeof(LANEMATH_INTRINSIC(setzero_ps)());

inline constexpr bool kIsAvx2 = kVectorBytes == 32;
inline constexpr bool kIsAvx512 = kVectorBytes == 64;

inline constexpr std::size_t kRegisters = kIsAvx512 ? 32 : 16;
inline constexpr bool kHasFma = kIsAvx2 || kIsAvx512;
inline constexpr bool kHasMasks = kIsAvx512;
inline constexpr bool kCanRotate = kIsAvx2 || kIsAvx512;  // SSE2 has no variable shuffle
inline constexpr bool kMultipliersCanAdd = kIsAvx2;       // with AVX-512 the same ports do both
inline constexpr bool kMultipliesBytes = false;

}  // namespace lanemath::LANEMATH_LEVEL
