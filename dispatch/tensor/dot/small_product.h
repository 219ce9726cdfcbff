// Products that fit in the nearest caches. They need no blocking, heap or threads, and every
// nanosecond spent on deciding shows, so operands are read where they lie whenever possible.
#pragma once

#include <array>
#include <cstddef>

#include "dispatch/runtime/memory.h"
#include "dispatch/tensor/dot/matrix_product.h"
#include "dispatch/tensor/dot/packing.h"

namespace lanemath {

inline constexpr std::size_t kSmallSide = 128;
inline constexpr std::size_t kSmallRows = 1024;

template <class T>
bool is_small(const MatrixProduct<T>& p) {
  return p.columns <= kSmallSide && p.depth <= kSmallSide && p.rows <= kSmallRows &&
         p.rows * p.columns * p.depth * sizeof(T) <= 6 << 20 && runs_forwards(p.a) &&
         is_row_major(p.c);
}

// Stack for at least two packed strips of the greatest depth, or four of half that.
template <class T>
struct alignas(kCacheLine) SmallRoom {
  static constexpr std::size_t kSize = 2 * (kSmallSide + 2) * kCacheLine / sizeof(T);
  std::array<T, kSize> elements;
};

template <class T>
Product<T> with_strips(const MatrixProduct<T>& p, const Strips<T>& b) {
  return {p.rows, p.columns, p.depth, as_grid(p.a), b, {}, as_rows(p.c)};
}

template <class T>
[[gnu::noinline]] void multiply_small_packing(const MatrixProduct<T>& p) {
  SmallRoom<T> room;
  // A tile of one strip is slow, so blocks have an even number unless one takes them all.
  const std::size_t pitch = odd_pitch(p.depth, lanes_of<T>());
  const std::size_t needed = vectors_for<T>(p.columns);
  const std::size_t strips =
      needed * pitch <= SmallRoom<T>::kSize ? needed : SmallRoom<T>::kSize / pitch / 2 * 2;
  for (const Range columns : Blocks({0, p.columns}, strips * lanes_of<T>())) {
    const MatrixProduct<T> block = p.block({0, p.rows}, columns);
    kernels<GemmKernels<T>>.multiply(
        with_strips(block, pack_strips(block.b, block.depth, block.columns, room.elements.data())));
  }
}

template <class T>
void multiply_small_tiles(const MatrixProduct<T>& p) {
  if (is_row_major(p.b)) {
    Product<T> product = with_strips(p, as_strips(p.b));
    multiply_unpacked(product);
  } else {
    multiply_small_packing(p);
  }
}

// A sliver has so few columns that a strip would be mostly padding. Its vectors run along whichever
// side of a is contiguous.
template <class T>
[[gnu::noinline]] void multiply_sliver(const MatrixProduct<T>& p) {
  SmallRoom<T> room;
  T* elements = room.elements.data();
  if (is_row_major(p.a)) {
    const Matrix<const T> b = transposed(p.b);
    const Matrix<const T> rows = is_row_major(b) ? b : pack_rows(b, p.columns, p.depth, elements);
    kernels<GemmKernels<T>>.multiply_rows(
        {p.rows, p.columns, p.depth, as_rows(p.a), as_rows(rows), as_rows(p.c)});
  } else {
    const MatrixProduct<T> mirrored = p.mirrored();
    Product<T> product = with_strips(mirrored, as_strips(mirrored.b));
    product.c = {elements, mirrored.columns};
    multiply_unpacked(product);
    scatter(elements, mirrored);
  }
}

// Whether the last `count` columns are quicker as a sliver.
template <class T>
bool ends_in_sliver(const MatrixProduct<T>& p, std::size_t count) {
  const std::size_t lanes = lanes_of<T>();
  if (is_row_major(p.a)) {
    return count * (p.depth + 6 * lanes) < p.depth * lanes;
  }
  return is_row_major(transposed(p.a)) && runs_forwards(p.b) && p.rows >= lanes &&
         count * (p.depth + 3 * lanes) < p.depth * lanes && count * p.rows <= SmallRoom<T>::kSize;
}

template <class T>
[[gnu::noinline]] void multiply_with_sliver(const MatrixProduct<T>& p, std::size_t first) {
  if (first > 0) {
    multiply_small_tiles(p.block({0, p.rows}, {0, first}));
  }
  multiply_sliver(p.block({0, p.rows}, {first, p.columns}));
}

template <class T>
void multiply_small(const MatrixProduct<T>& p) {
  const std::size_t leftover = leftover_of<T>(p.columns);
  if (leftover > 0 && ends_in_sliver(p, leftover)) {
    multiply_with_sliver(p, p.columns - leftover);
  } else {
    multiply_small_tiles(p);
  }
}

}  // namespace lanemath
