// The x86-64 side of ../memory.h.
#pragma once

#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

#ifdef __AVX512F__

// A mask of the first `count` lanes, for count < 64.
LANEMATH_INLINE uint64_t first_lanes(size_t count) { return _bzhi_u64(~uint64_t{0}, count); }

template <class T>
LANEMATH_INLINE Vec<T> load_first(const T* from, size_t count) {
  const uint64_t mask = first_lanes(count);
  if constexpr (sizeof(T) == 8) {
    return bit_cast<Vec<T>>(_mm512_maskz_loadu_epi64(static_cast<__mmask8>(mask), from));
  } else if constexpr (sizeof(T) == 4) {
    return bit_cast<Vec<T>>(_mm512_maskz_loadu_epi32(static_cast<__mmask16>(mask), from));
  } else {
    return bit_cast<Vec<T>>(_mm512_maskz_loadu_epi8(first_lanes(count * sizeof(T)), from));
  }
}

template <class T>
LANEMATH_INLINE void store_first(Vec<T> v, T* to, size_t count) {
  const uint64_t mask = first_lanes(count);
  const auto bits = bit_cast<__m512i>(v);
  if constexpr (sizeof(T) == 8) {
    _mm512_mask_storeu_epi64(to, static_cast<__mmask8>(mask), bits);
  } else if constexpr (sizeof(T) == 4) {
    _mm512_mask_storeu_epi32(to, static_cast<__mmask16>(mask), bits);
  } else {
    _mm512_mask_storeu_epi8(to, first_lanes(count * sizeof(T)), bits);
  }
}

#else

// AVX2's masked moves are slow on AMD and fault at a page's end under emulators, so below AVX-512
// a partial vector is moved in pieces of 16, 8, 4, 2 and 1 bytes.

// The first `count` elements, which take less than 16 bytes.
template <class T>
LANEMATH_INLINE __m128i load_pieces(const T* from, size_t count) {
  const size_t size = count * sizeof(T);
  const auto* bytes = reinterpret_cast<const uint8_t*>(from);
  __m128i v = _mm_setzero_si128();
  if ((size & 1) != 0) {
    v = _mm_cvtsi32_si128(bytes[size - 1]);
  }
  if ((size & 2) != 0) {
    v = _mm_unpacklo_epi16(_mm_loadu_si16(bytes + (size & 12)), v);
  }
  if ((size & 4) != 0) {
    int32_t piece = 0;
    __builtin_memcpy(&piece, bytes + (size & 8), sizeof piece);
    v = _mm_unpacklo_epi32(_mm_cvtsi32_si128(piece), v);
  }
  if ((size & 8) != 0) {
    v = _mm_unpacklo_epi64(_mm_loadu_si64(bytes), v);
  }
  return v;
}

template <class T>
LANEMATH_INLINE void store_pieces(__m128i v, T* to, size_t count) {
  const size_t size = count * sizeof(T);
  auto* bytes = reinterpret_cast<uint8_t*>(to);
  if ((size & 8) != 0) {
    __builtin_memcpy(bytes, &v, 8);
    v = _mm_srli_si128(v, 8);
  }
  if ((size & 4) != 0) {
    __builtin_memcpy(bytes + (size & 8), &v, 4);
    v = _mm_srli_si128(v, 4);
  }
  if ((size & 2) != 0) {
    __builtin_memcpy(bytes + (size & 12), &v, 2);
    v = _mm_srli_si128(v, 2);
  }
  if ((size & 1) != 0) {
    __builtin_memcpy(bytes + size - 1, &v, 1);
  }
}

template <class T>
LANEMATH_INLINE Vec<T> load_first(const T* from, size_t count) {
#ifdef __AVX2__
  constexpr size_t kHalf = kLanes<T> / 2;
  if (count < kHalf) {
    return bit_cast<Vec<T>>(_mm256_zextsi128_si256(load_pieces(from, count)));
  }
  const auto low = bit_cast<__m128i>(load<T, kHalf>(from));
  return bit_cast<Vec<T>>(_mm256_set_m128i(load_pieces(from + kHalf, count - kHalf), low));
#else
  return bit_cast<Vec<T>>(load_pieces(from, count));
#endif
}

template <class T>
LANEMATH_INLINE void store_first(Vec<T> v, T* to, size_t count) {
#ifdef __AVX2__
  constexpr size_t kHalf = kLanes<T> / 2;
  const auto [low, high] = split(v);
  if (count < kHalf) {
    store_pieces(bit_cast<__m128i>(low), to, count);
    return;
  }
  store(low, to);
  store_pieces(bit_cast<__m128i>(high), to + kHalf, count - kHalf);
#else
  store_pieces(bit_cast<__m128i>(v), to, count);
#endif
}

#endif

template <size_t lanes, class T>
LANEMATH_INLINE Vec<T> load_low(const T* from) {
#ifdef __AVX512F__
  if constexpr (lanes * sizeof(T) == 32) {
    return bit_cast<Vec<T>>(_mm512_zextsi256_si512(bit_cast<__m256i>(load<T, lanes>(from))));
  } else {
    __m128i low{};
    __builtin_memcpy(&low, from, lanes * sizeof(T));
    return bit_cast<Vec<T>>(_mm512_zextsi128_si512(low));
  }
#else
  return load_first(from, lanes);
#endif
}

}  // namespace lanemath::LANEMATH_LEVEL
