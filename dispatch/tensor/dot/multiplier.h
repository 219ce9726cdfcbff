// One thread's part in products that share a plan: the loops over blocks, and their memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>

#include "dispatch/runtime/memory.h"
#include "dispatch/tensor/dot/matrix_product.h"
#include "dispatch/tensor/dot/openblas_product.h"
#include "dispatch/tensor/dot/packing.h"
#include "dispatch/tensor/dot/plan.h"
#include "dispatch/tensor/dot/small_product.h"
#include "dispatch/tensor/dot/vector_product.h"

namespace lanemath {

template <class T>
class Multiplier {
 public:
  // `shape` is the product that was planned, mirrored if the plan says so.
  Multiplier(const Plan& plan, const MatrixProduct<T>& shape, Arena& arena) : plan_(plan) {
    if (plan.method != Method::tiles && plan.method != Method::row_products) {
      return;
    }
    const std::size_t row_pitch = odd_pitch(vectors_for<T>(plan.depth_block), lanes_of<T>());
    if (plan.packs_a) {
      packed_a_ = arena.take<T>(std::min(plan.row_block, shape.rows) * row_pitch);
    }
    const std::size_t columns = std::min(plan.column_block, shape.columns);
    if (plan.packs_b) {
      packed_b_ =
          arena.take<T>(plan.method == Method::tiles
                            ? vectors_for<T>(columns) * odd_pitch(plan.depth_block, lanes_of<T>())
                            : columns * row_pitch);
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

  void multiply_directly(const MatrixProduct<T>& p) const {
    switch (plan_.method) {
      case Method::small:
        return multiply_small(p);
      case Method::vector:
        for (const Range rows : Blocks({0, p.rows}, plan_.row_block)) {
          multiply_vector(p.block(rows, {0, 1}));
        }
        return;
      case Method::openblas:
        return multiply_in_openblas(p);
      case Method::row_products:
        return multiply_rows(p);
      case Method::tiles:
        return multiply_tiles(p);
    }
  }

  void multiply_tiles(const MatrixProduct<T>& p) const {
    for (const Range columns : Blocks({0, p.columns}, plan_.column_block)) {
      for (const Range depth : Blocks({0, p.depth}, plan_.depth_block)) {
        const Matrix<const T> b = from_corner(p.b, depth.begin, columns.begin);
        const Strips<T> strips =
            plan_.packs_b ? pack_strips(b, depth.size(), columns.size(), packed_b_) : as_strips(b);
        for (const Range rows : Blocks({0, p.rows}, plan_.row_block)) {
          const Rows<T> c = as_rows(from_corner(p.c, rows.begin, columns.begin));
          Product<T> block{.rows = rows.size(),
                           .columns = columns.size(),
                           .depth = depth.size(),
                           .a = as_grid(block_of_a(p, rows, depth)),
                           .b = strips,
                           .addend = {depth.begin > 0 ? c.data : nullptr, c.stride},
                           .c = c};
          plan_.packs_b ? kernels<GemmKernels<T>>.multiply(block) : multiply_unpacked(block);
        }
      }
    }
  }

  void multiply_rows(const MatrixProduct<T>& p) const {
    for (const Range columns : Blocks({0, p.columns}, plan_.column_block)) {
      const Matrix<const T> b = transposed(from_corner(p.b, 0, columns.begin));
      const Rows<const T> b_rows =
          as_rows(plan_.packs_b ? pack_rows(b, columns.size(), p.depth, packed_b_) : b);
      for (const Range rows : Blocks({0, p.rows}, plan_.row_block)) {
        kernels<GemmKernels<T>>.multiply_rows(
            {.a_rows = rows.size(),
             .b_rows = columns.size(),
             .depth = p.depth,
             .a = as_rows(block_of_a(p, rows, {0, p.depth})),
             .b = b_rows,
             .c = as_rows(from_corner(p.c, rows.begin, columns.begin))});
      }
    }
  }

  [[nodiscard]] Matrix<const T> block_of_a(const MatrixProduct<T>& p, Range rows,
                                           Range depth) const {
    const Matrix<const T> a = from_corner(p.a, rows.begin, depth.begin);
    return plan_.packs_a ? pack_rows(a, rows.size(), depth.size(), packed_a_) : a;
  }

  const Plan& plan_;
  T* packed_a_ = nullptr;
  T* packed_b_ = nullptr;
  std::size_t stage_rows_ = 0;
  std::size_t stage_columns_ = 0;
  T* stage_ = nullptr;
  Total* totals_ = nullptr;
};

}  // namespace lanemath
