// General matrix products: plans them, gets their memory and shares them among threads.
#pragma once

#include "dispatch/runtime/team.h"
#include "dispatch/tensor/dot/matrix_product.h"
#include "dispatch/tensor/dot/plan.h"
#include "dispatch/tensor/dot/small_product.h"
#include "dispatch/tensor/dot/vector_product.h"
#include "dispatch/tensor/loop_nest.h"

namespace lanemath {

// All that can be decided about products from their sizes and strides.
template <class T>
class ProductPlan {
 public:
  ProductPlan(const MatrixProduct<T>& first, const LoopNest<3>& batch);

  // A rough time for one thread.
  [[nodiscard]] double microseconds() const { return microseconds_; }

  [[nodiscard]] std::size_t workspace_bytes(std::size_t threads) const {
    return std::min(threads, most_shares_) * bytes_each_;
  }

  // As multiply(), for products that differ from the planned ones only in their addresses.
  void run(const MatrixProduct<T>& first, const LoopNest<3>& batch, Team& team,
           std::byte* workspace) const;

 private:
  Plan plan_;
  double microseconds_;
  std::size_t most_shares_;
  std::size_t bytes_each_;
};

// Computes `first` again at each position of `batch`, whose offsets move a, b and c. T is float,
// double or an unsigned integer. No element of c may be in a or b.
template <class T>
void multiply(const MatrixProduct<T>& first, const LoopNest<3>& batch);

// Out of line, so that other products need no stack for the batch.
template <class T>
[[gnu::noinline]] void multiply_once(const MatrixProduct<T>& p) {
  multiply(p, LoopNest<3>());
}

// A single product. Most are so quick that they have no time for a plan.
template <class T>
void multiply(const MatrixProduct<T>& p) {
  constexpr std::size_t kMostUnplanned = 1 << 17;
  if (p.rows > 1 && p.columns > 1 && is_small(p)) {
    multiply_small(p);
  } else if (p.rows * p.depth <= kMostUnplanned && is_vector_product(p)) {
    multiply_vector(p);
  } else if (p.columns * p.depth <= kMostUnplanned && is_vector_product(p.mirrored())) {
    multiply_vector(p.mirrored());
  } else {
    multiply_once(p);
  }
}

}  // namespace lanemath
