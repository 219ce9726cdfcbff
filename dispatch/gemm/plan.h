// Decides how to compute a product, from its sizes and strides alone. Addresses and the number of
// threads play no part, so neither can change a bit of the result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "dispatch/gemm/matrix_product.h"
#include "dispatch/gemm/openblas_product.h"
#include "dispatch/runtime/cpu.h"

namespace lanemath {

enum class Method {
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

  // What one call of a micro-kernel covers.
  std::size_t row_block;
  std::size_t column_block;
  std::size_t depth_block;

  bool packs_a;
  bool packs_b;  // if not, tiles still pack a last strip that is partly filled
};

// In cycles, as are the other costs.
template <class T>
double packing_cost(const Matrix<const T>& matrix, std::size_t rows, std::size_t columns) {
  if (is_row_major(matrix)) {
    return 0;
  }
  const bool by_vectors = matrix.column_stride == 1 || matrix.row_stride == 1;
  const std::size_t vectors = divide_up(columns, kernels<GemmKernels<T>>.lanes);
  return static_cast<double>(rows * (by_vectors ? 4 * vectors : columns));
}

template <class T>
double cost_of(Method method, const MatrixProduct<T>& p) {
  const std::size_t lanes = kernels<GemmKernels<T>>.lanes;
  const auto real = [](std::size_t n) { return static_cast<double>(n); };
  const double moving =
      packing_cost(p.a, p.rows, p.depth) + (is_row_major(p.c) ? 0 : real(p.rows * p.columns));
  if (method == Method::tiles) {
    const double fetching = p.columns % lanes == 0 ? 0 : real(p.depth);
    return moving + fetching + packing_cost(p.b, p.depth, p.columns) +
           real(p.rows * divide_up(p.columns, lanes)) * (0.5 * real(p.depth) + 1);
  }
  return moving + packing_cost(transposed(p.b), p.columns, p.depth) +
         real(round_up(p.rows, 4) * p.columns) * (0.5 * real(divide_up(p.depth, lanes)) + 3);
}

// A block of b stays in L2 while the rows of a pass by, so a needs no packing.
template <class T>
void block_for_tiles(const MatrixProduct<T>& p, Plan& plan) {
  constexpr std::size_t kFewRows = 16;
  constexpr std::size_t kFewestTerms = 16;
  const std::size_t lanes = kernels<GemmKernels<T>>.lanes;
  const std::size_t l1 = cache_sizes().l1 / sizeof(T);
  const std::size_t l2 = cache_sizes().l2 / sizeof(T);
  const std::size_t most_terms = std::min<std::size_t>(l1 / (2 * 8), 512);

  plan.packs_b = !is_row_major(p.b) || (p.rows > kFewRows && p.depth * p.columns > l1);
  // With few rows, b is read once where it lies: a few of its rows at a time, from end to end.
  const bool streams_b = !plan.packs_b && p.depth * p.columns > l1;
  plan.depth_block = streams_b ? std::clamp(l1 / (2 * p.columns), kFewestTerms, most_terms)
                               : even_block(p.depth, most_terms);
  plan.stretch = 128 * plan.depth_block;
  plan.column_block =
      even_block(p.columns, l2 / 2 / std::max(plan.depth_block, 2 * kFewRows), 3 * lanes);
  plan.row_block = even_block(p.rows, 2 * kTileRowsMultiple, kTileRowsMultiple);
}

template <class T>
void block_for_row_products(const MatrixProduct<T>& p, Plan& plan) {
  const std::size_t l2 = cache_sizes().l2 / sizeof(T);
  plan.packs_b = !is_row_major(transposed(p.b));
  plan.stretch = 256 * kernels<GemmKernels<T>>.lanes;
  plan.depth_block = std::min(p.depth, plan.stretch);
  const std::size_t most_rows = l2 / 4 / round_up(plan.depth_block, 64);
  plan.column_block = std::min(p.columns, most_rows);
  plan.row_block = plan.packs_a ? std::min(p.rows, most_rows) : p.rows;
}

template <class T>
Plan plan_for(const MatrixProduct<T>& product) {
  Plan plan{};
  plan.cycles = cost_of(Method::tiles, product);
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
    plan.stretch = p.depth;
    return plan;
  }
  plan.packs_a = !is_row_major(p.a);
  if (plan.method == Method::tiles) {
    block_for_tiles(p, plan);
  } else {
    block_for_row_products(p, plan);
  }
  return plan;
}

}  // namespace lanemath
