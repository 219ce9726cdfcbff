#include "kernels/dense/dense.h"

#include "kernels/dense/column_sums.h"
#include "kernels/dense/outer.h"
#include "kernels/dense/row_sums.h"
#include "kernels/simd/segments.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

size_t slot(const Slots& slots, size_t k) {
  return static_cast<size_t>(slots.positions[k] - slots.origin);
}

// Every row of a, weighted by x.
template <class T>
struct AllRows {
  Rows<const T> a;
  const T* x;

  [[nodiscard]] Rows<const T> matrix() const { return a; }
  [[nodiscard]] const T* row(size_t k) const { return a.data + k * a.stride; }
  [[nodiscard]] T factor(size_t k) const { return x[k]; }
  [[nodiscard]] AllRows from(size_t k, size_t c) const { return {{row(k) + c, a.stride}, x + k}; }
};

// Only the rows that x's slots name.
struct SlotRows {
  AllRows<float> all;
  Slots slots;

  [[nodiscard]] Rows<const float> matrix() const { return all.a; }
  [[nodiscard]] const float* row(size_t k) const { return all.row(slot(slots, k)); }
  [[nodiscard]] float factor(size_t k) const { return all.factor(slot(slots, k)); }
  [[nodiscard]] SlotRows from(size_t k, size_t c) const {
    return {all.from(0, c), {slots.positions + k, slots.count - k, slots.origin}};
  }
};

template <class T>
void multiply_transposed(Rows<const T> a, size_t rows, size_t columns, const T* x, T* y, T alpha,
                         T beta) {
  sum_columns<T>(AllRows<T>{a, x}, rows, columns, {y, alpha, beta});
}

void multiply_transposed_slots(Rows<const float> a, const float* x, const Slots& slots, float* y,
                               size_t n, float beta) {
  sum_columns<float>(SlotRows{{a, x}, slots}, slots.count, n, {y, 1, beta});
}

// Four elements of a column.
Quad load_down(const float* top, size_t stride) {
  return Quad{top[0], top[stride], top[2 * stride], top[3 * stride]};
}

void multiply_slots(Rows<const float> a, const float* x, const Slots& slots, float* y, size_t n,
                    float beta) {
  for (size_t r = 0; r < n; r += 4) {
    const float* rows = a.data + r * a.stride;
    const Quad sums =
        fold_in_blocks(slots.count, kLongestChain, kAdd, [=](size_t begin, size_t count) {
          Quad sum{};
          for (size_t k = begin; k < begin + count; ++k) {
            const size_t column = slot(slots, k);
            sum += load_down(rows + column, a.stride) * x[column];
          }
          return sum;
        });
    store(beta == 0 ? sums : sums + beta * load<float, 4>(y + r), y + r);
  }
}

// Scalar, since each element needs a load and a store of its own in any case.
void add_outer_slots(Rows<float> a, size_t rows, const float* x, const float* y, const Slots& slots,
                     float alpha) {
  for (size_t r = 0; r < rows; r += 4) {
    const Quad factors = alpha * load<float, 4>(x + r);
    for (size_t k = 0; k < slots.count; ++k) {
      const size_t column = slot(slots, k);
      const float value = y[column];
      LANEMATH_UNROLL
      for (size_t i = 0; i < 4; ++i) {
        float& element = a.data[(r + i) * a.stride + column];
        element = mul_add(factors[i], value, element);
      }
    }
  }
}

template <class T>
MatrixVectorKernels<T> matrix_vector_kernels() {
  return {.multiply = multiply_matrix_vector<T>, .multiply_transposed = multiply_transposed<T>};
}

}  // namespace

template <>
MatrixVectorKernels<float> table<MatrixVectorKernels<float>, kLevel>(Extensions /*unused*/) {
  return matrix_vector_kernels<float>();
}

template <>
MatrixVectorKernels<double> table<MatrixVectorKernels<double>, kLevel>(Extensions /*unused*/) {
  return matrix_vector_kernels<double>();
}

template <>
DenseKernels table<DenseKernels, kLevel>(Extensions /*unused*/) {
  return {.add_outer = add_outer,
          .multiply_slots = multiply_slots,
          .multiply_transposed_slots = multiply_transposed_slots,
          .add_outer_slots = add_outer_slots};
}

}  // namespace lanemath
