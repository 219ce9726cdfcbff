// One thread's part in products that share a plan: the loops over blocks, and their memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>

#include "dispatch/gemm/matrix_product.h"
#include "dispatch/gemm/openblas_product.h"
#include "dispatch/gemm/plan.h"
#include "dispatch/runtime/memory.h"

namespace lanemath {

// Rows and strips are packed an odd number of vectors apart, so that they fall in different sets
// of the cache.
inline std::size_t odd_pitch(std::size_t vectors, std::size_t lanes) {
  return (vectors | 1) * lanes;
}

template <class T>
Rows<const T> pack_rows(const Matrix<const T>& matrix, std::size_t rows, std::size_t columns,
                        T* to) {
  const std::size_t lanes = kernels<GemmKernels<T>>.lanes;
  const std::size_t pitch = odd_pitch(divide_up(columns, lanes), lanes);
  tensor_kernels<T>().pack(rows, columns, matrix, to, lanes, pitch);
  return {to, pitch};
}

template <class T>
Strips<T> pack_strips(const Matrix<const T>& matrix, std::size_t rows, std::size_t columns, T* to) {
  const std::size_t lanes = kernels<GemmKernels<T>>.lanes;
  const std::size_t pitch = odd_pitch(rows, lanes);
  tensor_kernels<T>().pack(rows, columns, matrix, to, pitch, lanes);
  return {to, pitch, lanes};
}

template <class T>
class Multiplier {
 public:
  // `shape` is the product that was planned, mirrored if the plan says so.
  Multiplier(const Plan& plan, const MatrixProduct<T>& shape, Arena& arena) : plan_(plan) {
    if (plan.method == Method::openblas) {
      return;
    }
    const std::size_t row_pitch = odd_pitch(divide_up(plan.depth_block, lanes_), lanes_);
    if (plan.packs_a) {
      packed_a_ = arena.take<T>(std::min(plan.row_block, shape.rows) * row_pitch);
    }
    const std::size_t columns = std::min(plan.column_block, shape.columns);
    if (plan.method == Method::tiles) {
      const std::size_t strips = plan.packs_b ? divide_up(columns, lanes_) : 1;
      packed_b_ = arena.take<T>(strips * odd_pitch(plan.depth_block, lanes_));
    } else if (plan.packs_b) {
      packed_b_ = arena.take<T>(columns * row_pitch);
    }
    if (!is_row_major(shape.c) || shape.depth > plan.stretch) {
      stage_columns_ = std::min(shape.columns, std::max(kStageSide, kStageSize / shape.rows));
      stage_rows_ = std::min(shape.rows, kStageSize / stage_columns_);
      stage_ = arena.take<T>(stage_rows_ * stage_columns_);
      totals_ = arena.take<Total>(shape.depth > plan.stretch ? stage_rows_ * stage_columns_ : 0);
    }
  }

  // For a block of a product with the sizes and strides of `shape`.
  void run(const MatrixProduct<T>& p) const {
    if (stage_rows_ == 0) {
      multiply_directly(p);
      return;
    }
    for (const Range rows : Blocks({0, p.rows}, stage_rows_)) {
      for (const Range columns : Blocks({0, p.columns}, stage_columns_)) {
        multiply_on_stage(p.block(rows, columns));
      }
    }
  }

 private:
  using Total = std::conditional_t<std::is_floating_point_v<T>, double, T>;

  static constexpr std::size_t kStageSide = 256;
  static constexpr std::size_t kStageSize = kStageSide * kStageSide;

  // For results that the micro-kernels cannot write in place, and for sums of several stretches.
  void multiply_on_stage(const MatrixProduct<T>& p) const {
    MatrixProduct<T> staged = p;
    staged.c = {stage_, static_cast<int64_t>(p.columns), 1};
    if (p.depth <= plan_.stretch) {
      multiply_directly(staged);
      scatter(stage_, p);
      return;
    }
    const std::size_t size = p.rows * p.columns;
    std::fill_n(totals_, size, Total{});
    for (const Range stretch : Blocks({0, p.depth}, plan_.stretch)) {
      multiply_directly(staged.terms(stretch));
      std::transform(totals_, totals_ + size, stage_, totals_, std::plus<Total>());
    }
    scatter(totals_, p);
  }

  template <class Result>
  static void scatter(const Result* results, const MatrixProduct<T>& p) {
    // In bands, so that a column-major c gets a whole cache line at a time.
    for (const Range band : Blocks({0, p.columns}, 8)) {
      for (std::size_t i = 0; i < p.rows; ++i) {
        for (std::size_t j = band.begin; j < band.end; ++j) {
          *from_corner(p.c, i, j).data = static_cast<T>(results[i * p.columns + j]);
        }
      }
    }
  }

  void multiply_directly(const MatrixProduct<T>& p) const {
    if (plan_.method == Method::openblas) {
      multiply_in_openblas(p);
    } else if (plan_.method == Method::row_products) {
      multiply_rows(p);
    } else if (plan_.packs_b) {
      multiply_tiles(p, true);
    } else {
      const std::size_t whole = p.columns - p.columns % lanes_;
      multiply_tiles(p.block({0, p.rows}, {0, whole}), false);
      if (whole < p.columns) {
        multiply_tiles(p.block({0, p.rows}, {whole, p.columns}), true);
      }
    }
  }

  void multiply_tiles(const MatrixProduct<T>& p, bool packs_b) const {
    for (const Range columns : Blocks({0, p.columns}, plan_.column_block)) {
      for (const Range depth : Blocks({0, p.depth}, plan_.depth_block)) {
        const Matrix<const T> b = from_corner(p.b, depth.begin, columns.begin);
        const Strips<T> strips = packs_b ? pack_strips(b, depth.size(), columns.size(), packed_b_)
                                         : Strips<T>{b.data, lanes_, as_rows(b).stride};
        for (const Range rows : Blocks({0, p.rows}, plan_.row_block)) {
          const Rows<T> c = as_rows(from_corner(p.c, rows.begin, columns.begin));
          kernels<GemmKernels<T>>.multiply(
              {.rows = rows.size(),
               .columns = columns.size(),
               .depth = depth.size(),
               .a = block_of_a(p, rows, depth),
               .b = strips,
               .addend = {depth.begin > 0 ? c.data : nullptr, c.stride},
               .c = c});
        }
      }
    }
  }

  void multiply_rows(const MatrixProduct<T>& p) const {
    for (const Range columns : Blocks({0, p.columns}, plan_.column_block)) {
      const Matrix<const T> b = transposed(from_corner(p.b, 0, columns.begin));
      const Rows<const T> b_rows =
          plan_.packs_b ? pack_rows(b, columns.size(), p.depth, packed_b_) : as_rows(b);
      for (const Range rows : Blocks({0, p.rows}, plan_.row_block)) {
        kernels<GemmKernels<T>>.multiply_rows(
            {.a_rows = rows.size(),
             .b_rows = columns.size(),
             .depth = p.depth,
             .a = block_of_a(p, rows, {0, p.depth}),
             .b = b_rows,
             .c = as_rows(from_corner(p.c, rows.begin, columns.begin))});
      }
    }
  }

  [[nodiscard]] Rows<const T> block_of_a(const MatrixProduct<T>& p, Range rows, Range depth) const {
    const Matrix<const T> a = from_corner(p.a, rows.begin, depth.begin);
    return plan_.packs_a ? pack_rows(a, rows.size(), depth.size(), packed_a_) : as_rows(a);
  }

  const Plan& plan_;
  std::size_t lanes_ = kernels<GemmKernels<T>>.lanes;
  T* packed_a_ = nullptr;
  T* packed_b_ = nullptr;
  std::size_t stage_rows_ = 0;
  std::size_t stage_columns_ = 0;
  T* stage_ = nullptr;
  Total* totals_ = nullptr;
};

}  // namespace lanemath
