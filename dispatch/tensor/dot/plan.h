// Decides how to compute a product, from its sizes and strides alone. Addresses and the number of
// threads play no part, so neither can change a bit of the result.
#pragma once

#include <algorithm>
#include <cstddef>

#include "dispatch/runtime/caches.h"
#include "dispatch/tensor/dot/matrix_product.h"
#include "dispatch/tensor/dot/openblas_product.h"
#include "dispatch/tensor/dot/small_product.h"
#include "dispatch/tensor/dot/vector_product.h"

namespace lanemath {

enum class Method {
  small,         // no blocking
  vector,        // b is one column
  tiles,         // vectors run along the rows of b and c
  row_products,  // vectors run along the depth
  openblas
};

struct Plan {
  Method method;
  bool mirrored;  // the rest then describes the mirrored product
  double cycles;  // a rough estimate, for one thread

  // No running sum may take more than a few hundred terms, or its rounding errors pile up. So a
  // product that is deeper than this is done in stretches, whose results are added in double.
  std::size_t stretch;

  std::size_t row_grain;  // threads cut the rows at multiples of this

  // What one call of a micro-kernel covers.
  std::size_t row_block;
  std::size_t column_block;
  std::size_t depth_block;

  bool packs_a;
  bool packs_b;
};

inline constexpr std::size_t kMostTerms = 512;

// In cycles, as are the other costs.
template <class T>
double packing_cost(const Matrix<const T>& matrix, std::size_t rows, std::size_t columns) {
  if (is_row_major(matrix)) {
    return 0;
  }
  const bool by_vectors = matrix.column_stride == 1 || matrix.row_stride == 1;
  const std::size_t vectors = vectors_for<T>(columns);
  // Against the grain, neighbouring lanes come from different cache lines.
  const std::size_t each = lies_along_rows(matrix) ? 1 : 3;
  return static_cast<double>(rows * (by_vectors ? 4 * vectors : each * columns));
}

template <class T>
double cost_of(Method method, const MatrixProduct<T>& p) {
  const auto real = [](std::size_t n) { return static_cast<double>(n); };
  const double moving =
      packing_cost(p.a, p.rows, p.depth) + (is_row_major(p.c) ? 0 : real(p.rows * p.columns));
  if (method == Method::tiles) {
    return moving + packing_cost(p.b, p.depth, p.columns) +
           real(p.rows * vectors_for<T>(p.columns)) * (0.5 * real(p.depth) + 1);
  }
  return moving + packing_cost(transposed(p.b), p.columns, p.depth) +
         real(round_up(p.rows, 4) * p.columns) * (0.5 * real(vectors_for<T>(p.depth)) + 3);
}

// With few rows, packing b would take as long as using it. It is read once where it lies, in bands
// low enough for the processor to follow every row from end to end.
template <class T>
void block_for_streaming(const MatrixProduct<T>& p, Plan& plan) {
  const std::size_t l1 = cache_sizes().l1 / sizeof(T);
  plan.depth_block = std::clamp<std::size_t>(l1 / (2 * p.columns), 32, kMostTerms);
  plan.row_block = p.rows;
  plan.column_block =
      even_block(p.columns, cache_sizes().l2 / sizeof(T) / 4 / p.rows, lanes_of<T>());
}

// The same for a b that has to be packed, in bands that are still in L1 when they are used.
template <class T>
void block_for_packed_streaming(const MatrixProduct<T>& p, Plan& plan) {
  constexpr std::size_t kBand = 4;
  const std::size_t room = cache_sizes().l1 / sizeof(T) / 2;
  plan.packs_b = true;
  plan.row_block = p.rows;
  plan.column_block = even_block(p.columns, room / (kBand + p.rows), lanes_of<T>());
  plan.depth_block =
      std::clamp(room / round_up(plan.column_block, lanes_of<T>()), kBand, kMostTerms);
}

// A block of a stays in L2 while the strips of b pass by.
template <class T>
void block_for_tiles(const MatrixProduct<T>& p, Plan& plan) {
  constexpr std::size_t kMostPacked = (4 << 20) / sizeof(T);
  const std::size_t l2 = cache_sizes().l2 / sizeof(T);
  plan.packs_b = !is_row_major(p.b) || p.depth * p.columns > cache_sizes().l1 / sizeof(T);
  plan.depth_block = even_block(p.depth, std::min(l2 / 256, kMostTerms));
  // A shallow product spends its time writing c, which is quickest along a few rows.
  plan.row_block = p.depth <= 32 ? kTileRowsMultiple / 2
                                 : even_block(p.rows, l2 / 3 / plan.depth_block, kTileRowsMultiple);
  // Packed strips that serve only one block of a had better not leave L2 first.
  const std::size_t room = p.rows <= plan.row_block || p.depth <= 32 ? l2 / 3 : kMostPacked;
  plan.column_block = even_block(p.columns, room / (plan.depth_block + 1), 3 * lanes_of<T>());
}

template <class T>
void block_for_row_products(const MatrixProduct<T>& p, Plan& plan) {
  const std::size_t l2 = cache_sizes().l2 / sizeof(T);
  plan.packs_b = !is_row_major(transposed(p.b));
  plan.stretch = 256 * lanes_of<T>();
  plan.depth_block = std::min(p.depth, plan.stretch);
  const std::size_t most_rows = l2 / 4 / round_up(plan.depth_block, 64);
  plan.column_block = std::min(p.columns, most_rows);
  // A packed block of a is used once for each column, so with few it had better stay in L1.
  constexpr std::size_t kTile = 4;
  const std::size_t near_rows =
      std::max(cache_sizes().l1 / sizeof(T) / 2 / round_up(plan.depth_block, 64) / kTile,
               std::size_t{1}) *
      kTile;
  const bool is_near = p.columns <= kTile && lies_along_rows(p.a);
  plan.row_block = plan.packs_a ? std::min(p.rows, is_near ? near_rows : most_rows) : p.rows;
}

template <class T>
Plan plan_for_vector(const MatrixProduct<T>& p, bool mirrored) {
  // The rounding of a column-major matrix's sums depends on its height, so that is fixed.
  const std::size_t row_block = is_row_major(p.a) ? 64 : 4096 / sizeof(T);
  Plan plan{};
  plan.method = Method::vector;
  plan.mirrored = mirrored;
  plan.cycles = static_cast<double>(vectors_for<T>(p.rows * p.depth)) * 1.5;
  plan.row_block = plan.row_grain = row_block;
  return plan;
}

template <class T>
Plan plan_for(const MatrixProduct<T>& product) {
  for (const bool mirrored : {false, true}) {
    if (const auto p = mirrored ? product.mirrored() : product; is_vector_product(p)) {
      return plan_for_vector(p, mirrored);
    }
  }
  Plan plan{};
  plan.cycles = cost_of(Method::tiles, product);
  if (is_small(product)) {
    plan.method = Method::small;
    return plan;
  }
  plan.method = Method::tiles;
  plan.row_grain = 4;
  const auto consider = [&](Method method, bool mirrored) {
    const double cycles = cost_of(method, mirrored ? product.mirrored() : product);
    if (cycles < plan.cycles) {
      plan.method = method;
      plan.mirrored = mirrored;
      plan.cycles = cycles;
    }
  };
  consider(Method::tiles, true);
  consider(Method::row_products, false);
  consider(Method::row_products, true);

  const MatrixProduct<T> p = plan.mirrored ? product.mirrored() : product;
  if (suits_openblas(p)) {
    plan.method = Method::openblas;
    return plan;
  }
  plan.packs_a = !is_row_major(p.a);
  if (plan.method == Method::row_products) {
    block_for_row_products(p, plan);
    return plan;
  }
  constexpr std::size_t kFewRows = 24;
  constexpr std::size_t kVeryFewRows = 4;
  if (p.rows <= kFewRows && is_row_major(p.b)) {
    block_for_streaming(p, plan);
  } else if (p.rows <= kVeryFewRows && lies_along_rows(p.b)) {
    block_for_packed_streaming(p, plan);
  } else {
    block_for_tiles(p, plan);
  }
  plan.stretch = 128 * plan.depth_block;
  return plan;
}

}  // namespace lanemath
