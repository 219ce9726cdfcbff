// Matrix products: the one family of micro-kernels under SRU, linear layers and tensors.
#pragma once

#include "kernels/arguments/strided.h"
#include "kernels/table.h"

namespace lanemath {

// A matrix cut into strips one vector wide. Strip s has its row k at data[s * stride + k * step],
// so a packed matrix has step = lanes, and a plain row-major one has stride = lanes. The last
// strip is read whole even if the product uses only some of its columns.
template <class T>
struct Strips {
  const T* data;
  size_t stride;
  size_t step;
};

// c = a * b + addend. Each element is summed along the depth in order, so its bits do not depend
// on how a large product is cut into rows and columns. Nothing here blocks for the caches: `a`
// and a few strips of `b` should fit in L2 together.
template <class T>
struct Product {
  size_t rows;
  size_t columns;
  size_t depth;
  Grid<const T> a;  // `outer` leads to the next row, and `inner` along the depth
  Strips<T> b;
  Rows<const T> addend;  // null for none; a stride of 0 adds a bias; may be c itself
  Rows<T> c;
};

// c = a * transpose(b): every element is the dot product of two rows. This form needs no packing
// and wastes no lanes, so it suits products with too few columns to fill a vector.
template <class T>
struct RowProducts {
  size_t a_rows;
  size_t b_rows;
  size_t depth;
  Rows<const T> a;
  Rows<const T> b;
  Rows<T> c;
};

template <class T>
struct GemmKernels {
  size_t lanes;
  void (*multiply)(const Product<T>& product);
  // For no more columns than lanes. It reads only those of b, and gives the same bits.
  void (*multiply_narrow)(const Product<T>& product);
  void (*multiply_rows)(const RowProducts<T>& products);
};

// Blocks whose rows are a multiple of this are cut into full tiles at every level.
inline constexpr size_t kTileRowsMultiple = 24;

}  // namespace lanemath
