// Vectors run along the depth. A tile takes several rows of one operand against one row of the
// other, so that their sums hide each other's latency and share the shuffles that finish them.
#include "kernels/gemm/few_outputs.h"

#include "kernels/loops/fold.h"
#include "kernels/simd/segments.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// The vectors that hold one result's sums.
constexpr size_t kParts = kInterleavedSums / kLanes<float>;
// A tile's sums take half the registers at most.
constexpr size_t kTileRows = min<size_t>(8, kRegisters / 2 / kParts);
// A lower tile, so that one or two rows are not loaded again and again.
constexpr size_t kLowTileRows = 2;
// Longer sums are cut into blocks, whose results are added in double.
constexpr size_t kBlock = kLongestChain * kInterleavedSums;
// How far to prefetch along a row; a shorter one ends before that.
constexpr size_t kShortRow = 256;

// The products of each of `rows` with `other`, from `begin` to `end`. The last step reaches back
// before its terms, which it then leaves out.
template <size_t tile_rows>
LANEMATH_INLINE Vec<double, tile_rows> sum_block(const float* const (&rows)[tile_rows],
                                                 const float* other, size_t begin, size_t end,
                                                 size_t ahead) {
  Floats sums[kParts][tile_rows] = {};
  const auto step = [&](size_t k, auto keep) __attribute__((always_inline)) {
    LANEMATH_UNROLL
    for (size_t part = 0; part < kParts; ++part) {
      const size_t at = k + part * kLanes<float>;
      const Floats factor = load(other + at);
      LANEMATH_UNROLL
      for (size_t r = 0; r < tile_rows; ++r) {
        sums[part][r] = keep(at, sums[part][r], mul_add(load(rows[r] + at), factor, sums[part][r]));
      }
    }
  };
  size_t k = begin;
  for (; k + kInterleavedSums <= end; k += kInterleavedSums) {
    // Processors do not follow short rows that are read in step, so each asks for a later one.
    LANEMATH_UNROLL
    for (const float* row : rows) {
      __builtin_prefetch(row + k + ahead);
    }
    step(k, [](size_t /*at*/, Floats /*old*/, Floats updated) { return updated; });
  }
  if (k < end) {
    step(end - kInterleavedSums, [=](size_t at, Floats old, Floats updated) {
      return splice(old, updated, k - min(k, at));
    });
  }

  // Halving the parts first continues the halving of a vector's lanes.
  LANEMATH_UNROLL
  for (size_t half = kParts / 2; half > 0; half /= 2) {
    LANEMATH_UNROLL
    for (size_t i = 0; i < half * tile_rows; ++i) {
      sums[i / tile_rows][i % tile_rows] += sums[i / tile_rows + half][i % tile_rows];
    }
  }
  return convert<Vec<double, tile_rows>>(sum_lanes_of_each(sums[0]));
}

// Calls put(i, j, product) for every row i of `tall` and j of `other`. Past the last row, a tile
// repeats that row.
template <size_t tile_rows, class Put>
LANEMATH_INLINE void for_each_product(Rows<const float> tall, size_t height,
                                      Rows<const float> other, size_t width, size_t depth,
                                      Put put) {
  // To the next tile but one, or along the rows if they are long.
  const size_t ahead = tall.stride <= kShortRow ? 2 * tile_rows * tall.stride : kShortRow;
  for (size_t first = 0; first < height; first += tile_rows) {
    const auto row_at = [=](size_t r) { return min(first + r, height - 1); };
    const float* rows[tile_rows];
    LANEMATH_UNROLL
    for (size_t r = 0; r < tile_rows; ++r) {
      rows[r] = tall.data + row_at(r) * tall.stride;
    }
    for (size_t j = 0; j < width; ++j) {
      Vec<double, tile_rows> totals{};
      for (size_t begin = 0; begin < depth; begin += kBlock) {
        totals += sum_block(rows, other.data + j * other.stride, begin, min(begin + kBlock, depth),
                            ahead);
      }
      const auto products = convert<Vec<float, tile_rows>>(totals);
      LANEMATH_UNROLL
      for (size_t r = 0; r < tile_rows; ++r) {
        put(row_at(r), j, products[r]);
      }
    }
  }
}

// Rows that fill no vector get a lane each instead, and are summed in order.
void multiply_short_rows(const RowProducts<float>& p, float bias) {
  constexpr size_t kSide = kSegmentLanes<float>;
  size_t row = 0;
  for (; row + kLanes<float> <= p.a_rows; row += kLanes<float>) {
    Floats sum{};
    for (size_t next = 0; next < p.depth; next += kSide) {
      const size_t k = min(next, p.depth - kSide);  // the last square overlaps the one before it
      const float* corner = p.a.data + row * p.a.stride + k;
      Floats square[kSide];
      LANEMATH_UNROLL
      for (size_t i = 0; i < kSide; ++i) {
        square[i] =
            load_segments<float>([&](size_t s) { return corner + (s * kSide + i) * p.a.stride; });
      }
      transpose_segments(square);
      LANEMATH_UNROLL
      for (size_t i = 0; i < kSide; ++i) {
        if (k + i >= next) {
          sum = mul_add(square[i], broadcast(p.b.data[k + i]), sum);
        }
      }
    }
    store(sum + bias, p.c.data + row);
  }
  for (; row < p.a_rows; ++row) {
    float sum = 0;
    for (size_t k = 0; k < p.depth; ++k) {
      sum = mul_add(p.a.data[row * p.a.stride + k], p.b.data[k], sum);
    }
    p.c.data[row] = sum + bias;
  }
}

void multiply_few(const RowProducts<float>& products, const float* bias) {
  const RowProducts<float> p = products;
  const auto put = [=](size_t row, size_t output, float product) {
    p.c.data[row * p.c.stride + output] = product + bias[output];
  };
  const auto put_mirrored = [=](size_t output, size_t row, float product) {
    put(row, output, product);
  };
  if (p.depth < kInterleavedSums) {
    multiply_short_rows(p, bias[0]);
  } else if (p.a_rows <= kLowTileRows && p.b_rows <= kLowTileRows) {
    for_each_product<kLowTileRows>(p.b, p.b_rows, p.a, p.a_rows, p.depth, put_mirrored);
  } else if (p.a_rows >= p.b_rows) {
    for_each_product<kTileRows>(p.a, p.a_rows, p.b, p.b_rows, p.depth, put);
  } else {
    for_each_product<kTileRows>(p.b, p.b_rows, p.a, p.a_rows, p.depth, put_mirrored);
  }
}

}  // namespace

template <>
FewOutputsKernels table<FewOutputsKernels, kLevel>(Extensions /*unused*/) {
  return {.multiply = multiply_few};
}

}  // namespace lanemath
