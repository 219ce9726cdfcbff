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

// Of one running sum, and how many such sums may be added in float. A row product has a sum in
// each lane.
inline constexpr std::size_t kMostTerms = 512;
inline constexpr std::size_t kMostBlocksInStretch = 128;
inline constexpr std::size_t kMostTermsInLane = 256;

// The rows of a that a tile of row products takes.
inline constexpr std::size_t kRowTileHeight = 4;

// A block that has to stay in a cache leaves the rest of it to the operands that pass by.
template <class T>
std::size_t room_in_l1() {
  constexpr std::size_t kShares = 2;
  return cache_sizes().l1 / sizeof(T) / kShares;
}

template <class T>
std::size_t room_in_l2(std::size_t shares) {
  return cache_sizes().l2 / sizeof(T) / shares;
}

inline constexpr std::size_t kL2SharesOfTiles = 3;    // a, b and c
inline constexpr std::size_t kL2SharesOfStreams = 4;  // and what is fetched ahead

// In cycles, as are the other costs.
template <class T>
double packing_cost(const Matrix<const T>& matrix, std::size_t rows, std::size_t columns) {
  if (is_row_major(matrix)) {
    return 0;
  }
  const bool by_vectors = matrix.column_stride == 1 || matrix.row_stride == 1;
  constexpr std::size_t kPerVector = 4;
  constexpr std::size_t kAgainstTheGrain = 3;  // neighbouring lanes come from different cache lines
  const std::size_t each = lies_along_rows(matrix) ? 1 : kAgainstTheGrain;
  return static_cast<double>(rows) *
         static_cast<double>(by_vectors ? kPerVector * vectors_for<T>(columns) : each * columns);
}

template <class T>
double cost_of(Method method, const MatrixProduct<T>& p) {
  constexpr double kPerMultiplication = 0.5;  // of vectors, with two multipliers
  constexpr double kPerStore = 1;
  constexpr double kPerSumOfLanes = 3;
  const auto real = [](std::size_t n) { return static_cast<double>(n); };
  const double moving =
      packing_cost(p.a, p.rows, p.depth) + (is_row_major(p.c) ? 0 : real(p.rows * p.columns));
  if (method == Method::tiles) {
    return moving + packing_cost(p.b, p.depth, p.columns) +
           real(p.rows * vectors_for<T>(p.columns)) *
               (kPerMultiplication * real(p.depth) + kPerStore);
  }
  return moving + packing_cost(transposed(p.b), p.columns, p.depth) +
         real(round_up(p.rows, kRowTileHeight) * p.columns) *
             (kPerMultiplication * real(vectors_for<T>(p.depth)) + kPerSumOfLanes);
}

// With few rows, packing b would take as long as using it. It is read once where it lies, in bands
// low enough for the processor to follow every row from end to end.
template <class T>
void block_for_streaming(const MatrixProduct<T>& p, Plan& plan) {
  constexpr std::size_t kRowsThatItFollows = 32;
  plan.depth_block = std::clamp(room_in_l1<T>() / p.columns, kRowsThatItFollows, kMostTerms);
  plan.row_block = p.rows;
  plan.column_block =
      even_block(p.columns, room_in_l2<T>(kL2SharesOfStreams) / p.rows, lanes_of<T>());
}

// The same for a b that has to be packed, in bands that are still in L1 when they are used.
template <class T>
void block_for_packed_streaming(const MatrixProduct<T>& p, Plan& plan) {
  constexpr std::size_t kBand = 4;  // with fewer terms, updating c would take most of the time
  const std::size_t room = room_in_l1<T>();
  plan.packs_b = true;
  plan.row_block = p.rows;
  plan.column_block = even_block(p.columns, room / (kBand + p.rows), lanes_of<T>());
  plan.depth_block =
      std::clamp(room / round_up(plan.column_block, lanes_of<T>()), kBand, kMostTerms);
}

// A block of a stays in L2 while the strips of b pass by.
template <class T>
void block_for_tiles(const MatrixProduct<T>& p, Plan& plan) {
  constexpr std::size_t kMostPacked = (4 << 20) / sizeof(T);  // about a core's share of L3
  constexpr std::size_t kRowsInL2 = 256;  // so that a block has enough to pay for fetching b
  constexpr std::size_t kShallow = 32;
  constexpr std::size_t kStripsOfTile = 3;
  const std::size_t room_for_a = room_in_l2<T>(kL2SharesOfTiles);
  plan.packs_b = !is_row_major(p.b) || p.depth * p.columns > cache_sizes().l1 / sizeof(T);
  plan.depth_block = even_block(p.depth, std::min(room_in_l2<T>(kRowsInL2), kMostTerms));
  // A shallow product spends its time writing c, which is quickest along a few rows.
  plan.row_block = p.depth <= kShallow
                       ? kTileRowsMultiple / 2
                       : even_block(p.rows, room_for_a / plan.depth_block, kTileRowsMultiple);
  // Packed strips that serve only one block of a had better not leave L2 first.
  const std::size_t room =
      p.rows <= plan.row_block || p.depth <= kShallow ? room_for_a : kMostPacked;
  plan.column_block =
      even_block(p.columns, room / (plan.depth_block + 1), kStripsOfTile * lanes_of<T>());
}

template <class T>
void block_for_row_products(const MatrixProduct<T>& p, Plan& plan) {
  constexpr std::size_t kMostLanes = 64;  // to which a packed row may be padded
  plan.packs_b = !is_row_major(transposed(p.b));
  plan.stretch = kMostTermsInLane * lanes_of<T>();
  plan.depth_block = std::min(p.depth, plan.stretch);
  const std::size_t row_size = round_up(plan.depth_block, kMostLanes);
  const std::size_t most_rows = room_in_l2<T>(kL2SharesOfStreams) / row_size;
  plan.column_block = std::min(p.columns, most_rows);
  // A packed block of a is used once for each column, so with few it had better stay in L1.
  const std::size_t near_tiles =
      std::max<std::size_t>(room_in_l1<T>() / row_size / kRowTileHeight, 1);
  const std::size_t near_rows = near_tiles * kRowTileHeight;
  const bool is_near = p.columns <= kRowTileHeight && lies_along_rows(p.a);
  plan.row_block = plan.packs_a ? std::min(p.rows, is_near ? near_rows : most_rows) : p.rows;
}

template <class T>
Plan plan_for_vector(const MatrixProduct<T>& p, bool mirrored) {
  constexpr std::size_t kRowsOfRowMajor = 64;  // enough to make a call worth its start
  constexpr std::size_t kPageBytes = 4096;
  constexpr double kCyclesPerVector = 1.5;  // the matrix comes from L2 or beyond
  // The rounding of a column-major matrix's sums depends on its height, so that is fixed.
  const std::size_t row_block = is_row_major(p.a) ? kRowsOfRowMajor : kPageBytes / sizeof(T);
  Plan plan{};
  plan.method = Method::vector;
  plan.mirrored = mirrored;
  plan.cycles = static_cast<double>(vectors_for<T>(p.rows * p.depth)) * kCyclesPerVector;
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
  plan.row_grain = kRowTileHeight;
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
  constexpr std::size_t kFewRows = kTileRowsMultiple;
  constexpr std::size_t kVeryFewRows = 4;
  if (p.rows <= kFewRows && is_row_major(p.b)) {
    block_for_streaming(p, plan);
  } else if (p.rows <= kVeryFewRows && lies_along_rows(p.b)) {
    block_for_packed_streaming(p, plan);
  } else {
    block_for_tiles(p, plan);
  }
  plan.stretch = kMostBlocksInStretch * plan.depth_block;
  return plan;
}

}  // namespace lanemath
